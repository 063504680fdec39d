"""Training text: read, brought to our conventions, and dealt into folds as passages of a block's size."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hybridtag.core.arrays import bounds
from hybridtag.core.batch import Block, Tokens
from hybridtag.errors import InputError
from hybridtag.evaluation.entity_types import our_type
from hybridtag.formats.corpus import Sentence, read_corpus
from hybridtag.tagsets.msd import is_valid
from hybridtag.training.recipe import Corpus, Recipe

UNKNOWN = "_"
VERBATIM = ("Z", "X")  # MSDs whose lemma is the form itself
_PASSAGE_TOKENS = 1500


@dataclass
class CorpusPassage:
    corpus: Corpus
    variety: str
    sentences: list[Sentence]
    fold: int
    weight: float
    respelled: list[list[str]] | None = None  # a copy's forms; it shares its annotation with the original

    @property
    def is_copy(self) -> bool:
        return self.respelled is not None

    @property
    def forms(self) -> list[list[str]]:
        return self.respelled or [sentence.forms for sentence in self.sentences]


def read_passages(recipe: Recipe, data: Path) -> list[CorpusPassage]:
    """Each corpus is cut into consecutive folds, so that a document's names stay in one."""
    passages = []
    for corpus in recipe.corpus:
        sentences = read_corpus(data / corpus.train)
        if corpus.standard_entities:
            _standardise_entities(sentences)
        sentences = [normalise(each, corpus, recipe) for each in sentences]
        if not sentences:
            raise InputError("there are no sentences to train on", data / corpus.train)
        size = min(_PASSAGE_TOKENS, sum(map(len, sentences)) // recipe.folds)
        groups = list(group(sentences, size))
        groups = [each for index, each in enumerate(groups) if index * recipe.sample % 1 < recipe.sample]
        variety = corpus.variety or next(iter(recipe.varieties))
        # Folds are even in tokens, since a corpus may begin with single tweets and end with long runs.
        edges = bounds([sum(map(len, each)) for each in groups]).tolist()
        for start, each in zip(edges, groups, strict=False):
            passages.append(CorpusPassage(corpus, variety, each, start * recipe.folds // edges[-1], corpus.weight))
    return passages


def group(sentences: Iterable[Sentence], tokens: int = _PASSAGE_TOKENS) -> Iterator[list[Sentence]]:
    """Runs of about so many tokens, which never cross the start of a document."""
    run: list[Sentence] = []
    size = 0
    for sentence in sentences:
        if run and (sentence.starts_document or size >= tokens):
            yield run
            run, size = [], 0
        run.append(sentence)
        size += len(sentence)
    if run:
        yield run


def _standardise_entities(sentences: Sequence[Sentence]) -> None:
    labels = {label for sentence in sentences for _, _, label in sentence.entities or ()}
    for sentence in sentences:
        if sentence.entities:
            spans, forms = sentence.entities, sentence.forms
            ours = [(start, end, our_type(kind, forms[start], labels)) for start, end, kind in spans]
            sentence.entities = [(start, end, kind) for start, end, kind in ours if kind]


def normalise(sentence: Sentence, corpus: Corpus, recipe: Recipe) -> Sentence:
    """Rename entity types and mend lemmas. The rest of a corpus's habits are left to the `corpus` feature."""
    family = recipe.family
    if sentence.entities:
        renamed = [
            (start, end, corpus.entities.get(kind, kind))
            for start, end, kind in sentence.entities
            if kind not in corpus.capitalised_entities or sentence.forms[start][0].isupper()
        ]
        wanted = recipe.entity_types or {kind for _, _, kind in renamed} - {"O"}
        sentence.entities = [span for span in renamed if span[2] in wanted]
    for index, (form, msd) in enumerate(zip(sentence.forms, sentence.msds, strict=True)):
        if family is None:
            sentence.msds[index] = msd if msd != UNKNOWN else sentence.upos[index]
        elif not is_valid(msd, family):
            sentence.msds[index] = UNKNOWN
        elif msd.startswith(VERBATIM):
            sentence.lemmas[index] = form
        elif corpus.definite_lemmas and msd[0] == "A" and sentence.lemmas[index].endswith("i"):
            sentence.lemmas[index] = UNKNOWN
    return sentence


def as_block(sentences: Sequence[Sentence], forms: Sequence[Sequence[str]] | None = None) -> Block:
    """Annotated sentences as the tagger's input."""
    words = [form for each in forms or [sentence.forms for sentence in sentences] for form in each]
    spaces = np.array([not glued for sentence in sentences for glued in sentence.glued], np.int32)
    lengths = np.array([len(word) for word in words], np.int32)
    ends = bounds(lengths + spaces)[1:]
    text = "".join(" " * space + word for space, word in zip(spaces.tolist(), words, strict=True))
    return Block(text, Tokens(ends - lengths, ends, bounds([len(sentence) for sentence in sentences])))
