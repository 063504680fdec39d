"""The kernels that cut characters into tokens.

`kinds` and `plain` are those of `characters.read`; `listed` is that of `Conventions`.
A function named `_x_end` returns where an x that begins at `start` ends, or `start` if there is none.
"""

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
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
    set_of,
)
from hybridtag.text.conventions import (
    DOMAIN,
    ELISION,
    EMOTICON,
    ENDING,
    JOIN_FRACTIONS,
    JOIN_HYPHENS,
    JOIN_RANGES,
    LONGEST_LISTED,
    Conventions,
)
from hybridtag.text.dots import LOOSE, ORDINARY, dot_role
from hybridtag.text.word_lists import lists_of, run_end

# What a token means for the sentence, beside the roles of a dot: an emoticon; an address or tag.
SMILEY, LINK = 2, 3

_DOT, _COMMA, _COLON, _HYPHEN, _SLASH, _AT, _HASH, _UNDERSCORE, _STAR, _AND = b".,:-/@#_*&"
_TICK, _LESS, _GREATER, _W = b"'<>w"


_REPEATED = set_of(b".,-*+='/<>_")
_IN_NUMBER = set_of(b".,:")
_EMPHATIC = set_of(b"?!")
_EYES = set_of(b":;=")
_MOUTHS = set_of(b"()*/$dpos")
_IN_ADDRESS = set_of(b".-+@_")
_AFTER_ADDRESS = set_of(b".,:;!?'(*")
_LONGEST_HOST = 100
_LONGEST_QUOTATION = 300


@kernel
def scan(kinds: Array, plain: Array, rules: Conventions, starts: Array, ends: Array, roles: Array) -> int:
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
            end, role = _link_end(kinds, plain, rules.listed, start), LINK
            if end == start:
                end, role = _smiley_end(kinds, plain, rules.listed, start), SMILEY
            if end == start:
                role = ORDINARY
                if start >= quoted_until and (kind == SINGLE_QUOTE or plain[start] == _TICK):
                    quoted_until = _quotation_end(kinds, start)
                elided = kind == APOSTROPHE and start >= quoted_until and kinds[start - 1] < STOP
                if kind >= DIGIT or (elided and kinds[start + 1] >= DIGIT):
                    end = _word_end(kinds, plain, rules, start)
                    if kinds[end] == APOSTROPHE:
                        if end >= quoted_until and kinds[end - 1] > DIGIT and kinds[end + 1] != APOSTROPHE:
                            end += 1
                    elif plain[end] == _DOT and plain[end + 1] != _DOT:
                        dot = dot_role(kinds, plain, rules, start, end)
                        if dot != LOOSE:
                            end, role = end + 1, dot
                else:
                    end = _sign_end(kinds, plain, start)
        elif kind == EMOJI:
            role = SMILEY
        starts[count], ends[count], roles[count] = start, end, role
        count += 1
    return count


@kernel
def _word_end(kinds: Array, plain: Array, rules: Conventions, start: int) -> int:
    """A word or number with its inner signs: `18-dnevni`, `D'Alema`, `35.000,00`, `d.o.o`, `H&M`."""
    part, end = start, run_end(kinds, start + 1)
    while kinds[end + 1] >= DIGIT:
        sign, before, after = plain[end], kinds[end - 1], kinds[end + 1]
        further = run_end(kinds, end + 1)
        if before == DIGIT and after == DIGIT:
            joined = _IN_NUMBER[sign]
            joined |= sign == _HYPHEN and rules.switches & JOIN_RANGES != 0
            joined |= sign == _SLASH and rules.switches & JOIN_FRACTIONS != 0
        elif sign == _HYPHEN:
            joined = rules.switches & JOIN_HYPHENS != 0
            if not joined and after == LOWER:
                joined = lists_of(plain, rules.listed, end + 1, further) & ENDING != 0
        elif sign == _DOT:
            joined = end - part == 1 and further - end == 2 and before == after
        elif sign == _AND:
            joined = before == UPPER and after == UPPER
        elif kinds[end] == APOSTROPHE and lists_of(plain, rules.listed, start, end) & ELISION:
            return end + 1  # `l'eau`
        else:
            joined = sign == _UNDERSCORE or (before > DIGIT and (kinds[end] == APOSTROPHE or sign == _STAR))
        if not joined:
            break
        part, end = end + 1, further
    return end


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
        named = kinds[label] == LOWER and lists_of(plain, listed, label, run_end(kinds, label)) & DOMAIN != 0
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
    while kinds[end] > NEWLINE and end - start <= LONGEST_LISTED:
        end += 1
    return end if lists_of(plain, listed, start, end) & EMOTICON else start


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
