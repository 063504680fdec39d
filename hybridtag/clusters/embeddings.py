"""Word vectors: trained by gensim's word2vec or fastText, or read from a published `.vec` file.

A fastText model keeps its character n-grams, from which it generates a vector for any word.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hybridtag.clusters.numbering import NumberedText, key, number
from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array
from hybridtag.core.extras import require
from hybridtag.core.files import StrPath, read_lines, suffix_of
from hybridtag.core.outputs import write_text
from hybridtag.errors import InputError

METHODS = ("fasttext", "word2vec")
ARCHITECTURES = ("skipgram", "cbow")
MAX_DIMENSIONS = 4096

_KIND, _VERSION = "set of embeddings", 1
_NGRAM_LENGTHS = (3, 6)
_BUCKETS_PER_WORD, _MAX_BUCKETS = 8, 1 << 18
_MAX_SENTENCE = 10_000  # gensim ignores the words after these


@dataclass(frozen=True)
class Embeddings:
    words: list[str]  # in Latin script and lower case, commonest first
    matrix: Array  # float32 [words, dimensions]
    ngrams: Array | None = None  # float32 [buckets, dimensions], of a fastText model

    @property
    def dimensions(self) -> int:
        return int(self.matrix.shape[1])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def __contains__(self, word: str) -> bool:
        return key(word) in self._rows

    def vectors(self, words: Sequence[str], generate: bool = True) -> Array:
        """float32 [words, dimensions]. An unknown word gets the mean of its n-grams, or zeros if there are none."""
        result = np.zeros((len(words), self.dimensions), np.float32)
        for index, word in enumerate(map(key, words)):
            if word in self._rows:
                result[index] = self.matrix[self._rows[word]]
            elif generate and self.ngrams is not None:
                fasttext = require("gensim.models.fasttext", "train", "Generating vectors")
                result[index] = self.ngrams[fasttext.ft_ngram_hashes(word, *_NGRAM_LENGTHS, len(self.ngrams))].mean(0)
        return result

    def select(self, words: Iterable[str]) -> "Embeddings":
        """Vectors for just these words: the known ones, and any that can be generated."""
        keys = [word for word in dict.fromkeys(map(key, words)) if self.ngrams is not None or word in self._rows]
        return Embeddings(keys, self.vectors(keys))

    def save(self, path: StrPath) -> None:
        """Write `.vec` text if the name ends so, which drops the n-grams; otherwise our own format."""
        if not is_vec(path):
            arrays = {"matrix": self.matrix} | ({} if self.ngrams is None else {"ngrams": self.ngrams})
            Archive({"words": self.words}, arrays).save(path, _KIND, _VERSION)
            return
        lines = [f"{len(self.words)} {self.dimensions}\n"]
        numbers = " %.5g" * self.dimensions + "\n"
        lines += [word + numbers % tuple(row.tolist()) for word, row in zip(self.words, self.matrix, strict=True)]
        write_text(path, lines)

    @classmethod
    def load(cls, path: StrPath, encoding: str = "utf-8", limit: int | None = None) -> "Embeddings":
        """Open either format. Of a `.vec` file, keep at most the first `limit` words."""
        if is_vec(path):
            return _read_vec(path, encoding, limit)
        archive = Archive.load(path, _KIND, _VERSION)
        return cls(archive.meta["words"], archive.arrays["matrix"], archive.arrays.get("ngrams"))


def is_vec(path: StrPath) -> bool:
    return suffix_of(path) == ".vec"


def train_embeddings(
    sentences: Iterable[Sequence[str]],
    method: str = "fasttext",
    architecture: str = "skipgram",
    dimensions: int = 100,
    window: int = 5,
    epochs: int = 5,
    min_count: int = 5,
    seed: int = 1,
    jobs: int = 1,
) -> Embeddings:
    """With one job, the same text and seed give the same vectors."""
    if method not in METHODS or architecture not in ARCHITECTURES:
        raise InputError(f"embeddings are {' or '.join(METHODS)}, with {' or '.join(ARCHITECTURES)}")
    models = require("gensim.models", "train", "Training embeddings")
    text = number(sentences, min_count)
    options = {"vector_size": dimensions, "window": window, "epochs": epochs, "seed": seed, "workers": jobs}
    options |= {"sg": int(architecture == "skipgram"), "min_count": 1}
    if method == "word2vec":
        return Embeddings(text.words, models.Word2Vec(_Sentences(text), **options).wv[text.words])
    shortest, longest = _NGRAM_LENGTHS
    buckets = min(_MAX_BUCKETS, _BUCKETS_PER_WORD * len(text.words))
    trained = models.FastText(_Sentences(text), min_n=shortest, max_n=longest, bucket=buckets, **options).wv
    return Embeddings(text.words, trained[text.words], trained.vectors_ngrams)


@dataclass
class _Sentences:
    """The sentences without their rare words, as often as gensim asks for them."""

    text: NumberedText

    def __iter__(self) -> Iterator[list[str]]:
        words, tokens = self.text.words, self.text.tokens
        for first, last in itertools.pairwise(self.text.sentences.tolist()):
            for start in range(first, last, _MAX_SENTENCE):
                piece = tokens[start : min(start + _MAX_SENTENCE, last)].tolist()
                yield [words[token] for token in piece if token < len(words)]


def _read_vec(path: StrPath, encoding: str, limit: int | None) -> Embeddings:
    """Such files list the commonest word first, so of words with one key the first is kept."""
    rows: dict[str, Array] = {}
    promised = dimensions = found = 0
    for line_number, line in enumerate(read_lines(path, encoding), 1):
        cells = [cell for cell in line.replace("\t", " ").split(" ") if cell]  # other blanks occur in words
        if not cells:
            continue
        if not dimensions and len(cells) == 2 and all(cell.isdecimal() and len(cell) < 12 for cell in cells):
            promised, dimensions = map(int, cells)
            continue
        dimensions = dimensions or len(cells) - 1
        vector = _vector(cells[1:])
        if vector is None or len(vector) != dimensions or not 0 < dimensions <= MAX_DIMENSIONS:
            expected = dimensions if 0 < dimensions <= MAX_DIMENSIONS else f"1 to {MAX_DIMENSIONS:,}"
            raise InputError(f"expected a word and {expected} numbers, separated by spaces", path, line_number)
        found += 1
        rows.setdefault(key(cells[0]), vector)
        if len(rows) == limit:
            break
    if not rows or (found < promised and len(rows) != limit):
        raise InputError(f"the file ends after {found:,} vectors: copy it again", path)
    return Embeddings(list(rows), np.stack(list(rows.values())))


def _vector(cells: list[str]) -> Array | None:
    try:
        vector = np.array(cells, np.float32)
    except ValueError:
        return None
    return vector if np.isfinite(vector).all() else None
