"""A teacher: the rescored model tags more text, from which the fast CRF then learns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Tokens
from hybridtag.core.files import read_chunks
from hybridtag.crf.lattice import Lattice
from hybridtag.formats.corpus import UNIT_POS, Sentence, read_corpus
from hybridtag.lemmas.word_table import WordTable
from hybridtag.model import Model
from hybridtag.neural import Network
from hybridtag.pipeline import decoding_stages
from hybridtag.stages import Annotation, Stages
from hybridtag.text import fold as folding
from hybridtag.text.blocks import cut_blocks
from hybridtag.text.tokenizer import Tokenizer
from hybridtag.training.data.corpora import UNKNOWN, CorpusPassage, group
from hybridtag.training.data.folds import Fold
from hybridtag.training.recipe import Corpus, Recipe, Text
from hybridtag.words.evidence import is_listed, is_seen
from hybridtag.words.guesser import EVIDENCE_KINDS

Item = TypeVar("Item")

_GUIDANCE = np.float32(6)  # what a candidate gains by agreeing with a gold lemma, a gold UPOS or the dictionary
# Corpora differ on which of the other classes a word is in.
_GUIDING_POS = ("N", "V", "A", "PREP")


def read_text(text: Text, recipe: Recipe, data: Path) -> list[CorpusPassage]:
    """About `text.tokens` tokens, in passages spread over the whole file."""
    variety = text.variety or next(iter(recipe.varieties))
    corpus = Corpus(recipe.varieties[variety].corpus, text.path, layers=("tags",))
    if ".conllu" in Path(text.path).suffixes:
        groups = _spread(list(group(read_corpus(data / text.path))), text.tokens, lambda each: sum(map(len, each)))
    else:
        tokenizer = Tokenizer(recipe.language)
        cuts = [(block, tokenizer.cut(block)) for block in cut_blocks(read_chunks(data / text.path))]
        groups = [list(_sentences(*each)) for each in _spread(cuts, text.tokens, lambda each: len(each[1].starts))]
    return [CorpusPassage(corpus, variety, sentences, 0, text.weight) for sentences in groups if sentences]


def teach(fold: Fold, model: Model, network: Network) -> None:
    """Tag the fold's sentences. Its features then have their entities too."""
    stages = Stages(decoding_stages(model, fold.types, network, before_tags=[_Guidance(fold, model)]))
    tags = iter(stages(Annotation(fold.observation)).tags.tolist())
    for sentence in fold.sentences:
        sentence.msds = [model.tags[next(tags)].msd for _ in sentence.forms]


@dataclass
class _Guidance:
    """The stage that favours the candidates which agree with what is known of the text."""

    fold: Fold
    model: Model

    needs, adds = ("lattice",), ("lattice",)

    def __call__(self, annotation: Annotation) -> None:
        lattice = annotation.lattice
        annotation.lattice = lattice._replace(scores=lattice.scores + _guidance(self.fold, self.model, lattice))


def _guidance(fold: Fold, model: Model, lattice: Lattice) -> Array:
    """The dictionary guides verb forms, and words that no corpus had: so the aorist of old prose is learned."""
    types, tokens = fold.observation.context.types, lattice.tokens
    _, rows = fold.types.lattice(types, lattice.sentences, np.zeros(EVIDENCE_KINDS, np.float32))
    codes = fold.types.evidence[rows]
    is_new = np.bincount(tokens, is_seen(codes)) == 0
    is_lower = np.array([word.islower() for word in fold.types.words])[types[:-1]]
    listed, is_verb = is_listed(codes), np.array([tag.pos == "V" for tag in model.tags])[lattice.labels]
    agreements = (listed & (is_new & is_lower)[tokens]).astype(np.float32)
    agreements -= is_verb & ~listed & (np.bincount(tokens, is_verb & listed) > 0)[tokens]

    lemmas = np.array([each for s in fold.sentences for each in folding.each(folding.latin, s.lemmas)], object)
    classes = np.array([UNIT_POS.get(upos, upos) for s in fold.sentences for upos in s.upos], object)
    if (lemmas != UNKNOWN).any():
        table = WordTable(model.tags, model.language, model.lemmatiser, fold.types, "latin")
        words = table.number(types[tokens], lattice.labels, next(iter(model.lemmatiser.exceptions)))
        pos = np.array([tag.pos for tag in model.tags], object)[lattice.labels]
        matches = (np.array(table.words.lemma, object)[words] == lemmas[tokens]) * 0.5 + (pos == classes[tokens])
        agreements += matches * np.isin(classes, _GUIDING_POS)[tokens]
    return np.asarray(agreements * _GUIDANCE)


def _spread(items: list[Item], wanted: int, size: Callable[[Item], int]) -> list[Item]:
    share = wanted / max(sum(map(size, items)), 1)
    return [item for index, item in enumerate(items) if index * share % 1 < share]


def _sentences(text: str, tokens: Tokens) -> Iterator[Sentence]:
    starts, ends = tokens.starts.tolist(), tokens.ends.tolist()
    for first, last in pairwise(tokens.sentences.tolist()):
        forms, blank = [text[starts[at] : ends[at]] for at in range(first, last)], [UNKNOWN] * (last - first)
        misc = [{"SpaceAfter": "No"} if starts[at + 1 : at + 2] == [ends[at]] else {} for at in range(first, last)]
        yield Sentence(forms, blank, blank, blank, blank, misc)
