"""Hiding dictionary entries from a fold, so that the CRFs also learn to do without them."""

import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from hybridtag.arrays import Array, bounds
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import CompoundHits, Hits
from hybridtag.lexicon.store import Lexicon
from hybridtag.text import fold
from hybridtag.training.passages import Passage
from hybridtag.training.recipe import Hiding, Recipe


class HidingDictionaries(Dictionaries):
    """A lexicon without some of the lemmas that only one fold has, which may have come into it from there."""

    def __init__(self, lexicon: Lexicon | None, family: str | None, rare: set[str], hide: Hiding, salt: int) -> None:
        super().__init__(lexicon, [], family)
        self._rare, self._hide, self._salt = rare, hide, salt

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

    def _is_hidden(self, lemma: str) -> bool:
        return lemma in self._rare and self._draw(lemma) < (
            self._hide.names if lemma[0].isupper() else self._hide.words
        )

    def _draw(self, lemma: str) -> float:
        return zlib.crc32(lemma.encode(), self._salt) / 2**32


def rare_lemmas(recipe: Recipe, passages: Sequence[Passage], dictionaries: Dictionaries) -> list[set[str]]:
    """For each fold, the lemmas that its words or units may have, and no other fold's."""
    found = []
    for number in range(recipe.folds):
        sentences = [s for passage in passages if passage.fold == number for s in passage.sentences]
        lemmas = set(dictionaries.lookup(fold.each(fold.latin, sorted({f for s in sentences for f in s.forms}))).lemmas)
        for sentence in sentences:
            for start, end, _ in (sentence.entities or []) + (sentence.compounds or []):
                lemmas.add(" ".join(sentence.forms[start:end]))
        found.append(lemmas)
    counts = Counter(lemma for lemmas in found for lemma in lemmas)
    return [{lemma for lemma in lemmas if counts[lemma] == 1} for lemmas in found]
