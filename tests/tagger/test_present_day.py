"""Kinds of tags and names that the bundled models must get right in prose and in today's news."""

from functools import cache

import pytest

import hybridtag

tagger = cache(hybridtag.load)


@pytest.mark.parametrize(
    ("lang", "text", "word", "lemma", "msd"),
    [
        ("sr", "On viknu.", "viknu", "viknuti", "Vma3s"),
        ("sr", "„Ko je?“ upita starac.", "upita", "upitati", "Vma3s"),
        ("sr", "Ako viknu, beži.", "viknu", "viknuti", "Vmr3p"),
        ("sr", "Uvaženi predsedniče, hvala.", "predsedniče", "predsednik", "Ncmsv"),
        ("sr", "Radane, dođi!", "Radane", "Radan", "Npmsv"),
        ("sr", "Živi u Nišu.", "Živi", "živeti", "Vmr3s"),
        ("sr", "Radiću sutra ceo dan.", "Radiću", "raditi", "Vmf1s"),
        ("sl", "Prihaja iz južnega dela države.", "dela", "del", "Ncmsg"),
    ],
)
def test_aorists_vocatives_and_homographs(lang, text, word, lemma, msd):
    assert [(token.lemma, token.msd) for token in tagger(lang)(text) if token.text == word] == [(lemma, msd)]


def test_a_story_has_aorists_in_its_main_clauses_alone():
    story = "Stigosmo kasno. Oni se digoše i rekoše nam sve. Sunce se pojavi. Čekasmo da se pojavi."
    assert [token.msd for token in tagger("sr")(story) if token.text == "pojavi"] == ["Vma3s", "Vmr3s"]


@pytest.mark.parametrize(("text", "upos"), [("Na mizi je knjiga.", "VERB"), ("Knjigo je prebral.", "AUX")])
def test_the_context_tells_a_main_verb_from_an_auxiliary(text, upos):
    assert [token.upos for token in tagger("sl")(text) if token.text == "je"] == [upos]


@pytest.mark.parametrize(
    ("lang", "text", "names"),
    [
        ("sr", "Ministarstvo zdravlja upozorava na probleme.", [("Ministarstvo zdravlja", "ORG")]),
        ("sl", "Ustavno sodišče je odločilo.", [("Ustavno sodišče", "ORG")]),
        ("sr", "Kompanija Meta nije se oglasila.", [("Meta", "ORG")]),
        ("hr", "Rijeka je izgubila od Osijeka.", [("Rijeka", "ORG"), ("Osijeka", "ORG")]),
        ("sr", "Siniša Mali je zadovoljan.", [("Siniša Mali", "PER")]),
        ("sr", "Stanje na Kosovu i Metohiji je mirno.", [("Kosovu i Metohiji", "LOC")]),
        ("sr", "Pisao je Ursuli von der Leyen.", [("Ursuli von der Leyen", "PER")]),
        ("sr", "Bulevar oslobođenja br. 45/3", [("Bulevar oslobođenja br. 45/3", "LOC")]),
        ("sr", "Radiću sutra ceo dan.", []),
    ],
)
def test_names(lang, text, names):
    assert [(each.text, each.type) for each in tagger(lang)(text).entities if each.type != "TIME"] == names
