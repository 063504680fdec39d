"""Reading model-labelled text a shard at a time, and mending what its labeller gets wrong in prose."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from hybridtag.formats.corpus import Sentence, stream_corpus
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Match
from hybridtag.text import fold
from hybridtag.training.data.copies import Slurrer
from hybridtag.training.data.corpora import CorpusPassage, group, normalise
from hybridtag.training.recipe import Recipe, Silver

_JOINED_RUN = 40  # documents
_LONGEST_DOCUMENT = 500  # sentences; a longer one counts as several, so that no large file is held back whole
_AORIST = "Vma3s"
_SUBORDINATORS = {"da", "neka", "nek", "kad", "kada", "ako", "dok", "čim", "li", "što", "ko", "tko"}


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
    if dictionaries.family == "hbs":
        sentences = [sentence for passage in passages for sentence in passage.sentences if sentence.heads]
        words = list({form for sentence in sentences for form in sentence.forms})
        hits = dictionaries.lookup(fold.each(fold.latin, words))
        readings = {
            word: {msd for _, each, match in hits.readings(at) if not match & Match.DIACRITICS for msd in each.msds}
            for at, word in enumerate(words)
        }
        for sentence in sentences:
            mend_vocatives(sentence, readings)
            if silver.narrative:
                mend_aorists(sentence, readings)
    return passages


def mend_aorists(sentence: Sentence, readings: dict[str, set[str]]) -> None:
    """A perfective present in a main clause of narrative is an aorist. Only perfectives have one listed."""
    for token, (form, msd) in enumerate(zip(sentence.forms, sentence.msds, strict=True)):
        if msd in ("Vmr3s", "Vmr3p", "Vmm2s") and _AORIST in readings[form] and _is_main_clause(sentence, token):
            subjects = [sentence.msds[each] for each in _dependents(sentence, token, "nsubj")]
            is_singular = any(each.endswith("sn") and each[:3] not in ("Pp1", "Pp2") for each in subjects)
            # `viknu` is also a plural and `odgovori` an imperative, so these need their subject.
            if msd == "Vmr3s" or is_singular:
                sentence.msds[token] = _AORIST


def mend_vocatives(sentence: Sentence, readings: dict[str, set[str]]) -> None:
    """A noun before a mark is a vocative if the tree says so, or if the dictionary has no other case that fits."""
    assert sentence.deprels
    for token, (form, msd, after) in enumerate(zip(sentence.forms, sentence.msds, sentence.msds[1:], strict=False)):
        if after == "Z" and msd[0] == "N" and msd[4:5] != "v":
            own = {each for each in readings[form] if each[:2] == msd[:2]}
            vocatives = sorted((each for each in own if each[3:5] == "sv"), key=lambda each: each[2] != msd[2:3])
            if vocatives and (len(vocatives) == len(own) or sentence.deprels[token] == "vocative"):
                sentence.msds[token] = vocatives[0]
                for each in _dependents(sentence, token, "amod"):
                    if (agreeing := f"{sentence.msds[each][:3]}{vocatives[0][2:5]}y") in readings[sentence.forms[each]]:
                        sentence.msds[each] = agreeing


def _dependents(sentence: Sentence, token: int, deprel: str = "") -> list[int]:
    arcs = enumerate(zip(sentence.heads or (), sentence.deprels or (), strict=True))
    return [each for each, (head, own) in arcs if head == token + 1 and own.startswith(deprel)]


def _is_main_clause(sentence: Sentence, token: int) -> bool:
    assert sentence.heads and sentence.deprels
    for _ in sentence.forms:  # a bound, in case the heads make a cycle
        if any(sentence.forms[each].lower() in _SUBORDINATORS for each in _dependents(sentence, token)):
            return False
        if sentence.deprels[token] != "conj" or sentence.heads[token] < 1:
            break
        token = sentence.heads[token] - 1
    return sentence.deprels[token] in ("root", "parataxis")
