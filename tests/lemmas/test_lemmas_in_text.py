from functools import cache

import pytest

import hybridtag

load = cache(hybridtag.load)


@pytest.mark.parametrize(
    ("lang", "text", "word", "lemma"),
    [
        ("sr", "Deca vole čokoladu.", "vole", "voleti"),
        ("sr", "On sedi na klupi.", "sedi", "sedeti"),
        ("sr", "Novi Sad je lep grad.", "Sad", "Sad"),
        ("sr", "On to nece da uradi.", "nece", "hteti"),
        ("sr", "Ko ti je pomog’o?", "pomog’o", "pomoći"),
        ("sr", "Ko ti je pomog\u0313o?", "pomog\u0313o", "pomoći"),
        ("sr", "Radiću sutra ceo dan.", "Radiću", "raditi"),
        ("sr", "Živi u Nišu.", "Živi", "živeti"),
        ("sr", "Vratio se kuæi juèe.", "kuæi", "kuća"),
        ("sr", "Vratio se kuæi juèe.", "juèe", "juče"),
        ("sr", "Danas radimooo ceo dan.", "radimooo", "raditi"),
        ("hr", "Neću spavat.", "spavat", "spavati"),
        ("sl", "Prihaja iz južnega dela države.", "dela", "del"),
        ("sl", "To je kr dobro.", "kr", "kar"),
    ],
)
def test_a_word_gets_its_standard_lemma(lang, text, word, lemma):
    assert {token.text: token.lemma for token in load(lang)(text)}[word] == lemma


@pytest.mark.parametrize(("text", "lemma"), [("Ko je to rekao?", "ko"), ("Niko nije došao.", "niko")])
def test_a_dialect_does_not_change_a_lemmas_variety(text, lemma):
    assert load("sr", dialect="ijekavian")(text)[0].lemma == lemma
