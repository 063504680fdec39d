import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridtag.errors import ModelError
from hybridtag.lexicon.builder import Builder
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.edits import RARE_CLASS
from hybridtag.lexicon.entry import Entry, Match, Priority
from hybridtag.lexicon.formats.dela import parse_line
from hybridtag.lexicon.store import Lexicon

CASE, DIACRITICS, USER, PRIORITY = Match


def lexicon(normal="", high="", low="", family="hbs"):
    builder = Builder(family)
    for priority, lines in zip(Priority, (low, normal, high), strict=True):
        builder.add([entry for line in lines.split(";") for entry in parse_line(line)], priority)
    return Lexicon(builder.finish())


def found(dictionaries, word):
    hits = dictionaries.lookup(["odjedjuje", word, ""])
    rows = range(hits.bounds[1], hits.bounds[2])
    assert [reading.match for reading in dictionaries.readings([word])[0]][:1] == list(hits.match[rows][:1])
    return sorted((hits.lemmas[row], hits.match[row]) for row in rows)


words = st.text("acčćdđjšAČĐжњЉнјéİß😀 -'’\u0301\u00ad", min_size=1, max_size=7).filter(
    lambda word: word.strip("\u00ad")
)
coded = st.builds(
    Entry, words, words, st.sampled_from(["N", "PRO"]), st.just(("X",)), st.sampled_from([(), ("ms1q",)]), st.just(())
)
tagged = st.builds(
    Entry, words, words, st.just(""), st.just(()), st.just(()), st.sampled_from([("Ncmsn",), ("Var3s",)])
)


@given(st.lists(coded | tagged, max_size=20), st.sampled_from(["hbs", None]))
def test_a_lexicon_gives_back_its_entries(entries, family):
    assert sorted(Lexicon.build(entries, family).entries()) == sorted(set(entries))


def test_the_msds_of_one_word_class_share_a_reading():
    rows = [Entry("dobro", "dobro", msds=(msd,)) for msd in ("Ncnsn", "Rgp", "Ncnsa", "Ncnsn")]
    hits = Dictionaries(Lexicon.build(rows, "hbs"), [], "hbs").lookup(["dobro"])
    assert sorted(hits.descriptions[number] for number in hits.description) == [
        ("ADV", (), (), ("Rgp",)),
        ("N", (), ("ns4q", "ns1q"), ("Ncnsa", "Ncnsn")),
    ]


def test_more_classes_than_two_bytes_can_number():
    entries = [Entry(f"w{number}", f"{number}x", "N") for number in range(RARE_CLASS + 500)]
    built = Lexicon.build([entry._replace(lemma=entry.lemma[::-1]) for entry in entries])
    assert built.tables.arrays["rare_classes"].size
    assert Dictionaries(built).lookup([e.form for e in entries]).lemmas == [e.lemma[::-1] for e in entries]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("kos", [("Kos", CASE), ("kos", 0)]),
        ("kOS", [("Kos", CASE), ("kos", 0)]),
        ("KOS", [("Kos", 0), ("kos", 0)]),
        ("sto", [("sto", 0), ("što", DIACRITICS)]),
        ("što", [("što", 0)]),
        ("Cacku", [("Čačak", DIACRITICS)]),
        ("cacku", [("Čačak", CASE | DIACRITICS)]),
        ("Ćaćku", []),
        ("Čacku", []),
        ("djak", [("đak", DIACRITICS)]),
        ("dak", [("đak", DIACRITICS)]),
        ("DJORDJEVIC", [("Đorđević", DIACRITICS)]),
        ("Djordjević", [("Đorđević", DIACRITICS)]),
        ("djevojka", [("djevojka", 0)]),
        ("devojka", []),
        ("injekcije", [("injekcija", 0)]),
        ("kos\0", []),
        ("kos\nkos\tkos\udc80", []),
        pytest.param("dj" * 50_000, [], id="huge"),
    ],
)
def test_case_diacritics_and_script(word, expected):
    lines = "kos,.N;Kos,.N;sto,.N;što,.CONJ;Чачку,Чачак.N;đak,.N;ђак,.N;Đorđević,.N;djevojka,.N;инјекције,инјекција.N"
    assert found(Dictionaries(lexicon(lines), [], "hbs"), word) == expected


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("added", [("mine", USER), ("ours", 0)]),
        ("replaced", [("high", USER | PRIORITY)]),
        ("filled", [("low", USER)]),
        ("full", [("ours", 0)]),
        ("kos", [("high", USER | CASE), ("ours", 0)]),
        ("Kos", [("high", USER | PRIORITY)]),
        ("Cacku", [("high", USER | PRIORITY | DIACRITICS)]),
        ("sava", [("low", USER), ("ours", CASE)]),
        ("filtered", [("filter", 0), ("mine", USER)]),
    ],
)
def test_priorities(word, expected):
    ours = ";".join(f"{form},ours.N" for form in ("added", "replaced", "full", "kos", "Čačku", "Sava", "filtered"))
    first = lexicon("added,mine.N;replaced,mine.N;filtered,mine.N", low="filled,low.N;full,low.N;sava,low.N")
    second = lexicon(high="replaced,high.N;Kos,high.N;Čačku,high.N")
    dictionaries = Dictionaries(lexicon(ours, high="filtered,filter.N"), [first, second], "hbs")
    assert found(pickle.loads(pickle.dumps(dictionaries)), word) == expected


