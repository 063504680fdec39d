"""Compiling entries into the tables that `store.Lexicon` reads.

A key has a *class*: its forms, each a spelling and a *bundle* of readings. A *reading* is a lemma rule, a description,
and how the source wrote the form and the lemma. Each of these is stored once, however many words share it.
"""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, count, islice, pairwise
from typing import Any

import marisa_trie
import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array, bounds, code_points, ranges
from hybridtag.core.hashing import KeyTable, span_keys
from hybridtag.errors import LexiconError
from hybridtag.lexicon import edits
from hybridtag.lexicon.compound_filter import build_filter
from hybridtag.lexicon.descriptions import depends_on_word, describe, has_msds_only
from hybridtag.lexicon.edits import AS_STORED, IN_CYRILLIC, RARE_CLASS
from hybridtag.lexicon.entry import Entry, Priority
from hybridtag.lexicon.keys import LETTERS, key_of
from hybridtag.text import fold

_CHUNK = 1 << 16
_PLAIN = "a-zA-ZčćđšžČĆĐŠŽ"
_MAY_FOLD = re.compile(f"[^\x00-\x7f{_PLAIN}]")
_MAY_SPLIT = re.compile(f"[^\n{_PLAIN}][^\n]*")

_Names = tuple[str, ...]
_Tag = tuple[int, str, _Names, _Names, _Names]  # a priority and an entry's grammar


def _numbering() -> defaultdict[Any, int]:
    return defaultdict(count().__next__)


def _column(numbers: Iterable[int]) -> Array:
    return np.fromiter(numbers, np.int32)


