import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridtag.text.cells import csv_cell

TEXT = "Ivo Andrić živi u Novom Sadu od 5. maja. Razgovarali smo sa Andrićem.\n\n"


def table(output):
    assert output.startswith("\ufeffdoc,start,end,text,type,lemma,entity,value\r\n")
    return list(csv.DictReader(io.StringIO(output[1:], newline="")))


def test_a_row_for_each_mention(tag):
    rows = table(tag(TEXT, "--to", "entities"))
    assert all(TEXT[int(row["start"]) : int(row["end"])] == row["text"] and row["doc"] == "in" for row in rows)
    assert [(row["type"], row["lemma"], row["entity"]) for row in rows] == [
        ("PER", "Ivo Andrić", "Ivo Andrić"),
        ("LOC", "Novi Sad", "Novi Sad"),
        ("TIME", "5. maja", ""),
        ("PER", "Andrić", "Ivo Andrić"),
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_table_jsonl_and_the_api_agree_on_long_documents(tag, tagger, jobs):
    texts = ["Andrić spava.", TEXT + "Pada kiša i duva jak vetar. " * 8000 + "Pitali smo Andrića.", "", TEXT]
    lines = "\n".join(json.dumps({"id": number, "text": text}) for number, text in enumerate(texts))
    keys = ("start", "end", "text", "type", "lemma", "entity")
    expected = [
        [str(number), *[str(getattr(each, key) or "") or "0" * (key == "start") for key in keys]]
        for number, doc in enumerate(tagger.pipe(texts))
        for each in doc.entities
    ]
    rows = table(tag(lines, "--to", "entities", "-j", jobs, name="in.jsonl"))
    assert [[row[key] for key in ("doc", *keys)] for row in rows] == expected
    docs = map(json.loads, tag(lines, "-j", jobs, name="in.jsonl").splitlines())
    assert [
        [str(doc["id"]), *[str(each.get(key, "")) for key in keys]] for doc in docs for each in doc["entities"]
    ] == expected
    assert [row["entity"] for row in rows if row["text"] in ("Andrić", "Andrića")] == ["Andrić", "Ivo Andrić"]


def test_a_document_s_id_is_no_formula(tag):
    rows = table(tag(json.dumps({"id": '=HYPERLINK("x"),1', "text": TEXT}), "--to", "entities", name="in.jsonl"))
    assert {row["doc"] for row in rows} == {'\'=HYPERLINK("x"),1'}


@given(st.text('=+-@;,"\t\r\n a1'))
def test_a_cell_keeps_its_text_and_is_never_computed(text):
    (cell, last), *others = csv.reader(io.StringIO(csv_cell(text) + ",x\r\n", newline=""))
    assert (cell.replace("'", ""), last, others) == (text, "x", [])
    assert not [part for part in cell.split(";") if re.match(r"\s*(=|[-+@].*a)", part)]
