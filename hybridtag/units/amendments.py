"""Where the bundled grammars know better than the units CRF."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from hybridtag.core.arrays import Array, Fields
from hybridtag.core.batch import Spans
from hybridtag.core.hashing import word_keys
from hybridtag.core.kernels import kernel
from hybridtag.core.span_columns import some
from hybridtag.core.spans import outside
from hybridtag.features.segmentation import Observation
from hybridtag.templates.columns import Attribute
from hybridtag.units.labels import MEASURES
from hybridtag.words.spelling import LOWER_CASE, NO_LETTER

_CAPITAL, _LENGTH, _WORD = int(Attribute.capital), int(Attribute.length), int(Attribute.word)
_SPACED_LETTERS = 3  # so many single capitals in a row spell a word
_STREET = "LOC.street"
_HOUSE = re.compile(r"\d|b\.?b\.?$")  # a house number, or `bb` for none


def amend(entities: Spans, compounds: Spans, observation: Observation, words: Sequence[str]) -> tuple[Spans, Spans]:
    """The entities and compounds after three things that hold whatever the CRF says. `words` are the word types.

    - A street with a house number is one place, unless the CRF found a longer name there.
    - The grammar's times and amounts stand, unless the CRF found a name there, or a compound that is no mere part.
    - The letters of a word in spaced capitals (`P R E S U D U`) are no name.
    """
    entities = _without_spaced_capitals(entities, observation)
    matches, tokens = observation.matches[0], observation.sentences[-1]
    if not len(matches.starts):
        return entities, compounds
    for start, end in _addresses(matches, observation.context.types, words):
        entities, compounds = _with_address(start, end, entities, compounds)
    classes, is_measure = _classes(tuple(matches.names), tuple(entities.names))
    compounds = _without_parts(compounds, matches, classes)
    layout, rows = np.zeros((3, tokens), np.int32), np.empty((3, tokens), np.int32)
    size = _lay_out((*matches[:2], classes[matches.labels]), entities[:3], compounds[:2], is_measure, layout, rows)
    starts, ends, labels = rows[:, :size].copy()
    return Spans(starts, ends, labels, entities.names), compounds


def _without_parts(compounds: Spans, matches: Spans, classes: Array) -> Spans:
    """The compounds but those inside a longer time or amount, as `nove ere` is in `5. veka pre nove ere`."""
    if not len(compounds.starts) or not (is_measure := classes.take(matches.labels) >= 0).any():
        return compounds
    starts, ends = matches.starts[is_measure], matches.ends[is_measure]
    before = starts.searchsorted(compounds.starts, "right") - 1
    kept = (
        (before < 0) | (ends[before] < compounds.ends) | ((ends - starts)[before] == compounds.ends - compounds.starts)
    )
    return some(compounds, kept)


def _addresses(matches: Spans, types: Array, words: Sequence[str]) -> list[tuple[int, int]]:
    if _STREET not in matches.names:
        return []
    rows = (matches.labels == matches.names.index(_STREET)).nonzero()[0].tolist()
    streets = [(int(matches.starts[row]), int(matches.ends[row])) for row in rows]
    return [(start, end) for start, end in streets if any(_HOUSE.match(words[each]) for each in types[start + 1 : end])]


def _with_address(start: int, end: int, entities: Spans, compounds: Spans) -> tuple[Spans, Spans]:
    """The address takes the place of the units that it touches."""
    first, last = entities.ends.searchsorted(start, "right"), entities.starts.searchsorted(end)
    is_inside = first < last and entities.starts[first] < start and entities.ends[first] >= end
    if is_inside or "LOC" not in entities.names:
        return entities, compounds
    starts, ends, labels = (
        np.concatenate([column[:first], [new], column[last:]], dtype=np.int32)
        for column, new in zip(entities[:3], (start, end, entities.names.index("LOC")), strict=True)
    )
    return Spans(starts, ends, labels, entities.names), outside(compounds, np.arange(start, end))


def _without_spaced_capitals(entities: Spans, observation: Observation) -> Spans:
    if not len(entities.starts):
        return entities
    kept = np.empty(len(entities.starts), np.bool_)
    if (
        _find_spaced(
            entities.starts, entities.ends, observation.context.attributes, observation.context.types, _digraphs(), kept
        )
        == 0
    ):
        return entities
    return some(entities, kept)


@cache
def _digraphs() -> Array:
    """As values of the attribute `word`."""
    return word_keys(["lj", "nj", "dz", "dj"]).astype(np.uint32)


@kernel
def _find_spaced(starts: Array, ends: Array, attributes: Array, types: Array, digraphs: Array, kept: Array) -> int:
    """Keep the entities that do not lie inside a word in spaced capitals, and count the others."""
    dropped = 0
    for span in range(len(starts)):
        first, last = starts[span], starts[span]
        while last < ends[span] + _SPACED_LETTERS and _is_letter(attributes, types, digraphs, last):
            last += 1
        while (
            last > starts[span]
            and first > starts[span] - _SPACED_LETTERS
            and _is_letter(attributes, types, digraphs, first - 1)
        ):
            first -= 1
        kept[span] = last < ends[span] or last - first < _SPACED_LETTERS
        dropped += not kept[span]
    return dropped


@kernel
def _is_letter(attributes: Array, types: Array, digraphs: Array, token: int) -> bool:
    """Whether a token is one capital, or a digraph such as `NJ`."""
    if not 0 <= token < len(types) - 1 or attributes[types[token], _CAPITAL] in (LOWER_CASE, NO_LETTER):
        return False
    word = attributes[types[token]]
    is_letter = word[_LENGTH] == 1
    for digraph in digraphs:
        is_letter |= word[_WORD] == digraph
    return bool(is_letter)


@lru_cache(64)
def _classes(labels: tuple[str, ...], names: tuple[str, ...]) -> tuple[Array, Array]:
    """Each grammar label's entity class if it is a measure, else -1; and whether each entity class is a measure."""
    measures = {name: names.index(name) for name in MEASURES if name in names}
    classes = np.array([measures.get(label.partition(".")[0], -1) for label in labels], np.int32)
    return classes, np.array([name in MEASURES for name in names], np.bool_)


@kernel
def _lay_out(
    matches: Fields, entities: Fields, compounds: Fields, is_measure: Array, layout: Array, rows: Array
) -> int:
    """Fill `rows` [3, tokens] with the starts, ends and classes of the entities that stand, and return their number.

    `matches` and `entities` are starts, ends and classes, and `compounds` starts and ends. `layout` [3, tokens] is
    zero, and gets for each token: whether it is in a unit; the end and the class of an entity that starts there.
    """
    taken, end_of, class_of = layout[0], layout[1], layout[2]
    for compound in range(len(compounds[0])):
        for token in range(compounds[0][compound], compounds[1][compound]):
            taken[token] = 1
    # Whoever comes first has a token: the CRF's names, the grammar's measures, the CRF's measures.
    for turn in range(3):
        for span in range(len(matches[0]) if turn == 1 else len(entities[0])):
            if turn == 1:
                start, end, kind = matches[0][span], matches[1][span], matches[2][span]
            else:
                start, end, kind = entities[0][span], entities[1][span], entities[2][span]
            is_free = kind >= 0 and is_measure[kind] == (turn > 0)
            for token in range(start, end):
                is_free &= taken[token] == 0
            if is_free:
                end_of[start], class_of[start] = end, kind
                for token in range(start, end):
                    taken[token] = 1
    size = 0
    for token in range(len(taken)):
        if end_of[token]:
            rows[0, size], rows[1, size], rows[2, size] = token, end_of[token], class_of[token]
            size += 1
    return size