class Builder:
    """Collects entries as three columns of numbers: form, lemma and tag."""

    def __init__(self, family: str | None) -> None:
        self._family = family
        self._forms, self._lemmas, self._tags = _numbering(), _numbering(), _numbering()
        self._columns = bytearray(), bytearray(), bytearray()  # of int32
        self._records, self._originals = _numbering(), _numbering()
        self._rows_told = 0

    def add(self, entries: Iterable[Entry], priority: Priority = Priority.NORMAL) -> None:
        @cache
        def tags_of(pos: str, markers: _Names, codes: _Names, msds: _Names) -> list[int]:
            # Each MSD is a tag of its own, so that those of one form and lemma can be gathered.
            parts = [(msd,) for msd in msds] if has_msds_only(Entry("", "", pos, markers, codes, msds)) else [msds]
            return [self._tags[priority, pos, markers, codes, part] for part in parts]

        entries = iter(entries)
        while chunk := list(islice(entries, 4096)):
            forms, lemmas, *grammar = zip(*chunk, strict=True)
            tags = list(map(tags_of, *grammar))
            self._extend(forms, lemmas, chain.from_iterable(tags), _column(map(len, tags)))

    def add_table(self, forms: list[str], lemmas: list[str], msds: list[str], priority: Priority) -> None:
        tags = {msd: self._tags[priority, "", (), (), (msd,)] for msd in dict.fromkeys(msds)}
        self._extend(forms, lemmas, map(tags.__getitem__, msds))

    def _extend(self, forms: Iterable[str], lemmas: Iterable[str], tags: Iterable[int], rows: Array | int = 1) -> None:
        """Each form and its lemma take so many rows, and each row takes a tag."""
        form_column, lemma_column, tag_column = self._columns
        form_column += _column(map(self._forms.__getitem__, forms)).repeat(rows).data
        lemma_column += _column(map(self._lemmas.__getitem__, lemmas)).repeat(rows).data
        tag_column += _column(tags).data

    def recent_grammars(self) -> list[Entry]:
        """The distinct entries, without their words, that were added since the last call."""
        column = np.frombuffer(self._columns[2], np.int32)
        used, tags = np.zeros(len(self._tags), bool), list(self._tags)
        used[column[self._rows_told :]] = True
        self._rows_told = len(column)
        return [Entry("", "", *tags[number][1:]) for number in np.flatnonzero(used).tolist()]

    def finish(self) -> Archive:
        """The tables. The builder cannot be used again."""
        written_forms, written_lemmas = list(self._forms), list(self._lemmas)
        del self._forms, self._lemmas
        forms, form_originals = self._in_latin(written_forms)
        lemmas, lemma_originals = self._in_latin(written_lemmas)
        form, lemma, grammar, grammars = self._gather(len(lemmas))
        readings = np.empty((len(form), 4), np.int32)
        readings[:, 2], readings[:, 3] = form_originals[form], lemma_originals[lemma]

        form_texts, lemma_texts = np.array(forms, object)[form], np.array(lemmas, object)[lemma]
        described = [self._record(tag, "", "")[1] for tag in grammars]
        readings[:, 1] = np.array(described, np.int32)[grammar]
        by_word = np.array([depends_on_word(Entry("", "", *tag[1:]), self._family) for tag in grammars], bool)
        converted = False
        for row in np.flatnonzero(by_word[grammar]).tolist():
            ours, readings[row, 1] = self._record(grammars[grammar[row]], form_texts[row], lemma_texts[row])
            if ours != lemma_texts[row]:
                converted = True
                lemma_texts[row], readings[row, 3] = ours, self._originals[written_lemmas[lemma[row]]]

        tables: dict[str, Array] = {}
        readings[:, 0], tables["rule_bounds"], tables["rules"] = _encode(edits.encode_rules, form_texts, lemma_texts)
        del form_texts, lemma_texts, written_forms
        spelling, tables["spelling_bounds"], tables["spellings"] = _encode(_spellings, forms)
        tables["compounds"] = build_filter(_splittable(forms))
        trie, key = _build_trie(forms)
        tables |= _classes(key[form], spelling[form], readings)
        tables["trie"] = np.frombuffer(trie.tobytes(), np.uint8)
        tables["records"], tables["originals"] = _pack(self._records), _pack(self._originals)
        tables["priorities"] = np.array([record[0] for record in self._records], np.int8)
        return Archive({"family": self._family, "entries": len(form), "converted_lemmas": converted}, tables)

    def _in_latin(self, words: list[str]) -> tuple[list[str], Array]:
        """The words as they are analysed, and how to get each one's source back."""
        latin: list[str] = []
        originals = np.full(len(words), AS_STORED, np.int32)
        for start in range(0, len(words), 256):
            chunk = words[start : start + 256]
            text = "\n".join(chunk)
            if "\t" in text or "\0" in text or text.count("\n") >= len(chunk):
                raise LexiconError("a form or lemma holds a tab, a line break or NUL: remove it")
            if not _MAY_FOLD.search(text):
                latin += chunk
                continue
            folded = fold.each(fold.latin, chunk)
            if "" in folded:
                raise LexiconError(f"the form or lemma {chunk[folded.index('')]!a} is invisible: remove it")
            spellings = zip(chunk, folded, fold.each(fold.cyrillic, folded), strict=True)
            originals[start : start + 256] = [
                AS_STORED if word == stored else IN_CYRILLIC if word == cyrillic else self._originals[word]
                for word, stored, cyrillic in spellings
            ]
            latin += folded
        return latin, originals

    def _gather(self, lemma_count: int) -> tuple[Array, Array, Array, list[_Tag]]:
        """One row for each form, lemma and grammar, in which the MSDs of one category and type are together."""
        form, lemma, tag = (np.frombuffer(column, np.int32) for column in self._columns)
        del self._columns
        tags: list[_Tag] = sorted(self._tags)
        rank = np.argsort([self._tags[item] for item in tags]).astype(np.int32)
        kinds = _numbering()
        kind = np.array([kinds[item if item[3] or not item[4] else (*item[:4], item[4][0][:2])] for item in tags])

        pair = form.astype(np.int64) * lemma_count + lemma
        pairs = _distinct(pair)
        pair = np.searchsorted(pairs, pair)
        pair *= len(tags)
        pair += rank[tag]
        del form, lemma, tag
        pair, tag = (column.astype(np.int32) for column in np.divmod(_distinct(pair), max(len(tags), 1)))
        rows = _runs(pair, kind.astype(np.int32)[tag])
        grammar, edges, members = _intern(tag, rows)
        grammars: list[Any] = [
            (*tags[members[start]][:4], tuple(msd for member in members[start:end] for msd in tags[member][4]))
            for start, end in pairwise(edges.tolist())
        ]
        form, lemma = (column.astype(np.int32) for column in np.divmod(pairs[pair[rows[:-1]]], max(lemma_count, 1)))
        return form, lemma, grammar, grammars

    def _record(self, tag: _Tag, form: str, lemma: str) -> tuple[str, int]:
        """Our lemma, and the number of the record: priority, the source's grammar and the description."""
        lemma, description = describe(Entry(form, lemma, *tag[1:]), self._family)
        return lemma, self._records[(*tag, description)]


def _distinct(values: Array) -> Array:
    values = np.sort(values)
    distinct: Array = values[_runs(values)[:-1]]
    return distinct


def _runs(*columns: Array) -> Array:
    """The bounds of the runs of equal rows."""
    edge = np.zeros(len(columns[0]) + 1, bool)
    edge[[0, -1]] = True
    for column in columns:
        edge[1:-1] |= column[1:] != column[:-1]
    return np.flatnonzero(edge).astype(np.int32)


