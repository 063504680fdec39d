"""The kernels that cut characters into tokens.

`kinds` and `plain` are those of `characters.read`; `listed` and `switches` are those of `conventions.load`.
A function named `_x_end` returns where an x that begins at `start` ends, or `start` if there is none.
"""

import numpy as np

from hybridtag.arrays import Array
from hybridtag.kernels import kernel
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
_TICK, _LESS, _GREATER, _LINE_FEED, _W = b"'<>\nw"


def _set_of(members: bytes) -> Array:
    """A table that tells whether a plain byte is one of these."""
    return np.isin(np.arange(256), list(members))


_REPEATED = _set_of(b".,-*+='/<>_")
_IN_NUMBER = _set_of(b".,:")
_NOT_IN_DATE = _set_of(b",:")
_INSIDE_SENTENCE = _set_of(b",;:")
_EMPHATIC = _set_of(b"?!")
_EYES = _set_of(b":;=")
_MOUTHS = _set_of(b"()*/$dpos")
_ROMAN = _set_of(b"ivxl")
_SYLLABIC = _set_of(b"aeiouyr\xff")
_IN_ADDRESS = _set_of(b".-+@_")
_AFTER_ADDRESS = _set_of(b".,:;!?'(*")
_LONGEST_HOST = 100
_LONGEST_QUOTATION = 300


@kernel
def scan(kinds: Array, plain: Array, listed: Array, switches: int, starts: Array, ends: Array, roles: Array) -> int:
    """Fill `starts`, `ends` and `roles` [characters], and return the number of tokens."""
    count = end = quoted_until = 0
    for start in range(len(kinds) - PADDING):
        kind = kinds[start]
        if start < end or kind <= NEWLINE:
            continue
        end, role = start + 1, ORDINARY
        while kind >= DIGIT and kinds[end] >= DIGIT:
            end += 1
        # Most tokens are a bare word or sign before a space, or a word before a comma and a space.
        if kinds[end] > NEWLINE and not (kind >= DIGIT and plain[end] == _COMMA and kinds[end + 1] <= NEWLINE):
            end, role = _link_end(kinds, plain, listed, start), LINK
            if end == start:
                end, role = _smiley_end(kinds, plain, listed, start), SMILEY
            if end == start:
                role = ORDINARY
                if start >= quoted_until and (kind == SINGLE_QUOTE or plain[start] == _TICK):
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
        count += 1
    return count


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
            joined = _IN_NUMBER[sign]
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
    continued = not capital and (kinds[following] == LOWER or _INSIDE_SENTENCE[plain[dot + 1]])

    if kinds[dot - 1] == DIGIT:
        return _ordinal_role(kinds, plain, listed, switches, start, dot, capital, opener)

    roman, syllabic, dotted = True, False, False
    for at in range(start, dot):
        roman &= kinds[at] == UPPER and _ROMAN[plain[at]]
        syllabic |= kinds[at] != LOWER or _SYLLABIC[plain[at]]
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
        return FINAL if opener or (capital and not dotted) else ORDINARY
    if found & lists.DOUBTFUL and (continued or (kinds[following] == DIGIT and not capital)):
        return ORDINARY
    if plain[dot + 1] == _COMMA or (continued and not syllabic) or (dot - start == 1 and not capital):
        return ORDINARY
    return _LOOSE


@kernel
def _ordinal_role(
    kinds: Array, plain: Array, listed: Array, switches: int, start: int, dot: int, capital: bool, opener: bool
) -> int:
    """`_dot_role` after a digit: `9. maja` and `12. Festival` go on, while `1990. Zatim` and `3,5. Zatim` end."""
    group = dot
    while kinds[group - 1] == DIGIT:
        group -= 1
    digits, sign = dot - group, plain[group - 1]
    if kinds[start] > DIGIT or digits > 4 or (group > start and (digits == 3 or _NOT_IN_DATE[sign])):
        return _LOOSE
    if not capital:
        return ORDINARY
    if group > start and sign != _DOT and digits != 4:  # a score or a fraction
        return _LOOSE
    word_end = start
    while word_end > 0 and kinds[word_end - 1] <= NEWLINE:
        word_end -= 1
    if digits <= 2 and (word_end == 0 or kinds[word_end - 1] == STOP or plain[word_end - 1] == _COLON):
        return ORDINARY  # an item of a list
    word = word_end
    while kinds[word - 1] >= DIGIT:
        word -= 1
    if _lists_of(plain, listed, word, word_end) & lists.NUMBERING:  # `člana 371. Zakona`, but `Član 3. Ovaj`
        return FINAL if opener or kinds[word] == UPPER else ORDINARY
    if digits <= 2 and group == start and not opener and (word_end - word <= 2 or switches & lists.ORDINALS_IN_NAMES):
        return ORDINARY
    return FINAL if digits == 4 and switches & lists.JOIN_FINAL_DOT else _LOOSE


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
            if kinds[end + 1] < DIGIT or not _IN_ADDRESS[sign]:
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
        if kinds[at] != STOP and kinds[at] != APOSTROPHE and not _AFTER_ADDRESS[plain[at]]:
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
    if _EYES[plain[start]]:
        mouth = end + 1 if plain[end] == _HYPHEN or plain[end] == _TICK else end
        end = mouth
        while plain[end] == plain[mouth] and _MOUTHS[plain[end]]:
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
    if kinds[start - 1] >= DIGIT:
        return start
    for at in range(start + 2, min(start + _LONGEST_QUOTATION, len(kinds) - PADDING)):
        if SINGLE_QUOTE <= kinds[at] <= APOSTROPHE and kinds[at - 1] > NEWLINE and kinds[at + 1] < DIGIT:
            return at + 1
    return start


@kernel
def _sign_end(kinds: Array, plain: Array, start: int) -> int:
    """One sign, or a run that acts as one: `...`, `--`, `?!`."""
    sign, end = plain[start], start + 1
    if _EMPHATIC[sign]:
        while _EMPHATIC[plain[end]]:
            end += 1
    elif _REPEATED[sign]:
        while plain[end] == sign:
            end += 1
    return end
