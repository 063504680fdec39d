import pytest

spacy = pytest.importorskip("spacy")

TEXT = "Živi u  Novom Sadu.\n\nStiže 9. maja."
OUR_TOKENS = {"nlp": {"tokenizer": {"@tokenizers": "hybridtag.Tokenizer.v1"}}}


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("sr", config=OUR_TOKENS)
    nlp.add_pipe("hybridtag")
    return nlp


def test_the_component_fills_tags_lemmas_and_entities(nlp, tagger):
    doc = nlp(TEXT)
    assert doc.text == TEXT
    assert [(t.text, t.lemma_, t.tag_, t.pos_) for t in doc if not t.is_space] == [
        (t.text, t.lemma, t.msd, t.upos) for t in tagger(TEXT).tokens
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
