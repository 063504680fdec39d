"""The names that feature templates use: attributes of a word, values of a token, and positions."""

from enum import IntEnum

# Of a word type. An attribute is a 32-bit code, and 0 means that it does not apply.
Attribute = IntEnum(
    "Attribute",
    # spelling.py: `lower` keeps diacritics, and so do the endings; the others drop them
    "lower ending1 ending2 ending3 ending4 "
    "word stem suffix1 suffix2 suffix3 suffix4 suffix5 prefix1 prefix3 prefix5 "
    "shape capital length sigil alien skeleton "
    # vocabulary.py: the Brown cluster and the first bits of its path; how common the word is, in English too
    "cluster path2 path4 path6 path8 usage "
    # vocabulary.py: the entity labels that the training text gives the word, and words with its stem
    "entity stem_entity "
    # evidence.py: what the dictionaries and the training text know
    "readings markers names status lemma "
    # summary.py: the guesser's candidates
    "tag runner_up tags kind kinds case cases genders roles",
    start=0,
)

ATTRIBUTES = len(Attribute)

# Of a token in its sentence.
Value = IntEnum(
    "Value",
    "corpus variety opening glued register tone "
    "match trigger compound mention "  # the naive segmentation
    "unit predicted",  # what the other CRF decided, if it ran first
    start=0,
)

# Stored models depend on the numbers below.
# `opening` tells what comes before a token: no word of its sentence, a mark, or a word.
AT_START, AFTER_MARK, AFTER_WORD = 2, 3, 4
# A token in a span has the value `code * SPAN_PLACES`, plus these bits for its place in the span.
SPAN_FIRST, SPAN_LAST, SPAN_PLACES = 1, 2, 4
# The code of a `match` is `label * NAME_TYPE_CODES`, plus its place in `NAME_TYPES` counted from 1, or 0 for no name.
NAME_TYPES, NAME_TYPE_CODES = ("PER", "LOC", "ORG", "MISC"), 8

OFFSETS = range(-3, 4)
# The nearest word of some kind; context.py defines them.
POINTERS = (
    *("preposition", "verb_before", "verb_after", "auxiliary_before", "auxiliary_after"),
    *("noun_before", "noun_after", "subject_before", "subject_after", "numeral", "reflexive"),
)
POSITIONS = {str(name): index for index, name in enumerate((*OFFSETS, *POINTERS))}
