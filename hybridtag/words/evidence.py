"""What the dictionaries and the training text say for each tag of a word. It is evidence, never a limit.

Each of three sources gives a tag one code, for which the guesser and the CRF learn a weight. A code packs a few small
fields, as the digits of a number. Stored models depend on the codes' values.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, Fields, Growing
from hybridtag.core.hashing import tag_hash, word_keys
from hybridtag.core.kernels import inlined, kernel
from hybridtag.lexicon.entry import Description, Hits, Match
from hybridtag.templates.columns import Attribute
from hybridtag.words.spelling import ALL_CAPITALS, CAPITALISED
from hybridtag.words.vocabulary import TagCounts

# The sources are the dictionaries, the training text in the word's own casing, and the training text in the other
# casing. For a word that nothing knows, the third is a word with the same skeleton, of which it may be a slurred form.
SOURCES = 3
_DICTIONARY, _SAME_CASING, _OTHER_CASING = range(SOURCES)

# The fields of the codes, by how many values each has.
_GRADES = 4  # how well a dictionary's reading fits the word's spelling
_UNLISTED, _NEEDS_CAPITAL, _NEEDS_DIACRITICS, _EXACT = range(_GRADES)
_FREQUENCIES = 5  # how often the training text has the word: see `_frequency`
_LOW_FREQUENCIES = 3  # the same, cut off at "more than once"
_SHARES = 6  # how much of that had the tag: see `_attestation`
_ATTESTATIONS = _FREQUENCIES * _SHARES
_FLAG = 2  # no or yes

# Each kind of code has a range of its own. The dictionaries' comes first, and 0 is "nothing speaks for this tag".
_FIRST_SAME_CASING = _GRADES * _GRADES * _FREQUENCIES * _FLAG
_FIRST_OTHER_CASING = _FIRST_SAME_CASING + _ATTESTATIONS * _FLAG
_FIRST_SLURRED = _FIRST_OTHER_CASING + _ATTESTATIONS * _FLAG * _LOW_FREQUENCIES
KINDS = _FIRST_SLURRED + _ATTESTATIONS * _FLAG  # all codes are below this

# A reading's markers, as bits.
_NAME_MARKERS = ("NProp", "First", "Last", "Top", "Org", "Inh", "Dr", "Gr")
_MARKERS = (*_NAME_MARKERS, "Hum", "Pos", "Role", "Inst", "Work")
_NAME_BITS = (1 << len(_NAME_MARKERS)) - 1
_PROPER = 1 << _MARKERS.index("NProp")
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


class _Readings(NamedTuple):
    """The dictionaries' readings of some words. Word `w` has those from `bounds[w]` to `bounds[w + 1]`."""

    bounds: Array  # int32 [words + 1]
    match: Array  # uint8 [readings] the flags of `Match`
    lemmas: Array  # uint64 [readings] keys
    descriptions: Array  # int32 [readings, 3] where its tags start and end in `tags`, and its markers
    tags: Array  # int32


class _CountArrays(NamedTuple):
    """The arrays of `TagCounts`."""

    bounds: Array
    tags: Array
    counts: Array
    familiar: int


class _Profile(NamedTuple):
    """The fields that all tags of one word share."""

    best: int  # the best grade among its readings
    same_frequency: int  # in its own casing
    other_frequency: int  # in the other casing, or of the word with its skeleton
    capital: int
    slurred: bool  # whether the word with its skeleton stands in for it


class EvidenceEncoder:
    """Turns dictionary readings and tag counts into evidence for the tags of one model."""

    def __init__(self, msds: Sequence[str], counts: TagCounts) -> None:
        self._numbers = {msd: number for number, msd in enumerate(msds)}
        self._table, self._counts = (
            counts.table,
            tuple(_CountArrays(counts.bounds, counts.tags, counts.counts, counts.familiar)),
        )
        self._support = np.zeros((len(msds), SOURCES), np.int32)
        # Per description: where its tags start and end in `_tags`, and its markers as bits.
        self._descriptions, self._tags = Growing(np.int32, 3), Growing(np.int32)

    def encode(self, keys: Array, hits: Hits, attributes: Array) -> Evidence:
        """`keys` are those of `describe_spelling`. Also fills the dictionary columns of `attributes`."""
        self._learn(hits)
        descriptions, found = self._descriptions.view.take(hits.description, axis=0), self._table.find(keys)
        words, size = len(attributes), _count_rows(descriptions, found, self._counts)
        evidence = Evidence(
            np.zeros(words + 1, np.int32),
            np.empty(size, np.int32),
            np.empty((size, SOURCES), np.int32),
            np.zeros(words, np.bool_),
        )
        readings = (hits.bounds, hits.match, word_keys(hits.lemmas), descriptions, self._tags.view)
        _encode(readings, found, self._counts, self._support, attributes, tuple(evidence))
        return evidence

    def _learn(self, hits: Hits) -> None:
        rows: list[tuple[int, int, int]] = []
        tags: list[int] = []
        for description in hits.descriptions[len(self._descriptions.view) :]:
            start = len(self._tags) + len(tags)
            tags += [self._numbers[msd] for msd in description.msds or (description.pos,) if msd in self._numbers]
            rows.append((start, len(self._tags) + len(tags), _marker_bits(description)))
        if rows:
            self._descriptions.extend(rows)
            self._tags.extend(tags)


