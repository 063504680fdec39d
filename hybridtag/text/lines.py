"""The kernels that tell what a line break means: a space, the end of a heading or item, or nothing inside a word."""

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
from hybridtag.text import word_lists as words
from hybridtag.text.characters import (
    APOSTROPHE,
    CLOSING,
    DASH,
    DIGIT,
    LOWER,
    NEWLINE,
    OPENING,
    PADDING,
    STOP,
    UPPER,
)
from hybridtag.text.conventions import CONJUNCTION, ENDING, JOIN_HYPHENS, LEADING, Conventions
from hybridtag.text.word_lists import learned_of, learned_opening, lists_of, opening_weight, run_end, run_start

_DOT, _STAR, _AT, _HASH, _BRACKET, _COLON, _LINE_FEED, _RETURN, _PARAGRAPH = b".*@#):\n\r\f"
_COMMA, _SEMICOLON, _HYPHEN, _TYPESET_HYPHEN, _NOT_SIGN, _SOFT_HYPHEN = map(ord, ",;-‐¬\u00ad")

_START, _END, _WRAPPED, _BROKEN = range(4)  # the rows of `lines`
LINE_ROWS = 4
_NARROW = 2  # in `_WRAPPED`, in place of the length of a wrapped line that is too short to show a width
_NEARBY = 12  # lines on either side that show the width of the page
_NARROWEST, _WIDEST = 20, 250  # widths that text is wrapped at
_FULL = 0.8  # of the width; in proportional type, full lines differ in their number of characters
_COMMON_WORD = 6  # an opening weight that few names reach


@kernel
def line_breaks(kinds: Array, plain: Array, at: int) -> int:
    """What a character counts for: 1 for a line's end, and 2, as a blank line does, for that of a paragraph or page."""
    if kinds[at] != NEWLINE or (plain[at] == _RETURN and plain[at + 1] == _LINE_FEED):
        return 0
    return 2 if plain[at] == _PARAGRAPH else 1


@kernel
def read_lines(points: Array, kinds: Array, plain: Array, offsets: Array, rules: Conventions, lines: Array) -> int:
    """Turn the break after a heading or item into a paragraph's end, and take the breaks out of broken words.

    Returns how many characters are left, with their padding. `lines` [`LINE_ROWS`, characters] is room to work in.
    """
    size = len(kinds)
    count = _find_lines(kinds, plain, lines)
    any_broken = False
    for line in range(count - 1):
        start, end, following = lines[_START, line], lines[_END, line], lines[_START, line + 1]
        if lines[_WRAPPED, line]:
            kept = _word_break(points, kinds, plain, offsets, rules, end, following)
            lines[_BROKEN, line] = kept
            any_broken |= kept > 0
            # A line that breaks in the middle of a phrase was wrapped, and so shows the width. A long address does not.
            shows = kept > 0 or (kinds[following] == LOWER and plain[following + 1] != _BRACKET)
            space = start
            while space < end and kinds[space] > NEWLINE:
                space += 1
            if shows and end - start <= _WIDEST:
                lines[_WRAPPED, line] = end - start if space < end and end - start >= _NARROWEST else _NARROW
    for line in range(count - 1):
        if (
            lines[_WRAPPED, line]
            and not lines[_BROKEN, line]
            and _stands_alone(kinds, plain, rules.listed, rules.learned, lines, line, count)
        ):
            at = lines[_END, line]
            while kinds[at] != NEWLINE:
                at += 1
            plain[at] = _PARAGRAPH
    if not any_broken:
        return size
    written = at = 0
    for line in range(count):
        if lines[_BROKEN, line] or line == count - 1:
            for source in range(at, lines[_BROKEN, line] or size):
                kinds[written], plain[written], offsets[written] = kinds[source], plain[source], offsets[source]
                written += 1
            at = lines[_START, min(line + 1, count - 1)]
    return written


@kernel
def _find_lines(kinds: Array, plain: Array, lines: Array) -> int:
    """The lines that are not blank, without the spaces around them. `_WRAPPED` is 1 before a single line break."""
    count = at = 0
    size = len(kinds) - PADDING
    while True:
        breaks = 0
        while at < size and kinds[at] <= NEWLINE:
            breaks += line_breaks(kinds, plain, at)
            at += 1
        if at == size:
            return count
        if count:
            lines[_WRAPPED, count - 1] = breaks == 1
        start = at
        while at < size and kinds[at] != NEWLINE:
            at += 1
        end = at
        while kinds[end - 1] <= NEWLINE:
            end -= 1
        lines[_START, count], lines[_END, count], lines[_WRAPPED, count], lines[_BROKEN, count] = start, end, 0, 0
        count += 1


