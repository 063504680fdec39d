"""Finding the runs of tokens that may be entries, however the text was cut into tokens.

A Bloom filter holds the hash of every entry that could be several tokens, and of each start of it that ends before
a space. The hash is a polynomial over the key's characters, so that of a run follows from those of its tokens.
"""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.arrays import Array, code_points
from hybridtag.core.kernels import inlined, kernel
from hybridtag.errors import LexiconError
from hybridtag.lexicon.keys import key_of, key_points
from hybridtag.text import fold

MAX_TOKEN_BYTES = 56  # of UTF-8, in one token of a compound
MAX_GLUED = 24  # tokens in a row without a space
MAX_NESTED = 32  # compounds that are the first words of one compound

_BASE, _MASK, _SPACE, _NEWLINE, _D, _J = 0x01000193, 0xFFFFFFFF, ord(" "), ord("\n"), ord("d"), ord("j")
_BITS_PER_ITEM = 16
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


def token_rows(words: Sequence[str]) -> Array:
    """int32 [words, 16]: each word's hash, the base raised to its length, and its UTF-8 bytes."""
    rows = np.zeros((len(words), 2 + MAX_TOKEN_BYTES // 4), np.int32)
    text = fold.lines(words)
    encoded = np.frombuffer(text.encode("utf-8", "replace"), np.uint8)
    _describe(key_points(code_points(text)), encoded, rows, rows.view(np.uint8))
    return rows


def build_filter(forms: Sequence[str]) -> Array:
    """uint64 [a power of two]."""
    starts = {form[:at] + " " for form in forms if " " in form for at in range(len(form)) if form[at] == " "}
    _check_nesting(forms)
    items = [*forms, *starts]
    bits = np.zeros(1 << (len(items) * _BITS_PER_ITEM // 64).bit_length(), np.uint64)
    _insert(bits, token_rows(items))
    return bits


def _check_nesting(forms: Sequence[str]) -> None:
    """Every compound that starts at a token is a hit, so this bounds the hits of a text by its length."""
    long = [form for form in forms if form.count(" ") > MAX_NESTED]
    keys = set(fold.each(key_of, forms)) if long else set()
    for form, key in zip(long, fold.each(key_of, long), strict=True):
        if sum(key[:at] in keys for at, character in enumerate(key) if character == " ") > MAX_NESTED:
            raise LexiconError(
                f"over {MAX_NESTED} compounds are the first words of '{form[:40]}...': use a grammar for them"
            )


def merge_filters(filters: Sequence[Array]) -> Array:
    merged = np.zeros(max(map(len, filters), default=1), np.uint64)
    for bits in filters:
        merged |= np.tile(bits, len(merged) // len(bits))
    return merged


def candidates(bits: Array, rows: Array, type_ids: Array, glued: Array, sentences: Array) -> tuple[Array, Array]:
    """The runs that pass the filter, ordered by start, as [2, runs] starts and ends; and a key for each one's text."""
    room, openings = 16 + len(type_ids) // 8, np.empty((len(type_ids), 2), np.int32)
    while True:
        spans, keys = np.empty((2, room), np.int32), np.empty(room, np.uint64)
        if (count := _scan(bits, rows, type_ids, glued, sentences, openings, spans, keys)) >= 0:
            return spans[:, :count], keys[:count]
        room *= 4


def texts(rows: Array, type_ids: Array, glued: Array, starts: Array, ends: Array) -> list[str]:
    """Those of some runs of tokens."""
    out = np.empty(int((ends - starts).sum()) * (MAX_TOKEN_BYTES + 1), np.uint8)
    size = _write(rows.view(np.uint8), type_ids, glued, starts, ends, out)
    return str(out[:size].data, "utf-8", "replace").split("\n")[:-1]


@kernel
def _describe(keys: Array, encoded: Array, rows: Array, row_bytes: Array) -> None:
    """`dj` hashes as `d`, since it may stand for `đ`."""
    at = byte = 0
    for word in range(len(rows)):
        value, power, after_d = 0, 1, False
        while keys[at] != _NEWLINE:
            if not (after_d and keys[at] == _J):
                value, power = (value * _BASE + keys[at]) & _MASK, (power * _BASE) & _MASK
                after_d = keys[at] == _D
            at += 1
        rows[word, 0], rows[word, 1] = value, power
        column = 8
        while encoded[byte] != _NEWLINE:
            if column < row_bytes.shape[1]:
                row_bytes[word, column] = encoded[byte]
            column, byte = column + 1, byte + 1
        at, byte = at + 1, byte + 1


@kernel
def _place(value: int) -> tuple[int, np.uint64]:
    """A slot, and four bits in it."""
    mixed, one, six = np.uint64(value & _MASK) * _SPREAD, np.uint64(1), np.uint64(63)
    pattern = np.uint64(0)
    for shift in range(40, 64, 6):
        pattern |= one << (mixed >> np.uint64(shift) & six)
    return np.int64(mixed >> np.uint64(16)), pattern  # type: ignore[return-value]


@kernel
def _insert(bits: Array, rows: Array) -> None:
    for row in range(len(rows)):
        slot, pattern = _place(np.int64(rows[row, 0]))  # type: ignore[arg-type]
        bits[slot & (len(bits) - 1)] |= pattern


@inlined
def _holds(bits: Array, value: int) -> bool:
    """Whether the filter may hold a hash."""
    slot, pattern = _place(value)
    return bool(bits[np.uint64(slot & (len(bits) - 1))] & pattern == pattern)


@inlined
def _list_openings(bits: Array, rows: Array, types: Array, glued: Array, sentences: Array, openings: Array) -> int:
    """List the tokens that may open a run, each with its sentence's end, and return their number.

    One loop asks about a run's first token and the other about its second, and neither has a branch to mispredict.
    """
    listed = count = 0
    for sentence in range(len(sentences) - 1):
        end = sentences[sentence + 1]
        for start in range(np.uint32(sentences[sentence]), np.uint32(max(end - 1, 0))):
            openings[np.uint32(listed), 0], openings[np.uint32(listed), 1] = start, end
            listed += glued[start + 1] | _holds(bits, rows[np.uint32(types[start]), 0] * _BASE + _SPACE)
    for opening in range(listed):
        at, end = np.uint32(openings[opening, 0]), openings[opening, 1]
        value, second = np.int64(rows[np.uint32(types[at]), 0]), np.uint32(types[at + 1])
        value = (value + (value * (_BASE - 1) + _SPACE) * (not glued[at + 1])) * rows[second, 1] + rows[second, 0]
        openings[np.uint32(count), 0], openings[np.uint32(count), 1] = at, end
        count += _holds(bits, value) | _holds(bits, value * _BASE + _SPACE) | glued[min(int(at) + 2, int(end) - 1)]
    return count


@kernel
def _scan(
    bits: Array, rows: Array, types: Array, glued: Array, sentences: Array, openings: Array, spans: Array, keys: Array
) -> int:
    """Fill `spans` [2, room] and `keys` [room], and return the number of runs, or -1 if there is too little room.

    `openings` [tokens, 2] is scratch space.
    """
    count = 0
    for opening in range(_list_openings(bits, rows, types, glued, sentences, openings)):
        start = keyed = openings[opening, 0]
        value, unspaced, key = rows[types[start], 0] & _MASK, 1, np.uint64(1)
        for last in range(start + 1, openings[opening, 1]):
            unspaced = unspaced + 1 if glued[last] else 1
            value = value if glued[last] else (value * _BASE + _SPACE) & _MASK
            if unspaced > MAX_GLUED or not (glued[last] or _holds(bits, value)):
                break
            value = (value * rows[types[last], 1] + rows[types[last], 0]) & _MASK
            if not _holds(bits, value):
                continue
            if count == len(keys):
                return -1
            for token in range(keyed, last + 1):
                row = rows[types[token]]
                key += np.uint64(glued[token] and token > start)
                for column in range(2, len(row), 2):
                    key = (key ^ np.uint64(row[column] & _MASK | row[column + 1] << 32)) * _SPREAD
                    key ^= key >> np.uint64(32)
            spans[0, count], spans[1, count], keys[count] = start, last + 1, key
            count, keyed = count + 1, last + 1
    return count


@kernel
def _write(row_bytes: Array, types: Array, glued: Array, starts: Array, ends: Array, out: Array) -> int:
    """Fill `out` with the text of each run, as a line of UTF-8, and return its length."""
    size = 0
    for run in range(len(starts)):
        for token in range(starts[run], ends[run]):
            if token > starts[run] and not glued[token]:
                out[size], size = _SPACE, size + 1
            for column in range(8, row_bytes.shape[1]):
                if row_bytes[types[token], column] == 0:
                    break
                out[size], size = row_bytes[types[token], column], size + 1
        out[size], size = _NEWLINE, size + 1
    return size
