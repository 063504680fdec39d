"""What the dictionaries and the training text say for each tag of a word. It is evidence, never a limit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.arrays import Array, Growing
from hybridtag.features.columns import Attribute
from hybridtag.features.spelling import ALL_CAPITALS, CAPITALISED
from hybridtag.features.vocabulary import TagCounts
from hybridtag.hashing import word_keys
from hybridtag.kernels import kernel
from hybridtag.lexicon.entry import Description, Hits, Match

KINDS = 460  # evidence codes are below this; 0 is "nothing speaks for this tag"
SOURCES = 3  # the dictionaries; the training text in this casing; the same in the other, or of a like word

_NAME_MARKERS = ("NProp", "First", "Last", "Top", "Org", "Inh", "Dr", "Gr")
_MARKERS = (*_NAME_MARKERS, "Hum", "Pos", "Role", "Inst", "Work")
_NAME_BITS = (1 << len(_NAME_MARKERS)) - 1
_COMMON = 1 << len(_MARKERS)  # a reading that is no name

_CASE, _DIACRITICS, _USER, _PRIORITY = (int(flag) for flag in Match)
_CAPITAL, _READINGS, _MARKED, _NAMES, _STATUS, _LEMMA, _WORD = (
    int(Attribute[name]) for name in ("capital", "readings", "markers", "names", "status", "lemma", "word")
)


class Evidence(NamedTuple):
    """Word `w` has the rows `bounds[w]` to `bounds[w + 1]`."""

    bounds: Array  # int32 [words + 1]
    tags: Array  # int32 [rows]
    codes: Array  # int32 [rows, SOURCES]
    decided: Array  # bool [words]: a user's dictionary decides the word, and only its rows are candidates


class Witnesses:
    """Weighs dictionary readings and tag counts for the tags of one model."""

    def __init__(self, msds: Sequence[str], counts: TagCounts) -> None:
        self._numbers = {msd: number for number, msd in enumerate(msds)}
        self._counts = counts
        self._scratch = np.zeros((len(msds), SOURCES), np.int32)
        # Per description: where its tags start and end in `_tags`, and its markers as bits.
        self._descriptions, self._tags = Growing(np.int32, 3), Growing(np.int32)

    def weigh(self, keys: Array, hits: Hits, attributes: Array) -> Evidence:
        """`keys` are those of `describe_spelling`. Also fills the dictionary columns of `attributes`."""
        self._learn(hits)
        counts, descriptions = self._counts, self._descriptions.view.take(hits.description, axis=0)
        found = counts.table.find(keys)
        seen, alike = found[0], found[1]
        size = _count_rows(descriptions, seen, alike, counts.bounds)
        evidence = Evidence(
            np.zeros(len(seen) + 1, np.int32),
            np.empty(size, np.int32),
            np.empty((size, SOURCES), np.int32),
            np.zeros(len(seen), np.bool_),
        )
        dictionary = (hits.bounds, hits.match, word_keys(hits.lemmas), descriptions, self._tags.view)
        _weigh(
            *dictionary, seen, alike, counts.bounds, counts.tags, counts.counts, self._scratch, attributes, *evidence
        )
        return evidence

    def _learn(self, hits: Hits) -> None:
        rows, tags = [], list[int]()
        for description in hits.descriptions[len(self._descriptions.view) :]:
            start = len(self._tags) + len(tags)
            tags += [self._numbers[msd] for msd in description.msds or (description.pos,) if msd in self._numbers]
            rows.append((start, len(self._tags) + len(tags), _marker_bits(description)))
        if rows:
            self._descriptions.extend(rows)
            self._tags.extend(tags)


def is_listed(codes: Array) -> Array:
    """For rows of evidence codes, whether a dictionary has the tag for the word as it is spelled."""
    return np.asarray(codes[:, 0] >= 3 * 4 * 5 * 2)


def is_seen(codes: Array) -> Array:
    """For rows of evidence codes, whether the training text has the word with the tag."""
    return np.asarray(codes[:, 1] > 0)


def _marker_bits(description: Description) -> int:
    bits = sum(1 << bit for bit, marker in enumerate(_MARKERS) if marker in description.markers)
    if "HumColl" in description.markers:  # a common noun for an organisation, such as banka, is no name
        bits &= ~(1 << _MARKERS.index("Org"))
    bits |= any(msd.startswith("Np") for msd in description.msds)
    return bits if bits & _NAME_BITS else bits | _COMMON


@kernel
def _count_rows(descriptions: Array, seen: Array, alike: Array, seen_bounds: Array) -> int:
    """The most that `_weigh` can write. A word that was seen itself needs none `alike`."""
    size = 0
    for hit in range(len(descriptions)):
        size += descriptions[hit, 1] - descriptions[hit, 0]
    for word in range(len(seen)):
        alike[word] = alike[word] if seen[word] < 0 else -1
        slot = 2 * max(seen[word], alike[word])
        size += seen_bounds[slot + 2] - seen_bounds[slot] if slot >= 0 else 0
    return size


@kernel
def _weigh(
    hit_bounds: Array, match: Array, lemmas: Array, descriptions: Array, description_tags: Array,
    seen: Array, alike: Array, seen_bounds: Array, seen_tags: Array, seen_counts: Array,
    scratch: Array, attributes: Array, bounds: Array, tags: Array, codes: Array, decided: Array,
) -> None:  # fmt: skip
    """`scratch` [tags, SOURCES] is zero before and after. `seen` and `alike` [words] index `TagCounts`, or are -1."""
    size = 0
    for word in range(len(seen)):
        start, attribute = size, attributes[word]
        capital = int(attribute[_CAPITAL] == CAPITALISED or attribute[_CAPITAL] == ALL_CAPITALS)

        # A reading's grade: 1 needs a capital that the word lacks, 2 needs diacritics, 3 matches.
        best, markers, names, ours, theirs, priority = 0, 0, 0, seen[word] >= 0, False, False
        attribute[_LEMMA], is_bundled = attribute[_WORD], seen[word] >= 0
        for hit in range(hit_bounds[word], hit_bounds[word + 1]):
            is_bundled |= match[hit] == 0
        for hit in range(hit_bounds[word], hit_bounds[word + 1]):
            grade = 1 if match[hit] & _CASE else 2 if match[hit] & _DIACRITICS else 3
            first, last, bits = descriptions[hit, 0], descriptions[hit, 1], descriptions[hit, 2]
            # For a word that we know, a user's entries weigh a little less, as their conventions may differ.
            if is_bundled and match[hit] & (_USER | _PRIORITY) == _USER and not bits & _NAME_BITS & ~1:
                grade, bits = min(grade, 2), 0
            if grade > best:
                best, attribute[_LEMMA] = grade, lemmas[hit]
            markers |= bits if grade > 1 else 0
            names |= bits & _NAME_BITS
            if not match[hit] & _USER:
                ours |= grade > 1
            elif grade > 1 and last > first:
                # A capitalised word may be a name, whatever a user's entry for the common word says.
                theirs |= not (capital and bits & _COMMON)
                priority |= match[hit] & _PRIORITY != 0
            for row in range(first, last):
                tag = description_tags[row]
                if scratch[tag, 0] == 0:
                    tags[size] = tag
                    size += 1
                scratch[tag, 0] = max(scratch[tag, 0], grade)
        decided[word] = priority or (theirs and not ours)

        # How often the word was seen with and without this casing, and which share each tag had.
        # A word that nothing knows may be a slurred or stretched spelling of one with the same skeleton.
        frequencies, slurred = 0, alike[word] >= 0 and best < 2
        for source in range(1 + slurred, SOURCES if (seen[word] >= 0 or slurred) and not priority else 0):
            slot = 2 * alike[word] if slurred else 2 * seen[word] + (capital if source == 1 else 1 - capital)
            total = 0
            for row in range(seen_bounds[slot], seen_bounds[slot + 1]):
                total += seen_counts[row]
            frequency = (total > 0) + (total > 1) + (total > 4) + (total > 24)
            frequencies += frequency * (5 if source == 1 else 1)
            for row in range(seen_bounds[slot], seen_bounds[slot + 1]):
                tag, share = seen_tags[row], seen_counts[row] / total
                if scratch[tag, 0] + scratch[tag, 1] == 0:
                    tags[size] = tag
                    size += 1
                scratch[tag, source] = frequency * 6 + (share > 0.01) + (share > 0.05) + (share > 0.2) + (share > 0.5)
                scratch[tag, source] += share > 0.9

        readings, end, size = 0, size, start
        for row in range(start, end):
            tag = tags[row]
            grade, same, other = scratch[tag, 0], scratch[tag, 1], scratch[tag, 2]
            scratch[tag, 0] = scratch[tag, 1] = scratch[tag, 2] = 0
            readings += ((tag + 1) * 0x9E3779B1 >> 7) * (tag + 3) * (grade == best)
            if grade > 1 or not decided[word]:
                tags[size] = tag
                codes[size, 0] = (((grade * 4 + best) * 5 + frequencies // 5) * 2 + capital) * (grade > 0)
                codes[size, 1] = (160 + same * 2 + (grade > 1)) * (same > 0)
                codes[size, 2] = (220 + (other * 2 + capital) * 3 + min(frequencies // 5, 2)) * (other > 0)
                if slurred and other:
                    codes[size, 2] = 400 + other * 2 + capital
                size += 1
        bounds[word + 1] = size
        attribute[_READINGS] = readings * (best > 0)
        attribute[_MARKED], attribute[_NAMES] = markers + 1, names
        attribute[_STATUS] = 1 + ((frequencies + 25 * slurred) * 4 + best) * 2 + capital
