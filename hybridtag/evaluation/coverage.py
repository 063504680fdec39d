"""Which runs of words a lexicon knows: its simple words and compounds, and the matches of its grammars."""

from collections.abc import Sequence

import numpy as np

from hybridtag.arrays import bounds
from hybridtag.corpus import Sentence
from hybridtag.grammar.recognizer import Recognizer
from hybridtag.lexicon.dictionaries import GRAMMARS, Dictionaries
from hybridtag.text import fold


def known_spans(dictionaries: Dictionaries, sentences: Sequence[Sentence]) -> set[tuple[int, int]]:
    """The first word and the word after the last of each run, counted through all the sentences."""
    numbers: dict[str, int] = {}
    forms = fold.each(fold.latin, [form for sentence in sentences for form in sentence.forms])
    type_ids = np.array([numbers.setdefault(form, len(numbers)) for form in forms], np.int32)
    words = list(numbers)
    hits = dictionaries.lookup(words)
    known = {(word, word + 1) for word in np.flatnonzero(np.diff(hits.bounds)[type_ids]).tolist()}

    glued = np.array([each for sentence in sentences for each in sentence.glued], bool)
    edges = bounds([len(sentence) for sentence in sentences])
    compounds = dictionaries.compounds(dictionaries.compound_keys(words), type_ids, glued, edges)
    known.update(zip(compounds.starts.tolist(), compounds.ends.tolist(), strict=True))
    for lexicon in dictionaries.lexicons:
        for archive in lexicon.archives(GRAMMARS):
            recognizer = Recognizer(archive, dictionaries)
            matches = recognizer.find(recognizer.describe(words, hits), type_ids, glued, edges, compounds, words)
            known.update(zip(matches.starts.tolist(), matches.ends.tolist(), strict=True))
    return known
