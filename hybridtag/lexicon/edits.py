"""How a form is stored as edits to its key, and a lemma as edits to its form, so that many words share each edit.

A *spelling* is a run of pairs. `(n, č)` turns the key's nth `c` into `č`, and `(n, 0)` makes letter n a capital.
A *rule* has one step for each word of a compound: `drop, cut, count, characters...` drops the word's first letters,
cuts its last ones and appends the characters. The last step takes all the remaining words.
In these kernels, every word of `text` ends in a newline, and `letters` is `keys.LETTERS`.
"""

from typing import NamedTuple

from hybridtag.core.arrays import Array, Fields
from hybridtag.core.kernels import kernel
from hybridtag.lexicon.entry import Match

_TAB, _NEWLINE, _SPACE, _SMALL_DJ = map(ord, "\t\n đ")
_CASE, _DIACRITICS, _NO_MATCH = int(Match.CASE), int(Match.DIACRITICS), -1
_MAX_DROP = 3  # `naj-` of a superlative

RARE_CLASS = 0xFFFF  # a key with this class has its real one in `rare_classes`
AS_STORED, IN_CYRILLIC = -1, -2  # how the source wrote a word; other values index `originals`


class ReadingTables(NamedTuple):
    """What leads from a key's class to its readings. Each `x_bounds` cuts the next array into runs."""

    letters: Array
    class_bounds: Array
    class_forms: Array  # runs of (spelling, bundle)
    spelling_bounds: Array
    spellings: Array
    bundle_bounds: Array
    bundles: Array  # runs of readings
    readings: Array  # [readings, 4] rule, description and two originals; sorted
    rule_bounds: Array
    rules: Array


@kernel
def encode_spellings(text: Array, letters: Array, spellings: Array, bounds: Array) -> None:
    """Fill `spellings` [4 * len(text)] and `bounds` [words + 1]."""
    size = word = start = 0
    for at in range(len(text)):
        character = text[at]
        if character == _NEWLINE:
            word, start = word + 1, at + 1
            bounds[word] = size
        elif character < len(letters):
            base, small = letters[character, 0], letters[character, 1]
            if small != base:
                earlier = 0
                for before in range(start, at):
                    earlier += text[before] < len(letters) and letters[text[before], 0] == base
                spellings[size], spellings[size + 1] = earlier, small
                size += 2
            if small != character:
                spellings[size], spellings[size + 1] = at - start, 0
                size += 2


@kernel
def _word_end(text: Array, at: int) -> int:
    while text[at] != _SPACE and text[at] != _NEWLINE:
        at += 1
    return at


@kernel
def encode_rules(forms: Array, lemmas: Array, rules: Array, bounds: Array) -> None:
    """Fill `rules` [4 * len(lemmas)] and `bounds` [words + 1]."""
    size = word = form = lemma = 0
    while form < len(forms):
        form_end, lemma_end = _word_end(forms, form), _word_end(lemmas, lemma)
        last = forms[form_end] == _NEWLINE or lemmas[lemma_end] == _NEWLINE
        while last and forms[form_end] != _NEWLINE:
            form_end += 1
        while last and lemmas[lemma_end] != _NEWLINE:
            lemma_end += 1
        drop = kept = 0
        for skip in range(_MAX_DROP + 1):
            same, most = 0, min(form_end - form - skip, lemma_end - lemma)
            while same < most and forms[form + skip + same] == lemmas[lemma + same]:
                same += 1
            if same > kept:
                drop, kept = skip, same
        rules[size], rules[size + 1], rules[size + 2] = drop, form_end - form - drop - kept, lemma_end - lemma - kept
        size += 3
        for at in range(lemma + kept, lemma_end):
            rules[size] = lemmas[at]
            size += 1
        form, lemma = form_end + 1, lemma_end + 1
        if last:
            word += 1
            bounds[word] = size


