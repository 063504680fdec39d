"""Cross-fitting: each fold is seen as new text would be, through counts and a dictionary that owe it nothing."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hybridtag.arrays import Array
from hybridtag.batch import Tag, join_tokens
from hybridtag.corpus import Sentence
from hybridtag.features.analyser import Analyser
from hybridtag.features.columns import Value
from hybridtag.features.guesser import Guesser
from hybridtag.features.segmentation import Observation, code, observe
from hybridtag.features.vocabulary import TagCounts
from hybridtag.features.word_types import WordTypes
from hybridtag.text import fold
from hybridtag.text.skeleton import skeleton
from hybridtag.training.passages import UNKNOWN, Passage, as_block

Counts = Counter[tuple[str, bool, int]]

_MARK_CATEGORIES, _STOPS = ("Pd", "Ps", "Pe", "Pi", "Pf"), "…¡¿·•‽‼⁇⁈⁉、。"


def count_tags(passages: Sequence[Passage], tags: Sequence[Tag]) -> Counts:
    """How often each word, with or without a capital of its own, has each gold tag."""
    numbers = {tag.msd: number for number, tag in enumerate(tags)}
    counts: Counts = Counter()
    for passage in passages:
        for sentence in passage.sentences if not passage.is_copy and "tags" in passage.corpus.layers else ():
            for index, (word, msd) in enumerate(zip(fold.each(fold.latin, sentence.forms), sentence.msds, strict=True)):
                if msd != UNKNOWN and "tags" not in sentence.automatic:
                    capital = word[:1].isupper() and (index > 0 or sentence.lemmas[0][0].isupper())
                    counts[word.lower(), capital, numbers[msd]] += 1
    return counts


def count_marks(tags: Sequence[Tag]) -> Counts:
    """Every dash, bracket, quotation mark and stop of Unicode counts as often seen, whichever the corpora use."""
    characters = map(chr, range(0x21, 0x3020))
    marks = [each for each in characters if unicodedata.category(each) in _MARK_CATEGORIES or each in _STOPS]
    return Counter({(mark, False, number): 30 for number, tag in enumerate(tags) if tag.msd == "Z" for mark in marks})


def tag_counts(counts: Counts, with_bare: bool) -> TagCounts:
    """A word typed without diacritics inherits a part of the counts of its usual spelling."""
    merged = counts.copy()
    for outline, ((_, capital, tag), count) in zip(
        fold.each(skeleton, [word for word, _, _ in counts]), counts.items(), strict=True
    ):
        if not capital:
            merged[outline, False, tag] += count
    if with_bare:
        for bare, ((word, capital, tag), count) in zip(
            fold.each(fold.bare, [word for word, _, _ in counts]), counts.items(), strict=True
        ):
            if bare != word:
                merged[bare, capital, tag] += (count + 3) // 4
    return TagCounts.build(merged)


@dataclass
class Fold:
    """Passages as one observed batch."""

    passages: list[Passage]
    types: WordTypes
    seen: Observation

    @classmethod
    def of(cls, passages: list[Passage], analyser: Analyser, guesser: Guesser) -> "Fold":
        blocks = [as_block(each.sentences, each.forms) for each in passages]
        cuts = [block.tokens for block in blocks if block.tokens]
        tokens, block_sentences = join_tokens([block.text for block in blocks], cuts)
        types, edges = WordTypes(analyser, guesser), tokens.sentences[block_sentences]
        seen = observe(types, "".join(block.text for block in blocks), tokens, edges, bool(analyser.recognizers))
        for passage, start, end in zip(passages, edges, edges[1:], strict=False):
            seen.scene.values[start:end, Value.corpus] = code(passage.corpus.name)
            seen.scene.values[start:end, Value.variety] = code(passage.variety)
        return cls(passages, types, seen)

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for passage in self.passages for sentence in passage.sentences]

    def weights(self, layer: str) -> Array:
        """How often an epoch of this layer's training sees each sentence."""
        each = [passage.weight * (layer in passage.corpus.layers) for passage in self.passages]
        return np.repeat(each, [len(passage.sentences) for passage in self.passages])
