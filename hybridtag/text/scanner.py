"""The kernels that cut characters into tokens.

`kinds` and `plain` are those of `characters.read`; `listed` and `switches` are those of `conventions.load`.
A function named `_x_end` returns where an x that begins at `start` ends, or `start` if there is none.
"""

from hybridtag.arrays import Array, kernel
from hybridtag.text import conventions as lists
from hybridtag.text.characters import (
    APOSTROPHE,
    CLOSING,
    DIGIT,
    EMOJI,
    LOWER,
    NEWLINE,
    OPENING,
    PADDING,
    QUOTE,
    SINGLE_QUOTE,
    STOP,
    UPPER,
)

# What a token means for the sentence: nothing, an ordinal or abbreviation that ends it, an emoticon, an address or tag.
ORDINARY, FINAL, SMILEY, LINK = range(4)
_LOOSE = -1  # a dot that is no part of the word before it

_DOT, _COMMA, _COLON, _HYPHEN, _SLASH, _AT, _HASH, _UNDERSCORE, _STAR, _AND = b".,:-/@#_*&"
_TICK, _LESS, _GREATER, _QUESTION, _EXCLAMATION, _LINE_FEED, _W = b"'<>?!\nw"


def _mask(letters: bytes) -> int:
    """Letters and ASCII signs as bits, to be tested by `_among`."""
    return sum(1 << (letter - 64 if letter > 96 else letter - 32) for letter in letters)


_REPEATED = _mask(b".,-*+='/<>")
_IN_NUMBER = _mask(b".,:")
_NOT_IN_DATE = _mask(b",:")
_INSIDE_SENTENCE = _mask(b",;:")
_EYES = _mask(b":;=")
_MOUTHS = _mask(b"()*/$dpos")
_ROMAN = _mask(b"ivxl")
_SYLLABIC = _mask(b"aeiouyr")
_IN_ADDRESS = _mask(b".-+")
_AFTER_ADDRESS = _mask(b".,:;!?'(*")
_LONGEST_HOST = 100
_LONGEST_QUOTATION = 300


@kernel
def scan(kinds: Array, plain: Array, listed: Array, switches: int, starts: Array, ends: Array, roles: Array) -> int:
    """Fill `starts`, `ends` and `roles` [characters], and return the number of tokens."""
    count = start = quoted_until = 0
    while start < len(kinds) - PADDING:
        kind = kinds[start]
        end, role = start + 1, ORDINARY
        if kind <= NEWLINE:
            start = end
            continue
        while kind >= DIGIT and kinds[end] >= DIGIT:
            end += 1
        # Most tokens are a bare word or sign before a space, or a word before a comma and a space.
        if kinds[end] > NEWLINE and not (kind >= DIGIT and plain[end] == _COMMA and kinds[end + 1] <= NEWLINE):
            end, role = _link_end(kinds, plain, listed, start), LINK
            if end == start:
                end, role = _smiley_end(kinds, plain, listed, start), SMILEY
            if end == start:
                role = ORDINARY
                if kinds[start - 1] < DIGIT and (kind == SINGLE_QUOTE or plain[start] == _TICK):  # noqa: SIM102
                    if start >= quoted_until:
                        quoted_until = _quotation_end(kinds, start)
                elided = kind == APOSTROPHE and start >= quoted_until and kinds[start - 1] < STOP
                if kind >= DIGIT or (elided and kinds[start + 1] >= DIGIT):
                    end = _word_end(kinds, plain, listed, switches, start)
                    if kinds[end] == APOSTROPHE:
                        if end >= quoted_until and kinds[end - 1] > DIGIT and kinds[end + 1] != APOSTROPHE:
                            end += 1
                    elif plain[end] == _DOT and plain[end + 1] != _DOT:
                        dot = _dot_role(kinds, plain, listed, switches, start, end)
                        if dot != _LOOSE:
                            end, role = end + 1, dot
                else:
                    end = _sign_end(kinds, plain, start)
        elif kind == EMOJI:
            role = SMILEY
        starts[count], ends[count], roles[count] = start, end, role
        count, start = count + 1, end
    return count


@kernel
def _among(byte: int, mask: int) -> bool:
    return (32 <= byte < 64 or 96 < byte < 123) and (mask >> (byte - 64 if byte > 96 else byte - 32)) & 1 == 1


@kernel
def _lists_of(plain: Array, listed: Array, start: int, end: int) -> int:
    """The bits of the lists that hold these characters."""
    if end - start > lists.LONGEST_LISTED:
        return 0
    key = 0
    for at in range(start, end):
        key = (key * lists.KEY_BASE + plain[at]) & lists.KEY_MASK
    low, high = 0, len(listed) - 1
    while low < high:
        middle = (low + high) >> 1
        if listed[middle] >> 8 < key:
            low = middle + 1
        else:
            high = middle
    bits: int = listed[low] & 0xFF if listed[low] >> 8 == key else 0
    return bits


