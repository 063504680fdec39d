"""The stages for names: those of a user's watch-list, and agreement between the words of a person's name."""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.arrays import Array, Growing, ranges
from hybridtag.core.batch import Spans, Tag
from hybridtag.core.kernels import kernel
from hybridtag.core.spans import LabelledRun, outside, packed
from hybridtag.lexicon.entry import Description, Match
from hybridtag.names.finder import NameFinder, NameTree, Sighting
from hybridtag.names.watch_list import Watched
from hybridtag.stages import Annotation
from hybridtag.templates.columns import AFTER_WORD, Value
from hybridtag.words.word_types import WordTypes

_CASE_LETTERS = "ngdavli"
_CASES = len(_CASE_LETTERS)
_FEMININE = ((1 << _CASES) - 1) << _CASES
_NOMINATIVES = 1 | 1 << _CASES
_FIRST_NAME = 1 << 2 * _CASES  # beside a description's cells
_MISSING_SCORE = -6.0  # of a tag that is not among a token's candidates, against the chosen one's


class WatchedNames:
    """A listed name takes the place of the units that it touches, unless it is only part of a longer name."""

    needs, adds = (), ("entities", "compounds", "watched")

    def __init__(self, tree: NameTree, types: WordTypes) -> None:
        self._finder, self._types = NameFinder(tree, types), types

    def __call__(self, annotation: Annotation) -> None:
        # A later stage may run this one again, and the names are then the same.
        annotation.watched = annotation.watched or self._find(annotation)
        if annotation.watched:
            names = packed([(start, end, name.type) for (start, end), name in annotation.watched.items()])
            tokens = ranges(names.starts, names.ends)
            annotation.entities = _merged(outside(annotation.entities, tokens), names)
            annotation.compounds = outside(annotation.compounds, tokens)

    def _find(self, annotation: Annotation) -> dict[tuple[int, int], Watched]:
        observation, (starts, ends, labels, kinds) = annotation.observation, annotation.entities
        sightings = list(self._finder(observation.context.types[:-1], observation.sentences))
        places = starts.searchsorted([each.start for each in sightings], "right") - 1
        watched, reached = {}, 0
        for each, place in zip(sightings, places.tolist(), strict=True):
            is_inside = place >= 0 and ends.item(place) > each.start
            around = (starts.item(place), ends.item(place), kinds[labels.item(place)]) if is_inside else None
            if each.start < reached or _is_part(each, around):
                continue
            if each.end - each.start > 1 or self._is_name(annotation, each, around):
                watched[each.start, each.end], reached = each.name, each.end
        return watched

    def _is_name(self, annotation: Annotation, sighting: Sighting, around: LabelledRun | None) -> bool:
        """Whether a single word is the listed name, and not an ordinary word or another name that looks like it."""
        context, token, name = annotation.observation.context, sighting.start, sighting.name
        if around and around[2] == name.type:
            return True
        word = self._types.words[context.types[token]]
        readings = [each for each in self._types.hits.readings(context.types[token]) if not each[2] & Match.DIACRITICS]
        if around:
            # `Bora` is a man, though it could be a case of the town `Bor`.
            return not (sighting.is_declined and any(lemma == word and each.pos == "N" for lemma, each, _ in readings))
        if not any(lemma.islower() for lemma, _, _ in readings) or name.latin.islower():
            return True
        if word.isupper():
            return name.latin.isupper() and word.startswith(name.latin)
        if context.values[token, Value.opening] == AFTER_WORD:
            return True
        # Every sentence opens with a capital. `Meta je objavila` has the firm, and `Meta napada` the ordinary word.
        following = self._types.hits.readings(context.types[token + 1])
        return not any(each.pos in ("N", "A") and not match for _, each, match in following)


def _merged(some: Spans, others: Spans) -> Spans:
    """Two layers whose spans do not overlap, as one."""
    names = tuple(dict.fromkeys([*some.names, *others.names]))
    labels = [np.array([*map(names.index, each.names)], np.int32)[each.labels] for each in (some, others)]
    starts = np.concatenate([some.starts, others.starts])
    order = starts.argsort()
    return Spans(starts[order], np.concatenate([some.ends, others.ends])[order], np.concatenate(labels)[order], names)


def _is_part(sighting: Sighting, around: LabelledRun | None) -> bool:
    """`Srbija` is part of `Vlada Srbije`, and `Petrović` of `Ana Petrović`. But a firm is wanted wherever it stands."""
    if around is None or around[1] < sighting.end or around[:2] == sighting[:2]:
        return False
    kind, is_one_word = sighting.name.type, sighting.end - sighting.start == 1
    if around[2] == "PER":
        return is_one_word
    return kind == "LOC" or (kind == "PER" and (is_one_word or around[2] == "LOC"))


