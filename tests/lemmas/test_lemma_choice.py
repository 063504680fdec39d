import numpy as np
import pytest

from hybridtag.languages import BUNDLED
from hybridtag.lemmas.choice import LemmaChooser
from hybridtag.lemmas.lemmatiser import Lemmatiser
from hybridtag.lemmas.respelling import KnownLemmas
from hybridtag.lemmas.suffix_rules import SuffixRules
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Entry
from hybridtag.lexicon.store import Lexicon

TAGS = ["Ncfsn", "Ncfsg", "Ncfpg", "Npfsn", "Vmr3s", "Vmn", "Xf"]
ENTRIES = [
    Entry("kose", "kosa", msds=("Ncfsg",)),
    Entry("kose", "kositi", msds=("Vmr3s",)),
    Entry("Nada", "Nada", msds=("Npfsn",)),
    Entry("voli", "voleti", markers=("Ek",), msds=("Vmr3s",)),
    Entry("voli", "voljeti", markers=("Ijk",), msds=("Vmr3s",)),
    Entry("dece", "deca", msds=("Ncfsg",)),
]
CASES = [
    ("kose", "Ncfsg", "kosa", True),
    ("Kose", "Vmr3s", "kositi", True),
    ("kose", "Ncfpg", "kosa", True),  # a reading of the same word class
    ("kose", "Xf", "kose", False),
    ("Dece", "Ncfsg", "dete", True),  # an exception
    ("dece", "Ncfpg", "deca", True),
    ("Nada", "Ncfsn", "nada", False),  # a name is of another class
    ("zvrke", "Ncfsg", "zvrka", False),
    ("pozabti", "Vmn", "pozabiti", False),
]


@pytest.mark.parametrize(("dialect", "loved"), [("ekavian", "voleti"), ("ijekavian", "voljeti")])
def test_exceptions_come_before_readings_and_readings_before_guesses(dialect, loved):
    rules = SuffixRules.learn(("Ncfsg", f"{stem}e", f"{stem}a") for stem in ("ruk", "nog", "glav"))
    lemmatiser = Lemmatiser(rules, KnownLemmas.learn([("Vmn", "pozabiti")], "aeiou"), verbatim=("X",))
    lemmatiser.exceptions[dialect] = {"dece Ncfsg": "dete"}
    words, msds, lemmas, known = map(list, zip(*CASES, ("voli", "Vmr3s", loved, True), strict=True))
    hits = Dictionaries(Lexicon.build(ENTRIES, "hbs"), family="hbs").lookup(words[::-1])
    tags, places = np.array([TAGS.index(msd) for msd in msds], np.int32), np.arange(len(words), dtype=np.int32)
    assert LemmaChooser(lemmatiser, TAGS, BUNDLED["hbs"], dialect).choose(words, tags, hits, places[::-1].copy()) == (
        lemmas,
        known,
    )


@pytest.mark.parametrize(
    ("word", "msd", "guess", "lemma"),
    [
        ("Zapatera", "Npmsg", "Zapater", "Zapatero"),
        ("Hanovra", "Npmsg", "Hanovr", "Hanover"),
        ("Marina", "Npmsg", "Marin", "Marin"),  # the guess is known too, and not far rarer
        ("Zapater", "Npmsn", "Zapater", "Zapater"),  # a nominative is its own lemma
        ("Mareka", "Npmsg", "Marek", "Marek"),
        ("Tome", "Npmsg", "Toma", "Toma"),  # Tom declines otherwise
    ],
)
def test_a_guessed_name_becomes_the_known_one(word, msd, guess, lemma):
    known = KnownLemmas.learn(
        [], "aeiou", {"Zapatero": 9, "Hanover": 3, "Marin": 8, "Marino": 20, "Tom": 50, "Marko": 50}
    )
    assert known.respell([word], [msd], [guess]) == [lemma]