@kernel
def _run_end(kinds: Array, start: int) -> int:
    """Letters and digits."""
    while kinds[start] >= DIGIT:
        start += 1
    return start


@kernel
def _word_end(kinds: Array, plain: Array, listed: Array, switches: int, start: int) -> int:
    """A word or number with its inner signs: `18-dnevni`, `D'Alema`, `35.000,00`, `d.o.o`, `H&M`."""
    part, end = start, _run_end(kinds, start + 1)
    while kinds[end + 1] >= DIGIT:
        sign, before, after = plain[end], kinds[end - 1], kinds[end + 1]
        further = _run_end(kinds, end + 1)
        if before == DIGIT and after == DIGIT:
            joined = _among(sign, _IN_NUMBER)
            joined |= sign == _HYPHEN and switches & lists.JOIN_RANGES != 0
            joined |= sign == _SLASH and switches & lists.JOIN_FRACTIONS != 0
        elif sign == _HYPHEN:
            joined = switches & lists.JOIN_HYPHENS != 0
            if not joined and after == LOWER:
                joined = _lists_of(plain, listed, end + 1, further) & lists.ENDING != 0
        elif sign == _DOT:
            joined = end - part == 1 and further - end == 2 and before == after
        elif sign == _AND:
            joined = before == UPPER and after == UPPER
        else:
            joined = sign == _UNDERSCORE or (before > DIGIT and (kinds[end] == APOSTROPHE or sign == _STAR))
        if not joined:
            break
        part, end = end + 1, further
    return end


@kernel
def _dot_role(kinds: Array, plain: Array, listed: Array, switches: int, start: int, dot: int) -> int:
    """Whether a dot belongs to the word before it (else `_LOOSE`), and if so whether it ends the sentence."""
    # What follows, past spaces, quotes and opening brackets. The end of a paragraph counts as a sentence opener.
    following, line_feeds = dot + 1, 0
    while following < len(kinds) - PADDING and line_feeds < 2:
        kind = kinds[following]
        if kind > NEWLINE and kind != OPENING and not QUOTE <= kind <= APOSTROPHE:
            break
        line_feeds += plain[following] == _LINE_FEED
        following += 1
    opener = capital = line_feeds == 2 or following == len(kinds) - PADDING
    if not opener and kinds[following] == UPPER:
        further = _run_end(kinds, following)
        capital, opener = True, _lists_of(plain, listed, following, further) & lists.OPENER != 0
        opener &= plain[further] != _DOT
    continued = not capital and (kinds[following] == LOWER or _among(plain[dot + 1], _INSIDE_SENTENCE))

    if kinds[dot - 1] == DIGIT:
        return _ordinal_role(kinds, plain, switches, start, dot, capital, opener)

    roman, syllabic, dotted = True, False, False
    for at in range(start, dot):
        roman &= kinds[at] == UPPER and _among(plain[at], _ROMAN)
        syllabic |= kinds[at] != LOWER or plain[at] > 127 or _among(plain[at], _SYLLABIC)
        dotted |= plain[at] == _DOT
    found = _lists_of(plain, listed, start, dot)
    if roman:
        return FINAL if opener else ORDINARY
    if dot - start == 1 and kinds[start] == UPPER:
        return _LOOSE if opener else ORDINARY
    if capital and kinds[start] == UPPER and not (dotted or found & lists.LEADING):  # a name: `Jan.`
        return _LOOSE
    if capital and dot - start == 1 and kinds[start - 2] == DIGIT:  # a unit, or `g.` for a year
        return FINAL if switches & lists.JOIN_FINAL_DOT and found else _LOOSE
    if found & lists.LEADING:
        return FINAL if opener else ORDINARY
    if found & lists.TRAILING or dotted:
        return FINAL if opener or (capital and kinds[dot - 1] == LOWER) else ORDINARY
    if found & lists.DOUBTFUL and (continued or (kinds[following] == DIGIT and not capital)):
        return ORDINARY
    if plain[dot + 1] == _COMMA or (continued and (not syllabic or dot - start == 1)):
        return ORDINARY
    return _LOOSE


