"""JSON lines: one document a line. Input needs `text`, and its other keys pass through."""

import json
import re
from collections.abc import Iterator
from itertools import chain, repeat
from json.encoder import encode_basestring as quote

import numpy as np

from hybridtag.arrays import Array
from hybridtag.batch import Block, Spans, Tag, Words
from hybridtag.errors import InputError
from hybridtag.files import BadLine, StrPath, read_lines
from hybridtag.formats.joining import Draft
from hybridtag.formats.passages import Reading, Record, document_name, failing, passages
from hybridtag.formats.pieces import Column, Pieces, cells, choice, constant, join, numbers
from hybridtag.formats.tagged import Tagged, each_span, probability_column
from hybridtag.formats.word_columns import tag_column, word_column
from hybridtag.text.blocks import cut_blocks

_OUR_KEYS = ("sentences", "entities", "compounds", "nested")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read(path: StrPath, reading: Reading) -> Iterator[Record]:
    name = document_name(path)
    for number, line in enumerate(read_lines(path, reading.encoding, reading.on_read, go_on=True), 1):
        if isinstance(line, BadLine):
            yield failing(line.error)
        elif line := line.strip().lstrip("\ufeff"):
            yield _document(line, path, name, number)


def _document(line: str, path: StrPath, name: str, number: int) -> Record:
    """The first passage's source is the input's object, still open for more keys."""
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = "nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
        raise InputError(f"not valid JSON ({cause}): write one whole object a line", path, number) from error
    if not isinstance(fields, dict) or not isinstance(text := fields.get("text"), str):
        raise InputError('expected an object with a string under "text": add or rename that key', path, number)
    if "\\u" in line:
        text = _SURROGATE.sub("\ufffd", text)  # half an emoji, as in a truncated tweet
    if not fields.keys().isdisjoint(_OUR_KEYS):
        kept = {key: value for key, value in fields.items() if key not in _OUR_KEYS}
        line = json.dumps(kept, ensure_ascii=False, separators=(",", ":"))
    head = line[:-1].encode("utf-8", "backslashreplace")
    given = fields.get("id")
    name = str(given) if isinstance(given, str | int) else f"{name}.{number}"
    texts = cut_blocks([text]) if text else [""]
    sources = chain([head], repeat(b""))
    yield from passages(name, ((Block(text), head, len(head)) for text, head in zip(texts, sources, strict=False)))


def write(tagged: Tagged) -> list[Draft]:
    heads = []
    for passage in tagged.passages:
        opening = f'{{"id":{quote(passage.document)},"text":"' if passage.first else ""
        head = opening + quote(passage.block.text)[1 : None if passage.last else -1]
        heads.append(head.encode("utf-8", "backslashreplace"))
    return _objects(tagged, heads)


def annotate(tagged: Tagged) -> list[Draft]:
    return _objects(tagged, [passage.source for passage in tagged.passages])


def _objects(tagged: Tagged, heads: list[bytes]) -> list[Draft]:
    """Each document's object: what `heads` holds for its passages, then our lists."""
    batch = tagged.batch
    entities, around = _subtypes(batch.entities, batch.nested())
    by_block = [_sentences(tagged), *(_span_items(tagged, spans) for spans in (entities, batch.compounds, around))]
    lists = [(pieces.data, pieces.bounds.tolist()) for pieces in by_block]
    drafts, lines, start = [], [], 0
    for end, passage in enumerate(tagged.passages, 1):
        if not passage.last and end < len(heads):
            continue
        head = b"".join(heads[start:end])
        items = [data[bounds[start] : bounds[end]] for data, bounds in lists]
        if tagged.passages[start].first and passage.last:
            template = b'%b,"sentences":[%b],"entities":[%b],"compounds":[%b],"nested":[%b]}\n'
            lines.append(template % (head, *[item.data[1:] for item in items]))
        else:
            drafts.append(Draft(b"".join([*lines, head]), dict(zip(_OUR_KEYS, items, strict=True)), passage.last))
            lines = []
        start = end
    return [*drafts, Draft(b"".join(lines))]


