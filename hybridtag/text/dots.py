"""The kernels that decide whether a dot belongs to the word before it, and whether it ends the sentence.

Before a capital, the sentence ends where the weights of the two sides add up to more than 0; see `word_lists.py`.
"""

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import kernel
from hybridtag.text import word_lists as words
from hybridtag.text.characters import APOSTROPHE, DIGIT, LOWER, NEWLINE, OPENING, PADDING, QUOTE, STOP, UPPER, set_of
from hybridtag.text.conventions import (
    DOUBTFUL,
    JOIN_FINAL_DOT,
    LEADING,
    NO_ORDINALS,
    NUMBERING,
    ORDINALS_IN_NAMES,
    TRAILING,
    Conventions,
)
from hybridtag.text.lines import line_breaks
from hybridtag.text.word_lists import learned_of, lists_of, opening_weight, run_end, run_start

# The dot is no part of the word; it is, and the sentence goes on; it is, and the sentence ends.
LOOSE, ORDINARY, FINAL = -1, 0, 1

_DOT, _COMMA, _COLON, _ZERO = b".,:0"
_DAYS = 31
_NOT_IN_DATE = set_of(b",:")
_INSIDE_SENTENCE = set_of(b",;:")
_ROMAN = set_of(b"ivxl")

_PARAGRAPH_END, _NO_CAPITAL = 100, -100  # as opening weights
_LEADING_WEIGHT = -words.MAX_WEIGHT  # only a listed opener outweighs it
_ORDINAL_WEIGHT = 1 - words.MAX_WEIGHT  # so does a word that hardly ever has a capital inside a sentence
_TRAILING_WEIGHT, _DOUBTFUL_WEIGHT, _ROMAN_WEIGHT, _DOTTED_WEIGHT, _NUMBERING_WEIGHT = 4, 10, -6, -6, -8
_BEGINNING_WEIGHT, _FIRST_WORD_WEIGHT, _GIVEN_NAME_WEIGHT = 0, -6, 6


@kernel
def dot_role(kinds: Array, plain: Array, rules: Conventions, start: int, dot: int) -> int:
    """The role of the dot after the word that runs from `start` to `dot`."""
    # What follows, past spaces, quotes and opening brackets.
    following, breaks = dot + 1, 0
    while following < len(kinds) - PADDING and breaks < 2:
        kind = kinds[following]
        if kind > NEWLINE and kind != OPENING and not QUOTE <= kind <= APOSTROPHE:
            break
        breaks += line_breaks(kinds, plain, following)
        following += 1

    roman, syllabic, dotted = True, False, False
    for at in range(start, dot):
        roman &= kinds[at] == UPPER and _ROMAN[plain[at]]
        syllabic |= kinds[at] != LOWER or rules.syllabic[plain[at]]
        dotted |= plain[at] == _DOT
    found, usage = lists_of(plain, rules.listed, start, dot), words.WORD
    if dot - start <= words.LONGEST_ABBREVIATION and kinds[dot - 1] == LOWER:
        usage = learned_of(words.USAGE, kinds, plain, rules.learned, start, dot, words.WORD)
    is_number, is_single = kinds[dot - 1] == DIGIT, dot - start == 1
    if usage == words.WORD and syllabic and not (found or is_number or is_single or roman or dotted):
        return ORDINARY if plain[dot + 1] == _COMMA else LOOSE  # most dots

    opening = _NO_CAPITAL
    if breaks > 1 or following == len(kinds) - PADDING:
        opening = _PARAGRAPH_END
    elif kinds[following] == UPPER:
        opening = opening_weight(kinds, plain, rules.listed, rules.learned, following)
    if rules.switches & NO_ORDINALS and (is_number or (roman and not is_single)):
        return LOOSE
    if is_number:
        return _ordinal_role(kinds, plain, rules, start, dot, opening)
    if (roman or (is_single and kinds[start] == UPPER)) and _starts_paragraph(kinds, plain, start):
        return ORDINARY  # the letter of an item or a section
    if is_single and kinds[start] == UPPER:
        weight = _letter_weight(kinds, plain, rules.learned, start)
        if kinds[following] == UPPER and weight > words.LETTER_WEIGHT:  # `plan B.`, and then no surname
            end = run_end(kinds, following)
            weight += _GIVEN_NAME_WEIGHT * learned_of(words.STARTS_NAME, kinds, plain, rules.learned, following, end, 0)
        ends = weight + opening > 0
        follows_initial = plain[_previous_end(kinds, start) - 1] == _DOT
        return ORDINARY if not ends else FINAL if roman or follows_initial else LOOSE
    if roman:
        return FINAL if _ROMAN_WEIGHT + opening > 0 else ORDINARY

    is_abbreviation = dotted or found & (LEADING | TRAILING) != 0 or usage == words.ABBREVIATION
    may_be = found & DOUBTFUL != 0 or usage == words.WORD_OR_ABBREVIATION
    if opening == _NO_CAPITAL:
        continued = kinds[following] == LOWER or _INSIDE_SENTENCE[plain[dot + 1]]
        if is_abbreviation or is_single or plain[dot + 1] == _COMMA or (may_be and kinds[following] == DIGIT):
            return ORDINARY
        return ORDINARY if continued and (may_be or usage == words.BEGINNING or not syllabic) else LOOSE

    if is_single and kinds[start - 2] == DIGIT:  # a unit, or `g.` for a year
        return FINAL if rules.switches & JOIN_FINAL_DOT and found else LOOSE
    if found & LEADING or dotted:
        return FINAL if (_LEADING_WEIGHT if found & LEADING else _DOTTED_WEIGHT) + opening > 0 else ORDINARY
    word_end = _previous_end(kinds, start)
    is_first = kinds[word_end - 1] == STOP or _starts_paragraph(kinds, plain, start)
    if kinds[start] == UPPER and usage != words.ABBREVIATION and not is_first:  # a name: `To je Jan.`
        return LOOSE
    if is_abbreviation:
        weight = learned_of(words.BEFORE_DOT, kinds, plain, rules.learned, start, dot, _TRAILING_WEIGHT)
    elif not may_be and usage != words.BEGINNING:
        return LOOSE
    elif kinds[start] == UPPER:
        weight = _FIRST_WORD_WEIGHT  # few sentences have one word
    elif may_be:
        weight = learned_of(words.BEFORE_DOT, kinds, plain, rules.learned, start, dot, _DOUBTFUL_WEIGHT)
    else:
        weight = _BEGINNING_WEIGHT
    return ORDINARY if weight + opening <= 0 else FINAL if is_abbreviation else LOOSE


