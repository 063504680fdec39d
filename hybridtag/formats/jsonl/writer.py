"""JSON lines out: one document a line. The keys of JSON input pass through."""

from collections.abc import Container, Iterator
from json.encoder import encode_basestring as quote
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Spans, Tag, Words
from hybridtag.core.spans import listed
from hybridtag.formats import metadata
from hybridtag.formats.passages import Passage
from hybridtag.formats.writing.joining import Draft
from hybridtag.formats.writing.pieces import Column, Pieces, between, cells, choice, constant, join, numbers
from hybridtag.formats.writing.tagged import Tagged, probability_column
from hybridtag.formats.writing.word_columns import tag_column, word_column

OUR_KEYS = ("sentences", "entities", "compounds", "nested")


class JsonlSource(NamedTuple):
    """What is kept of a line of JSON input, on its first passage."""

    head: bytes  # the object, still open for more keys
    has_lang: bool


def set_aside(key: str, taken: Container[str]) -> str:
    """The name for a user's key when we write one of the same name: `input_entities`."""
    key = f"input_{key}"
    return set_aside(key, taken) if key in taken else key


def write(tagged: Tagged) -> list[Draft]:
    heads = []
    for passage in tagged.passages:
        opening = _opening(passage) if passage.first else ""
        head = opening + quote(passage.block.text)[1 : None if passage.last else -1]
        heads.append(head.encode("utf-8", "backslashreplace"))
    return _objects(tagged, heads)


def annotate(tagged: Tagged) -> list[Draft]:
    heads = []
    for passage in tagged.passages:
        head, has_lang = passage.source or (b"", True)
        heads.append(head if has_lang or not passage.lang else b'%b,"lang":%b' % (head, quote(passage.lang).encode()))
    return _objects(tagged, heads)


def _opening(passage: Passage) -> str:
    """A new object, as far as the start of its text."""
    pairs = [("id", passage.document), *metadata.stated(passage)]
    named = metadata.renamed(pairs, lambda key: set_aside(key, ()) if key in ("text", *OUR_KEYS) else key)
    return "{" + "".join([f"{quote(key)}:{quote(value)}," for key, value in named.items()]) + '"text":"'


def _objects(tagged: Tagged, heads: list[bytes]) -> list[Draft]:
    """Each document's object: what `heads` holds for its passages, then our lists."""
    batch = tagged.batch
    entities, around = _subtypes(batch.entities, batch.nested())
    by_block = [_sentences(tagged), *(_span_items(tagged, spans) for spans in (entities, batch.compounds, around))]
    edges = np.flatnonzero([True, *[passage.last for passage in tagged.passages[:-1]], True])
    head, *lists = (pieces.merged(edges) for pieces in (Pieces.of_bytes(heads), *by_block))

    def part(document: int, ends: bool) -> Draft:
        items = {key: pieces.piece(document) for key, pieces in zip(OUR_KEYS, lists, strict=True)}
        return Draft(head.piece(document), items, ends)

    # The first document may have begun in an earlier batch, and the last may go on.
    begun = int(not tagged.passages[0].first)
    whole = np.arange(begun, len(edges) - 1 - (not tagged.passages[-1].last))
    drafts = [part(0, tagged.passages[edges[1] - 1].last)] if begun else []
    drafts.append(Draft.of(_whole_objects(head, lists, whole)))
    if begun + len(whole) < len(edges) - 1:
        drafts.append(part(len(edges) - 2, ends=False))
    return drafts


def _whole_objects(heads: Pieces, lists: list[Pieces], documents: Array) -> Pieces:
    rows = np.arange(len(documents))
    columns = [Column(heads, documents)]
    for key, items in zip(OUR_KEYS, lists, strict=True):
        starts, ends = items.bounds[documents], items.bounds[documents + 1]
        without_comma = between(items.data, np.minimum(starts + 1, ends), ends)
        columns += [constant(f',"{key}":[', rows), without_comma, constant("]", rows)]
    return join(len(rows), [*columns, constant("}\n", rows)])


def _subtypes(flat: Spans, nested: Spans) -> tuple[Spans, Spans]:
    """The flat entities under their full labels, such as `LOC.city`, and the other nested spans."""
    places: dict[tuple[int, int, str], int] = {}
    for index, (start, end, label) in enumerate(listed(nested)):
        places.setdefault((start, end, label.partition(".")[0]), index)
    same = np.array([places.get(span, -1) for span in listed(flat)], int)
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
