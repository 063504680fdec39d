"""Which runs of words a lexicon knows: its simple words and compounds, and the matches of its grammars."""

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.evaluation.side import Side
from hybridtag.grammar.match.recognizer import Recognizer
from hybridtag.lexicon.dictionaries import GRAMMARS, Dictionaries
from hybridtag.text import fold


def known_spans(dictionaries: Dictionaries, side: Side) -> tuple[Array, Array]:
    """The first word and the word after the last of each run, counted through the whole file."""
    forms = side.forms.map(fold.latin)
    words, type_ids, glued, edges = forms.values, forms.ids.astype(np.int32), side.glued, side.bounds
    hits = dictionaries.lookup(words)
    simple = np.flatnonzero(np.diff(hits.bounds)[type_ids])
    compounds = dictionaries.compounds(dictionaries.compound_keys(words), type_ids, glued, edges)
    known = [(simple, simple + 1), (compounds.starts, compounds.ends)]
    for lexicon in dictionaries.lexicons:
        for archive in lexicon.archives(GRAMMARS):
            recognizer = Recognizer(archive, dictionaries)
            matches = recognizer.find(recognizer.describe(words, hits), type_ids, glued, edges, compounds, words)
            known.append((matches.starts, matches.ends))
    starts, ends = map(np.concatenate, zip(*known, strict=True))
    return starts, ends
