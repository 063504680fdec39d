"""Learning what `--normalise` needs, and from it the lemmas of slang. A model that can already tag is the start."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import marisa_trie
import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array
from hybridtag.core.files import read_lines
from hybridtag.errors import InputError
from hybridtag.formats.corpus import Sentence
from hybridtag.lemmas.fitting import SAME_TAG
from hybridtag.lemmas.lemmatiser import word_class
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.model import Model
from hybridtag.pipeline import Pipeline, Settings
from hybridtag.spelling.normaliser import INFORMAL, UNSURE, Manner, Normaliser
from hybridtag.text import fold
from hybridtag.training.data.corpora import UNKNOWN, CorpusPassage
from hybridtag.training.learners.diacritics import learn_diacritics, own_letters
from hybridtag.training.learners.lemma_conventions import lemmas_of
from hybridtag.training.learners.slang import Respelling, learn_endings, learn_rewrites, learn_words
from hybridtag.training.predict import predict
from hybridtag.training.recipe import Recipe

_CORRECT = "CorrectForm"
_YAT = re.compile("i?je")
Pair = tuple[str, str]  # a word and its tag


def read_spelling_corpus(path: Path) -> list[Sentence]:
    """Lines of `token + tab + standard form`, with a blank one after each sentence."""
    sentences = []
    for has_text, lines in groupby(enumerate(read_lines(path), 1), lambda row: bool(row[1].strip())):
        rows = [(number, [cell.strip() for cell in line.split("\t")]) for number, line in lines if has_text]
        for number, cells in rows:
            if len(cells) != 2:
                raise InputError("expected a token, a tab and its standard form", path, number)
        if pairs := [cells for _, cells in rows if cells[0]]:
            forms, misc = [form for form, _ in pairs], [{_CORRECT: to} for _, to in pairs]
            lemmas, upos, msds, feats = ([UNKNOWN] * len(pairs) for _ in range(4))
            sentences.append(Sentence(forms, lemmas, upos, msds, feats, misc))
    return sentences


def informal_sentences(
    model: Model, recipe: Recipe, data: Path, passages: Sequence[CorpusPassage]
) -> list[tuple[str, Sentence]]:
    """Each with its variety: those of the spelling corpora, tagged, and the others of the corpora that mark slang."""
    found, seen = [], set[tuple[str, ...]]()
    for corpus in recipe.spelling:
        variety, sentences = corpus.variety or next(iter(recipe.varieties)), read_spelling_corpus(data / corpus.train)
        for sentence, tagged in zip(sentences, predict(Pipeline(model, [], Settings(variety)), sentences), strict=True):
            sentence.msds, forms = tagged.msds, sentence.forms
            seen.update(zip(forms, forms[1:], forms[2:], strict=False))
            found.append((variety, sentence))
    informal = _informal_corpora(passages)
    for passage in passages:
        if passage.corpus.name in informal and not passage.is_copy:
            found += [(passage.variety, each) for each in passage.sentences if tuple(each.forms[:3]) not in seen]
    return found


def _informal_corpora(passages: Sequence[CorpusPassage]) -> set[str]:
    """Those that correct one word in a hundred or more."""
    tokens, corrected = Counter[str](), Counter[str]()
    for passage in passages:
        for sentence in passage.sentences:
            tokens[passage.corpus.name] += len(sentence)
            corrected[passage.corpus.name] += sum(_CORRECT in misc for misc in sentence.misc)
    return {name for name, count in tokens.items() if 100 * corrected[name] >= count}


class SpellingTraining:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._dictionaries = Dictionaries(model.lexicon, [], model.family)
        self._tags = {tag.msd: number for number, tag in enumerate(model.tags)}

    def learn(
        self,
        words: Iterable[tuple[str, str, int]],
        informal: Sequence[tuple[str, Sentence]],
        passages: Sequence[CorpusPassage],
    ) -> None:
        """Set the model's `spelling`, and add to its lemmatiser's exceptions.

        `words` has each word of the training text, in Latin script and lower case, with a tag and a count.
        """
        counts: Counter[Pair] = Counter()
        for word, msd, count in words:
            counts[word, msd] += count
        graded = dict(
            zip(counts, zip(counts.values(), self._grades(list(counts))[0].tolist(), strict=True), strict=True)
        )
        letters = own_letters(graded)
        diacritics, windows = learn_diacritics(graded, letters) if letters else ([], {})

        tokens = self._in_own_dialect(Counter(self._respellings(informal)))
        pairs = sorted({token[:2] for token in tokens})
        typed, accented = self._grades(pairs)
        grades = dict(zip(pairs, np.maximum(typed, accented).tolist(), strict=True))
        unlisted = [
            token
            for token in tokens
            if grades[token[:2]] < SAME_TAG and token.word.replace("'", "").isalpha() and token.msd[:2] != "Np"
            if token.msd[0] not in "XYI"
        ]
        endings = learn_endings(
            [token for token in unlisted if not grades[token[:2]]] + [token for token in tokens if not token.standard]
        )
        meta = {
            "bases": "".join(sorted({fold.bare(letter)[0] for letter in letters})),
            "letters": windows,
            "varieties": sorted({token.variety for token in tokens}),
            "rewrites": learn_rewrites(sorted({(each.word, each.standard or each.word) for each in unlisted})),
            "edits": endings.edits,
        }
        edited = _edited_words(passages)
        slang = learn_words(tokens, grades, edited)
        arrays = {"diacritics": _trie(diacritics), "slang": _trie(slang), "endings": endings.trie}
        self._model.spelling = Archive(meta, arrays | {"choices": endings.choices})
        if tokens:
            rare = {*pairs, *(pair for pair, (_, grade) in graded.items() if grade < SAME_TAG)}
            rare = {(word, msd) for word, msd in rare if (word, word_class(msd)) not in edited}
            self._add_lemmas(sorted(rare, key=lambda pair: (-counts[pair], pair)))

    def _normaliser(self) -> Normaliser:
        return Normaliser(self._model.spelling, list(self._tags), self._dictionaries, self._model.vocabulary.counts)

    def _numbers(self, pairs: Sequence[Pair]) -> Array:
        return np.array([self._tags[msd] for _, msd in pairs], np.int32)

    def _grades(self, pairs: Sequence[Pair]) -> Array:
        return self._normaliser().grade([word for word, _ in pairs], self._numbers(pairs))

    def _respellings(self, informal: Iterable[tuple[str, Sentence]]) -> Iterator[Respelling]:
        for variety, sentence in informal:
            forms = fold.each(fold.latin, sentence.forms)
            for form, msd, misc in zip(forms, sentence.msds, sentence.misc, strict=True):
                word, standard = form.lower(), fold.latin(misc.get(_CORRECT, form)).lower()
                if standard and msd in self._tags and word[:1] not in "@#" and "/" not in word and " " not in word:
                    is_bare = standard == word or word in (fold.bare(standard), fold.bare(standard.replace("đ", "d")))
                    yield Respelling(word, msd, "" if is_bare else standard, variety)

    def _in_own_dialect(self, tokens: Counter[Respelling]) -> Counter[Respelling]:
        """Undo the corrections of words that are right in another standard, as `vijesti` for `vesti`."""
        changed, language = [token for token in tokens if token.standard], self._model.language
        hits, result = self._dictionaries.lookup([token.word for token in changed]), tokens.copy()
        avoided = [set(markers) for markers in language.dialects.values()]
        standards = set(language.variety_markers) - (set.intersection(*avoided) if avoided else set())
        for at, token in enumerate(changed if standards else ()):
            fitting = [set(each.markers) for _, each, _ in hits.readings(at) if token.msd in each.msds]
            word, standard = fold.bare(token.word), fold.bare(token.standard)
            is_yat = word != standard and _YAT.sub("e", word) == _YAT.sub("e", standard)
            if fitting and (is_yat or all(standards & markers for markers in fitting)):
                result[token._replace(standard="")] += result.pop(token)
        return result

    def _add_lemmas(self, pairs: list[Pair]) -> None:
        """Each of these words, which edited text lacks, takes the lemma of its standard form.

        The commonest pairs come first, since the first tag of a word speaks for its class.
        """
        model, normaliser = self._model, self._normaliser()
        pairs = [pair for pair in pairs if not pair[1].startswith(("X", "Np")) and pair[0].replace("'", "").isalpha()]
        words, tags = [word for word, _ in pairs], self._numbers(pairs)
        grades = normaliser.grade(words, tags)
        for dialect, lang in {each.dialect: lang for lang, each in model.varieties.items()}.items():
            norms = normaliser.normalise(words, tags, grades, Manner(UNSURE, INFORMAL), lang)
            rows = [at for at, norm in enumerate(norms) if norm != words[at] and " " not in norm]
            ours, were_known = self._lemmas([pairs[at] for at in rows], dialect)
            theirs, known = self._lemmas([(norms[at], pairs[at][1]) for at in rows], dialect)
            exceptions = model.lemmatiser.exceptions[dialect]
            for at, old, was_known, lemma, is_known in zip(rows, ours, were_known, theirs, known, strict=True):
                word, msd = pairs[at]
                if lemma != old and is_known >= was_known:
                    is_settled = not was_known and exceptions.setdefault(f"{word} {word_class(msd)}", lemma) == lemma
                    if not is_settled:
                        exceptions.setdefault(f"{word} {msd}", lemma)

    def _lemmas(self, pairs: Sequence[Pair], dialect: str) -> tuple[list[str], list[bool]]:
        hits = self._dictionaries.lookup([word for word, _ in pairs])
        return lemmas_of(pairs, self._model.lemmatiser, self._model.language, dialect, hits)


def _edited_words(passages: Sequence[CorpusPassage]) -> Counter[Pair]:
    """How often the other tagged corpora have each word with each word class. Those of names alone may be novels."""
    informal, counts = _informal_corpora(passages), Counter[Pair]()
    for passage in passages:
        is_edited = passage.corpus.name not in informal and "tags" in passage.corpus.layers
        for sentence in passage.sentences if is_edited and not passage.is_copy else ():
            counts.update(zip(map(str.lower, sentence.forms), map(word_class, sentence.msds), strict=True))
    return counts


def _trie(keys: Iterable[str]) -> Array:
    return np.frombuffer(marisa_trie.Trie(keys).tobytes(), np.uint8)
