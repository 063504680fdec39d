import hybridtag
from hybridtag.lemmas import base_forms
from hybridtag.names import mentions, words

TEXTS = [
    "Premijera Milana Panića pitali su o redu vožnje u Novom Sadu.",
    "Ana Brnabić je pisala Edinu Džeku i Narodnoj banci Srbije (NBS).",
    "Andrićev roman čitaju u Vinkovcima, a plaćaju ga kreditnom karticom.",
]


def test_forgetting_names_changes_no_result(tagger_of, monkeypatch):
    expected = [tagger_of("sr")(text).render("jsonl") for text in TEXTS] * 2
    for module in (mentions, words, base_forms):
        monkeypatch.setattr(module, "_MAX_REMEMBERED", 2)
    tagger = hybridtag.load("sr")
    assert [tagger(text).render("jsonl") for text in TEXTS * 2] == expected