@kernel
def _previous_end(kinds: Array, start: int) -> int:
    while start > 0 and kinds[start - 1] <= NEWLINE:
        start -= 1
    return start


@kernel
def _starts_paragraph(kinds: Array, plain: Array, start: int) -> bool:
    before, breaks = _previous_end(kinds, start), 0
    for at in range(before, start):
        breaks += line_breaks(kinds, plain, at)
    return before == 0 or breaks > 1


@kernel
def _letter_weight(kinds: Array, plain: Array, learned: Array, start: int) -> int:
    """A single capital is mostly an initial, but not in `20 °C.` or `vitamin C.`"""
    word_end = _previous_end(kinds, start)
    if word_end == start > 0 and kinds[start - 1] < STOP:
        return words.OPENER_WEIGHT
    word = run_start(kinds, word_end)
    if word == word_end:  # after a full stop, it numbers a section
        is_section = plain[word_end - 1] == _DOT and word_end - run_start(kinds, word_end - 1) != 2
        return _LEADING_WEIGHT if is_section else words.LETTER_WEIGHT
    if kinds[word] == DIGIT:  # a unit: `220 V.`
        return _TRAILING_WEIGHT
    return learned_of(words.BEFORE_LETTER, kinds, plain, learned, word, word_end, words.LETTER_WEIGHT)


@kernel
def _ordinal_role(kinds: Array, plain: Array, rules: Conventions, start: int, dot: int, opening: int) -> int:
    """`dot_role` after a digit: `9. maja` and `12. Festival` go on, while `1990. Zatim` and `3,5. Zatim` end."""
    group = dot
    while kinds[group - 1] == DIGIT:
        group -= 1
    digits, sign = dot - group, plain[group - 1]
    if kinds[start] > DIGIT or digits > 4 or (group > start and (digits == 3 or _NOT_IN_DATE[sign])):
        return LOOSE
    if opening == _NO_CAPITAL:
        return ORDINARY
    if group > start and sign != _DOT and digits != 4:  # a score or a fraction
        return LOOSE
    before = _previous_end(kinds, start)
    word_end = before - (plain[before - 1] == _DOT)
    word = run_start(kinds, word_end)
    if lists_of(plain, rules.listed, word, word_end) & NUMBERING and word < word_end:
        # `člana 371. Zakona` and `Čl. 5. Zakona`, but `Član 3. Kupac`
        is_heading = kinds[word] == UPPER and word_end == before
        return FINAL if _NUMBERING_WEIGHT + opening > 0 or (is_heading and opening > -4) else ORDINARY
    if digits <= 2 and (
        _starts_paragraph(kinds, plain, start) or kinds[before - 1] == STOP or plain[before - 1] == _COLON
    ):
        return ORDINARY  # an item of a list
    table, weight = words.BEFORE_NUMBER, words.OPENER_WEIGHT
    if digits == 4:
        table, weight = words.BEFORE_YEAR, words.YEAR_WEIGHT
    elif digits <= 2 and group == start and (before - word <= 2 or rules.switches & ORDINALS_IN_NAMES):
        # A short word before the number is mostly a preposition. Dates are in names too: `autoput 9. Januar`.
        is_day = digits == 1 or 10 * (plain[start] - _ZERO) + plain[start + 1] - _ZERO <= _DAYS
        weight = _LEADING_WEIGHT if is_day and rules.switches & ORDINALS_IN_NAMES else _ORDINAL_WEIGHT
    if word < word_end == before and group == start and digits != 3 and (digits < 4 or rules.switches & JOIN_FINAL_DOT):
        weight = learned_of(table, kinds, plain, rules.learned, word, word_end, weight)
    if weight + opening <= 0:
        return ORDINARY
    return FINAL if digits == 4 and rules.switches & JOIN_FINAL_DOT else LOOSE
