"""The stage that gives each token its row in `Words`: its lemma and UD columns, and on request its runners-up."""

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
        self._foreign_tag = next((number for number, tag in enumerate(table.words.tags) if tag.msd == "Xf"), None)

    def __call__(self, annotation: Annotation) -> None:
        rows_of, foreign, verbs = partial(self._rows, annotation), annotation.given.foreign, annotation.main_verbs
        words = annotation.words = rows_of(_ALL, annotation.tags)
        if len(verbs):
            words[verbs] = rows_of(verbs, annotation.tags[verbs], main_verbs=True)
        if self._temperature is not None:
            marginals = annotation.lattice.marginals(annotation.transitions, self._temperature)
            annotation.confidence = likeliest_readings(rows_of, annotation.lattice, annotation.path, marginals)
        if len(foreign) and self._foreign_tag is not None:
            words[foreign] = rows_of(foreign, np.full(len(foreign), self._foreign_tag, np.int32))
            if annotation.confidence:
                annotation.confidence.word[foreign], annotation.confidence.probability[foreign] = -1, (1, 0, 0)
        if annotation.confidence:
            annotation.confidence.word[:, 0] = words

    def _rows(self, annotation: Annotation, tokens: Selection, tags: Array, main_verbs: bool = False) -> Array:
        """The row of each of these tokens with its tag, by the conventions of its language."""
        types, languages = annotation.observation.context.types[:-1][tokens], annotation.given.languages
        rows = np.empty(len(tags), np.int32)
        for lang, own in languages.items():
            chosen = own if isinstance(own, slice) else own[tokens]
            rows[chosen] = self._table.number(types[chosen], tags[chosen], self._dialects[lang], lang, main_verbs)
        return rows
