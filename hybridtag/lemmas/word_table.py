"""Fills `Words`: the lemma and the UD columns of each (form, tag) are worked out once."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import compress, count, filterfalse
from operator import not_
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, pick
from hybridtag.core.batch import Tag, Words
from hybridtag.core.hashing import KeyTable, word_keys
from hybridtag.core.strings import Strings
from hybridtag.languages.language import Language
from hybridtag.lemmas.choice import LemmaChooser
from hybridtag.lemmas.lemmatiser import Lemmatiser
from hybridtag.lemmas.plain_words import PlainWords
from hybridtag.lemmas.script import in_script
from hybridtag.tagsets import ud
from hybridtag.text.fold import unbroken
from hybridtag.words.word_types import WordTypes

_NOT_WORDS = ("X", "PONCT")
_TAG_ROOM, _VARIETY_ROOM = np.int64(1 << 32), 1 << 24
_VARIANT = np.uint64(1 << 63)  # in the keys of rows that are copies of others
_ROW_BYTES = 68  # in the columns of `Words`
_NORM_BYTES = 80
_FEW = 32  # new rows, among which it does not pay to look for the plain ones


class _Columns(NamedTuple):
    lemmas: list[str]  # in Latin script
    written: list[str]  # the same in the wanted script
    known: list[bool]
    tags: list[int]


class WordTable:
    def __init__(
        self, tags: Sequence[Tag], language: Language, lemmatiser: Lemmatiser, types: WordTypes, script: str | None
    ) -> None:
        self.words = Words(Strings(types.forms.pool), Strings(types.forms.pool), tags=list(tags))
        self.latin_lemmas = Strings(types.forms.pool)  # of each row, as dictionaries have them
        self._language, self._types, self._script = language, types, script
        self._chooser = chooser = cache(partial(LemmaChooser, lemmatiser, [tag.msd for tag in tags], language))
        self._table = KeyTable()
        self._norms = 0
        self._tag_numbers = {tag: number for number, tag in enumerate(tags)}
        self._varieties: dict[tuple[str, str, bool], int] = {}  # a number for each way of calling `number`
        self._needs_word = needs_word = cache(lambda lang: cache(partial(_needs_word, tags, language, lang)))
        # Without a reference to `self`, so that a table that is dropped is freed at once.
        self._plain = cache(lambda dialect, lang: PlainWords(chooser(dialect), needs_word(lang)))

    @property
    def nbytes(self) -> int:
        """About how much memory `words` holds, with what the writers have added."""
        rendered = sum([table.nbytes for tables in list(self.words.rendered.values()) for table in tables])
        return self._table.nbytes + len(self._table) * _ROW_BYTES + self._norms * _NORM_BYTES + rendered

    def number(self, types: Array, tags: Array, dialect: str, lang: str = "", main_verbs: bool = False) -> Array:
        """The row in `words` of each type with each tag.

        `dialect` decides the lemma where the word does not, and `lang` which features UD permits.
        With `main_verbs`, a word that has an auxiliary's tag is a VERB.
        """
        keys = types * _TAG_ROOM + tags
        keys += _VARIETY_ROOM * self._varieties.setdefault((dialect, lang, main_verbs), len(self._varieties))
        numbers, new = self._table.add(keys.view(np.uint64))
        if len(new):
            self._add(types.take(new), tags.take(new).astype(np.int32, copy=False), dialect, lang, main_verbs)
        return numbers

    def _add(self, types: Array, tags: Array, dialect: str, lang: str, main_verbs: bool) -> None:
        words, known = self.words, [True] * len(tags)
        latin, others = np.empty((len(tags), 2), np.int64), np.arange(len(tags))
        if len(tags) >= _FEW and self._script != "cyrillic":
            others = self._plain(dialect, lang).find(self._types, types, tags, latin)
        written = latin
        if len(others):
            own = self._work_out(types.take(others), tags.take(others), dialect, lang, main_verbs)
            latin[others], tags[others] = words.lemma.store(own.lemmas), own.tags
            if own.written != own.lemmas:
                written = latin.copy()
                written[others] = words.lemma.store(own.written)
            for row in compress(others.tolist(), map(not_, own.known)):
                known[row] = False
        self._extend(self._types.forms.extents.view.take(types, axis=0), latin, written, tags, known, [""] * len(tags))

    def _extend(
        self, forms: Array, latin: Array, written: Array, tags: Array, known: list[bool], norms: list[str]
    ) -> None:
        """Add rows. The first three columns are extents in the pool of strings."""
        words = self.words
        words.form.extents.extend(forms)
        self.latin_lemmas.extents.extend(latin)
        words.lemma.extents.extend(written)
        words.tag_numbers.extend(tags)
        words.lemma_known += known
        words.norm += norms

    def _work_out(self, types: Array, tags: Array, dialect: str, lang: str, main_verbs: bool) -> _Columns:
        """Those of any words, plain or not."""
        words, numbers = self.words, tags.tolist()
        forms, plain = self._types.forms.pick(types), self._types.words.pick(types)
        lemmas, known = self._chooser(dialect).choose(plain, tags, self._types.hits, types)
        language, family = self._language, self._language.tagset or ""
        for row in compress(count(), map(self._needs_word(lang), numbers)):
            tag = words.tags[numbers[row]]
            upos, feats = ud.to_ud(tag.msd, lemmas[row], family, plain[row])
            if upos == "AUX" and not ud.is_auxiliary(lemmas[row], language):
                # A dictionary's infinitive is surer than the tag, and the tag is surer than any other lemma.
                if known[row] and lemmas[row].endswith(language.infinitive_endings):
                    upos = "VERB"
                else:
                    lemmas[row], known[row] = ud.auxiliary_of(plain[row], language, dialect), False
            upos, feats = ud.permitted("VERB" if main_verbs and upos == "AUX" else upos, feats, lang, language)
            numbers[row] = self._tag_number(tag._replace(upos=upos, feats=feats))
        if family and (emoji := set(filter(ud.EMOJI.fullmatch, filterfalse(str.isalpha, forms)))):
            for row in compress(count(), map(emoji.__contains__, forms)):
                numbers[row] = self._tag_number(words.tags[numbers[row]]._replace(upos="SYM", feats="_"))
        written = self._written(lemmas, forms, plain, numbers) if self._script or forms != plain else lemmas
        return _Columns(lemmas, written, known, numbers)

    def with_lemmas(self, rows: Array, lemmas: list[str]) -> Array:
        """Rows like these but for their guessed lemmas, which are given in Latin script."""
        return self._variants(rows, "lemma", lemmas, self._script)

    def with_norms(self, rows: Array, norms: list[str]) -> Array:
        """Rows like these but for their standard spellings, which are given in Latin script."""
        return self._variants(rows, "norm", norms, None)

    def _variants(self, rows: Array, name: str, values: list[str], script: str | None) -> Array:
        keys = word_keys([f"{row} {name} {value}" for row, value in zip(rows.tolist(), values, strict=True)])
        numbers, new = self._table.add(keys | _VARIANT)
        words, rows = self.words, rows.take(new)
        values = pick(values, new)
        written = in_script(values, words.form.pick(rows), script)
        forms, latin, lemmas, tags = (
            column.view.take(rows, axis=0)
            for column in (words.form.extents, self.latin_lemmas.extents, words.lemma.extents, words.tag_numbers)
        )
        if name == "lemma":
            latin, lemmas = map(words.lemma.store, (values, written))
            self._extend(forms, latin, lemmas, tags, [False] * len(rows), pick(words.norm, rows))
        else:
            self._extend(forms, latin, lemmas, tags, pick(words.lemma_known, rows), written)
            self._norms += len(rows)
        return numbers

    def _written(self, lemmas: list[str], forms: list[str], plain: list[str], tags: list[int]) -> list[str]:
        """The lemmas in the wanted script. Marks, links and foreign words are their own lemmas, in whatever script."""
        written = in_script(lemmas, forms, self._script)
        for row, lemma in enumerate(lemmas):
            if not lemma or (lemma is plain[row] and self.words.tags[tags[row]].pos in _NOT_WORDS):
                written[row] = plain[row] if self._script == "latin" and plain[row].isalpha() else unbroken(forms[row])
        return written

    def _tag_number(self, tag: Tag) -> int:
        number = self._tag_numbers.setdefault(tag, len(self.words.tags))
        if number == len(self.words.tags):
            self.words.tags.append(tag)
        return number


def _needs_word(tags: Sequence[Tag], language: Language, lang: str, number: int) -> bool:
    """Whether a word's UD columns may be other than those that the model stores with this tag."""
    msd, upos, feats, _ = tags[number]
    if not (family := language.tagset):
        return False
    return upos == "AUX" or ud.ud_needs_word(msd, family) or ud.permitted(upos, feats, lang, language) != (upos, feats)
