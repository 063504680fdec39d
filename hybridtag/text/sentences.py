"""The kernel that groups tokens into sentences."""

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
from hybridtag.text.characters import (
    APOSTROPHE,
    BULLET,
    CLOSING,
    DASH,
    DIGIT,
    LOWER,
    NEWLINE,
    QUOTE,
    STOP,
    UPPER,
)
from hybridtag.text.dots import FINAL
from hybridtag.text.lines import line_breaks
from hybridtag.text.scanner import LINK, SMILEY

# A sentence that shows no end is cut at a comma or semicolon once it is long, and anywhere at the limit.
LONG_SENTENCE = 300
MAX_SENTENCE = 400

# What the sentence so far ends in.
_NOTHING, _COLON_END, _WEAK_END, _FULL_STOP = range(4)
_DOT, _COMMA, _COLON, _SEMICOLON = b".,:;"
_LOOK_AHEAD = 4


@kernel
def group(kinds: Array, plain: Array, offsets: Array, starts: Array, ends: Array, roles: Array, bounds: Array) -> int:
    """Fill `bounds` [tokens + 1] and return the number of sentences. `starts` and `ends` become offsets in the text."""
    count = first = previous_end = 0
    ending, quoted, worded, casual = _NOTHING, False, False, False
    bounds[0] = 0
    for token in range(len(starts)):
        start, end, role = starts[token], ends[token], roles[token]
        kind, spaced = kinds[start], kinds[start - 1] <= NEWLINE
        lines = 0
        for at in range(previous_end, start):
            if kinds[at] == NEWLINE:
                lines += line_breaks(kinds, plain, at)
        if lines > 1:
            quoted = False

        # Signs that trail a sentence's end stay with it. A quote closes if it touches what it follows, or is due.
        trailing = role == SMILEY or kind in (CLOSING, STOP)
        if QUOTE <= kind <= APOSTROPHE and kinds[end - 1] < DIGIT:
            touches_next = kinds[end] > NEWLINE
            trailing = (not spaced and kinds[end] < DIGIT) or (quoted and not touches_next)
            quoted = not trailing

        cut = lines > 1 or (lines == 1 and kind == BULLET) or token - first >= MAX_SENTENCE
        if token - first >= LONG_SENTENCE:
            cut |= plain[previous_end - 1] == _COMMA or plain[previous_end - 1] == _SEMICOLON
        if ending != _NOTHING and not trailing:
            # The first word to come, past quotes, brackets and the dashes of dialogue.
            ahead = token
            while ahead < min(token + _LOOK_AHEAD, len(starts) - 1) and kinds[starts[ahead]] < DIGIT:
                if roles[ahead] == LINK or kinds[starts[ahead]] < BULLET:
                    break
                ahead += 1
            coming = kinds[starts[ahead]]
            if ending == _COLON_END:
                cut |= lines == 1 and kind == DASH and coming == UPPER
            elif plain[start] == _COMMA or plain[start] == _SEMICOLON or plain[start] == _COLON or not worded:
                pass
            elif coming == LOWER and roles[ahead] != LINK:
                # A small letter goes on with a quotation, and after `!` or `...` in text that uses capitals.
                if spaced and kind != DASH and kinds[previous_end - 1] == STOP:
                    cut |= ending == _FULL_STOP or casual
            else:
                cut |= spaced or coming == UPPER
            ending = _NOTHING
        if cut and token > 0:
            count, first, ending, worded = count + 1, token, _NOTHING, False
            bounds[count] = token

        if not worded and (kind >= DIGIT or role == LINK or kinds[end - 1] >= DIGIT):
            worded, casual = True, kind != UPPER and kind != DIGIT
        if role == FINAL or (plain[start] == _DOT and end - start == 1 and ending == _NOTHING):
            ending = _FULL_STOP
        elif kind == STOP or role == SMILEY or (kind == CLOSING and ending == _FULL_STOP):
            ending = _WEAK_END
        elif plain[start] == _COLON:
            ending = _COLON_END
        starts[token], ends[token], previous_end = offsets[start], offsets[end], end
    if len(starts):
        count += 1
        bounds[count] = len(starts)
    return count