def _subtypes(flat: Spans, nested: Spans) -> tuple[Spans, Spans]:
    """The flat entities under their full labels, such as `LOC.city`, and the other nested spans."""
    types = [name.partition(".")[0] for name in nested.names]
    places: dict[tuple[int, int, str], int] = {}
    for index, (start, end, label) in enumerate(each_span(nested)):
        places.setdefault((start, end, types[label]), index)
    same = np.array([places.get((start, end, flat.names[label]), -1) for start, end, label in each_span(flat)], int)
    labels = flat.labels.copy()
    labels[same >= 0] = nested.labels[same[same >= 0]] + len(flat.names)
    others = np.setdiff1d(np.arange(len(nested.starts)), same)
    return (
        flat._replace(labels=labels, names=[*flat.names, *nested.names]),
        Spans(nested.starts[others], nested.ends[others], nested.labels[others], nested.names),
    )


def _span_items(tagged: Tagged, spans: Spans) -> Pieces:
    """The spans of each block as JSON objects, each after a comma."""
    batch, (starts, ends), rows = tagged.batch, tagged.offsets, np.arange(len(spans.starts))
    places = zip(batch.tokens.starts[spans.starts].tolist(), batch.tokens.ends[spans.ends - 1].tolist(), strict=True)
    columns = [
        *_range_keys(rows, starts[spans.starts], ends[spans.ends - 1]),
        cells([',"text":' + quote(batch.text[start:end]) for start, end in places]),
        choice([*map(_type_keys, spans.names)], spans.labels),
        cells([f',"lemma":{quote(lemma)}}}' for lemma in batch.base_forms(spans)]),
    ]
    return join(len(rows), columns).merged(np.searchsorted(spans.starts, tagged.block_tokens))


def _sentences(tagged: Tagged) -> Pieces:
    """The sentences of each block as JSON objects, each after a comma."""
    batch, (starts, ends) = tagged.batch, tagged.offsets
    firsts, lasts = tagged.sentence_firsts, tagged.sentence_lasts
    opens, closes = np.zeros((2, len(tagged)), np.int32)
    opens[firsts] = closes[lasts] = 1
    columns = [
        *_range_keys(firsts, starts[firsts], ends[lasts]),
        choice([',{"start":', ',"tokens":[{"start":'], opens),
        *_range_keys(tagged.every_token, starts, ends)[1:],
        *_word_keys(batch.words, batch.word),
        *_confidence_keys(tagged),
        choice(["}", "}]}"], closes),
    ]
    return join(len(tagged), columns).merged(tagged.block_tokens)


def _range_keys(rows: Array, starts: Array, ends: Array) -> list[Column]:
    return [constant(',{"start":', rows), numbers(starts, rows), constant(',"end":', rows), numbers(ends, rows)]


def _confidence_keys(tagged: Tagged) -> Iterator[Column]:
    if confidence := tagged.batch.confidence:
        yield probability_column(confidence.probability[:, 0], ',"confidence":')
        yield constant(',"alternatives":[', tagged.every_token)
        for rank, lead in ((1, "{"), (2, ",{")):
            rows = np.flatnonzero(confidence.word[:, rank] >= 0)
            yield probability_column(confidence.probability[rows, rank], lead + '"confidence":', rows)
            yield from _word_keys(tagged.batch.words, confidence.word[rows, rank], rows)
            yield constant("}", rows)
        yield constant("]", tagged.every_token)


def _type_keys(label: str) -> str:
    kind, _, subtype = label.partition(".")
    return f',"type":{quote(kind)}' + (f',"subtype":{quote(subtype)}' if subtype else "")


def _tag_keys(tag: Tag) -> str:
    return f',"msd":{quote(tag.msd)},"upos":{quote(tag.upos)},"feats":{quote(tag.feats)}'


def _word_keys(words: Words, choices: Array, rows: Array | None = None) -> list[Column]:
    columns = [word_column(words, choices, render, rows) for render in (_forms, _lemmas)]
    return [*columns, tag_column(words, choices, _tag_keys, rows)]


def _forms(words: Words, run: slice) -> Pieces:
    return Pieces.of([*map(quote, words.form[run])], ',"text":')


def _lemmas(words: Words, run: slice) -> Pieces:
    return Pieces.of([*map(quote, words.lemma[run])], ',"lemma":')
