import pickle
import shutil
from pathlib import Path

import pytest

import hybridtag
from hybridtag.core.resources import MODELS
from hybridtag.errors import HybridtagError

spacy = pytest.importorskip("spacy")

TEXT = "Živi u  Novom Sadu.\n\nStiže 9. maja."
OUR_TOKENS = {"nlp": {"tokenizer": {"@tokenizers": "hybridtag.Tokenizer.v1"}}}


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("sr", config=OUR_TOKENS)
    nlp.add_pipe("hybridtag")
    return nlp


def test_the_component_fills_tags_lemmas_and_entities(nlp):
    doc = nlp(TEXT)
    assert doc.text == TEXT
    assert [(t.text, t.lemma_, t.tag_, t.pos_) for t in doc if not t.is_space] == [
        (t.text, t.lemma, t.msd, t.upos) for t in hybridtag.load("sr")(TEXT).tokens
    ]
    assert doc[4].morph.get("Case") == ["Loc"]
    assert ("Novom Sadu", "LOC") in [(entity.text, entity.label_) for entity in doc.ents]
    assert [sentence.text.strip() for sentence in doc.sents] == TEXT.split("\n\n")


def test_pipe_equals_single_calls_and_survives_saving(nlp, tmp_path):
    texts = [TEXT, "", " \n", "Da", TEXT]
    nlp.to_disk(tmp_path)
    assert [doc.to_json() for doc in spacy.load(tmp_path).pipe(texts)] == [nlp(text).to_json() for text in texts]


def test_earlier_tokens_sentences_and_entities_stay():
    nlp = spacy.blank("sr")
    nlp.add_pipe("sentencizer", config={"punct_chars": [";"]})
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "MINE", "pattern": "Sadu"}])
    nlp.add_pipe("hybridtag")
    doc = nlp("Živi u Novom Sadu; radi u Beogradu")
    assert [(entity.text, entity.label_) for entity in doc.ents] == [("Sadu", "MINE"), ("Beogradu", "LOC")]
    assert [len(sentence) for sentence in doc.sents] == [5, 3]
    assert doc[-1].lemma_ == "Beograd"


def test_preset_sentence_starts_leave_the_others_to_be_found(nlp):
    doc = nlp.make_doc("Pas spava ona radi. On peva. Mi ćutimo.")
    doc[2].is_sent_start, doc[8].is_sent_start = True, False
    assert [sentence.text for sentence in nlp(doc).sents] == ["Pas spava", "ona radi.", "On peva. Mi ćutimo."]


def test_a_parsed_document_keeps_its_sentences(nlp):
    words, heads = ["Spava", ".", "On", "peva"], [0, 0, 0, 3]
    doc = nlp(spacy.tokens.Doc(nlp.vocab, words, heads=heads, deps=["ROOT", "dep", "dep", "ROOT"]))
    assert [len(sentence) for sentence in doc.sents] == [3, 1]
    assert doc[3].lemma_ == "pevati"


def test_blocked_tokens_stay_out_of_entities(nlp):
    doc = nlp.make_doc("Živi u Novom Sadu i radi u Beogradu.")
    doc.set_ents([], blocked=[doc[3:4]], default="unmodified")
    assert [entity.text for entity in nlp(doc).ents] == ["Beogradu"]
    assert "".join(token.ent_iob_ for token in doc) == "OOOBOOOBO"


@pytest.mark.parametrize("text", ["", " \n"])
def test_a_document_without_words_has_every_annotation(nlp, text):
    doc = nlp(text)
    assert (list(doc.spans["compounds"]), doc.ents, len(list(doc.sents))) == ([], (), len(doc))
    assert all(doc.has_annotation(name, require_complete=True) for name in ("TAG", "LEMMA", "ENT_IOB"))


@pytest.mark.parametrize("own", [{}, {"lang": "auto"}, {"model": "model"}])
def test_a_saved_pipeline_carries_the_users_files(tmp_path, monkeypatch, own):
    pytest.importorskip("pynini")
    (tmp_path / "sources").mkdir()
    monkeypatch.chdir(tmp_path / "sources")
    Path("mine.dic").write_text("Zorblaksu,Zorblakso.N+NProp+Top:ms7q\n", "utf-8")
    Path("mine.grammar").write_text("stage roads = [ROUTE liniju <NB>]", "utf-8")
    Path("model").symlink_to(MODELS / "hbs")
    nlp = spacy.blank("sr")
    nlp.add_pipe("hybridtag", config={"lexicons": ["mine.dic"], "grammars": ["mine.grammar"], **own})
    text = "Radi u Zorblaksu, a vozi liniju 26 svakog dana."
    expected = nlp(text).to_json()
    assert expected["tokens"][2]["lemma"] == "Zorblakso" and "ROUTE" in [each["label"] for each in expected["ents"]]
    monkeypatch.chdir(tmp_path)
    nlp.to_disk("saved")
    data = nlp.to_bytes()
    shutil.rmtree("sources")
    spacy.load("saved").to_disk("saved")
    Path("saved").rename("moved")
    assert spacy.load("moved")(text).to_json() == expected
    assert pickle.loads(pickle.dumps(spacy.load("moved")))(text).to_json() == expected
    bare = spacy.util.load_model_from_config(nlp.config)
    with pytest.raises(HybridtagError, match=r"mine|model"):
        bare(text)
    assert bare.from_bytes(data)(text).to_json() == expected


def test_each_document_may_have_its_own_language():
    nlp = spacy.blank("xx", config=OUR_TOKENS)
    nlp.add_pipe("hybridtag", config={"lang": "auto"})
    texts = ["Včeraj sem bil doma.", "Juče sam bio kod kuće.", "", "Danes pa sem v službi."]
    assert [doc[-4].tag_ for doc in nlp.pipe(texts) if doc][::2] == ["Va-r1s-n", "Va-r1s-n"]
    assert [doc.to_json() for doc in nlp.pipe(texts)] == [nlp(text).to_json() for text in texts]
    assert nlp(texts[1])[1].tag_ == "Var1s"


def test_entities_have_base_forms_referents_and_markers(nlp):
    doc = nlp("Ivo Andrić živi u Novom Sadu. Pitali smo Andrića za red vožnje.")
    assert [(each._.base_form, each._.entity, each._.value) for each in doc.ents] == [
        ("Ivo Andrić", "Ivo Andrić", None),
        ("Novi Sad", "Novi Sad", None),
        ("Andrić", "Ivo Andrić", None),
    ]
    assert ("Top" in doc.ents[1]._.markers, "First" in doc[0]._.markers, doc[3]._.markers) == (True, True, [])
    assert [each._.base_form for each in doc.spans["compounds"]] == ["red vožnje"]


def test_a_saved_pipeline_carries_its_watch_list(tmp_path):
    (watched := tmp_path / "watch.csv").write_text("name,type,id\nZorblaks,ORG,Q1\n", "utf-8")
    nlp = spacy.blank("sr")
    nlp.add_pipe("hybridtag", config={"names": str(watched)})
    nlp.to_disk(tmp_path / "saved")
    watched.unlink()
    assert [each._.entity for each in spacy.load(tmp_path / "saved")("Radi u Zorblaksu.").ents] == ["Q1"]
