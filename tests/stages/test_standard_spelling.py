import pickle
import random
from functools import cache

import pytest

import hybridtag
from hybridtag.spelling.diacritics import pattern_of, with_pattern
from hybridtag.text import fold


@cache
def tagger(lang):
    return hybridtag.load(lang, normalise=True)


def changes(doc):
    return {token.text: token.norm for token in doc if token.norm}


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("sr", "Sta ces da radis?", {"Sta": "Šta", "ces": "ćeš", "radis": "radiš"}),
        ("sr", "Djokovic je pobedio, a VUCIC je cutao.", {"Djokovic": "Đoković", "VUCIC": "VUČIĆ", "cutao": "ćutao"}),
        ("sr", "Ал ће бити добро.", {"Ал": "Али"}),
        ("sr", "Ovo je moja kuca i moj zivot.", {"kuca": "kuća", "zivot": "život"}),
        ("sr", "Vratio se kuæi.", {"kuæi": "kući"}),
        ("sr", "Bilo je lepooo, rek'o sam ti.", {"lepooo": "lepo", "rek'o": "rekao"}),
        ("hr", "Moram radit al neću spavat.", {"radit": "raditi", "al": "ali", "spavat": "spavati"}),
        ("hr", "Radit cu sutra, al bit ce dobro.", {"cu": "ću", "al": "ali", "ce": "će"}),
        ("sl", "To je kr dobro, jst sm tud tam.", {"kr": "kar", "jst": "jaz", "sm": "sem", "tud": "tudi"}),
    ],
)
def test_a_word_keeps_its_script_and_case(lang, text, expected):
    assert changes(tagger(lang)(text)) == expected


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("sr", "Neko kuca na vrata, a sto je već postavljen."),
        ("sr", "Lijepo vrijeme je u Banjoj Luci."),
        ("hr", "Lepe vesti stižu iz Beograda."),
        ("hr", "Radit ću sutra."),
        ("sr", "Prince Charles je na www.cesta.rs @cesto #zivot"),
        ("sl", "Čakal je pol ure in je bil sam."),
        ("sr", ""),
    ],
)
def test_correct_text_dialects_and_foreign_words_stay(lang, text):
    assert changes(tagger(lang)(text)) == {}


def test_a_users_word_stays(tmp_path):
    (tmp_path / "mine.dic").write_text("zivot,.N:ms1q\n", "utf-8")
    doc = hybridtag.load("sr", normalise=True, lexicons=tmp_path / "mine.dic")("Moj zivot je nas.")
    assert "zivot" not in changes(doc)


def test_the_other_layers_are_as_without_it_and_all_survives_pickling():
    text = "Sta ces da radis u Nisu? Ovo je moja kuca."
    doc = hybridtag.load("sr", normalise=True, confidence=True)(text)
    assert doc.tokens == hybridtag.load("sr", confidence=True)(text).tokens
    assert changes(pickle.loads(pickle.dumps(doc))) == changes(doc) != {}


def test_a_text_is_spelled_the_same_beside_others():
    texts = ["Ovo je moja kuca i moj zivot.", "Neko kuca na vrata, a sto je već postavljen.", "Al ne mogu."]
    alone = [changes(hybridtag.load("sr", normalise=True)(text)) for text in texts]
    assert list(map(changes, tagger("sr").pipe(texts))) == alone


def test_a_pattern_restores_any_word_in_any_case():
    chance = random.Random(1)
    for _ in range(300):
        word = "".join(chance.choices("ačćcšsžđdo", k=chance.randint(1, 8)))
        for case in (str.lower, str.upper, str.capitalize):
            for typed in (fold.bare(word), fold.bare(word.replace("đ", "d"))):
                assert with_pattern(case(typed), pattern_of(word)) == case(word)
