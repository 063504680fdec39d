"""A word's standard spelling, given its tag and how the text around it is written."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import marisa_trie
import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array, pick
from hybridtag.core.hashing import word_keys
from hybridtag.lemmas.fitting import OTHER_CLASS, SAME_CLASS, SAME_TAG, UNLISTED, USERS_OWN, Fitting
from hybridtag.lemmas.lemmatiser import word_class
from hybridtag.lemmas.respelling import unstretched
from hybridtag.lemmas.suffix_rules import SuffixRules
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Match
from hybridtag.lexicon.store import Query
from hybridtag.spelling.diacritics import CERTAIN, LIKELY, Diacritics, pattern_of, with_pattern
from hybridtag.spelling.slang import Rewrite, Slang, short_laughter
from hybridtag.text import fold
from hybridtag.words.vocabulary import TagCounts

# How a sentence is typed: with its diacritics, in a way that does not show, or without them.
CAREFUL, UNSURE, BARE = range(3)
# Its register. A word that its neighbour makes standard is `FIXED`, and gets diacritics at most.
FORMAL, INFORMAL, FIXED = range(3)

_WORD = re.compile(r"'?[^\W\d_]{2,30}(?:'[^\W\d_]{0,9})?")
_RESTORABLE = re.compile(r"\w[\w'-]{0,60}\.?")  # no link, mention or hashtag
_ALIEN = re.compile(r"[qwxy]|([b-df-hk-np-tvz])\1|[cst]h|ck\b", re.IGNORECASE)
_DIACRITICS = int(Match.DIACRITICS)
_UNCHANGING = ("Np", "X", "Y", "Z", "Md", "Mr")  # the tags whose words are never guessed to be slang
# By typing: the grade that a listed form with diacritics needs, for a common word and for a doubtful one.
_LEAST_GRADE = {CAREFUL: (SAME_TAG, USERS_OWN), UNSURE: (SAME_CLASS, SAME_TAG), BARE: (OTHER_CLASS, OTHER_CLASS)}

# The merit of a rewritten word: by its grade and by the typed word's, and for each doubling of their counts.
_FOUND = {OTHER_CLASS: -1.0, SAME_CLASS: 1.0, SAME_TAG: 3.5, USERS_OWN: 1.0}
_TYPED = {UNLISTED: 0.0, OTHER_CLASS: -1.0, SAME_CLASS: -2.0}
_FOUND_COUNT, _TYPED_COUNT = 0.3, -0.3
_LEAST_MERIT = 0.0


class Manner(NamedTuple):
    typing: int
    register: int


class Normaliser:
    """Serves one model with one `Dictionaries`. A model that stores no `spelling` has the dictionaries alone."""

    def __init__(
        self, spelling: Archive | None, msds: Sequence[str], dictionaries: Dictionaries, counts: TagCounts
    ) -> None:
        self._msds, self._dictionaries, self._counts, self.fitting = msds, dictionaries, counts, Fitting(msds)
        none = np.frombuffer(marisa_trie.Trie().tobytes(), np.uint8)
        meta, arrays = (spelling.meta, spelling.arrays) if spelling else ({}, {})
        self._diacritics = Diacritics(arrays.get("diacritics", none), meta.get("letters", {}), meta.get("bases", ""))
        rewrites = {run: [Rewrite(*each) for each in own] for run, own in meta.get("rewrites", {}).items()}
        endings = SuffixRules(arrays.get("endings", none), arrays.get("choices", none[:0]), meta.get("edits", []))
        self._slang, self._varieties = Slang(arrays.get("slang", none), rewrites, endings), meta.get("varieties", [])
        self._running_counts = np.concatenate([[0], np.cumsum(counts.counts, dtype=np.int64)])

    def is_slang(self, word: str, msd: str, lang: str) -> bool:
        """Whether the word shows that its text is informal."""
        entry = self._slang.attested(word.lower(), msd, lang if lang in self._varieties else "")
        return bool(entry and entry.standard and entry.anywhere and word.isalpha() and msd[:2] not in ("Np", "Y"))

    def normalise(self, words: Sequence[str], tags: Array, grades: Array, manner: Manner, lang: str) -> list[str]:
        """Each word in its standard spelling. The words are in Latin script, and `grades` are from `fitting`."""
        result, msds, variety = list(words), pick(self._msds, tags), lang if lang in self._varieties else ""
        typed, accented = grades.tolist()
        rest = []
        for at, (word, msd, grade) in enumerate(zip(words, msds, typed, strict=True)):
            if grade == USERS_OWN:
                continue
            entry = None
            if msd[:2] != "Np" or word.islower():
                is_acronym = len(word) < 5 and word.isupper()
                if manner.register == INFORMAL or (manner.register == FORMAL and grade < SAME_TAG and not is_acronym):
                    entry = self._slang.attested(word.lower(), msd, variety)
            if entry and entry.standard:
                is_slang = entry.for_tag or (grade < SAME_TAG and accented[at] < SAME_TAG and msd[0] != "X")
                if is_slang and (entry.anywhere or manner.register == INFORMAL):
                    result[at] = in_case_of(word, entry.standard)
                    continue
            rest.append((at, not entry))
        self._restore(result, msds, typed, accented, [at for at, _ in rest], manner.typing)
        if manner.register != FIXED and self._varieties:
            unknown = [
                at
                for at, is_new in rest
                if is_new and max(typed[at], accented[at]) < SAME_TAG and not msds[at].startswith(_UNCHANGING)
            ]
            self._rewrite(words, result, tags, np.maximum(*grades), unknown, manner)
        return result

    def _restore(
        self, words: list[str], msds: list[str], typed: list[int], accented: list[int], chosen: list[int], typing: int
    ) -> None:
        """Give the chosen words their diacritics: as the training text has them, else a dictionary, else by a guess."""
        listed = []
        for at in chosen:
            word, msd = words[at], msds[at]
            is_open = (
                typing != CAREFUL or not typed[at]
            )  # where others have diacritics, a listed word is surer than its tag
            if not is_open or not (accented[at] or self._diacritics.slots.search(word)):
                continue
            if not _RESTORABLE.fullmatch(word):
                continue
            if not word.isascii() and not typed[at] and not accented[at]:
                words[at] = self._completed(word, msd)
                continue
            # A name or a foreign word may well be spelled so, and a listed word surely may.
            is_doubtful = msd.startswith(("Np", "X", "Y")) or typed[at] >= max(SAME_CLASS, accented[at])
            found = self._diacritics.attested(word.lower(), msd)
            if found and (found[0] or typed[at] or not word.islower() or accented[at] < SAME_TAG):
                if found[0] >= (CERTAIN if is_doubtful and typing != BARE else LIKELY):
                    words[at] = with_pattern(word, found[1])
            elif accented[at] > typed[at]:
                if accented[at] >= _LEAST_GRADE[typing][is_doubtful]:
                    listed.append(at)
            elif typing == BARE and not typed[at] and _may_be_ours(word, msd):
                words[at] = with_pattern(word, self._diacritics.guess(word.lower(), msd[:2] == "Np"))
        for at, pattern in zip(listed, self._listed([(words[at], msds[at]) for at in listed]), strict=True):
            words[at] = with_pattern(words[at], pattern)

    def _completed(self, word: str, msd: str) -> str:
        """An unlisted word with some of its diacritics, or with `č` for `ć`: `Miloševic`, `hoču`."""
        bare = fold.bare(word)
        found = self._diacritics.attested(bare.lower(), msd)
        if not found or found[0] < CERTAIN or msd[0] == "X":
            return word
        whole = with_pattern(bare, found[1])
        if len(whole) != len(word):
            return whole if whole.replace("đ", "dj").replace("Đ", "Dj") == word else word
        may_swap = msd[:2] != "Np"
        pairs = zip(word, whole, strict=True)
        return whole if all(a == b or a.isascii() or (may_swap and not b.isascii()) for a, b in pairs) else word

    def _listed(self, pairs: Sequence[tuple[str, str]]) -> list[str]:
        """The pattern of the dictionaries' form with diacritics that best fits each word's tag."""
        best = [(-1, "")] * len(pairs)
        query = Query.of([word for word, _ in pairs])
        for lexicon in self._dictionaries.lexicons if pairs else ():
            for at, match, _, entry in lexicon.find_entries(query):
                if match & _DIACRITICS:
                    msd = pairs[at][1]
                    fit = 2 if msd in entry.msds else any(word_class(each) == word_class(msd) for each in entry.msds)
                    if fit > best[at][0]:
                        best[at] = fit, pattern_of(fold.latin(entry.form))
        return [pattern for _, pattern in best]

    def _rewrite(
        self, words: Sequence[str], result: list[str], tags: Array, grades: Array, chosen: list[int], manner: Manner
    ) -> None:
        """Look for a listed word that a few of the corpora's rewrites make of each chosen one."""
        owners, candidates, costs, tried = list[int](), list[str](), list[float](), list[int]()
        for at in chosen:
            word, msd = words[at], self._msds[tags[at]]
            if laughter := short_laughter(word.lower()):
                result[at] = in_case_of(word, laughter)
            elif msd != "I" and _WORD.fullmatch(word) and (word[1:].islower() or (word.isupper() and len(word) > 5)):
                short = unstretched(word.lower())
                own = [(short, 0.0)] if len(short) < len(word) else []
                own += self._slang.candidates(short) if own or manner.register == INFORMAL or "'" in word else ()
                owners += [at] * len(own)
                candidates += [candidate for candidate, _ in own]
                costs += [cost for _, cost in own]
                tried.append(at)
        best: dict[int, tuple[float, int]] = {}
        if candidates:
            own_tags = tags.take(owners)
            found = self.grade(candidates, own_tags)
            rows = np.flatnonzero(found.any(axis=0))
            counts = (
                self._log_counts(pick(candidates, rows)),
                self._log_counts([words[owners[r]].lower() for r in rows]),
            )
            for row, grade, count, typed in zip(rows.tolist(), found.max(axis=0)[rows].tolist(), *counts, strict=True):
                at = owners[row]
                merit = _FOUND[grade] + _TYPED[grades[at]] + _FOUND_COUNT * count + _TYPED_COUNT * typed - costs[row]
                if merit > best.get(at, (_LEAST_MERIT,))[0]:
                    best[at] = merit, row
            winners = [row for _, row in best.values()]
            as_typed, accented = found.tolist()
            self._restore(
                candidates, pick(self._msds, own_tags), as_typed, accented, winners, max(manner.typing, UNSURE)
            )
        for at in tried:
            if at in best:
                result[at] = in_case_of(words[at], candidates[best[at][1]])
            elif manner.register == INFORMAL and not grades[at]:
                guess = self._slang.endings.apply(self._msds[tags[at]], unstretched(result[at].lower()))
                result[at] = in_case_of(words[at], guess)

    def grade(self, words: Sequence[str], tags: Array) -> Array:
        """The `grades` of words that are not yet looked up."""
        return self.fitting.grade(tags, self._dictionaries.lookup(words), np.arange(len(words), dtype=np.int32))

    def _log_counts(self, words: Sequence[str]) -> list[float]:
        """The binary logarithm of each word's count in the training text."""
        numbers = self._counts.table.find(word_keys(words))
        starts, ends = (self._running_counts.take(self._counts.bounds.take(2 * numbers + n)) for n in (0, 2))
        return list(np.log2(1 + np.where(numbers < 0, 0, ends - starts)).tolist())


def _may_be_ours(word: str, msd: str) -> bool:
    """Whether an unknown word is neither foreign nor an abbreviation."""
    is_acronym = msd[:2] == "Np" and word.partition("-")[0].isupper() and len(word.partition("-")[0]) < 6
    return msd[0] not in "XY" and not is_acronym and not _ALIEN.search(word)


def in_case_of(word: str, standard: str) -> str:
    """The standard form, which is in lower case, with the word's capitals."""
    if word.isupper() and len(word) > 1:
        return standard.upper()
    return standard[:1].upper() + standard[1:] if word.lstrip("'")[:1].isupper() else standard
