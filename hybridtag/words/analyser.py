"""What a word's letters, the dictionaries and the training text say of it, before the guesser."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Tag
from hybridtag.grammar.match.recognizer import Recognizer
from hybridtag.languages.language import Language
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Hits
from hybridtag.templates.columns import ATTRIBUTES
from hybridtag.words.cleaning import Cleaner
from hybridtag.words.evidence import Evidence, EvidenceEncoder
from hybridtag.words.spelling import describe_spelling
from hybridtag.words.summary import Summariser
from hybridtag.words.vocabulary import Vocabulary

_LONGEST_ANALYSED = 200  # of a longer token, only both ends are looked at


class Described(NamedTuple):
    words: list[str]  # clean, and in Latin script
    attributes: Array
    hits: Hits
    evidence: Evidence


class Analyser:
    """The knowledge that goes into a word's analysis, short of the guesser's."""

    def __init__(
        self,
        language: Language,
        tags: Sequence[Tag],
        vocabulary: Vocabulary,
        dictionaries: Dictionaries,
        recognizers: Sequence[Recognizer],
        elisions: bool = False,
    ) -> None:
        """Training restores no `elisions`, so that it learns from words as they are written."""
        self.language, self._elisions = language, elisions
        self.dictionaries, self.recognizers = dictionaries, recognizers
        self.summariser = Summariser(tags)
        self._vocabulary, self._cleaner = vocabulary, Cleaner(dictionaries, language)
        self._encoder = EvidenceEncoder([tag.msd for tag in tags], vocabulary.counts)

    def describe(self, forms: Sequence[str]) -> Described:
        words = self._cleaner.words(forms)
        short, half = words, _LONGEST_ANALYSED // 2
        if max(map(len, words), default=0) > _LONGEST_ANALYSED:
            short = [word if len(word) <= _LONGEST_ANALYSED else word[:half] + word[-half:] for word in words]
        if self._elisions:
            short = self._cleaner.restore_vowels(short)
        attributes = np.zeros((len(words), ATTRIBUTES), np.uint32)
        keys = describe_spelling(short, self.language.vowels, attributes)
        self._vocabulary.clusters.describe(keys[0], attributes)
        self._vocabulary.gazetteer.describe(attributes)
        hits = self.dictionaries.lookup(short)
        return Described(words, attributes, hits, self._encoder.encode(keys, hits, attributes))
