"""`hybridtag warm`, with a short list of commands in place of its own."""

import subprocess
import sys

SCRIPT = """
import sys
from hybridtag.cli import main, warm
arguments = sys.argv[1:]
warm._commands = lambda folder: [arguments]
sys.argv[1:] = ["warm"]
main()
"""


def warm(*arguments):
    return subprocess.run([sys.executable, "-c", SCRIPT, *map(str, arguments)], capture_output=True, text=True)


def test_training_prints_neither_its_log_nor_its_card(tmp_path):
    corpus = tmp_path / "a.conllu"
    corpus.write_text("1\tPas\tpas\tNOUN\t_\t_\t_\t_\t_\t_\n2\tlaje\tlajati\tVERB\t_\t_\t_\t_\t_\t_\n\n" * 20)
    result = warm("train", "--train", corpus, "-o", tmp_path / "model")
    assert (tmp_path / "model" / "CARD.md").exists()
    assert (result.returncode, result.stdout) == (0, "")
    assert all("kernels" in line for line in result.stderr.splitlines())


def test_a_command_that_fails_is_reported(tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"body": "Pas laje."}\n')
    result = warm("tag", tmp_path / "bad.jsonl")
    assert result.returncode == 1
    assert "bad.jsonl" in result.stderr
