"""Hiding dictionary entries from a fold, so that the CRFs also learn to do without them."""

import zlib
from collections.abc import Sequence
from functools import cache
from itertools import compress

import numpy as np

from hybridtag.core.arrays import Array, bounds
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import CompoundHits, Hits
from hybridtag.lexicon.store import Lexicon
from hybridtag.text import fold
from hybridtag.training.data.corpora import CorpusPassage
from hybridtag.training.data.counts import beginnings
from hybridtag.training.recipe import Hiding


class HidingDictionaries(Dictionaries):
    """A lexicon without some of the lemmas that only one fold has, which may have come into it from there."""

    def __init__(self, lexicon: Lexicon | None, family: str | None, rare: set[str], hide: Hiding, salt: int) -> None:
        super().__init__(lexicon, [], family)
        self._rare, self._hide, self._salt = rare, hide, salt
        self._is_hidden = cache(self._hides)

    def lookup(self, words: Sequence[str]) -> Hits:
        hits = super().lookup(words)
        kept = np.array([not self._is_hidden(lemma) for lemma in hits.lemmas], np.bool_)
        for row in np.flatnonzero(~kept).tolist():
            # Users' tables list names without saying of what kind, so some hidden names only lose their markers.
            description = hits.descriptions[hits.description[row]]
            if "NProp" in description.markers and self._draw(hits.lemmas[row] + " ") < self._hide.unmarked:
                kept[row], hits.description[row] = True, self._number(description._replace(markers=("NProp",)))
        lemmas = list(compress(hits.lemmas, kept))
        return Hits(bounds(kept)[hits.bounds], hits.description[kept], hits.match[kept], lemmas, hits.descriptions)

    def compounds(self, keys: Array, type_ids: Array, glued: Array, sentences: Array) -> CompoundHits:
        hits = super().compounds(keys, type_ids, glued, sentences)
        shown = [not self._is_hidden(lemma) and self._draw(lemma) >= self._hide.compounds for lemma in hits.lemmas]
        kept = np.array(shown, np.bool_)
        arrays = {name: getattr(hits, name)[kept] for name in ("starts", "ends", "description", "match")}
        return hits._replace(lemmas=list(compress(hits.lemmas, kept)), **arrays)

    def _hides(self, lemma: str) -> bool:
        if not lemma[0].isupper():
            return lemma in self._rare and self._draw(lemma) < self._hide.words
        is_new = self._hide.new_names and new_names(self._hide, self._salt, beginnings([lemma]))[0]
        return is_new or (lemma in self._rare and self._draw(lemma) < self._hide.names)

    def _draw(self, lemma: str) -> float:
        return zlib.crc32(lemma.encode(), self._salt) / 2**32


def new_names(hide: Hiding, salt: int, keys: Array) -> Array:
    """Which of the names with these beginnings a fold sees as new. Dictionary and counts must hide the same ones."""
    draws = (keys + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)
    hidden: Array = draws < hide.new_names * 2**24
    return hidden


def lemmas_of(passages: Sequence[CorpusPassage], dictionaries: Dictionaries) -> set[str]:
    """The lemmas that the passages' words or units may have."""
    sentences = [sentence for passage in passages for sentence in passage.sentences]
    lemmas = set(dictionaries.lookup(fold.each(fold.latin, sorted({f for s in sentences for f in s.forms}))).lemmas)
    for sentence in sentences:
        for start, end, _ in (sentence.entities or []) + (sentence.compounds or []):
            lemmas.add(" ".join(sentence.forms[start:end]))
    return lemmas
