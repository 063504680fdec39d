"""What users of spaCy expect of documents and of `pipe`."""

import itertools
import json
import multiprocessing
import pickle

import pytest

from hybridtag.errors import InputError

TEXT = "Ivo Andrić živi u Novom Sadu. Pada kiša. Andrić radi u Nišu."


def test_ready_cut_tokens_are_kept(sr):
    words = ["Živi", "u", "Novom Sadu", ".", "Radi", "u", "Nišu", "."]
    doc = sr(words)
    assert ([token.text for token in doc], doc.text, doc[6].lemma) == (words, " ".join(words), "Niš")
    assert [len(sentence) for sentence in doc.sentences] == [4, 4]
    assert [len(sentence) for sentence in sr([words[:2], [], words[2:]]).sentences] == [2, 6]
    assert [len(each) for each in sr.pipe([words, "Da.", [], [words]])] == [8, 2, 0, 8]


@pytest.mark.parametrize("sentences", [[["Živi", "u", "Nišu", "."]] * 9000, [["reč"] * 60_000]], ids=["many", "long"])
def test_a_long_ready_cut_document_keeps_its_offsets(sr, sentences):
    doc = sr(sentences)
    assert [doc.text[token.start : token.end] for token in doc] == [*itertools.chain(*sentences)]
    assert len(doc.sentences) == max(len(sentences), 2)


@pytest.mark.parametrize("bad", [["Da", ""], ["Da", " "], ["Da", 1], ["Da", ["ne"]], [[["Da"]]], {"Da"}])
def test_bad_tokens_are_refused(sr, bad):
    with pytest.raises(InputError):
        sr(bad)


def test_indexing_and_slices(sr):
    doc = sr(TEXT)
    assert (doc[0], doc[-1], doc[3:6].text, doc[3:6][1:].text, doc[3:6][-1].text) == (
        doc.tokens[0],
        doc.tokens[-1],
        "u Novom Sadu",
        "Novom Sadu",
        "Sadu",
    )
    assert (len(doc[5:5]), doc[99:].text, doc[99:].entities) == (0, "", [])
    assert [each.lemma for each in doc[1:7].entities] == ["Novi Sad"] == [each.lemma for each in doc[:7][2:].entities]
    with pytest.raises(IndexError):
        doc[99]
    with pytest.raises(InputError):
        doc[::2]


def test_a_token_is_still_a_tuple_of_its_eleven_fields(sr):
    token = sr(TEXT)[5]
    text, lemma, *_, alternatives = token
    assert (len(token), text, lemma, alternatives) == (11, "Sadu", token[1], ())
    assert (token.features, sr(".")[0].features) == ({"Case": "Loc", "Gender": "Masc", "Number": "Sing"}, {})


def test_a_sentence_has_its_entities(sr):
    doc = sr(TEXT)
    for sentences in (doc.sentences, pickle.loads(pickle.dumps(doc.sentences))):
        assert [[each.entity for each in sentence.entities] for sentence in sentences] == [
            ["Ivo Andrić", "Novi Sad"],
            [],
            ["Ivo Andrić", "Niš"],
        ]
    assert doc.entities[0].entities == doc.entities[:1]
    assert len(pickle.dumps(sr(TEXT * 200).sentences[1])) < 2000


def test_to_dict_is_the_json_output(sr):
    fields = sr(TEXT).to_dict()
    assert fields | {"id": "document"} == json.loads(sr(TEXT).render("jsonl"))
    assert (sr("").to_dict()["sentences"], fields["text"], fields["lang"]) == ([], TEXT, "sr")


def test_workers_give_the_same_documents_with_their_contexts(sr, texts, annotation):
    padded = [text + " " * 20_000 for text in texts] * 3 + [TEXT * 2000, ["Da", "."]]
    pairs = [(text, lambda: None) for text in padded]  # a context need not be picklable
    found = list(sr.pipe(pairs, as_tuples=True, jobs=2))
    assert [context for _, context in found] == [context for _, context in pairs]
    assert [annotation(doc) for doc, _ in found] == list(map(annotation, sr.pipe(padded)))
    assert found[0][0].to_conllu() == sr(padded[0]).to_conllu()


def test_workers_stream_and_end_with_their_pipe(sr):
    before, docs = set(multiprocessing.active_children()), sr.pipe(itertools.repeat("Da." + " " * 40_000), jobs=2)
    assert len(list(itertools.islice(docs, 8))) == 8 and len(set(multiprocessing.active_children()) - before) == 2
    docs.close()
    assert set(multiprocessing.active_children()) <= before


def test_pairs_need_as_tuples_and_the_other_way_round(sr):
    for texts, options in (([("Da.", "id")], {}), (["Da"], {"as_tuples": True}), (["Da."], {"jobs": 0})):
        with pytest.raises(InputError):
            list(sr.pipe(texts, **options))
