import gzip
import json
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hybridtag
from hybridtag.core.batch import Block
from hybridtag.languages import declared

TEXTS = {
    "sr": "Ko je juče rekao da deca uopšte ne vole mleko? Rezultat je 10-6.",
    "hr": "Tko je jučer rekao da djeca uopće ne vole mlijeko? Rezultat je 10-6.",
    "sl": "Včeraj sem bil doma.",
    "und": "The committee has not yet decided what it will do.",
}


@pytest.fixture(scope="module")
def auto():
    return hybridtag.load("auto", confidence=True)


def readings(doc):
    return [token[:8] for token in doc], [(e.start, e.type, e.lemma) for e in doc.entities], len(doc.sentences)


@pytest.mark.parametrize("lang", ["sr", "hr", "sl"])
def test_a_text_is_tagged_as_its_own_language_would_tag_it(auto, lang):
    doc = auto(TEXTS[lang])
    assert doc.lang == lang
    assert readings(doc) == readings(hybridtag.load(lang)(TEXTS[lang]))


@given(st.lists(st.sampled_from([*TEXTS.values(), "", "Živi u Novom Sadu.\n\nI radi."]), max_size=12))
def test_mixed_documents_get_what_each_gets_alone(auto, texts):
    assert [(d.lang, readings(d)) for d in auto.pipe(texts)] == [(d.lang, readings(d)) for d in map(auto, texts)]


@pytest.mark.parametrize(("name", "to"), [("in.jsonl", "jsonl"), ("in.jsonl", "entities"), ("in.conllu", "jsonl")])
def test_documents_that_alternate_between_models_are_written_as_each_is_alone(run, tmp_path, name, to):
    def tagged(documents):
        path = tmp_path / "in.jsonl"
        path.write_text("".join(json.dumps(each) + "\n" for each in documents))
        if name != path.name:
            assert run("tag", path, "-o", tmp_path / name, "--force").exit_code == 0
        return run("tag", tmp_path / name, "--to", to).stdout.splitlines()[to == "entities" :]

    texts = [TEXTS[lang] + " Ana Novak, 5. 5. 2024." for lang in ("sl", "sr", "sl", "sl", "und", "hr", "sl")]
    documents = [{"id": f"d{number}", "page": number, "text": text} for number, text in enumerate(texts)]
    lines = tagged(documents)
    assert len(lines) >= len(documents)
    assert lines == [line for each in documents for line in tagged([each])]


@pytest.mark.parametrize("text", ["", "123", "OK", "Coca Cola", "Živi u Zagrebu.", "Čita New York Times.", "Ивo пише."])
def test_a_text_that_shows_no_language_is_serbian(auto, text):
    assert auto(text).lang == "sr"


@pytest.mark.parametrize(
    "text",
    [TEXTS["und"], "Das Haus steht am Ufer des Sees.", "Я живу в Москве и работаю дома.", "今日は天気がいいですね"],
)
def test_the_words_of_other_languages_are_foreign(auto, text):
    doc = auto(text)
    assert doc.lang == "und" and not doc.entity_tree and not doc.compounds
    assert {(t.msd, t.lemma == t.text, t.confidence) for t in doc if t.text.isalpha()} == {("Xf", True, 1.0)}


def test_a_foreign_abstract_does_not_make_a_long_document_foreign(auto):
    assert auto(f"{TEXTS['und']} " * 200 + f"{TEXTS['sl']} " * 2000).lang == "sl"


@pytest.mark.parametrize("lang", ["bs", "me"])
def test_bosnian_and_montenegrin_have_ijekavian_lemmas(lang):
    lemmas = [tagger("Nema više vremena.").tokens[2].lemma for tagger in (hybridtag.load(lang), hybridtag.load())]
    assert lemmas == ["vrijeme", "vreme"]


def test_language_tags_are_read_in_their_usual_forms():
    tags = ["sr-Cyrl-RS", "SL", "slv_Latn", "cnr", "Croatian", "en-GB", "und", "sh", "", None]
    assert list(map(declared, tags)) == ["sr", "sl", "sl", "me", "hr", "en", None, None, None, None]


def test_a_source_that_only_one_family_can_read_serves_that_one(tmp_path):
    (table := tmp_path / "mine.tsv").write_text("žvrkuljama\tžvrkuljica\tNcfdi\n", "utf-8")
    tagger = hybridtag.load("auto", lexicons=[table])
    assert tagger("Včeraj sem bil z žvrkuljama doma.").tokens[4].lemma == "žvrkuljica"
    assert tagger(TEXTS["sr"]).lang == "sr"


def test_editors_names_stand_and_foreign_runs_are_foreign(auto):
    text = "Kaže comme il faut i čita plavi voz."
    batch = auto.tag([Block("Da."), Block(text, foreign=[(5, 18)], names=[(26, 35, "ORG")])])
    msds = [batch.words.tags[batch.words.tag[word]].msd for word in batch.word[2:]]
    assert np.flatnonzero(np.array(msds) == "Xf").tolist() == [1, 2, 3]
    assert (batch.entities.starts.tolist(), batch.entities.ends.tolist(), batch.entities.names) == ([8], [10], ("ORG",))


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_command_takes_each_documents_declared_or_shown_language(run, tmp_path, caplog, jobs):
    lines = [{"text": text} for text in TEXTS.values()] * 2 + [{"text": "Je doma.", "lang": "sl"}]
    (source := tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert run("tag", source, "-j", jobs, "-o", tmp_path / "out.jsonl").exit_code == 0
    tagged = list(map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines()))
    assert [each["lang"] for each in tagged] == [*TEXTS, *TEXTS, "sl"]
    assert tagged[-1]["sentences"][0]["tokens"][0]["msd"] == "Va-r3s-n"
    assert "document in.4 is in none of our languages" in caplog.text


def test_stretches_of_a_hundred_words_of_the_dev_sets(auto, shared):
    found = Counter()
    for path in sorted(shared.glob("data/corpora/[sh][rl]-*/dev.conllu.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            forms = [line.split("\t")[1] for line in lines if line.split("\t")[0].isdigit()]
        edges = np.flatnonzero([form[0].isalpha() for form in forms])[::100]
        stretches = [" ".join(forms[start:end]) for start, end in pairwise(edges)]
        found.update((path.parent.name[:2], lang) for lang in auto.identify(stretches))
    hbs = sum(count for (truth, _), count in found.items() if truth != "sl")
    assert sum(n for (truth, lang), n in found.items() if (truth == "sl") == (lang == "sl")) >= 0.99 * found.total()
    assert found["sr", "sr"] + found["hr", "hr"] >= 0.96 * hbs