def _intern(values: Array, edges: Array, table: KeyTable | None = None) -> tuple[Array, Array, Array]:
    """Number the distinct runs of values. Returns each run's number, and the bounds and values of the new ones."""
    points = np.ascontiguousarray(values, np.int32).reshape(-1).view(np.uint32)
    points.flags.writeable = False
    keys = span_keys(points, edges[:-1], edges[1:])
    table = KeyTable() if table is None else table
    numbers, firsts = np.empty(len(keys), np.int32), [np.zeros(0, np.int32)]
    for start in range(0, len(keys), _CHUNK):
        numbers[start : start + _CHUNK], new = table.add(keys[start : start + _CHUNK])
        firsts.append(new + start)
    starts, ends = edges[np.concatenate(firsts)], edges[np.concatenate(firsts) + 1]
    return numbers, bounds(ends - starts), points[ranges(starts, ends)].view(np.int32)


def _texts(words: Sequence[str] | Array) -> Iterator[str]:
    for start in range(0, len(words), _CHUNK):
        yield "\n".join([*words[start : start + _CHUNK], ""])


def _spellings(forms: Array, out: Array, edges: Array) -> None:
    edits.encode_spellings(forms, LETTERS, out, edges)


def _encode(encoder: Callable[..., None], *columns: Sequence[str] | Array) -> tuple[Array, Array, Array]:
    """The number of each row's edit, and the bounds and values of the distinct edits."""
    table = KeyTable()
    numbers, lengths, values = ([np.zeros(0, np.int32)] for _ in range(3))
    for texts in zip(*map(_texts, columns), strict=True):
        out, edges = np.empty(4 * len(texts[-1]), np.int32), np.zeros(texts[0].count("\n") + 1, np.int32)
        encoder(*map(code_points, texts), out, edges)
        number, new_edges, new_values = _intern(out, edges, table)
        numbers.append(number)
        lengths.append(np.diff(new_edges))
        values.append(new_values)
    return np.concatenate(numbers), bounds(np.concatenate(lengths)), np.concatenate(values)


def _splittable(forms: list[str]) -> list[str]:
    """The forms that some tokeniser may cut."""
    found = (
        text[text.rfind("\n", 0, rest.start()) + 1 : rest.end()]
        for text in _texts(forms)
        for rest in _MAY_SPLIT.finditer(text)
    )
    return list(found)


def _build_trie(forms: list[str]) -> tuple[Any, Array]:
    """The trie, and each form's number in it. The forms give way to their keys, to save memory."""
    for start in range(0, len(forms), _CHUNK):
        forms[start : start + _CHUNK] = key_of("\n".join(forms[start : start + _CHUNK])).split("\n")
    trie = marisa_trie.Trie(forms, order=marisa_trie.LABEL_ORDER)
    return trie, np.fromiter(map(trie.get, forms), np.int32, len(forms))


def _classes(key: Array, spelling: Array, readings: Array) -> dict[str, Array]:
    """Group rows into bundles, and bundles into classes. Class 0 is empty, and stands last for unknown keys."""
    reading, _, distinct = _intern(readings, np.arange(0, readings.size + 1, 4, dtype=np.int32))
    distinct = distinct.reshape(-1, 4)
    order = np.lexsort(distinct.T[::-1])
    reading = np.argsort(order).astype(np.int32)[reading]
    rows = np.lexsort((spelling.astype(np.int64) * len(order) + reading, key))
    key, spelling = key[rows], spelling[rows]
    forms = _runs(key, spelling)
    bundle, bundle_bounds, bundles = _intern(reading[rows], forms)
    items = np.stack([spelling[forms[:-1]], bundle], 1)
    classes, edges, class_forms = _intern(items, 2 * _runs(key[forms[:-1]]))

    commonest = np.argsort(-np.bincount(classes), kind="stable")
    classes = np.append(np.argsort(commonest)[classes] + 1, 0)
    rare = np.flatnonzero(classes >= RARE_CLASS)
    return {
        "classes": np.minimum(classes, RARE_CLASS).astype(np.uint16),
        "rare_classes": np.stack([rare, classes[rare]]).astype(np.int32),
        "class_bounds": bounds(np.append(0, np.diff(edges)[commonest])),
        "class_forms": class_forms[ranges(edges[commonest], edges[commonest + 1])],
        "bundle_bounds": bundle_bounds,
        "bundles": bundles,
        "readings": distinct[order],
    }


def _pack(items: Iterable[Any]) -> Array:
    """Compressed JSON, one item a line."""
    lines = "\n".join(json.dumps(item, separators=(",", ":")) for item in items)
    return np.frombuffer(zlib.compress(lines.encode()), np.uint8)
