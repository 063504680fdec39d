"""Documents keep their metadata and their own keys between JSONL, vertical and CoNLL-U."""

import itertools
import json

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from hybridtag.formats import metadata

NAMES = {"jsonl": "in.jsonl", "vertical": "in.vert", "conllu": "in.conllu"}
OWN = {"id": "n 1", "lang": "sr-Latn", "source": '"Glas"', "title": ' A <b> & "c"\n\tC:\\new ', "izdavač": "", "n": "7"}


def fields(line):
    return {key: value for key, value in json.loads(line).items() if isinstance(value, str)}


@pytest.mark.parametrize("route", [*itertools.product(NAMES, repeat=2)], ids="-".join)
def test_metadata_survives_every_route(tag, route):
    documents = [{**OWN, "text": "Pas spava."}, {"id": "b", "lang": "hr", "date": "2024-05-05", "text": "Da."}]
    content, source = "\n".join(map(json.dumps, documents)), "jsonl"
    for to in (*route, "jsonl"):
        content, source = tag(content, "--to", to, name=NAMES[source]), to
    for line, document in zip(content.splitlines(), documents, strict=True):
        assert fields(line) | {"text": fields(line)["text"].strip()} == document
        assert line.count('"lang"') == 1


def test_scalars_become_attributes_and_comments_as_they_were_written(tag):
    line = '{"id":7,"lang":"sr","price":1.10,"ok":true,"none":null,"tags":["a"],"text":"Da."}'
    assert tag(line, "--to", "vertical", name="in.jsonl").startswith('<doc id="7" lang="sr" price="1.10" ok="true">\n')
    (sentence,) = conllu.parse(tag(line, "--to", "conllu", name="in.jsonl"))
    assert [*sentence.metadata.items()][:3] == [("newdoc id", "7"), ("meta::lang", "sr"), ("meta::price", "1.10")]


def test_keys_that_are_no_names_keep_their_values(tag):
    keys = ["first seen", "first_seen", "2nd", "", "dc:title", "a=b", "a\nb", 'x"><y', "m²", "xmlns", "наслов"]
    line = json.dumps({key: str(number) for number, key in enumerate(keys)} | {"lang": "sr", "text": "Da."})
    attributes = dict(etree.fromstring(tag(line, "--to", "vertical", name="in.jsonl")).attrib)
    assert list(attributes.values())[2:] == [str(number) for number in range(len(keys))]
    assert list(attributes)[2:5] + list(attributes)[-1:] == ["first_seen_2", "first_seen", "_2nd", "наслов"]
    again = fields(tag(tag(line, "--to", "conllu", name="in.jsonl"), "--to", "jsonl", name="in.conllu"))
    assert list(again.values())[2:-1] == [str(number) for number in range(len(keys))]


@given(st.text('"\\n\n\u2028 ač=\U000e0001'), st.integers(0, 3))
def test_any_value_comes_back_from_one_comment_line(value, depth):
    for _ in range(depth):
        value = json.dumps(value)
    assert metadata.from_comments(metadata.as_comments([("k", value)]).splitlines()) == [("k", value)]


def test_vertical_attributes_as_people_write_them(tag):
    given = (
        '<doc xml:id=\'a\' year=1999\ttext="x" entities="3">\n<text xml:lang="sr" by = \'&#268;\'>\nDa\n</text>\n</doc>'
    )
    expected = {"id": "a", "lang": "sr", "year": "1999", "input_text": "x", "input_entities": "3", "by": "Č"}
    assert fields(tag(given, "--to", "jsonl", name="in.vert")) == expected | {"text": "Da\n\n"}


def test_long_metadata_fits_the_lines_of_cwb_and_comes_back(tag):
    own = {"id": "a", "lang": "sr", "abstract": 'Čaj & "kafa"\n' * 2000, "date": "2024"}
    output = tag(json.dumps(own | {"text": "Da."}), "--to", "vertical", name="in.jsonl")
    assert max(map(len, output.encode().split(b"\n"))) < 4096
    assert etree.fromstring(output).get("date") == "2024"
    assert own.items() <= fields(tag(output, "--to", "jsonl", name="in.vert")).items()


@pytest.mark.parametrize(
    "own",
    [
        {"entities": {"hashtags": ["x"]}, "input_entities": 1},
        {"entities": [], "sentences": []},
        {"entities": [{"start": 0, "end": 3, "text": "Ivo", "type": "GOLD", "lemma": "Ivo"}]},
        {"sentences": [{"start": 0, "end": 3, "tokens": ["Ivo"]}], "nested": True, "compounds": None},
    ],
)
def test_a_users_keys_are_set_aside_and_ours_are_replaced(tag, own):
    output = tag(json.dumps({"text": "Živi u Novom Sadu.", **own})[:-1] + ', "n": 1.10}', name="in.jsonl")
    document = json.loads(output)
    assert [value for key, value in document.items() if key.startswith("input_")] == list(own.values())
    assert document["entities"][0]["lemma"] == "Novi Sad"
    again = tag(output, name="in.jsonl")
    assert json.loads(again) == document and "1.10" in again
    assert tag(again, name="in.jsonl") == again


def test_a_list_that_a_user_put_into_our_output_is_kept(tag):
    document = json.loads(tag('{"text": "Živi u Novom Sadu."}', name="in.jsonl"))
    again = json.loads(tag(json.dumps(document | {"entities": ["mine"]}), name="in.jsonl"))
    assert again == document | {"input_entities": ["mine"]}


def test_the_text_may_stand_under_another_key(tag):
    line = '{"body": "Pas spava.", "text": "short", "lang": "sr"}'
    document = json.loads(tag(line, "--text-key", "body", name="in.jsonl"))
    assert (document["text"], document["sentences"][0]["end"]) == ("short", 10)
    assert 'lang="sr" text="short">' in tag(line, "--text-key", "body", "--to", "vertical", name="in.jsonl")
    assert "--text-key" in tag('{"body": "Da."}', name="in.jsonl", exit_code=1).stderr


def test_joined_conllu_files_keep_their_languages(tag):
    sentence = "1\tDa" + "\t_" * 8 + "\n\n"
    output = tag(f"# meta::lang = hr\n{sentence * 2}# meta::lang = sr\n{sentence}", "--to", "jsonl", name="in.conllu")
    documents = [json.loads(line) for line in output.splitlines()]
    assert [(d["id"], d["lang"], len(d["sentences"])) for d in documents] == [("in", "hr", 2), ("in.1", "sr", 1)]
