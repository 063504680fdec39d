"""The stage that moves a token whose spelling is not standard to a row of `Words` that has the standard one.

One form with one tag may need different spellings: `kuca` is a word where the text has diacritics, and else `kuća`.
So each sentence is given a manner from the signs in it and in its block, and a row has a variant for each manner.
"""

import unicodedata
from itertools import compress, count

import numpy as np

from hybridtag.core.arrays import Array, Growing, pick
from hybridtag.core.kernels import kernel
from hybridtag.languages.language import Language
from hybridtag.lemmas.fitting import SAME_CLASS, SAME_TAG
from hybridtag.lemmas.word_table import WordTable
from hybridtag.spelling.normaliser import BARE, CAREFUL, FIXED, FORMAL, INFORMAL, UNSURE, Manner, Normaliser
from hybridtag.stages import Annotation
from hybridtag.text import fold
from hybridtag.words.word_types import WordTypes

# What a row shows: diacritics or Cyrillic; that it lacks diacritics; slang; the two halves of a future, `radit ću`.
_MARKED, _STRIPPED, _SLANG, _INFINITIVE, _FUTURE, _SEEN = (1 << bit for bit in range(6))
_MANNERS = [Manner(typing, register) for register in (FORMAL, INFORMAL, FIXED) for typing in (CAREFUL, UNSURE, BARE)]
_UNSETTLED = -1
_CHATTY_TAGS = ("Xa", "Xh", "Xe")  # mentions, hashtags and emoticons
_MARKED_PER_STRIPPED = 10  # a block with more is typed with care
_TOKENS_PER_SLANG = 150  # a block with fewer is informal throughout


class Normalising:
    needs, adds = ("tags", "words"), ("words",)

    def __init__(self, normaliser: Normaliser, table: WordTable, types: WordTypes, language: Language) -> None:
        self._normaliser, self._table, self._types = normaliser, table, types
        self._future_lemmas = {each.lemma for each in language.auxiliaries if each.form}
        # For each row of `Words`: its signs, its two grades, and its variant in each manner.
        self._signs, self._grades = Growing(np.uint8), Growing(np.int8, 2)
        self._variants = Growing(np.int32, len(_MANNERS))

    @property
    def nbytes(self) -> int:
        return self._signs.nbytes + self._grades.nbytes + self._variants.nbytes

    def __call__(self, annotation: Annotation) -> None:
        rows, foreign = annotation.words, annotation.given.foreign
        if added := len(self._table.words.form) - len(self._signs):
            self._signs.grow(added)
            self._grades.grow(added)
            self._variants.make_room(added).fill(_UNSETTLED)
        manners, spelled = np.empty((2, len(rows)), np.int32)
        scene = (rows, annotation.observation.sentences, annotation.blocks, self._signs.view, self._variants.view)
        if _spell(*scene, manners, spelled):
            for lang, own in annotation.given.languages.items():
                tokens = np.arange(len(rows))[own]
                self._read_signs(annotation, tokens[self._signs.view.take(rows[own]) == 0], lang)
            _spell(*scene, manners, spelled)
            for lang, own in annotation.given.languages.items():
                tokens = np.arange(len(rows))[own][spelled[own] == _UNSETTLED]
                for manner in set(manners.take(tokens).tolist()):
                    self._settle(annotation, tokens[manners.take(tokens) == manner], manner, lang)
            spelled = self._variants.view[rows, manners]
        spelled[foreign] = rows[foreign]
        annotation.words = spelled
        if annotation.confidence:
            annotation.confidence.word[:, 0] = spelled

    def _read_signs(self, annotation: Annotation, tokens: Array, lang: str) -> None:
        """Of the rows that these tokens are the first to have."""
        if not len(tokens):
            return
        rows, types, tags = _distinct(annotation, tokens)
        table, grades = self._table.words, self._normaliser.fitting.grade(tags, self._types.hits, types)
        forms, words = pick(table.form, rows), pick(self._types.words, types)
        if elided := [at for at, word in enumerate(words) if "'" in word]:  # their readings are the full words'
            grades[:, elided] = self._normaliser.grade([words[at] for at in elided], tags[elided])
        signs = np.full(len(rows), _SEEN, np.uint8)
        for at in compress(count(), map(_has_marks, forms)):
            signs[at] |= _MARKED
        for at in np.flatnonzero(grades[0] < SAME_TAG).tolist():
            word, msd = words[at], table.tags[tags[at]].msd
            if grades[1, at] >= SAME_CLASS and not grades[0, at] and msd[:2] != "Np" and not signs[at] & _MARKED:
                signs[at] |= _STRIPPED
            elif msd in _CHATTY_TAGS or self._normaliser.is_slang(word, msd, lang):
                signs[at] |= _SLANG
        for tag in set(tags.tolist()) if self._future_lemmas else ():
            msd = table.tags[tag].msd
            if msd in ("Vmn", "Van"):
                signs[tags == tag] |= _INFINITIVE
            elif msd[:3] == "Var":
                for at in np.flatnonzero(tags == tag).tolist():
                    signs[at] |= _FUTURE * (fold.latin(table.lemma[rows[at]]) in self._future_lemmas)
        self._signs.view[rows], self._grades.view[rows] = signs, grades.T
        # Most words are listed as they are, and need no closer look in edited text.
        is_plain = (grades[0] >= SAME_TAG) & np.fromiter(map(str.__eq__, forms, words), bool, len(rows))
        self._variants.view[rows[is_plain], 0] = rows[is_plain]

    def _settle(self, annotation: Annotation, tokens: Array, manner: int, lang: str) -> None:
        """Find the variants that these tokens need."""
        rows, types, tags = _distinct(annotation, tokens)
        forms, words = pick(self._types.forms, types), pick(self._types.words, types)
        norms = self._normaliser.normalise(words, tags, self._grades.view[rows].T, _MANNERS[manner], lang)
        changed = [
            at
            for at, (form, word, norm) in enumerate(zip(forms, words, norms, strict=True))
            if (norm != word or (form != word and _has_stand_ins(form, word))) and form.isprintable()
        ]
        self._variants.view[rows, manner] = rows
        if changed:
            written = [norms[at] for at in changed]
            self._variants.view[rows[changed], manner] = self._table.with_norms(rows[changed], written)


