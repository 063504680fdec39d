import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from lxml import etree

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_who_is_mentioned_most(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["mentions.py", str(EXAMPLES / "articles")])
    runpy.run_path(str(EXAMPLES / "mentions.py"))
    rows = capsys.readouterr().out.splitlines()
    assert rows == ["4\tIvo Andrić", "3\tNikola Tesla", "2\tMiroslav Krleža", "1\tMiloš Crnjanski"]


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_a_concordancers_corpus_has_its_subcorpora(tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["sh", EXAMPLES / "concordancer.sh", EXAMPLES / "crawl.jsonl", tmp_path / "corpus.vert"]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    corpus = etree.fromstring(b"<corpus>" + (tmp_path / "corpus.vert").read_bytes() + b"</corpus>")
    found = [(doc.get("lang"), doc.get("source"), doc.get("year")) for doc in corpus]
    assert found == [("sr", "dnevnik", "2023"), ("hr", "portal", "2024"), ("sl", "portal", "2024")]
