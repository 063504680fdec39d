"""The columns and codes of the matcher's tables.

Compiled grammars hold these numbers: a change here needs the lexicon format's version raised.
"""

from enum import IntEnum

# A row of bits tells which tests a unit passes. The first bits describe a position instead.
ALWAYS, GLUED, SPACED, NEWLINE = range(4)
EDGE = 4  # a token starts here, and not just a piece of one
BOUNDARY = 5  # the unit here is the gap between two sentences
HIDDEN = 6  # inside a span of an earlier stage
FLAGS = 7

# An arc. Those of a state are ordered by test: `REST` has the bits of all that remain in this word of a row,
# `SKIP` is the first arc for another word, and `NEXT` the next arc; -1 for none.
WORD, BIT, REST, SKIP, NEXT, KIND, ARGUMENT, WEIGHT, TARGET = range(9)
ARC_COLUMNS = 9

# The kinds of arc. Only `READ` moves on. The test of any other is a flag or a guard, which the next unit must pass.
# `IF`, `UNLESS` and `NOT_BEHIND` are contexts of one token, whose test is their argument.
READ, STEP, OPEN, CLOSE, AHEAD, NOT_AHEAD, NOT_BEHIND, LEFT, ACCEPT, IF, UNLESS = range(11)

# A stage.
START, GUARD_WORD, GUARD_BIT, LABEL, HAS_LEFT, REPEATED = range(6)
STAGE_COLUMNS = 6

# A unit: a token, a piece of one, a compound or a span. Unit `p` is the plain one at position `p`, and `OTHER` chains
# the others that start there. `TOKEN` is the token at a position; `NODES` and `SPANS` start lists kept by the matcher.
END, OTHER, TOKEN, NODES, SPANS = range(5)
UNIT_COLUMNS = 5


class RuleArc(IntEnum):
    """The kinds of arc in disambiguation rules. Each has a test, but for the points, which have their rule's number."""

    READ = 0
    READ_OTHER = 1  # a reading that fails the test
    READ_CONTEXT = 2  # a word that passes, or that did before the rules were applied
    AHEAD = 3
    NOT_AHEAD = 4
    NOT_BEHIND = 5
    IF_POINT = 6
    THEN_POINT = 7
    SKIP = 8
    END = 9
