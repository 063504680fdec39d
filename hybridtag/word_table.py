"""Fills `Words`: the lemma and the UD columns of each (form, tag) are worked out once."""

from functools import cache, partial
from itertools import compress, count

import numpy as np

from hybridtag.arrays import Array, pick
from hybridtag.batch import Tag, Words
from hybridtag.features.word_types import WordTypes, string_bytes
from hybridtag.hashing import KeyTable
from hybridtag.lemmas.choice import LemmaChooser
from hybridtag.lemmas.lemmatiser import DIALECTS
from hybridtag.lemmas.script import in_script
from hybridtag.model import Model
from hybridtag.tagsets.ud import to_ud, ud_needs_word

_NOT_WORDS = ("X", "PONCT")
_TAG_ROOM, _DIALECT_ROOM = np.int64(1 << 32), 1 << 24
_ROW_BYTES = 40  # in the lists of `Words`


class WordTable:
    def __init__(self, model: Model, types: WordTypes, script: str | None) -> None:
        self.words = Words(tags=list(model.tags))
        self._family, self._types, self._script = model.family, types, script
        self._chooser = cache(partial(LemmaChooser, model.lemmatiser, [tag.msd for tag in model.tags]))
        self._table = KeyTable()
        self._lemma_bytes = 0
        self._tag_numbers = {tag: number for number, tag in enumerate(model.tags)}
        self._numbers = list(self._tag_numbers.values())  # Python makes a new object of each number above 256
        self._needs_word = cache(lambda tag: model.family and ud_needs_word(model.tags[tag].msd, model.family))

    @property
    def nbytes(self) -> int:
        """About how much memory `words` holds, with what the writers have added."""
        rendered = sum([table.nbytes for tables in list(self.words.rendered.values()) for table in tables])
        return self._table.nbytes + len(self._table) * _ROW_BYTES + self._lemma_bytes + rendered

    def number(self, types: Array, tags: Array, dialect: str) -> Array:
        """The row in `words` of each type with each tag. `dialect` decides the lemma where the word does not."""
        keys = types * _TAG_ROOM + tags
        keys += _DIALECT_ROOM * DIALECTS.index(dialect)
        numbers, new = self._table.add(keys.view(np.uint64))
        if len(new):
            self._add(types.take(new), tags.take(new).astype(np.int32, copy=False), dialect)
        return numbers

    def _add(self, types: Array, tags: Array, dialect: str) -> None:
        words, numbers = self.words, pick(self._numbers, tags)
        forms, plain = pick(self._types.forms, types), pick(self._types.words, types)
        lemmas, known = self._chooser(dialect).choose(plain, tags, self._types.hits, types)
        for row in compress(count(), map(self._needs_word, numbers)):
            tag = words.tags[numbers[row]]
            upos, feats = to_ud(tag.msd, lemmas[row], self._family or "", plain[row])
            numbers[row] = self._tag_number(tag._replace(upos=upos, feats=feats))
        words.form += forms
        words.lemma += self._written(lemmas, forms, plain, numbers) if self._script or forms != plain else lemmas
        words.lemma_known += known
        words.tag += numbers

    def _written(self, lemmas: list[str], forms: list[str], plain: list[str], tags: list[int]) -> list[str]:
        """The lemmas in the wanted script. Marks, links and foreign words are their own lemmas, in whatever script."""
        written = in_script(lemmas, forms, self._script)
        for row, lemma in enumerate(lemmas):
            if not lemma or (lemma is plain[row] and self.words.tags[tags[row]].pos in _NOT_WORDS):
                written[row] = plain[row] if self._script == "latin" and plain[row].isalpha() else forms[row]
        self._lemma_bytes += string_bytes(written)
        return written

    def _tag_number(self, tag: Tag) -> int:
        number = self._tag_numbers.setdefault(tag, len(self.words.tags))
        if number == len(self.words.tags):
            self.words.tags.append(tag)
        return number