@pytest.mark.parametrize("built_for", ["hbs", None])
def test_lemmas_follow_the_conventions_of_the_family_in_use(built_for):
    built = lexicon("je,jesam.V+Aux:Pzsi", family=built_for)
    hits = Dictionaries(None, [built], "hbs").lookup(["je"])
    assert (hits.lemmas, hits.descriptions[hits.description[0]].msds) == (["biti"], ("Var3s",))
    assert Dictionaries(None, [built], None).lookup(["je"]).lemmas == ["jesam"]
    assert [entry.lemma for entry in built.entries()] == ["jesam"]


def compounds(dictionaries, text, token=r"\w+|\S", cuts=()):
    matches = list(re.finditer(token, text))
    types = list(dict.fromkeys(match[0] for match in matches))
    hits = dictionaries.compounds(
        dictionaries.compound_keys(types),
        np.array([types.index(match[0]) for match in matches], np.int32),
        np.array([text[match.start() - 1] != " " for match in matches], bool),
        np.array([0, *cuts, len(matches)], np.int32),
    )
    spans = zip(hits.starts, hits.ends, hits.lemmas, strict=True)
    return [(text[matches[start].start() : matches[end - 1].end()], lemma) for start, end, lemma in spans]


@pytest.mark.parametrize("token", [r"\w+|\S", r"\S+", r"[^\W\d]+|\S", r"\d+\.|[\w-]+|\S"])
def test_compounds_under_any_tokenisation(token):
    ours = lexicon("15\\. maja,dan.N;tekući žiro-račun,račun.N;žiro-račun banke,banka.N;đačka knjižica,knjižica.N")
    dictionaries = Dictionaries(ours, [lexicon("Нови Сад,.N")], "hbs")
    text = "od 15. maja tekući žiro-račun banke i djacka knjizica NOVI SAD a tekući žiro - račun"
    assert compounds(dictionaries, text, token) == [
        ("15. maja", "dan"),
        ("tekući žiro-račun", "račun"),
        ("žiro-račun banke", "banka"),
        ("djacka knjizica", "knjižica"),
        ("NOVI SAD", "Novi Sad"),
    ]


def test_a_compound_stays_inside_a_sentence():
    assert compounds(Dictionaries(lexicon("a b,.N")), "a b a b", cuts=[1]) == [("a b", "a b")]


phrases = st.lists(st.sampled_from(["a", "b", "č"]), min_size=2, max_size=4).map(" ".join)


@given(st.sets(phrases, max_size=15), st.lists(st.sampled_from(["a", "b", "č"]), max_size=60))
def test_compounds_agree_with_a_search_of_every_span(forms, tokens):
    dictionaries = Dictionaries(Lexicon.build([Entry(form, form, "N") for form in forms]))
    spans = [" ".join(tokens[start:end]) for start in range(len(tokens)) for end in range(start, len(tokens) + 1)]
    assert compounds(dictionaries, " ".join(tokens)) == [(span, span) for span in spans if span in forms]


def test_a_damaged_file_is_refused(tmp_path):
    lexicon("kuća,.N").save(tmp_path / "a.lex")
    assert found(Dictionaries(Lexicon.open(tmp_path / "a.lex")), "kuća") == [("kuća", 0)]
    data = bytearray((tmp_path / "a.lex").read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "b.lex").write_bytes(data)
    with pytest.raises(ModelError, match="damaged"):
        Lexicon.open(tmp_path / "b.lex")


@pytest.mark.parametrize("kept", [1, 1000])
def test_compounds_that_were_met_before_differ_by_casing_and_spaces(kept, monkeypatch):
    monkeypatch.setattr("hybridtag.lexicon.dictionaries._MAX_RUNS", kept)
    dictionaries = Dictionaries(lexicon("žiro-račun,račun.N;Novi Sad,.N;novi sad,vrt.N"), [], "hbs")
    text = "žiro-račun i žiro - račun i Novi Sad i novi sad i žiro-račun"
    first = compounds(dictionaries, text)
    assert [each for each in first if "žiro" in each[0]] == [("žiro-račun", "račun")] * 2
    assert compounds(dictionaries, text) == first
    assert compounds(dictionaries, "novi sad") == [each for each in first if each[0] == "novi sad"]
