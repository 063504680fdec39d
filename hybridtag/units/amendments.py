"""Where the bundled grammars know better than the units CRF."""

from functools import cache, lru_cache

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Spans
from hybridtag.core.hashing import word_keys
from hybridtag.core.kernels import kernel
from hybridtag.features.mentions import IN_LOWER_CASE, IN_PERSON
from hybridtag.features.segmentation import Observation
from hybridtag.templates.columns import Attribute, Value
from hybridtag.units.labels import MEASURES
from hybridtag.words.spelling import CAPITALISED, LOWER_CASE, NO_LETTER
from hybridtag.words.summary import Role

_MATCH, _MENTION, _CAPITAL, _ROLES = map(int, (Value.match, Value.mention, Attribute.capital, Attribute.roles))
_NOUN, _LENGTH, _WORD = int(Role.NOUN), int(Attribute.length), int(Attribute.word)
_SPACED_LETTERS = 3  # so many single capitals in a row spell a word
_ROLE, _NAME = -2, -3  # classes of matches, beside a measure's own and -1 for the rest


def amend(entities: Spans, compounds: Spans, observation: Observation) -> Spans:
    """Four things hold whatever the CRF says.

    - The grammar's times and amounts stand, unless the CRF found a name or a compound there.
    - A name after a role is a person, and not the end of the organisation in that role.
    - A capitalised noun is a person if its stem is in a person's name elsewhere in the block, and never in lower case.
    - The letters of a word in spaced capitals (`P R E S U D U`) are no name.
    """
    entities = _without_spaced_capitals(entities, observation)
    matches, tokens = observation.matches[0], observation.sentences[-1]
    if not len(matches.starts):
        return entities
    classes, is_measure, person = _classes(tuple(matches.names), tuple(entities.names))
    layout, rows = np.zeros((3, tokens), np.int32), np.empty((3, tokens), np.int32)
    matched = (*matches[:2], classes[matches.labels])
    _lay_out(*matched, *entities[:3], is_measure, *compounds[:2], layout)
    size = _add_persons(*matched, person, *observation.context[:3], layout, rows)
    starts, ends, labels = rows[:, :size].copy()
    return Spans(starts, ends, labels, entities.names)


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
    return Spans(entities.starts[kept], entities.ends[kept], entities.labels[kept], entities.names)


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
def _classes(labels: tuple[str, ...], names: tuple[str, ...]) -> tuple[Array, Array, int]:
    """Each grammar label's class; whether each entity class is a measure; and the class of persons, or -1."""
    known = {"role": _ROLE, "PER": _NAME} | {name: names.index(name) for name in MEASURES if name in names}
    classes = np.array([known.get(label.partition(".")[0], -1) for label in labels], np.int32)
    return (
        classes,
        np.array([name in MEASURES for name in names], np.bool_),
        names.index("PER") if "PER" in names else -1,
    )


@kernel
def _lay_out(
    starts: Array, ends: Array, classes: Array, found_starts: Array, found_ends: Array, found: Array, is_measure: Array,
    phrase_starts: Array, phrase_ends: Array, layout: Array,
) -> None:  # fmt: skip
    """`layout` [3, tokens] has, for each token: is it in a unit; the end and class of an entity starting there."""
    taken, end_of, class_of = layout[0], layout[1], layout[2]
    for phrase in range(len(phrase_starts)):
        for token in range(phrase_starts[phrase], phrase_ends[phrase]):
            taken[token] = 1
    # Whoever comes first has a token: the CRF's names, the grammar's measures, the CRF's measures.
    for turn in range(3):
        for span in range(len(starts) if turn == 1 else len(found)):
            if turn == 1:
                start, end, kind = starts[span], ends[span], classes[span]
            else:
                start, end, kind = found_starts[span], found_ends[span], found[span]
            is_free = kind >= 0 and is_measure[kind] == (turn > 0)
            for token in range(start, end):
                is_free &= taken[token] == 0
            if is_free:
                end_of[start], class_of[start] = end, kind
                for token in range(start, end):
                    taken[token] = 1


@kernel
def _add_persons(
    starts: Array, ends: Array, classes: Array, person: int,
    attributes: Array, types: Array, values: Array, layout: Array, rows: Array,
) -> int:  # fmt: skip
    """Then fills `rows` [3, tokens] with all entities' starts, ends and classes, and returns their number."""
    taken, end_of, class_of = layout[0], layout[1], layout[2]
    role_start = role_end = -1
    for span in range(len(starts) if person >= 0 else 0):
        if classes[span] == _ROLE:
            role_start, role_end = starts[span], ends[span]
        elif classes[span] == _NAME and starts[span] == role_end:
            for token in range(role_start, role_end):
                if end_of[token] == ends[span] and class_of[token] != person:
                    end_of[token], end_of[role_end], class_of[role_end] = role_end, ends[span], person
    size = 0
    for token in range(len(taken)):
        if values[token, _MENTION] & (IN_PERSON | IN_LOWER_CASE) == IN_PERSON and person >= 0:
            word = attributes[types[token]]
            if not (taken[token] or values[token, _MATCH]) and word[_CAPITAL] == CAPITALISED and word[_ROLES] & _NOUN:
                end_of[token], class_of[token] = token + 1, person
        if end_of[token]:
            rows[0, size], rows[1, size], rows[2, size] = token, end_of[token], class_of[token]
            size += 1
    return size
