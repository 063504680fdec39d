"""Fills `Words`: the lemma and the UD columns of each (form, tag) are worked out once."""

import numpy as np

from hybridtag.arrays import Array
from hybridtag.batch import Words
from hybridtag.features.word_types import WordTypes
from hybridtag.hashing import KeyTable
from hybridtag.lemmas.script import in_script
from hybridtag.model import Model
from hybridtag.tagsets.ud import to_ud, ud_needs_word


class WordTable:
    def __init__(self, model: Model, types: WordTypes, dialect: str, script: str | None) -> None:
        self.words = Words(tags=list(model.tags))
        self._model, self._types, self._dialect, self._script = model, types, dialect, script
        self._table = KeyTable()
        self._tag_numbers = {tag: number for number, tag in enumerate(model.tags)}

    def number(self, types: Array, tags: Array) -> Array:
        """The row in `words` of each type with each tag."""
        numbers, new = self._table.add(types.astype(np.uint64) << np.uint64(32) | tags.astype(np.uint64))
        if len(new):
            self._add(types[new].tolist(), tags[new].tolist())
        return numbers

    def _add(self, word_types: list[int], tags: list[int]) -> None:
        words, types, family, script = self.words, self._types, self._model.family, self._script
        lemmatise = self._model.lemmatiser.lemma
        for word_type, number in zip(word_types, tags, strict=True):
            form, word, tag = types.forms[word_type], types.words[word_type], words.tags[number]
            lemma, known = lemmatise(word, tag.msd, types.readings(word_type), self._dialect)
            if family and ud_needs_word(tag.msd, family):
                upos, feats = to_ud(tag.msd, lemma, family, word)
                tag = tag._replace(upos=upos, feats=feats)
                number = self._tag_numbers.setdefault(tag, len(words.tags))
                if number == len(words.tags):
                    words.tags.append(tag)
            if form is not word or script:
                is_word = tag.pos not in ("X", "PONCT")
                lemma = in_script(lemma, form, script, is_word) if is_word or lemma != word else form
            words.form.append(form)
            words.lemma.append(lemma or form)
            words.lemma_known.append(known)
            words.tag.append(number)