@kernel
def _ordinal_role(kinds: Array, plain: Array, switches: int, start: int, dot: int, capital: bool, opener: bool) -> int:
    """`_dot_role` after a digit: `9. maja` and `12. Festival` go on, while `1990. Zatim` and `3,5. Zatim` end."""
    group = dot
    while kinds[group - 1] == DIGIT:
        group -= 1
    digits, sign = dot - group, plain[group - 1]
    if kinds[start] > DIGIT or digits > 4:
        return _LOOSE
    if group > start and digits != 4 and (digits == 3 or (capital and sign != _SLASH) or _among(sign, _NOT_IN_DATE)):
        return _LOOSE
    if not capital:
        return ORDINARY
    before = start - 1
    while before > 0 and kinds[before] <= NEWLINE:
        before -= 1
    if digits <= 2 and (kinds[before] <= NEWLINE or kinds[before] == STOP or plain[before] == _COLON):
        return ORDINARY  # an item of a list
    after_short_word = kinds[before - 2] < DIGIT or plain[before] == _COMMA
    if digits <= 2 and not opener and (after_short_word or switches & lists.ORDINALS_IN_NAMES):
        return ORDINARY
    return FINAL if switches & lists.JOIN_FINAL_DOT and (digits == 4 or group > start) else _LOOSE


@kernel
def _link_end(kinds: Array, plain: Array, listed: Array, start: int) -> int:
    """A mention, hashtag, e-mail address or web address."""
    end = start + 1
    if plain[start] == _AT or plain[start] == _HASH:
        while kinds[end] >= DIGIT or plain[end] == _UNDERSCORE:
            end += 1
        return end if end > start + 1 else start
    if kinds[start] < DIGIT:
        return start
    label, mail = start, False
    while end < start + _LONGEST_HOST:
        if kinds[end] < DIGIT:
            sign = plain[end]
            if kinds[end + 1] < DIGIT or not (_among(sign, _IN_ADDRESS) or sign == _AT or sign == _UNDERSCORE):
                break
            mail |= sign == _AT
            label = end + 1 if sign == _DOT else label
        end += 1
    if not (plain[end] == _COLON and plain[end + 1] == _SLASH and plain[end + 2] == _SLASH and label == start):
        if label == start:
            return start
        named = kinds[label] == LOWER and _lists_of(plain, listed, label, _run_end(kinds, label)) & lists.DOMAIN != 0
        www = plain[start] == plain[start + 1] == plain[start + 2] == _W and plain[start + 3] == _DOT
        if not (mail or named or www):
            return start
        if plain[end] != _SLASH and not (plain[end] == _COLON and kinds[end + 1] == DIGIT):
            return end
    # A path runs to the next space, less the punctuation of the sentence around it.
    at, depth = end, 0
    while kinds[at] > NEWLINE and kinds[at] != QUOTE and plain[at] != _LESS and plain[at] != _GREATER:
        depth += (kinds[at] == OPENING) - (kinds[at] == CLOSING)
        if depth < 0 or kinds[at] == EMOJI:
            break
        if kinds[at] != STOP and kinds[at] != APOSTROPHE and not _among(plain[at], _AFTER_ADDRESS):
            end = at + 1
        at += 1
    return end


@kernel
def _smiley_end(kinds: Array, plain: Array, listed: Array, start: int) -> int:
    """A run of emoji, eyes with a mouth (`:-)))`, `;P`), or a listed emoticon between spaces."""
    end = start + 1
    if kinds[start] == EMOJI:
        while kinds[end] == EMOJI:
            end += 1
        return end
    if _among(plain[start], _EYES):
        mouth = end + (plain[end] == _HYPHEN or plain[end] == _TICK)
        end = mouth
        while plain[end] == plain[mouth] and _among(plain[end], _MOUTHS):
            end += 1
        if (
            end > mouth
            and kinds[end] < DIGIT
            and (kinds[mouth] < DIGIT or plain[end] != _DOT or kinds[end + 1] < DIGIT)
        ):
            return end
    if kinds[start - 1] > NEWLINE:
        return start
    while kinds[end] > NEWLINE and end - start <= lists.LONGEST_LISTED:
        end += 1
    return end if _lists_of(plain, listed, start, end) & lists.EMOTICON else start


@kernel
def _quotation_end(kinds: Array, start: int) -> int:
    """A quotation in single quotes. Outside one, an apostrophe at a word's edge marks an elision: `al'`, `'leb`."""
    for at in range(start + 2, min(start + _LONGEST_QUOTATION, len(kinds) - PADDING)):
        if SINGLE_QUOTE <= kinds[at] <= APOSTROPHE and kinds[at - 1] > NEWLINE and kinds[at + 1] < DIGIT:
            return at + 1
    return start


@kernel
def _sign_end(kinds: Array, plain: Array, start: int) -> int:
    """One sign, or a run that acts as one: `...`, `--`, `?!`."""
    sign, end = plain[start], start + 1
    if sign == _QUESTION or sign == _EXCLAMATION:
        while plain[end] == _QUESTION or plain[end] == _EXCLAMATION:
            end += 1
    elif _among(sign, _REPEATED) or sign == _UNDERSCORE:
        while plain[end] == sign:
            end += 1
    return end
