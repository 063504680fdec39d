"""Brown clusters: classes of words with like neighbours, and a binary path to each class.

The classes maximise the likelihood of a class bigram model (Brown et al., 1992). They are found by exchange, which
moves each word to its best class, and then merged into a tree by Brown's rule: the pair that loses least goes first.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from hybridtag.clusters import brown_kernels
from hybridtag.clusters.numbering import NumberedText, key, number
from hybridtag.core.arrays import Array, bounds
from hybridtag.core.files import StrPath, read_lines
from hybridtag.core.outputs import write_text
from hybridtag.errors import InputError

MAX_CLASSES = 4000
_MAX_PASSES = 15
_SETTLED = 0.005  # stop once a pass moves a smaller share of the words


def cluster(sentences: Iterable[Sequence[str]], classes: int = 1000, min_count: int = 5) -> dict[str, str]:
    """The path of each word that occurs `min_count` times, in Latin script and lower case, commonest first."""
    return cluster_numbered(number(sentences, min_count), classes)


def cluster_numbered(text: NumberedText, classes: int) -> dict[str, str]:
    if not 2 <= classes <= MAX_CLASSES:
        raise InputError(f"the number of classes must be from 2 to {MAX_CLASSES:,}")
    size = len(text.words)
    classes = min(classes, size)
    left, right, counts = _bigrams(text)
    # Rare words and sentence ends are context only: each has a class of its own that never changes.
    class_of = np.append(np.arange(size) % classes, [classes, classes + 1]).astype(np.int32)
    pairs = np.zeros((classes + 2, classes + 2), np.int32)
    np.add.at(pairs, (class_of[left], class_of[right]), counts)
    sizes, transposed = pairs.sum(axis=1), pairs.T.copy()
    after, before = _neighbours(left, right, counts, size), _neighbours(right, left, counts, size)
    table = brown_kernels.x_log_x_table()
    for _ in range(_MAX_PASSES):
        moved = brown_kernels.exchange(after, before, class_of, pairs, transposed, sizes, table)
        if moved <= _SETTLED * size:
            break
    paths = _paths(brown_kernels.merge(pairs, transposed, sizes, table))
    return {word: paths[index] for word, index in zip(text.words, class_of[:size].tolist(), strict=True)}


def _bigrams(text: NumberedText) -> tuple[Array, Array, Array]:
    """Each distinct pair of neighbours and its count, with a sentence end as one more word."""
    end = len(text.words) + 1
    tokens = np.insert(text.tokens, text.sentences, end)
    pairs, counts = np.unique(tokens[:-1].astype(np.int64) * (end + 1) + tokens[1:], return_counts=True)
    return (pairs // (end + 1)).astype(np.int32), (pairs % (end + 1)).astype(np.int32), counts.astype(np.int32)


def _neighbours(words: Array, others: Array, counts: Array, size: int) -> tuple[Array, Array, Array]:
    order = np.argsort(words, kind="stable")
    return bounds(np.bincount(words)[:size]), others[order], counts[order]


def _paths(merges: Array) -> list[str]:
    """Undo the merges from the root down. A lone class has the path `0`."""
    paths = [""] * (len(merges) + 1)
    for kept, absorbed in reversed(merges.tolist()):
        paths[kept], paths[absorbed] = paths[kept] + "0", paths[kept] + "1"
    return [path or "0" for path in paths]


def format_paths(paths: Mapping[str, str], counts: Mapping[str, int] | None = None) -> Iterator[str]:
    """The usual lines: path, word and count, grouped by class. An unknown count is 1."""
    for word in sorted(paths, key=paths.__getitem__):
        yield f"{paths[word]}\t{word}\t{counts[word] if counts else 1}\n"


def write_paths(path: StrPath, paths: Mapping[str, str], counts: Mapping[str, int] | None = None) -> None:
    write_text(path, format_paths(paths, counts))


def read_paths(path: StrPath, encoding: str = "utf-8") -> dict[str, str]:
    """The path of each word in a `paths` file, commonest first. Of words with one key, the commonest wins."""
    paths: dict[str, str] = {}
    counts: dict[str, float] = {}
    for line_number, line in enumerate(read_lines(path, encoding), 1):
        cells = [cell.strip() for cell in line.strip().split("\t" if "\t" in line else None)]
        if not any(cells):
            continue
        count = cells[2] if len(cells) > 2 else "1"
        if len(cells) not in (2, 3) or cells[0].strip("01") or not count.isdecimal():
            raise InputError("expected a path of 0 and 1, a word and a count, separated by tabs", path, line_number)
        word = key(cells[1])
        if float(count) > counts.get(word, -1.0):
            paths[word], counts[word] = cells[0], float(count)
    if not paths:
        raise InputError("no clusters in this file: make them with `hybridtag cluster`", path)
    return {word: paths[word] for word in sorted(paths, key=lambda word: -counts[word])}