def _distinct(annotation: Annotation, tokens: Array) -> tuple[Array, Array, Array]:
    """The rows that these tokens have, each once, with their types and tags."""
    rows, firsts = np.unique(annotation.words.take(tokens), return_index=True)
    tokens = tokens.take(firsts)
    return rows, annotation.observation.context.types.take(tokens), annotation.tags.take(tokens)


def _has_marks(form: str) -> bool:
    return not form.isascii() and (form.isalpha() or any(each.isalpha() and not each.isascii() for each in form))


def _has_stand_ins(form: str, word: str) -> bool:
    """Whether the clean word has a letter with a diacritic that its Latin form lacks, as `kući` and `kuæi`."""
    if fold.is_cyrillic(form):
        return False
    letters = unicodedata.normalize("NFC", form)
    return len(letters) == len(word) and any(a != b and not b.isascii() for a, b in zip(letters, word, strict=True))


@kernel
def _tally(rows: Array, signs: Array, first: int, end: int) -> tuple[int, int, int]:
    """Return how many of these tokens are marked, stripped and slang."""
    marked = stripped = slang = 0
    for token in range(first, end):
        sign = signs[rows[token]]
        marked += sign & _MARKED != 0
        stripped += sign & _STRIPPED != 0
        slang += sign & _SLANG != 0
    return marked, stripped, slang


@kernel
def _spell(
    rows: Array, sentences: Array, blocks: Array, signs: Array, variants: Array, manners: Array, spelled: Array
) -> bool:
    """Fill `manners` [tokens] and `spelled` [tokens], the variants. Return whether any of these is not settled yet.

    `sentences` and `blocks` hold token bounds.
    """
    sentence, is_unsettled = 0, False
    for block in range(len(blocks) - 1):
        all_marked, all_stripped, all_slang = _tally(rows, signs, blocks[block], blocks[block + 1])
        is_careful = all_marked > _MARKED_PER_STRIPPED * all_stripped
        is_informal = all_slang * _TOKENS_PER_SLANG > blocks[block + 1] - blocks[block]
        while sentences[sentence] < blocks[block + 1]:
            first, end = sentences[sentence], sentences[sentence + 1]
            marked, stripped, slang = _tally(rows, signs, first, end)
            if not marked and (stripped > is_careful or all_stripped > _MARKED_PER_STRIPPED * all_marked):
                typing = BARE
            else:
                typing = CAREFUL if not stripped and (marked or is_careful) else UNSURE
            for token in range(first, end):
                register = INFORMAL if is_informal or slang > 1 else FORMAL
                if signs[rows[token]] & _INFINITIVE and token + 1 < end and signs[rows[token + 1]] & _FUTURE:
                    register = FIXED
                manners[token] = 3 * register + typing
                spelled[token] = variants[rows[token], manners[token]]
                is_unsettled |= spelled[token] == _UNSETTLED
            sentence += 1
    return is_unsettled
