"""Aorists and vocatives in Serbian and Croatian silver text. News has few, so its labeller gets them wrong."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace

from hybridtag.formats.corpus import Sentence
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Description, Match
from hybridtag.text import fold
from hybridtag.training.data.corpora import CorpusPassage

Readings = dict[str, set[str]]  # the dictionary's tags for each word

COPIED = "copy"  # marks a made-up sentence, among its `automatic` layers
_AORIST, _PAST_TENSES = "Vma3s", ("Vma", "Vme")
_SUBORDINATORS = {"da", "neka", "nek", "kad", "kada", "ako", "dok", "čim", "li", "što", "ko", "tko"}
_COPIES, _LONGEST_COPIED = 3, 22  # of each sentence with a vocative; tokens
_THINGS, _WITHOUT_COMMA = 0.2, 0.25  # the shares of copies that address no person, and that lose the comma before it
# Ways from a nominative to what may be its vocative: the letters to cut, and the ending.
_ENDINGS = ((0, ""), (0, "e"), (0, "u"), (1, "o"), (1, "e"), (1, "če"), (2, "če"), (1, "že"))


def mend(sentences: Sequence[Sentence], dictionaries: Dictionaries, narrative: bool) -> None:
    """Narrative is taken to have its diacritics."""
    described = _described({form for sentence in sentences for form in sentence.forms}, dictionaries, not narrative)
    readings = {word: {msd for each in own for msd in each.msds} for word, own in described.items()}
    for sentence in sentences:
        if narrative:
            mend_past_tenses(sentence, readings)
        if sentence.heads:
            mend_vocatives(sentence, readings)
            if narrative:
                mend_aorists(sentence, readings)


def mend_past_tenses(sentence: Sentence, readings: Readings) -> None:
    """A verb that the dictionary has only as an aorist or an imperfect is one, in the third person if it can be."""
    for token, (form, msd) in enumerate(zip(sentence.forms, sentence.msds, strict=True)):
        if msd[:2] == "Vm" and msd not in readings[form]:
            verbs = [each for each in readings[form] if each[0] == "V"]
            if verbs and all(each.startswith(_PAST_TENSES) for each in verbs):
                sentence.msds[token] = max(verbs, key=lambda each: (each[3], each))


def mend_aorists(sentence: Sentence, readings: Readings) -> None:
    """A perfective present in a main clause of narrative is an aorist. Only perfectives have one listed."""
    for token, (form, msd) in enumerate(zip(sentence.forms, sentence.msds, strict=True)):
        if msd in ("Vmr3s", "Vmr3p", "Vmm2s") and _AORIST in readings[form] and _is_main_clause(sentence, token):
            subjects = [sentence.msds[each] for each in _dependents(sentence, token, "nsubj")]
            is_singular = any(each.endswith("sn") and each[:3] not in ("Pp1", "Pp2") for each in subjects)
            # `viknu` is also a plural and `odgovori` an imperative, so these need their subject.
            if msd == "Vmr3s" or is_singular:
                sentence.msds[token] = _AORIST


def mend_vocatives(sentence: Sentence, readings: Readings) -> None:
    """A noun is a vocative if the tree says so, or if it ends a phrase and the dictionary has no other case for it."""
    assert sentence.deprels
    for token, (form, msd, after) in enumerate(
        zip(sentence.forms, sentence.msds, [*sentence.msds[1:], "Z"], strict=True)
    ):
        if msd[0] != "N" or msd[4:5] == "v":
            continue
        own = {each for each in readings[form] if each[:2] == msd[:2]}
        # A plural's vocative is spelled like a singular's genitive, so it must have been taken for a plural.
        vocatives = [each for each in sorted(own) if each[3:5] in ("sv", f"{msd[3:4]}v")]
        if vocatives and (sentence.deprels[token] == "vocative" or (after == "Z" and len(vocatives) == len(own))):
            vocative = sentence.msds[token] = max(vocatives, key=lambda each: (each[3] == msd[3], each[2] == msd[2]))
            for each in _dependents(sentence, token, ("amod", "det", "flat")):
                old = sentence.msds[each]
                agreeing = {"A": f"{old[:3]}{vocative[2:5]}y", "P": f"{old[:3]}{vocative[2:5]}", "N": f"{old[:4]}v"}
                if agreeing.get(old[0]) in readings[sentence.forms[each]]:
                    sentence.msds[each] = agreeing[old[0]]


def vocative_copies(passages: Sequence[CorpusPassage], dictionaries: Dictionaries) -> list[CorpusPassage]:
    """The short sentences that address someone, with other nouns of the text in that place."""
    nouns, chance, copies = _vocatives(passages, dictionaries), random.Random(len(passages)), []
    for passage in passages:
        places = [
            (sentence, token)
            for sentence in passage.sentences
            for token, msd in enumerate(sentence.msds if len(sentence) <= _LONGEST_COPIED else ())
            if msd[0] == "N" and msd[4:5] == "v"
        ]
        for _ in range(_COPIES):
            if made := [copy for place in places if (copy := _readdressed(*place, nouns, chance))]:
                copies.append(replace(passage, sentences=made))
    return copies


_Nouns = dict[tuple[str, bool], list[tuple[str, str]]]  # vocatives with tags, by a tag's beginning and being a person


def _vocatives(passages: Sequence[CorpusPassage], dictionaries: Dictionaries) -> _Nouns:
    """Those of the nouns that the text has in the nominative. The dictionary says which guesses are right."""
    nominatives = {
        form if msd[1] == "p" else form.lower()
        for passage in passages
        for sentence in passage.sentences
        for form, msd in zip(sentence.forms, sentence.msds, strict=True)
        if msd[0] == "N" and msd[4:5] == "n" and len(form) > 2 and form[1:].islower()
    }
    guesses = {word[: len(word) - cut] + ending for word in nominatives for cut, ending in _ENDINGS}
    nouns: _Nouns = defaultdict(list)
    for word, descriptions in _described(guesses, dictionaries).items():
        found = {(msd, "Hum" in each.markers) for each in descriptions for msd in each.msds if msd[4:5] == "v"}
        for msd, is_person in sorted(found):
            if msd[:2] == ("Np" if word[0].isupper() else "Nc") and (is_person or msd[3] == "s"):
                for beginning in (msd[:2], msd):
                    nouns[beginning, is_person].append((word, msd))
    return nouns


def _readdressed(sentence: Sentence, token: int, nouns: _Nouns, chance: random.Random) -> Sentence | None:
    """A name gives way to a name. A noun with a neighbour that agrees keeps its gender and number."""
    old, msd = sentence.forms[token], sentence.msds[token]
    neighbours = sentence.msds[max(token - 1, 0) : token] + sentence.msds[token + 1 : token + 2]
    agrees = any(each[0] in "ANP" and "v" in each[4:6] for each in neighbours)
    choices = nouns.get((msd if agrees else msd[:2], msd[1] == "p" or chance.random() > _THINGS))
    if not choices or (msd[1] == "c" and any(start <= token < end for start, end, _ in sentence.entities or ())):
        return None
    copy, (word, tag) = deepcopy(sentence), chance.choice(choices)
    copy.forms[token] = word.upper() if old.isupper() else word.capitalize() if old[0].isupper() else word
    copy.msds[token], copy.lemmas[token], copy.automatic = tag, word, {COPIED}
    if token > 1 and copy.forms[token - 1] == "," and chance.random() < _WITHOUT_COMMA:
        for column in (copy.forms, copy.lemmas, copy.upos, copy.msds, copy.feats):
            del column[token - 1]
        del copy.misc[token - 2]  # the word before takes over the comma's space
        copy.heads = copy.deprels = None
        if copy.entities:
            copy.entities = [(a - (a >= token), b - (b >= token), kind) for a, b, kind in copy.entities]
            copy.entities = [span for span in copy.entities if span[0] < span[1]]
    return copy


def _described(words: Iterable[str], dictionaries: Dictionaries, bare: bool = False) -> dict[str, list[Description]]:
    """With `bare`, also as the words that these would be with diacritics."""
    listed = sorted(words)
    hits = dictionaries.lookup(fold.each(fold.latin, listed))
    return {
        word: [each for _, each, match in hits.readings(at) if bare or not match & Match.DIACRITICS]
        for at, word in enumerate(listed)
    }


def _dependents(sentence: Sentence, token: int, deprel: str | tuple[str, ...] = "") -> list[int]:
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