def listing() -> tuple[int, int]:
    """The column of evidence codes that tells `is_listed`, and the least code there that says so."""
    return _DICTIONARY, _dictionary_code(_EXACT, _Profile(0, 0, 0, 0, False))


def is_listed(codes: Array) -> Array:
    """For rows of evidence codes, whether a dictionary has the tag for the word as it is spelled."""
    column, least = listing()
    return np.asarray(codes[:, column] >= least)


def is_seen(codes: Array) -> Array:
    """For rows of evidence codes, whether the training text has the word with the tag."""
    return np.asarray(codes[:, _SAME_CASING] > 0)


def inhabitants(attributes: Array) -> tuple[Array, Array]:
    """For words, whether the dictionaries have them as a noun for an inhabitant; and whether as no other name."""
    names, inhabitant = attributes[:, _NAMES] & ~np.uint32(_PROPER), 1 << _MARKERS.index("Inh")
    return names & inhabitant > 0, names == inhabitant


def _marker_bits(description: Description) -> int:
    bits = sum(1 << bit for bit, marker in enumerate(_MARKERS) if marker in description.markers)
    bits |= _PROPER * any(msd.startswith("Np") for msd in description.msds)
    if "HumColl" in description.markers:  # a common noun for an organisation, such as banka, is no name
        bits &= ~(1 << _MARKERS.index("Org"))
    return bits if bits & _NAME_BITS else bits | _COMMON


@inlined
def _frequency(count: int) -> int:
    """Grade a word's count in the training text."""
    return (count > 0) + (count > 1) + (count > 4) + (count > 24)


@inlined
def _attestation(frequency: int, share: float) -> int:
    """Pack a word's frequency with a grade for the share of its occurrences that had a tag."""
    return frequency * _SHARES + (share > 0.01) + (share > 0.05) + (share > 0.2) + (share > 0.5) + (share > 0.9)


@inlined
def _dictionary_code(grade: int, word: _Profile) -> int:
    """Pack the grade of a tag's best reading with the word's best grade, frequency and capital."""
    return ((grade * _GRADES + word.best) * _FREQUENCIES + word.same_frequency) * _FLAG + word.capital


@inlined
def _same_casing_code(attestation: int, grade: int) -> int:
    """Pack a tag's attestation with whether a dictionary agrees."""
    return _FIRST_SAME_CASING + attestation * _FLAG + (grade > _NEEDS_CAPITAL)


@inlined
def _other_casing_code(attestation: int, word: _Profile) -> int:
    """Pack a tag's attestation with the word's capital and, unless the word is slurred, its own frequency."""
    code = attestation * _FLAG + word.capital
    if word.slurred:
        return _FIRST_SLURRED + code
    return _FIRST_OTHER_CASING + code * _LOW_FREQUENCIES + min(word.same_frequency, _LOW_FREQUENCIES - 1)


@inlined
def _status(word: _Profile) -> int:
    """Pack a whole profile, as the attribute `status`."""
    frequencies = (word.slurred * _FREQUENCIES + word.same_frequency) * _FREQUENCIES + word.other_frequency
    return 1 + (frequencies * _GRADES + word.best) * _FLAG + word.capital


@kernel
def _count_rows(descriptions: Array, found: Array, tag_counts: Fields) -> int:
    """Return the most rows that `_encode` can write. The arguments are as there, and in `_Readings`."""
    bounds, size = _CountArrays(*tag_counts).bounds, 0
    for reading in range(len(descriptions)):
        size += descriptions[reading, 1] - descriptions[reading, 0]
    for word in range(found.shape[1]):
        entry = found[0, word] if found[0, word] >= 0 else found[1, word]
        size += bounds[2 * entry + 2] - bounds[2 * entry] if entry >= 0 else 0
    return size


@kernel
def _encode(hits: Fields, found: Array, tag_counts: Fields, support: Array, attributes: Array, result: Fields) -> None:
    """Fill the evidence, and the dictionary columns of `attributes` [words, ATTRIBUTES].

    `found` [2, words] has the place in the tag counts of each word and of its skeleton, or -1. `support`
    [tags, SOURCES] gathers one word's grades and attestations, and is zero before and after.
    """
    readings, counts, evidence = _Readings(*hits), _CountArrays(*tag_counts), Evidence(*result)
    for word in range(len(attributes)):
        attribute, entry, skeleton = attributes[word], found[0, word], found[1, word]
        capital = int(attribute[_CAPITAL] == CAPITALISED or attribute[_CAPITAL] == ALL_CAPITALS)
        familiar = entry >= 0 and _occurrences(counts, entry) >= counts.familiar
        end, best, priority = _add_readings(readings, word, familiar, capital, support, attribute, evidence)
        slurred = entry < 0 and skeleton >= 0 and best < _NEEDS_DIACRITICS
        same = other = 0
        if entry >= 0 and not priority:
            end, same = _add_counts(counts, 2 * entry + capital, _SAME_CASING, support, evidence.tags, end)
        if (entry >= 0 or slurred) and not priority:
            slot = 2 * skeleton if slurred else 2 * entry + 1 - capital
            end, other = _add_counts(counts, slot, _OTHER_CASING, support, evidence.tags, end)
        _write_codes(_Profile(best, same, other, capital, slurred), word, end, support, attribute, evidence)


