"""Reading model-labelled text a shard at a time."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from hybridtag.formats.corpus import Sentence, stream_corpus
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.text import fold
from hybridtag.training.data import prose
from hybridtag.training.data.copies import Slurrer
from hybridtag.training.data.corpora import CorpusPassage, group, normalise
from hybridtag.training.recipe import Recipe, Silver

_JOINED_RUN = 40  # documents
_LONGEST_DOCUMENT = 500  # sentences; a longer one counts as several, so that no large file is held back whole


def read_sentences(silver: Silver, recipe: Recipe, data: Path, held_back: bool = False) -> Iterator[Sentence]:
    """The documents to learn from, or those that are held back.

    Every other run of documents is joined into one, since short texts are tagged both alone and in one file.
    """
    document, every, length = -1, recipe.mixing.held_back, _LONGEST_DOCUMENT
    for sentence in stream_corpus(data / silver.train):
        if sentence.starts_document or length == _LONGEST_DOCUMENT:
            document, length = document + 1, 0
        length += 1
        is_held_back = bool(every) and document % every == 0
        if is_held_back == held_back and document * recipe.sample % 1 < recipe.sample:
            sentence.starts_document &= document // _JOINED_RUN % 2 == 0 or document % _JOINED_RUN == 1
            yield sentence


def read_shards(recipe: Recipe, data: Path, dictionaries: Dictionaries) -> Iterator[list[CorpusPassage]]:
    """Each file's passages, in runs of at most the recipe's size."""
    for silver in recipe.silver:
        variety = silver.variety or next(iter(recipe.varieties))
        shard, size = list[CorpusPassage](), 0
        for sentences in group(normalise(each, silver, recipe) for each in read_sentences(silver, recipe, data)):
            shard.append(CorpusPassage(silver, variety, sentences, 0, silver.weight))
            size += sum(map(len, sentences))
            if size >= recipe.mixing.shard_tokens:
                yield _mended(shard, silver, dictionaries)
                shard, size = [], 0
        if shard:
            yield _mended(shard, silver, dictionaries)


def respelled(passages: Sequence[CorpusPassage], recipe: Recipe, slurrer: Slurrer, seed: int) -> list[CorpusPassage]:
    """There is text enough, so a share of it is respelled in place, where a corpus would get copies."""
    chance, result = random.Random(seed), []
    slurrer.seed(seed)
    for passage in passages:
        sentences, draw = passage.sentences, chance.random()
        if chance.random() < passage.corpus.slurred:
            passage = replace(passage, respelled=[slurrer.slur(each) for each in sentences])
        if draw < recipe.bare_copies / 2:
            passage = replace(passage, respelled=[[fold.bare(form) or form for form in each] for each in passage.forms])
        elif draw > 1 - recipe.headline_copies / 2:
            capitals = [list(map(str.upper, each)) if chance.random() < 0.5 else each for each in passage.forms]
            passage = replace(passage, respelled=capitals)
        result.append(passage)
    return result


def _mended(passages: list[CorpusPassage], silver: Silver, dictionaries: Dictionaries) -> list[CorpusPassage]:
    if dictionaries.family != "hbs":
        return passages
    prose.mend([sentence for passage in passages for sentence in passage.sentences], dictionaries, silver.narrative)
    return passages + prose.vocative_copies(passages, dictionaries)