class NameAgreement:
    """Gives the words of a person's name one gender and case, where the dictionary knows the first name.

    A woman's surname keeps its nominative, so nothing but her first name shows that `Ani Brnabić` is a dative. A cell
    is a gender and a case: 0 to 6 are the masculine's, and 7 to 13 the feminine's.
    """

    needs, adds = ("entities", "lattice", "path", "tags"), ("path", "tags")

    def __init__(self, tags: Sequence[Tag], types: WordTypes) -> None:
        self._types = types
        self._cell_of = np.array([_cell(tag.msd) for tag in tags], np.int32)
        self._tag_of = np.full(2 * _CASES, -1, np.int32)
        for number, tag in enumerate(tags):
            if tag.msd[:2] == "Np" and _cell(tag.msd) >= 0 and tag.msd != "Npmsan":
                self._tag_of[_cell(tag.msd)] = number
        self._described = Growing(np.int32)  # [descriptions] the cells of each name, as bits

    def __call__(self, annotation: Annotation) -> None:
        entities = annotation.entities
        if not len(entities.starts) or "PER" not in entities.names:
            return
        hits = self._types.hits
        if len(self._described) < len(hits.descriptions):
            self._described.extend(np.array([*map(_cells, hits.descriptions[len(self._described) :])], np.int32))
        _agree(
            *entities[:3], entities.names.index("PER"), annotation.observation.context.types, *hits[:3],
            self._described.view, self._cell_of, self._tag_of, *annotation.lattice[1:],
            annotation.path, annotation.tags,
        )  # fmt: skip


def _cell(msd: str) -> int:
    """Of a singular noun, or -1."""
    if msd[:1] != "N" or msd[2:4] not in ("ms", "fs") or len(msd) < 5 or msd[4] not in _CASE_LETTERS:
        return -1
    return _CASE_LETTERS.index(msd[4]) + _CASES * (msd[2] == "f")


def _cells(description: Description) -> int:
    if "Hum" not in description.markers:
        return 0
    cells = {_cell(msd) for msd in description.msds if msd[:2] == "Np"} - {-1}
    return sum(1 << cell for cell in cells) | _FIRST_NAME * bool(cells and "First" in description.markers)


@kernel
def _agree(
    starts: Array, ends: Array, kinds: Array, person: int, types: Array, hit_bounds: Array, descriptions: Array,
    match: Array, described: Array, cell_of: Array, tag_of: Array,
    bounds: Array, labels: Array, scores: Array, path: Array, tags: Array,
) -> None:  # fmt: skip
    """Retag the nouns of each person's name with the best cell that all of them allow, unless they have one already.

    The first three arrays are the entities', the three after `types` the types' `Hits`, and `bounds`, `labels` and
    `scores` the lattice's. A tag that the lattice lacks takes the place of the chosen candidate.
    """
    for span in range(len(starts)):
        first, end = starts[span], ends[span]
        if kinds[span] != person or end - first < 2 or cell_of[tags[first]] < 0:
            continue
        allowed, tagged = -1, 0
        for token in range(first, end):
            if cell_of[tags[token]] < 0:
                continue
            tagged |= 1 << cell_of[tags[token]]
            own = 0
            for row in range(hit_bounds[types[token]], hit_bounds[types[token] + 1]):
                if not match[row] and (token > first or described[descriptions[row]] & _FIRST_NAME):
                    own |= described[descriptions[row]]
            if token > first:
                for candidate in range(bounds[token], bounds[token + 1]):
                    own |= 1 << cell_of[labels[candidate]] if cell_of[labels[candidate]] >= 0 else 0
                own |= _FEMININE if own & _NOMINATIVES else 0
            allowed &= own
        if tagged & (tagged - 1) == 0 and tagged & allowed:
            continue
        best, best_score = -1, -np.inf
        for cell in range(len(tag_of)):
            if allowed >> cell & 1 and tag_of[cell] >= 0:
                # The first name has the say, and the others only break its ties.
                score = 0.0
                for token in range(first, end):
                    candidate = _candidate(bounds, labels, token, tag_of[cell])
                    gap = scores[candidate] - scores[path[token]] if candidate >= 0 else _MISSING_SCORE
                    score += min(max(gap, _MISSING_SCORE), 0.0) * (1.0 if token == first else 0.3)
                score += 2.0 * (cell == cell_of[tags[first]])
                if score > best_score:
                    best, best_score = cell, score
        for token in range(first, end if best >= 0 else first):
            if cell_of[tags[token]] >= 0:
                candidate = _candidate(bounds, labels, token, tag_of[best])
                path[token] = candidate if candidate >= 0 else path[token]
                tags[token] = labels[path[token]] = tag_of[best]


@kernel
def _candidate(bounds: Array, labels: Array, token: int, tag: int) -> int:
    """Return the place of a tag among a token's candidates in a lattice, or -1."""
    for candidate in range(bounds[token], bounds[token + 1]):
        if labels[candidate] == tag:
            return candidate
    return -1
