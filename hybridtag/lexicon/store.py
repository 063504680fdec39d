"""A compiled lexicon: a marisa trie of keys, and the tables of `builder` that give each key its readings."""

import json
import re
import zlib
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import compress, islice, product, repeat
from typing import Any, NamedTuple

import marisa_trie
import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array, code_points
from hybridtag.core.files import StrPath
from hybridtag.lexicon.edits import AS_STORED, RARE_CLASS, ReadingTables, decode_readings
from hybridtag.lexicon.entry import Description, Entry, Priority
from hybridtag.lexicon.keys import LETTERS, decode, key_of, key_points
from hybridtag.text import fold

KIND, VERSION = "lexicon", 1

_DJ = re.compile("([dD][jJ])")
_DJ_TO_LINE_END = re.compile("[dD][jJ].*")
_MAX_DJ = 3  # up to this many `dj` in a word are tried in every combination


class Query(NamedTuple):
    """Words prepared for look-up in any lexicon."""

    words: int
    text: Array
    keys: list[str]

    @classmethod
    def of(cls, words: Sequence[str], respell: bool = True) -> "Query":
        """With `respell`, a word with `dj` is followed by its spellings with `đ`, each after a tab."""
        text = "\n".join([*words, ""])
        if "\t" in text or "\0" in text or text.count("\n") > len(words):
            text = "".join([re.sub("[\t\n]", " ", word).replace("\0", "\ufffd") + "\n" for word in words])
        if respell:
            text = _DJ_TO_LINE_END.sub(_respell, text)
        points = code_points(text)
        return cls(len(words), points, decode(key_points(points)).replace("\t", "\n").split("\n")[:-1])


def _respell(rest: re.Match[str]) -> str:
    head = rest.string[rest.string.rfind("\n", 0, rest.start()) + 1 : rest.start()]
    pieces = _DJ.split(rest[0])
    choices = [(piece, "đ" if piece[0] == "d" else "Đ") if at % 2 else (piece,) for at, piece in enumerate(pieces)]
    if len(pieces) > 2 * _MAX_DJ + 1:
        return f"{rest[0]}\t{head}{''.join(choice[-1] for choice in choices)}"
    return f"\t{head}".join(map("".join, product(*choices)))


class Found(NamedTuple):
    """The readings of a query's words: those of word `i` are rows `bounds[i]` to `bounds[i + 1]`."""

    bounds: Array
    word: Array  # [rows]
    record: Array  # [rows] for `Lexicon.description` and `Lexicon.priorities`
    match: Array  # [rows] `Match.CASE` and `Match.DIACRITICS`
    lemmas: list[str]


