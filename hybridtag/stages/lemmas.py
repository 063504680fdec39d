"""The stages that give each token its row in `Words`: its lemma and UD columns, and on request its runners-up."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.given import Selection
from hybridtag.lemmas.word_table import WordTable
from hybridtag.stages import Annotation
from hybridtag.stages.confidence import likeliest_readings

_ALL = slice(None)


class Lemmas:
    needs, adds = ("tags", "lattice"), ("words", "confidence")

    def __init__(self, table: WordTable, dialects: Mapping[str, str], temperature: float | None) -> None:
        """`dialects` has that of each language. A confidence needs a `temperature`, which divides the scores."""
        self._table, self._dialects, self._temperature = table, dialects, temperature
        self.foreign_tag = next((number for number, tag in enumerate(table.words.tags) if tag.msd == "Xf"), None)

    def __call__(self, annotation: Annotation) -> None:
        rows_of, foreign = partial(self.rows, annotation), annotation.given.foreign
        words = annotation.words = rows_of(_ALL, annotation.tags)
        if self._temperature is not None:
            marginals = annotation.lattice.marginals(annotation.transitions, self._temperature)
            annotation.confidence = likeliest_readings(rows_of, annotation.lattice, annotation.path, marginals)
        if len(foreign) and self.foreign_tag is not None:
            words[foreign] = rows_of(foreign, np.full(len(foreign), self.foreign_tag, np.int32))
            if annotation.confidence:
                annotation.confidence.word[foreign], annotation.confidence.probability[foreign] = -1, (1, 0, 0)
        if annotation.confidence:
            annotation.confidence.word[:, 0] = words

    def rows(self, annotation: Annotation, tokens: Selection, tags: Array, main_verbs: bool = False) -> Array:
        """The row of each of these tokens with its tag, by the conventions of its language."""
        types, languages = annotation.observation.context.types[:-1][tokens], annotation.given.languages
        rows = np.empty(len(tags), np.int32)
        for lang, own in languages.items():
            chosen = own if isinstance(own, slice) else own[tokens]
            rows[chosen] = self._table.number(types[chosen], tags[chosen], self._dialects[lang], lang, main_verbs)
        return rows


class MainVerbRows:
    """Gives the main verbs that have an auxiliary's tag the row of a VERB. Foreign words keep theirs."""

    needs, adds = ("main_verbs", "words"), ("words", "confidence")

    def __init__(self, lemmas: Lemmas) -> None:
        self._lemmas = lemmas

    def __call__(self, annotation: Annotation) -> None:
        verbs, foreign = annotation.main_verbs, annotation.given.foreign
        if len(foreign) and self._lemmas.foreign_tag is not None:
            verbs = np.setdiff1d(verbs, foreign)
        if len(verbs):
            annotation.words[verbs] = self._lemmas.rows(annotation, verbs, annotation.tags[verbs], main_verbs=True)
            if annotation.confidence:
                annotation.confidence.word[:, 0] = annotation.words
