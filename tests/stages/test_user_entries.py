"""A user's compounds and names settle the tags and lemmas of their words."""

import pytest

import hybridtag

DELAC = "Hašimotov tireoiditis,NC_AN\nZorbov blaks,NC_AN\nheparin test,NC_XN\nzorbna kvrga leđa,NC_ANX\n"
DELAC += "zorba članica,NC_NN\n"
DELAF = (
    "Kronove bolesti,Kronova bolest.N:fs2q\nMeta,.N+NProp+Org\nMete,Meta.N+NProp+Org:fs2q\nNovak,.N+NProp+Org:ms1q\n"
)


@pytest.fixture(scope="module", params=[False, True], ids=["best", "confidence"])
def tagger(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("entries")
    (folder / "mine.delac").write_text(DELAC, "utf-8")
    (folder / "mine.dic").write_text(DELAF, "utf-8")
    return hybridtag.load("sr", lexicons=folder, confidence=request.param)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hašimotov tireoiditis", {"Hašimotov": "Aspmsn", "tireoiditis": "Ncmsn"}),
        ("Zorbov Blaks je došao.", {"Zorbov": "Aspmsn", "blaks": "Ncmsn"}),
        ("Пати од Хашимотовог тиреоидитиса.", {"Хашимотов": "Aspmsg", "тиреоидитис": "Ncmsg"}),
        ("Posle heparin testa spava.", {"test": "Ncmsg"}),
        ("Sa zorbnom kvrgom leđa.", {"kvrga": "Ncfsi", "leđa": "Ncnpg"}),
        ("Sa zorbama članicama.", {"zorba": "Ncfpi", "članica": "Ncfpi"}),
        ("Nema Kronove bolesti.", {"Kronov": "Aspfsg", "bolest": "Ncfsg"}),
    ],
)
def test_a_compound_settles_its_words(tagger, text, expected):
    tags = {token.lemma: token.msd for token in tagger(text).tokens}
    assert {lemma: tags.get(lemma, "")[: len(start)] for lemma, start in expected.items()} == expected


@pytest.mark.parametrize(
    "text", ["Ima Zorbov blaks.", "Tu je Zorbov blaks.", "Zorbov blaks Marka", "kroz Zorbov blaks"]
)
def test_the_words_of_a_compound_agree(tagger, text):
    adjective, noun = (token.msd for token in tagger(text).tokens if token.text in ("Zorbov", "blaks"))
    assert adjective[3:6] == noun[2:5]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Meta je otpustila radnike.", [("Meta", "ORG")]),
        ("Kaže da Meta raste, a akcije Mete padaju.", [("Meta", "ORG"), ("Meta", "ORG")]),
        ("Firmu je kupio Novak.", [("Novak", "ORG")]),
        ("Danas igra Novak Đoković.", [("Novak Đoković", "PER")]),
        ("On je laka meta.", []),
    ],
)
def test_a_name_has_its_type_and_lemma_though_we_know_the_word(tagger, text, names):
    doc = tagger(text)
    assert [(span.lemma, span.type) for span in doc.entities if span.type != "TIME"] == names
    assert all((token.lemma, token.msd[:2]) == ("Meta", "Np") for token in doc.tokens if token.text[:3] == "Met")