class Lexicon:
    """Entries, and named archives that travel with them, such as compiled grammars."""

    def __init__(self, tables: Archive, extras: Mapping[str, Archive] | None = None, path: StrPath | None = None):
        self.tables, self.extras, self.path = tables, dict(extras or {}), path
        for array in tables.arrays.values():
            array.flags.writeable = False  # as when mapped, so that the kernels are compiled once
        self._trie = marisa_trie.Trie().map(tables.arrays["trie"])
        fixed = (LETTERS, *(tables.arrays[name] for name in ReadingTables._fields[1:]))
        self._decoder: Callable[..., int] = partial(decode_readings, fixed)
        self.family: str | None = tables.meta["family"]
        self.priorities: Array = tables.arrays["priorities"]
        self.compound_filter: Array = tables.arrays["compounds"]

    @classmethod
    def build(cls, entries: Iterable[Entry], family: str | None = None) -> "Lexicon":
        """With a family, each entry's description gets the notation that its source lacks."""
        from hybridtag.lexicon.builder import Builder

        builder = Builder(family)
        builder.add(entries)
        return cls(builder.finish())

    def for_family(self, family: str | None) -> "Lexicon":
        """This lexicon, compiled again if need be. Without a family, look-ups give the source's own lemmas."""
        if family == self.family or (family is None and not self.tables.meta.get("converted_lemmas")):
            return self
        from hybridtag.lexicon.builder import Builder

        builder = Builder(family)
        for priority in self.levels:
            builder.add(self.entries(priority), priority)
        return Lexicon(builder.finish(), self.extras, self.path)

    def save(self, path: StrPath) -> None:
        meta = self.tables.meta | {"extras": {name: extra.meta for name, extra in self.extras.items()}}
        arrays = dict(self.tables.arrays)
        for name, extra in self.extras.items():
            arrays |= {f"{name}/{key}": array for key, array in extra.arrays.items()}
        Archive(meta, arrays).save(path, KIND, VERSION)

    @classmethod
    def open(cls, path: StrPath) -> "Lexicon":
        archive = Archive.load(path, KIND, VERSION)

        def part(name: str) -> dict[str, Array]:
            keys = [key for key in archive.arrays if key.startswith(name + "/")]
            return {key[len(name) + 1 :]: archive.arrays[key] for key in keys}

        extras = {name: Archive(meta, part(name)) for name, meta in archive.meta.pop("extras").items()}
        return cls(
            Archive(archive.meta, {k: array for k, array in archive.arrays.items() if "/" not in k}), extras, path
        )

    def archives(self, kind: str) -> list[Archive]:
        """The extras of one kind. A lexicon built from compiled ones may carry several: `kind`, `kind.2`..."""
        return [extra for name, extra in self.extras.items() if name.partition(".")[0] == kind]

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (self.tables, self.extras, self.path)

    def __len__(self) -> int:
        return int(self.tables.meta["entries"])

    @cached_property
    def levels(self) -> list[Priority]:
        """The priorities that occur, highest first."""
        return [priority for priority in reversed(Priority) if (self.priorities == priority).any()]

    def description(self, record: int) -> Description:
        pos, markers, codes, msds = json.loads(self._records[record])[-1]
        return Description(pos, tuple(markers), tuple(codes), tuple(msds))

    def find(self, query: Query) -> Found:
        bounds, rows, lemmas = self._decode(query, with_forms=False)
        return Found(bounds, rows[0], rows[3], rows[2].astype(np.uint8), lemmas)

    def find_entries(self, query: Query) -> Iterator[tuple[int, int, Priority, Entry]]:
        """Each entry as its source wrote it, after its word's index, its match and its priority."""
        _, (owner, reading, match, _), texts = self._decode(query, with_forms=True)
        words = owner.tolist()
        readings = self.tables.arrays["readings"][reading].tolist()
        for row, (word, flags, (_, record, *originals)) in enumerate(zip(words, match.tolist(), readings, strict=True)):
            priority, grammar = self._grammars[record]
            form, lemma = map(self._as_written, texts[2 * row : 2 * row + 2], originals)
            yield word, flags, priority, Entry(form, lemma, *grammar)

    def entries(self, priority: Priority | None = None) -> Iterator[Entry]:
        """All entries, or those of one priority. The MSDs of one form, lemma, category and type come in one entry."""
        keys = self._trie.iterkeys()
        while chunk := list(islice(keys, 4096)):
            for _, _, level, entry in self.find_entries(Query.of(chunk, respell=False)):
                if priority is None or level == priority:
                    yield entry

    def forms(self, lemmas: Container[str]) -> Iterator[str]:
        """Those of some lemmas, all in Latin script. A form may start with any letters, so every key is read."""
        keys = self._trie.iterkeys()
        while chunk := list(islice(keys, 1 << 14)):
            yield from self._forms_among(chunk, lemmas)

    def compound_forms(self, lemma: str) -> list[str]:
        """A quicker `forms`, which finds those whose first word keeps all but the end of the lemma's."""
        first = key_of(lemma).split()[0]
        keys = [key for key in self._trie.iterkeys(first[: max(len(first) - 3, 1)]) if " " in key]
        return self._forms_among(keys, [lemma])

    def _forms_among(self, keys: list[str], lemmas: Container[str]) -> list[str]:
        texts = self._decode(Query.of(keys, respell=False), with_forms=True)[2]
        return list(compress(texts[::2], map(lemmas.__contains__, texts[1::2])))

    def _decode(self, query: Query, with_forms: bool) -> tuple[Array, Array, list[str]]:
        """The bounds, rows and lemmas of `decode_readings`."""
        arrays = self.tables.arrays
        keys = np.fromiter(map(self._trie.get, query.keys, repeat(-1)), np.int32, len(query.keys))
        classes = arrays["classes"].take(keys).astype(np.int32)
        if arrays["rare_classes"].size and (rare := classes == RARE_CLASS).any():
            classes[rare] = arrays["rare_classes"][1, np.searchsorted(arrays["rare_classes"][0], keys[rare])]
        bounds, room = np.zeros(query.words + 1, np.int32), 64 + 4 * query.words
        while True:
            rows, out = np.empty((4, room), np.int32), np.empty(16 * room, np.uint32)
            size = self._decoder(
                query.text, classes, with_forms, np.empty(len(query.text), np.uint32), bounds, rows, out
            )
            if size >= 0:
                return bounds, rows[:, : bounds[-1]], decode(out[:size]).split("\n")[:-1]
            room *= 4

    def _as_written(self, word: str, original: int) -> str:
        if original >= 0:
            return str(json.loads(self._originals[original]))
        return word if original == AS_STORED else fold.cyrillic(word)

    @cached_property
    def _records(self) -> list[bytes]:
        return zlib.decompress(self.tables.arrays["records"].data).splitlines()

    @cached_property
    def _originals(self) -> list[bytes]:
        return zlib.decompress(self.tables.arrays["originals"].data).splitlines()

    @cached_property
    def _grammars(self) -> list[tuple[Priority, tuple[Any, ...]]]:
        return [
            (Priority(level), (pos, *map(tuple, lists))) for level, pos, *lists, _ in map(json.loads, self._records)
        ]