@inlined
def _occurrences(counts: _CountArrays, entry: int) -> int:
    """How often the training text has a word, in either casing."""
    total = 0
    for row in range(counts.bounds[2 * entry], counts.bounds[2 * entry + 2]):
        total += counts.counts[row]
    return total


@inlined
def _add_readings(
    readings: _Readings, word: int, in_training: bool, capital: int, support: Array, attribute: Array,
    evidence: Evidence,
) -> tuple[int, int, bool]:  # fmt: skip
    """List the tags of a word's readings in the evidence, with their grades in `support`, and settle who decides it.

    Return the end of the word's rows so far, its best grade, and whether a user's entry has priority.
    """
    hits, end = range(readings.bounds[word], readings.bounds[word + 1]), evidence.bounds[word]
    best, markers, names, ours, theirs, priority = _UNLISTED, 0, 0, in_training, False, False
    attribute[_LEMMA], is_bundled = attribute[_WORD], in_training
    for hit in hits:
        is_bundled |= readings.match[hit] == 0
    for hit in hits:
        match, description = readings.match[hit], readings.descriptions[hit]
        first, last, bits = description[0], description[1], description[2]
        grade = _NEEDS_CAPITAL if match & _CASE else _NEEDS_DIACRITICS if match & _DIACRITICS else _EXACT
        # For a word that we know, a user's entries weigh a little less, as their conventions may differ.
        if is_bundled and match & (_USER | _PRIORITY) == _USER and not bits & _NAME_BITS & ~_PROPER:
            grade, bits = min(grade, _NEEDS_DIACRITICS), 0
        if grade > best:
            best, attribute[_LEMMA] = grade, readings.lemmas[hit]
        fits = grade > _NEEDS_CAPITAL
        markers |= bits if fits else 0
        names |= bits & _NAME_BITS
        if not match & _USER:
            ours |= fits
        elif fits and last > first:
            # A capitalised word may be a name, whatever a user's entry for the common word says.
            theirs |= not (capital and bits & _COMMON)
            priority |= match & _PRIORITY != 0
        for row in range(first, last):
            tag = readings.tags[row]
            if support[tag, _DICTIONARY] == _UNLISTED:
                evidence.tags[end] = tag
                end += 1
            support[tag, _DICTIONARY] = max(support[tag, _DICTIONARY], grade)
    evidence.decided[word] = priority or (theirs and not ours)
    attribute[_MARKED], attribute[_NAMES] = markers + 1, names
    return end, best, priority


@inlined
def _add_counts(counts: _CountArrays, slot: int, source: int, support: Array, tags: Array, end: int) -> tuple[int, int]:
    """Put into `support` the attestations of one word in one casing, and list its new tags in `tags` from `end` on.

    Return the new end, and the word's frequency.
    """
    rows, total = range(counts.bounds[slot], counts.bounds[slot + 1]), 0
    for row in rows:
        total += counts.counts[row]
    frequency = _frequency(total)
    for row in rows:
        tag = counts.tags[row]
        if support[tag, _DICTIONARY] + support[tag, _SAME_CASING] == 0:
            tags[end] = tag
            end += 1
        support[tag, source] = _attestation(frequency, counts.counts[row] / total)
    return end, frequency


@inlined
def _write_codes(profile: _Profile, word: int, end: int, support: Array, attribute: Array, evidence: Evidence) -> None:
    """Give codes to the word's rows up to `end`, and clear their `support`. A decided word keeps only rows that fit."""
    bounds, tags, codes, decided = evidence
    size, best_tags = bounds[word], 0  # the latter is a hash of the set of tags with the best grade
    for row in range(bounds[word], end):
        tag = tags[row]
        grade, same, other = support[tag, _DICTIONARY], support[tag, _SAME_CASING], support[tag, _OTHER_CASING]
        support[tag, _DICTIONARY] = support[tag, _SAME_CASING] = support[tag, _OTHER_CASING] = 0
        best_tags += tag_hash(tag) * (grade == profile.best)
        if grade > _NEEDS_CAPITAL or not decided[word]:
            tags[size] = tag
            codes[size, _DICTIONARY] = _dictionary_code(grade, profile) if grade else 0
            codes[size, _SAME_CASING] = _same_casing_code(same, grade) if same else 0
            codes[size, _OTHER_CASING] = _other_casing_code(other, profile) if other else 0
            size += 1
    bounds[word + 1] = size
    attribute[_READINGS], attribute[_STATUS] = best_tags if profile.best else 0, _status(profile)
