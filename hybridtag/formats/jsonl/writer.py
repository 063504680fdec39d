"""JSON lines out: one document a line. The keys of JSON input pass through."""

from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from json.encoder import encode_basestring as quote

import numpy as np

from hybridtag.core.arrays import Array, pick
from hybridtag.core.batch import Sense, Spans, Tag, Words
from hybridtag.core.span_columns import span_texts
from hybridtag.formats import metadata
from hybridtag.formats.passages import Passage
from hybridtag.formats.writing.joining import Draft, split_after
from hybridtag.formats.writing.mentions import settled_label, split_nested
from hybridtag.formats.writing.pieces import Column, Pieces, between, cells, choice, constant, join, numbers
from hybridtag.formats.writing.tagged import Tagged, probability_column
from hybridtag.formats.writing.word_columns import tag_column, word_column
from hybridtag.names.referents import Resolved

OUR_KEYS = ("sentences", "entities", "compounds", "nested")
# What is kept of a line of JSON input, on its first passage: the object, still open for more keys, and whether it has
# a `lang`.
JsonlSource = tuple[bytes, bool]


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


def documents(tagged: Tagged) -> list[str]:
    return split_after("\n", write(tagged))


def annotate(tagged: Tagged) -> list[Draft]:
    heads = []
    for passage in tagged.passages:
        head, has_lang = passage.source or (b"", True)
        heads.append(head if has_lang or not passage.lang else b'%b,"lang":%b' % (head, quote(passage.lang).encode()))
    return _objects(tagged, heads)


def annotated_documents(tagged: Tagged) -> list[str]:
    return split_after("\n", annotate(tagged))


def _opening(passage: Passage) -> str:
    """A new object, as far as the start of its text."""
    if not passage.meta and (lang := passage.own_lang or passage.lang):
        return f'{{"id":{quote(passage.document)},"lang":{quote(lang)},"text":"'
    pairs = [("id", passage.document), *metadata.stated(passage)]
    named = metadata.renamed(pairs, lambda key: set_aside(key, ()) if key in ("text", *OUR_KEYS) else key)
    return "{" + "".join([f"{quote(key)}:{quote(value)}," for key, value in named.items()]) + '"text":"'


def _objects(tagged: Tagged, heads: list[bytes]) -> list[Draft]:
    """Each document's object: what `heads` holds for its passages, then our lists."""
    batch, edges, nested = tagged.batch, tagged.document_blocks, tagged.batch.nested()
    same, around = split_nested(batch.entities, nested)
    by_block = [
        Pieces.of_bytes(heads),
        _sentences(tagged),
        _span_items(tagged, batch.compounds),
        _span_items(tagged, around),
    ]
    head, sentences, compounds, others = (pieces.merged(edges) for pieces in by_block)
    labels, markers = pick(nested.names, nested.labels[same]), _span_markers(tagged, batch.entities)
    mentions = tagged.mentions(list(zip(*tagged.entity_columns(), labels, markers, strict=True)), _entity_items)

    def part(document: int, ends: bool) -> Draft:
        items = (sentences.array(document), mentions[document], compounds.array(document), others.array(document))
        return Draft(head.piece(document), dict(zip(OUR_KEYS, items, strict=True)), ends)

    begun = int(not tagged.passages[0].first)
    whole = range(begun, len(edges) - 1 - (not tagged.passages[-1].last))
    entities = Pieces.of([each.whole() if document in whole else "" for document, each in enumerate(mentions)])
    drafts = [part(0, tagged.passages[edges[1] - 1].last)] if begun else []
    drafts.append(Draft.of(_whole_objects(head, [sentences, entities, compounds, others], np.array(whole, int))))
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


def _entity_items(rows: Sequence[tuple[int, int, str, str | None, str, str]], answers: Sequence[Resolved]) -> str:
    items = []
    for (start, end, text, value, label, markers), (kind, lemma, entity) in zip(rows, answers, strict=True):
        entity, value = entity and ',"entity":' + quote(entity), ',"value":' + quote(value) if value else ""
        items.append(
            f',{{"start":{start},"end":{end},"text":{quote(text)}{_type_keys(label, kind)}'
            f',"lemma":{quote(lemma)}{markers}{entity}{value}}}'
        )
    return "".join(items)


def _span_items(tagged: Tagged, spans: Spans) -> Pieces:
    """The spans of each block as JSON objects, each after a comma."""
    batch, rows = tagged.batch, np.arange(len(spans.starts))
    columns = [
        *_range_keys(rows, *tagged.span_offsets(spans)),
        cells(_strings("text", span_texts(batch.text, batch.tokens, spans))),
        choice([*map(_type_keys, spans.names)], spans.labels),
        cells(_strings("lemma", batch.base_forms(spans))),
        cells(Pieces.of(_span_markers(tagged, spans), end="}")),
    ]
    return join(len(rows), columns).merged(np.searchsorted(spans.starts, tagged.block_tokens))


def _span_markers(tagged: Tagged, spans: Spans) -> list[str]:
    return [_markers_key(sense.markers) for sense in tagged.batch.span_senses(spans)]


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
        tagged.sense_column(_word_markers),
        *([tagged.word_column(_norm_keys)] if batch.normalised else []),
        *tagged.tree_columns(',"head":', lambda deprel: f',"deprel":{quote(deprel)}'),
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


@lru_cache(1 << 10)
def _type_keys(label: str, settled: str = "") -> str:
    kind, _, subtype = (settled_label(label, settled) if settled else label).partition(".")
    return f',"type":{quote(kind)}' + (f',"subtype":{quote(subtype)}' if subtype else "")


def _tag_keys(tag: Tag) -> str:
    return f',"msd":{quote(tag.msd)},"upos":{quote(tag.upos)},"feats":{quote(tag.feats)}'


@lru_cache(1 << 10)
def _markers_key(markers: tuple[str, ...]) -> str:
    return f',"markers":[{",".join(map(quote, markers))}]' if markers else ""


def _word_markers(sense: Sense) -> str:
    return _markers_key(sense.markers)


def _norm_keys(words: Words, run: slice) -> Pieces:
    return Pieces.of([norm and f',"norm":{quote(norm)}' for norm in words.norm[run]])


def _word_keys(words: Words, choices: Array, rows: Array | None = None) -> list[Column]:
    columns = [word_column(words, choices, render, rows) for render in (_forms, _lemmas)]
    return [*columns, tag_column(words, choices, _tag_keys, rows)]


def _strings(key: str, values: list[str]) -> Pieces:
    """Each value under the key, after a comma."""
    return Pieces.of(_escaped(values), f',"{key}":"', '"')


def _escaped(values: list[str]) -> list[str]:
    is_plain = len(quote(joined := "".join(values))) == len(joined) + 2
    return values if is_plain else [quote(value)[1:-1] for value in values]


def _forms(words: Words, run: slice) -> Pieces:
    return Pieces.of_run(words.form, run, _escaped, ',"text":"', '"')


def _lemmas(words: Words, run: slice) -> Pieces:
    return Pieces.of_run(words.lemma, run, _escaped, ',"lemma":"', '"')