@kernel
def _word_break(
    points: Array, kinds: Array, plain: Array, offsets: Array, rules: Conventions, end: int, following: int
) -> int:
    """Where the first part of a word ends, if the line that ends at `end` breaks one. Else 0."""
    sign = points[offsets[end - 1]]
    is_hyphen = sign in (_HYPHEN, _TYPESET_HYPHEN)
    if is_hyphen or sign == _NOT_SIGN:
        end -= 1
    elif points[offsets[end] - 1] != _SOFT_HYPHEN:
        return 0
    before, after = kinds[end - 1], kinds[following]
    if before < DIGIT or after < DIGIT or before == after == DIGIT:
        return 0
    if not is_hyphen and before == LOWER and after == UPPER:
        return 0
    for at in range(end, following):
        if kinds[at] == NEWLINE and plain[at] != _LINE_FEED and plain[at] != _RETURN:
            return 0
    if is_hyphen:
        further = run_end(kinds, following)
        if kinds[further] <= NEWLINE and lists_of(plain, rules.listed, following, further) & CONJUNCTION:
            return 0  # `dvo- i trosobni`
        if not rules.switches & JOIN_HYPHENS:
            # Where compounds are cut at their hyphen, they are cut at a line's end too: `črno-beli`.
            if before == DIGIT or after == DIGIT or (before == LOWER and after == UPPER):
                return 0
            start, seam = run_start(kinds, end), min(further, following + words.SEAM)
            if (
                learned_of(words.HYPHENATED, kinds, plain, rules.learned, start, seam, 0)
                and not lists_of(plain, rules.listed, following, further) & ENDING
            ):
                return 0
            is_word = (
                further > seam or learned_of(words.UNFINISHED, kinds, plain, rules.learned, following, further, 0) != 0
            )
            if is_word and learned_of(words.BEFORE_HYPHEN, kinds, plain, rules.learned, start, end, 0):
                return 0
    return end


@kernel
def _is_item(kinds: Array, plain: Array, start: int) -> bool:
    """Whether a line starts with `- `, `* `, `a) `, `12) ` or `12. `."""
    end = start
    if kinds[start] >= DIGIT:
        end = run_end(kinds, start)
        if end - start > 2 or not (plain[end] == _BRACKET or (plain[end] == _DOT and kinds[start] == DIGIT)):
            return False
    elif kinds[start] != DASH and plain[start] != _STAR:
        return False
    return bool(kinds[end + 1] <= NEWLINE)


@kernel
def _stands_alone(
    kinds: Array, plain: Array, listed: Array, learned: Array, lines: Array, line: int, count: int
) -> bool:
    """Whether the writer ended this line, and not the width of the page."""
    start, end = lines[_START, line], lines[_END, line]
    following, following_end = lines[_START, line + 1], lines[_END, line + 1]
    more_follow = lines[_WRAPPED, line + 1] > 0

    # What the words on both sides say. The next line must be able to start a sentence.
    in_list = _is_item(kinds, plain, following) and (
        _is_item(kinds, plain, start)
        or plain[end - 1] == _COLON
        or (more_follow and _is_item(kinds, plain, lines[_START, line + 2]))
    )
    opening = _COMMON_WORD if in_list else 0
    if not in_list:
        first = following + (kinds[following] == OPENING or CLOSING < kinds[following] <= APOSTROPHE)
        if kinds[first] == UPPER:
            opening = opening_weight(kinds, plain, listed, learned, first)
        elif kinds[following] != DIGIT and plain[following] != _AT and plain[following] != _HASH:
            return False
        if kinds[end - 1] in (DASH, OPENING) or plain[end - 1] in (_COMMA, _SEMICOLON):
            return False
        # After the first word of a name, a listed opener too may be its second: `iz Novog`, and then `Sada`.
        last = run_start(kinds, end)
        is_in_name = kinds[last] == UPPER and kinds[end - 1] == LOWER and kinds[first] == UPPER
        likely = learned_opening(kinds, plain, learned, first, run_end(kinds, first)) if is_in_name else opening
        if likely < _COMMON_WORD and _is_unfinished(kinds, plain, listed, learned, end):
            return False

    # Wrapping would have left the next word on this line if it fitted.
    needed = following
    while kinds[needed] > NEWLINE:
        needed += 1
    needed += end - start + 1 - following
    width = narrow = 0
    for other in range(max(0, line - _NEARBY), min(count, line + _NEARBY)):
        width = max(width, lines[_WRAPPED, other])
        narrow += lines[_WRAPPED, other] == _NARROW
    if width >= _NARROWEST and _FULL * _FULL * (end - start) <= width:
        return bool(needed <= (width if opening >= _COMMON_WORD else _FULL * width))

    if narrow > 2:  # a column of a word or two
        return opening >= _COMMON_WORD

    # No line nearby shows that the text is wrapped at all.
    width = following_end - following
    if line and lines[_WRAPPED, line - 1]:
        width = max(width, lines[_END, line - 1] - lines[_START, line - 1])
    if opening >= _COMMON_WORD or needed <= _FULL * min(width, _WIDEST) or end - start > _WIDEST:
        return True
    if kinds[end - 1] == STOP:
        return False  # the dot decides
    # In a list of names or headlines, the next line has no final stop either.
    last = following_end - 1
    while last > following and CLOSING <= kinds[last] <= APOSTROPHE:
        last -= 1
    if kinds[last] == STOP and kinds[last - 1] != DIGIT:
        return bool(needed < _NARROWEST and opening > 0)
    return not more_follow or kinds[lines[_START, line + 2]] != LOWER


@kernel
def _is_unfinished(kinds: Array, plain: Array, listed: Array, learned: Array, end: int) -> bool:
    """Whether the word before `end` asks for another: a preposition, a conjunction, a title or an initial.

    With a capital, it must also be one that starts names.
    """
    dotted = plain[end - 1] == _DOT
    end -= dotted
    start = run_start(kinds, end)
    if start == end or kinds[start] == DIGIT:
        return False
    if dotted:
        return end - start == 1 or lists_of(plain, listed, start, end) & LEADING != 0
    if kinds[start] == UPPER and not (
        kinds[end - 1] == LOWER and learned_of(words.STARTS_NAME, kinds, plain, learned, start, end, 0)
    ):
        return False
    return learned_of(words.UNFINISHED, kinds, plain, learned, start, end, 0) != 0
