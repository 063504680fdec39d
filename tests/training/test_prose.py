"""Mending the aorists and vocatives of silver text, and copying its vocatives."""

import pytest

from hybridtag.formats.corpus import Sentence
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Entry
from hybridtag.lexicon.store import Lexicon
from hybridtag.training.data.corpora import CorpusPassage
from hybridtag.training.data.prose import mend, mend_aorists, mend_vocatives, vocative_copies
from hybridtag.training.recipe import Silver

WORDS = "brate/Ncmsv junače/Ncmsv sestro/Ncfsv ljudi/Ncmpn,Ncmpv zene/Ncmsv žene/Ncfpa iđaše/Vme2s,Vme3s"


@pytest.fixture(scope="module")
def dictionaries():
    rows = (each.split("/") for each in WORDS.split())
    entries = [Entry(form, form, msds[0], ("Hum",), (), tuple(msds.split(","))) for form, msds in rows]
    return Dictionaries(Lexicon.build(entries, "hbs"), [], "hbs")


def parsed(text):
    """From `form/MSD/head/deprel` for each word."""
    forms, msds, heads, deprels = map(list, zip(*(word.split("/") for word in text.split()), strict=True))
    return Sentence(
        forms, [*forms], [*forms], msds, [*forms], [{} for _ in forms], heads=list(map(int, heads)), deprels=deprels
    )


@pytest.mark.parametrize(
    ("text", "msd"),
    [
        ("starac/Ncmsn/2/nsubj upita/Vmr3s/0/root", "Vma3s"),
        ("da/Cs/2/mark upita/Vmr3s/0/root", "Vmr3s"),
        ("starac/Ncmsn/2/nsubj čita/Vmr3s/0/root", "Vmr3s"),
        ("on/Pp3msn/2/nsubj viknu/Vmr3p/0/root", "Vma3s"),
        ("oni/Pp3mpn/2/nsubj viknu/Vmr3p/0/root", "Vmr3p"),
        ("sedne/Vmr3s/3/advcl upita/Vmr3s/1/conj ode/Vma3s/0/root", "Vmr3s"),
    ],
)
def test_a_perfective_present_in_a_main_clause_becomes_an_aorist(text, msd):
    sentence = parsed(text)
    mend_aorists(sentence, {form: {"Vma3s"} if form in ("upita", "viknu") else set() for form in sentence.forms})
    assert sentence.msds[1] == msd


def test_a_form_that_can_only_be_a_vocative_becomes_one_with_its_adjective():
    sentence = parsed("dragi/Agpmsny/2/amod druže/Ncmsn/0/root ,/Z/2/punct žene/Ncfpn/2/conj !/Z/2/punct")
    mend_vocatives(sentence, {"dragi": {"Agpmsny", "Agpmsvy"}, "druže": {"Ncmsv"}, "žene": {"Ncfpn", "Ncfpv"}})
    assert sentence.msds == ["Agpmsvy", "Ncmsv", "Z", "Ncfpn", "Z"]


@pytest.mark.parametrize(
    ("text", "narrative", "msd"),
    [
        ("on/Pp3msn/2/nsubj iđaše/Vmr3s/0/root", True, "Vme3s"),
        ("stanite/Vmm2p/0/root ljudi/Ncmpn/1/vocative", False, "Ncmpv"),
        ("stoje/Vmr3p/0/root ljudi/Ncmpn/1/nsubj", False, "Ncmpn"),
        ("vidi/Vmr3s/0/root zene/Ncfpa/1/obj", False, "Ncfpa"),
    ],
)
def test_the_dictionary_mends_only_what_it_is_sure_of(dictionaries, text, narrative, msd):
    sentence = parsed(text)
    mend([sentence], dictionaries, narrative)
    assert sentence.msds[1] == msd


def test_copies_address_the_other_nouns_of_the_text(dictionaries):
    address = parsed("Hvala/I/0/root ,/Z/3/punct brate/Ncmsv/1/vocative ,/Z/3/punct Nišu/Npmsd/1/obl")
    address.entities = [(4, 5, "LOC")]
    others = parsed("junak/Ncmsn/0/root sestra/Ncfsn/1/conj kamen/Ncmsn/1/conj")
    passage = CorpusPassage(Silver("web", "web.conllu"), "sr", [address] * 20 + [others], 0, 1.0)
    copies = [sentence for each in vocative_copies([passage], dictionaries) for sentence in each.sentences]
    assert {(each.forms[-3], each.msds[-3]) for each in copies} == {("junače", "Ncmsv"), ("sestro", "Ncfsv")}
    assert {len(each) for each in copies} == {4, 5}  # with and without the first comma
    assert all(each.entities == [(len(each) - 1, len(each), "LOC")] for each in copies)
    assert address.forms[2] == "brate"
