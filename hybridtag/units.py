"""Lexical units: from the joint CRF's labels to entities and compounds, with users' own resources on top."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from hybridtag.arrays import Array, kernel
from hybridtag.batch import Spans
from hybridtag.corpus import Span, without_overlaps
from hybridtag.features.columns import Value
from hybridtag.features.segmentation import Observation, code, name_type, paint
from hybridtag.features.word_types import WordTypes
from hybridtag.lexicon.entry import Match

MEASURES = ("TIME", "AMOUNT")
COMPOUND_POS = ("N", "A", "ADV", "PREP", "CONJ", "PAR", "PRO", "NUM", "INT")


class UnitLabels:
    """Labels are `B-` or `I-` with a part of speech or an entity type. All `B-` labels come first."""

    def __init__(self, labels: Sequence[str], entity_types: Sequence[str], has_msds: bool) -> None:
        self.names = tuple(dict.fromkeys(label[2:] for label in labels))
        self.openers = sum(label.startswith("B-") for label in labels)
        self._classes = np.array([self.names.index(label[2:]) for label in labels], np.int32)
        compounds = COMPOUND_POS if has_msds else set(self.names) - {"O"}
        self._kinds = np.array([2 if name in entity_types else name in compounds for name in self.names], np.int32)

    def spans(self, labels: Array, sentences: Array) -> tuple[Spans, Spans]:
        """The entities, and the compounds."""
        found, sizes = np.empty((2, 3, len(labels)), np.int32), np.zeros(2, np.int32)
        _group(labels, sentences, self.openers, self._classes, self._kinds, found, sizes)
        (starts, ends, classes), (first, last, parts) = found[1, :, : sizes[1]], found[0, :, : sizes[0]]
        return Spans(starts, ends, classes, self.names), Spans(first, last, parts, self.names)


@kernel
def _group(
    labels: Array, sentences: Array, openers: int, classes: Array, kinds: Array, found: Array, sizes: Array
) -> None:
    """A class's kind is 1 for compounds and 2 for entities; `found[kind - 1]` gets starts, ends and classes."""
    for sentence in range(len(sentences) - 1):
        start, last = sentences[sentence], sentences[sentence + 1]
        while start < last:
            unit, end = classes[labels[start]], start + 1
            while end < last and labels[end] >= openers and classes[labels[end]] == unit:
                end += 1
            kind = kinds[unit]
            if kind == 2 or (kind == 1 and end - start > 1):
                at = sizes[kind - 1]
                found[kind - 1, 0, at], found[kind - 1, 1, at], found[kind - 1, 2, at] = start, end, unit
                sizes[kind - 1] += 1
            start = end


def listed(spans: Spans) -> list[Span]:
    labels = map(spans.names.__getitem__, spans.labels.tolist())
    return list(zip(spans.starts.tolist(), spans.ends.tolist(), labels, strict=True))


def packed(spans: Iterable[Span]) -> Spans:
    """Of spans with the same extent, the earlier one is the outer."""
    ordered = sorted(spans, key=lambda span: (span[0], -span[1]))
    names: dict[str, int] = {}
    rows = [(start, end, names.setdefault(label, len(names))) for start, end, label in ordered]
    starts, ends, labels = np.array(rows, np.int32).reshape(-1, 3).T.copy()
    return Spans(starts, ends, labels, tuple(names))


def flat_entities(matches: Spans) -> list[Span]:
    """A grammar's outermost entities, without their subtypes."""
    return without_overlaps(
        (start, end, name.split(".")[0]) for start, end, name in listed(matches) if not name[0].islower()
    )


def show_units(strategy: str, entities: Spans, compounds: Spans, values: Array) -> None:
    """Let the morphology CRF see the entities and, where it is the second step of a pipeline, the compounds."""
    for spans in (entities, compounds) if strategy == "seg-pos" else (entities,):
        if len(spans.starts):
            paint(spans.starts, spans.ends, _codes(tuple(spans.names))[spans.labels], values, Value.unit)


@lru_cache(64)
def _codes(names: tuple[str, ...]) -> Array:
    return np.array([code(name) for name in names], np.uint32)


def apply_user_units(
    entities: Spans, compounds: Spans, seen: Observation, matches: Sequence[Spans], types: WordTypes
) -> tuple[Spans, Spans]:
    """A user's grammar always has its way. A user's entry does too, unless it lies inside a longer entity."""
    ours = listed(entities)
    fixed = without_overlaps(span for each in matches for span in flat_entities(each))
    hits, names, others = seen.compounds, [], []
    for row in np.flatnonzero((hits.match & (Match.USER | Match.CASE)) == Match.USER).tolist():
        description = types.analyser.dictionaries.descriptions[hits.description[row]]
        start, end = int(hits.starts[row]), int(hits.ends[row])
        if kind := name_type(description):
            names.append((start, end, kind))
        elif description.pos in COMPOUND_POS:
            others.append((start, end, description.pos))
    for token in np.flatnonzero(types.decided.view[seen.scene.types[:-1]]).tolist():
        readings = types.hits.readings(seen.scene.types[token])
        kinds = {name_type(each) for _, each, match in readings if match & Match.USER}
        if len(kinds) == 1 and (kind := kinds.pop()) and kind != "MISC":
            names.append((token, token + 1, kind))
    holder = {token: span for span in ours for token in range(span[0], span[1])}

    def is_free(span: Span) -> bool:
        around = holder.get(span[0])
        return around is None or around[1] < span[1] or around[:2] == span[:2]

    theirs = without_overlaps(filter(is_free, names + others), fixed)
    named = set(names)
    kept = fixed + [span for span in theirs if span in named] + without_overlaps(ours, fixed + theirs)
    phrases = [span for span in theirs if span not in named]
    return packed(kept), packed(phrases + without_overlaps(listed(compounds), kept + phrases))


def nest(entities: Spans, compounds: Spans, matches: Sequence[Spans]) -> Spans:
    """The entities with what the grammars add: subtypes, the spans inside them, and structure such as `role`."""
    flat, found = listed(entities), [span for each in matches for span in listed(each)]
    subtypes = {(start, end, name.split(".")[0]): name for start, end, name in reversed(found)}
    holder = {token: span for span in flat for token in range(span[0], span[1])}
    # Each gap between tokens that lies inside a unit, with the units' and the accepted spans' extents there.
    around: dict[int, list[Span]] = {}
    for span in flat + listed(compounds):
        for gap in range(span[0] + 1, span[1]):
            around[gap] = [span]
    outer, inner, done = list[Span](), list[Span](), set(flat)
    for span in found:
        start, end, name = span
        entity = holder.get(start)
        is_inside = entity is not None and end <= entity[1] and (start, end) != entity[:2]
        if name[0].islower():
            wanted = name != "pers" or any(holder.get(token, span)[2] == "PER" for token in range(start, end))
        else:
            wanted = is_inside
        crosses = any(each[1] < end for each in around.get(start, ())) or any(
            each[0] > start for each in around.get(end, ())
        )
        if wanted and not crosses and span not in done:
            done.add(span)
            is_name_part = entity is not None and (start, end) == entity[:2] and name != "pers" and entity[2] == "PER"
            (inner if is_inside or is_name_part else outer).append(span)
            for gap in range(start + 1, end):
                around.setdefault(gap, []).append(span)
    return packed(outer + [(span[0], span[1], subtypes.get(span, span[2])) for span in flat] + inner)