@kernel
def _spell(word: Array, spelling: Array, letters: Array, form: Array) -> None:
    """Write the form that has this spelling and the word's key."""
    for at in range(len(word)):
        form[at] = letters[word[at], 0] if word[at] < len(letters) else word[at]
    for pair in range(0, len(spelling), 2):
        count, small = spelling[pair], spelling[pair + 1]
        if small == 0:
            form[count] = letters[form[count], 2]
            continue
        for at in range(len(word)):
            if word[at] < len(letters) and letters[word[at], 0] == letters[small, 0]:
                if count == 0:
                    form[at] = small
                count -= 1


@kernel
def _match(word: Array, form: Array, letters: Array, respelled: bool) -> int:
    """The `Match` flags. Only a word without diacritics may lack the form's. A respelled one has `đ` for `dj`."""
    flags, accented, lacking = _DIACRITICS if respelled else 0, False, False
    for at in range(len(word)):
        if word[at] >= len(letters):
            continue
        base, small, wanted = letters[word[at], 0], letters[word[at], 1], letters[form[at], 1]
        accented |= small != base and not (respelled and small == _SMALL_DJ)
        if small != wanted and small != base:
            return _NO_MATCH
        lacking |= small != wanted
        if form[at] != wanted and word[at] == small:
            flags |= _CASE
    if lacking:
        return _NO_MATCH if accented else flags | _DIACRITICS
    return flags


@kernel
def _apply(form: Array, rule: Array, out: Array, size: int) -> int:
    """Append the lemma and a newline to `out`, and return its new size."""
    start = step = 0
    while step < len(rule):
        following = step + 3 + rule[step + 2]
        end = start
        while end < len(form) and (following == len(rule) or form[end] != _SPACE):
            end += 1
        for at in range(start + rule[step], end - rule[step + 1]):
            out[size] = form[at]
            size += 1
        for at in range(step + 3, following):
            out[size] = rule[at]
            size += 1
        out[size] = _NEWLINE if following == len(rule) else _SPACE
        size, start, step = size + 1, end + 1, following
    return size


@kernel
def decode_readings(
    stored: Fields,  # `ReadingTables`
    text: Array,  # the words; one that follows a tab is another spelling of the word before
    classes: Array,  # the class of each one's key
    with_forms: bool,  # also write each form, and the readings that differ only in their source's script
    form: Array,  # scratch space, as long as `text`
    bounds: Array,  # out [words + 1]
    rows: Array,  # out [4, room] word, reading, match and description
    out: Array,  # out: the lemmas
) -> int:
    """Return the size of `out`, or -1 if it or `rows` is too small."""
    tables = ReadingTables(*stored)
    row = size = start = words = 0
    for query in range(len(classes)):
        end = start
        while text[end] != _NEWLINE and text[end] != _TAB:
            end += 1
        word, length = text[start:end], end - start
        for item in range(tables.class_bounds[classes[query]], tables.class_bounds[classes[query] + 1], 2):
            spelling, bundle = tables.class_forms[item], tables.class_forms[item + 1]
            pairs = tables.spellings[tables.spelling_bounds[spelling] : tables.spelling_bounds[spelling + 1]]
            _spell(word, pairs, tables.letters, form)
            match = _match(word, form, tables.letters, start > 0 and text[start - 1] == _TAB)
            if match == _NO_MATCH:
                continue
            rule = description = -1
            for member in range(tables.bundle_bounds[bundle], tables.bundle_bounds[bundle + 1]):
                reading = tables.bundles[member]
                if (
                    not with_forms
                    and tables.readings[reading, 0] == rule
                    and tables.readings[reading, 1] == description
                ):
                    continue
                rule, description = tables.readings[reading, 0], tables.readings[reading, 1]
                steps = tables.rules[tables.rule_bounds[rule] : tables.rule_bounds[rule + 1]]
                if row == rows.shape[1] or size + 2 * length + len(steps) >= len(out):
                    return -1
                if with_forms:
                    for at in range(length):
                        out[size + at] = form[at]
                    out[size + length] = _NEWLINE
                    size += length + 1
                size = _apply(form[:length], steps, out, size)
                rows[0, row], rows[1, row], rows[2, row], rows[3, row] = words, reading, match, description
                row += 1
        start = end + 1
        if text[end] == _NEWLINE:
            words += 1
            bounds[words] = row
    return size
