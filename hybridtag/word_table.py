"""Fills `Words`: the lemma and the UD columns of each (form, tag) are worked out once."""

from itertools import repeat

import numpy as np

from hybridtag.arrays import Array
from hybridtag.batch import Tag, Words
from hybridtag.features.word_types import WordTypes
from hybridtag.hashing import KeyTable
from hybridtag.lemmas.script import in_script
from hybridtag.model import Model
from hybridtag.tagsets.ud import to_ud, ud_needs_word

_NOT_WORDS = ("X", "PONCT")
_ROW_BYTES = 40  # in the lists of `Words`


class WordTable:
    def __init__(self, model: Model, types: WordTypes, dialect: str, script: str | None) -> None:
        self.words = Words(tags=list(model.tags))
        self._model, self._types, self._dialect, self._script = model, types, dialect, script
        self._table = KeyTable()
        self._shared_numbers: dict[int, int] = {}  # Python makes a new object of each number above 256
        self._tag_numbers = {tag: number for number, tag in enumerate(model.tags)}

    @property
    def nbytes(self) -> int:
        """About how much memory `words` holds, with what the writers have added."""
        rendered = sum([table.nbytes for tables in list(self.words.rendered.values()) for table in tables])
        return self._table.nbytes + len(self._table) * _ROW_BYTES + rendered

    def number(self, types: Array, tags: Array) -> Array:
        """The row in `words` of each type with each tag."""
        numbers, new = self._table.add(types.astype(np.uint64) << np.uint64(32) | tags.astype(np.uint64))
        if len(new):
            self._add(types[new].tolist(), tags[new].tolist())
        return numbers

    def _add(self, word_types: list[int], numbers: list[int]) -> None:
        words, types, tags = self.words, self._types, self.words.tags
        forms, plain = [types.forms[each] for each in word_types], [types.words[each] for each in word_types]
        msds, readings = [tags[number].msd for number in numbers], map(types.readings, word_types)
        found = list(map(self._model.lemmatiser.lemma, plain, msds, readings, repeat(self._dialect)))
        lemmas = [lemma for lemma, _ in found]
        if family := self._model.family:
            for row, msd in enumerate(msds):
                if ud_needs_word(msd, family):
                    upos, feats = to_ud(msd, lemmas[row], family, plain[row])
                    numbers[row] = self._tag_number(tags[numbers[row]]._replace(upos=upos, feats=feats))
        written = in_script(lemmas, forms, self._script) if self._script or forms != plain else lemmas
        for row, number in enumerate(numbers):
            # Marks, links and foreign words are their own lemmas, in whatever script.
            if not lemmas[row] or (lemmas[row] is plain[row] and tags[number].pos in _NOT_WORDS):
                written[row] = plain[row] if self._script == "latin" and plain[row].isalpha() else forms[row]
        words.form += forms
        words.lemma += types.shared(written)
        words.lemma_known += [known for _, known in found]
        words.tag += map(self._shared_numbers.setdefault, numbers, numbers)

    def _tag_number(self, tag: Tag) -> int:
        number = self._tag_numbers.setdefault(tag, len(self.words.tags))
        if number == len(self.words.tags):
            self.words.tags.append(tag)
        return number
