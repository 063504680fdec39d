"""Finding the runs of tokens that may be entries, however the text was cut into tokens.

A Bloom filter holds the hash of every entry that could be several tokens, and of each start of it that ends before
a space. The hash is a polynomial over the key's characters, so that of a run follows from those of its tokens.
"""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.arrays import Array, code_points
from hybridtag.core.kernels import kernel
from hybridtag.core.lanes import prefetch_rows
from hybridtag.errors import LexiconError
from hybridtag.lexicon.keys import key_of, key_points
from hybridtag.text import fold

MAX_TOKEN_BYTES = 56  # of UTF-8, in one token of a compound
MAX_GLUED = 24  # tokens in a row without a space
MAX_NESTED = 32  # compounds that are the first words of one compound

_BASE, _MASK, _SPACE, _NEWLINE, _D, _J = 0x01000193, 0xFFFFFFFF, ord(" "), ord("\n"), ord("d"), ord("j")
_BITS_PER_ITEM = 16
_LONG = 6  # tokens; the text of a longer run is written once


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


def candidates(bits: Array, rows: Array, type_ids: Array, glued: Array, sentences: Array) -> tuple[Array, list[str]]:
    """The runs that pass the filter, ordered by start, and their texts. A long text that recurs is given once.

    The runs are [3, runs]: start, end, and the index of the text.
    """
    rows = np.ascontiguousarray(rows, np.int32)
    room = 16 + len(type_ids) // 8
    while True:
        spans, out = np.empty((3, room), np.int32), np.empty(32 * room, np.uint8)
        written = np.zeros((2 * room, 2), np.int64)
        count, size = _scan(bits, rows, rows.view(np.uint8), type_ids, glued, sentences, spans, out, written)
        if count >= 0:
            return spans[:, :count], str(out[:size].data, "utf-8", "replace").split("\n")[:-1]
        room *= 4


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
    mixed, one, six = np.uint64(value & _MASK) * np.uint64(0x9E3779B97F4A7C15), np.uint64(1), np.uint64(63)
    pattern = np.uint64(0)
    for shift in range(40, 64, 6):
        pattern |= one << (mixed >> np.uint64(shift) & six)
    return np.int64(mixed >> np.uint64(16)), pattern  # type: ignore[return-value]


@kernel
def _insert(bits: Array, rows: Array) -> None:
    for row in range(len(rows)):
        slot, pattern = _place(np.int64(rows[row, 0]))  # type: ignore[arg-type]
        bits[slot & (len(bits) - 1)] |= pattern


@kernel
def _scan(
    bits: Array,
    rows: Array,
    row_bytes: Array,
    types: Array,
    glued: Array,
    sentences: Array,
    spans: Array,
    out: Array,
    written: Array,
) -> tuple[int, int]:
    """Return how many runs and bytes were written, or -1 runs if there is too little room.

    `written` is a hash table of the long runs: a key of their tokens, and one more than the index of their text.
    """
    count = size = texts = 0
    last_slot = len(bits) - 1
    prefetch_rows(rows, types)
    for sentence in range(len(sentences) - 1):
        for start in range(sentences[sentence], sentences[sentence + 1]):
            value, unspaced = rows[types[start], 0] & _MASK, 1
            key, keyed = np.uint64(1), start
            for last in range(start + 1, sentences[sentence + 1]):
                if glued[last]:
                    unspaced += 1
                    if unspaced > MAX_GLUED:
                        break
                else:
                    value, unspaced = (value * _BASE + _SPACE) & _MASK, 1
                    slot, pattern = _place(value)
                    if bits[slot & last_slot] & pattern != pattern:
                        break
                value = (value * rows[types[last], 1] + rows[types[last], 0]) & _MASK
                slot, pattern = _place(value)
                if bits[slot & last_slot] & pattern != pattern:
                    continue
                if count == spans.shape[1] or size + (last + 1 - start) * (MAX_TOKEN_BYTES + 1) > len(out):
                    return -1, 0
                spans[0, count], spans[1, count], spans[2, count] = start, last + 1, texts
                count += 1
                if last - start >= _LONG:
                    for token in range(keyed, last + 1):
                        key = (key ^ key >> np.uint64(29)) + np.uint64(2 * types[token] + glued[token])
                        key *= np.uint64(0x9E3779B97F4A7C15)
                    keyed, at = last + 1, np.int64(key >> np.uint64(24)) % len(written)
                    while written[at, 1] and written[at, 0] != np.int64(key):
                        at = (at + 1) % len(written)
                    if written[at, 1]:
                        spans[2, count - 1] = written[at, 1] - 1
                        continue
                    written[at, 0], written[at, 1] = np.int64(key), texts + 1
                texts += 1
                for token in range(start, last + 1):
                    for column in range(8, row_bytes.shape[1]):
                        if row_bytes[types[token], column] == 0:
                            break
                        out[size] = row_bytes[types[token], column]
                        size += 1
                    if token == last or not glued[token + 1]:
                        out[size] = _NEWLINE if token == last else _SPACE
                        size += 1
    return count, size
