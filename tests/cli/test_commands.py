"""The rules that every command shares: what it reads, and what it may write."""

import csv
import gzip
import io
import json
import os
import subprocess
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from lxml import etree

from hybridtag.cli import COMMANDS, cli
from hybridtag.formats import detection
from hybridtag.jobs import journal
from hybridtag.jobs import run as running
from hybridtag.lexicon.store import Lexicon

pytest.importorskip("pynini")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and devices")

TEXT = "Ivo je video žvrkuću u Novom Sadu. Ivo je video grad. " + "Crveni šešir pade. " * 3
WORDS = ["Ivo", "je", "video", "žvrkuću", "."]
CONLLU = "# sent_id = gold-1\n" + "".join(
    f"{n}\t{word}\t{word}\tNOUN\tNcfsn\t_\t_\t_\t_\tNER=O\n" for n, word in enumerate(WORDS, 1)
)
TEI = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><p>{}</p></body></text></TEI>\n'
MARKED_UP = {
    "conllu": CONLLU + "\n",
    "vertical": '<doc id="d">\n<s>\n' + "\n".join(WORDS) + "\n</s>\n</doc>\n",
    "tei": TEI.format("Ivo je <hi>video</hi> žvrkuću ."),
    "jsonl": json.dumps({"source": "web", "text": " ".join(WORDS)}) + "\n",
}
FILES = {
    "t.txt": TEXT,
    "gold.conllu": CONLLU,
    "p.conllu": CONLLU,
    "mine.dic": "žvrkuća,Nf\n",
    "forms.dic": "grad,.N:ms1q\n",
    "main.grammar": 'include "part.grammar"\nstage a = [X :place]\n',
    "part.grammar": "place = grad\n",
    "words.grammar": "stage a = [W <MOT>]\n",
    "Alphabet.txt": "Aa\nDd\nGg\nRr\n",
    "v.vec": "1 2\ngrad 0.5 0.5\n",
    "r.toml": 'name = "r"\n[[corpus]]\nname = "c"\ntrain = "gold.conllu"\n',
}
# Each command, and the files that it reads. Those marked with < may be standard input.
READS = {
    "tag t.txt --lexicon mine.dic --grammar main.grammar": "<t.txt mine.dic main.grammar part.grammar",
    "locate main.grammar t.txt --lexicon forms.dic --alphabet Alphabet.txt": (
        "<t.txt forms.dic main.grammar part.grammar Alphabet.txt"
    ),
    "suggest t.txt --lexicon forms.dic": "<t.txt forms.dic",
    "cluster t.txt --min-count 1 -c 2": "<t.txt",
    "embed v.vec --words t.txt": "v.vec <t.txt",
    "evaluate gold.conllu p.conllu --train t.txt --lexicon forms.dic": "<gold.conllu <p.conllu t.txt forms.dic",
    "lookup grad --lexicon forms.dic": "forms.dic",
    "export-lex forms.dic --text t.txt --alphabet Alphabet.txt": "forms.dic <t.txt Alphabet.txt",
    "build-lex forms.dic main.grammar": "forms.dic main.grammar part.grammar",
    "train r.toml --lexicon forms.dic": "r.toml gold.conllu forms.dic",
}
# A short run of each command that writes a file, and the name that it chooses in a folder.
WRITES = {
    "tag t.txt": "t.conllu",
    "locate main.grammar t.txt": "t.concord",
    "suggest t.txt --only compounds": "suggestions.dic",
    "cluster t.txt --min-count 1 -c 2": "clusters.paths",
    "embed v.vec": "embeddings.emb",
    "evaluate gold.conllu p.conllu": "scores.txt",
    "lookup grad": "readings.tsv",
    "export-lex forms.dic": "forms.dic",
    "build-lex forms.dic": "forms.lex",
}
READERS = [
    "tag --to units",
    "locate words.grammar --to tsv",
    "suggest --only words",
    "cluster --min-count 1 -c 2",
    "export-lex forms.dic --text",
]


def name_of(command):
    return command.split()[0]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        write(name, content)
    return tmp_path


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def redirected(arguments, stdin=os.devnull, stdout=os.devnull):
    """Run as under `< stdin >> stdout`, and give the status and the messages."""
    messages = io.StringIO()
    with (
        open(stdin) as source,
        open(stdout, "a") as sink,
        pytest.MonkeyPatch.context() as patch,
        redirect_stdout(sink),
        redirect_stderr(messages),
        pytest.raises(SystemExit) as stop,
    ):
        patch.setattr(sys, "stdin", source)
        cli.main(arguments)
    return stop.value.code, messages.getvalue()


def shell(line):
    program = f'hybridtag() {{ "{sys.executable}" -m hybridtag "$@"; }}; {line}'
    return subprocess.run(["sh", "-c", program], capture_output=True, text=True, timeout=300)


def test_the_tables_hold_every_command():
    assert set(map(name_of, READS)) == {*map(name_of, WRITES), "train"} == set(COMMANDS) - {"info", "warm"}


@pytest.mark.parametrize("command", READS, ids=name_of)
def test_no_name_for_an_input_makes_it_the_output(command, folder):
    os.mkdir("sub")
    os.symlink(".", "here")
    for marked in READS[command].split():
        file = marked.lstrip("<")
        os.symlink(file, f"soft-{file}")
        os.link(file, f"hard-{file}")
        # In a folder, the name that the command chooses leads to the input.
        chosen = {name_of(each): name for each, name in WRITES.items()} | {"export-lex": "dlf", "train": "words.bin"}
        os.mkdir(f"in-{file}")
        os.symlink(folder / file, f"in-{file}/{chosen[name_of(command)]}")
        before, arguments = contents(), command.split()
        names = [file, f"sub/../{file}", str(folder / file), f"here/{file}", f"soft-{file}", f"hard-{file}"]
        ways = [([*arguments, "-o", name], {}) for name in (*names, f"in-{file}/")]
        if name_of(command) == "evaluate":
            ways.append(([*arguments, "--html", file], {}))
        stream = {"embed": ["-o", "-"], "build-lex": ["-o", "-"], "train": ["-o", "model"]}.get(name_of(command), [])
        ways.append(([*arguments, *stream], {"stdout": file}))
        if marked[0] == "<":
            ways.append(([*("-" if each == file else each for each in arguments), "-o", file], {"stdin": file}))
        for way, streams in ways:
            assert redirected(way, **streams)[0] == 1, way
            status, message = redirected([*way, "--force"], **streams)
            assert (status, "would replace an input" in message) == (1, True), (way, message)
        assert contents() == before


def test_a_file_of_a_folder_or_a_model_is_an_input_too(run):
    write("lx/a.dic", FILES["forms.dic"])
    model = Path(__file__).parents[1] / "compatibility/format1"
    model = next(model.rglob("model.json")).parent
    for file in model.iterdir():
        write(f"model/{file.name}", file.read_bytes())
    before = contents()
    for line in (
        "build-lex lx -o lx/a.dic",
        "tag t.txt --lexicon lx -o lx/a.dic",
        "cluster lx -o lx/a.dic",
        *(f"tag t.txt -m model -o model/{file.name}" for file in model.iterdir()),
    ):
        assert "would replace an input" in run(*line.split(), "--force").stderr, line
    assert contents() == before


@pytest.mark.parametrize("command", WRITES, ids=name_of)
def test_only_a_commands_own_output_is_replaced_without_force(run, command):
    arguments = command.split()
    for _ in range(2):
        assert run(*arguments, "-o", "result").exit_code == 0
    result = Path("result").read_bytes()
    assert result
    sources = {"a.txt": "Prvi tekst.\n", "a.dic": "kuća,Nf\n", "a.tsv": "kuće\tkuća\tNcfsg\n"}
    for name, content in (sources | {f"a.{to}": content for to, content in MARKED_UP.items()}).items():
        refusal = run(*arguments, "-o", write(name, content))
        assert (refusal.exit_code, Path(name).read_text()) == (1, content)
        assert name in refusal.stderr and "--force" in refusal.stderr
    assert run(*arguments, "-o", "a.dic", "--force").exit_code == 0
    assert Path("a.dic").read_bytes() == result

    if b"HYBTAG" not in result[:8]:
        corrected = result[:-2] + b"x" + result[-1:]
        Path("result").write_bytes(corrected)
        refusal = run(*arguments, "-o", "result")
        assert (refusal.exit_code, Path("result").read_bytes()) == (1, corrected)
        assert "--force" in refusal.stderr
        assert [run(*arguments, "-o", "result", *force).exit_code for force in (["--force"], [])] == [0, 0]

    assert run(*arguments, "-o", "out/").exit_code == 0
    chosen = Path("out", WRITES[command])
    assert chosen.read_bytes() == result
    chosen.write_bytes(result + b"mine")
    refusal = run(*arguments, "-o", "out/")
    assert (refusal.exit_code, chosen.read_bytes()) == (1, result + b"mine")
    assert str(chosen) in refusal.stderr and "--force" in refusal.stderr
    assert (run(*arguments, "-o", "out/", "--force").exit_code, chosen.read_bytes()) == (0, result)


@pytest.mark.parametrize(
    "command",
    [
        *(f"tag t.txt --to {to}" for to in ("units", "vertical", "tei", "jsonl", "unitex", "html")),
        *(f"tag in.{to}" for to in MARKED_UP),
        *(f"tag in.{source} --to {to}" for source in MARKED_UP for to in ("conllu", "vertical", "jsonl")),
        *(f"locate main.grammar t.txt in.jsonl --to {to}" for to in ("concordance", "html", "text", "tsv", "xml")),
        "locate main.grammar t.txt --to xml",
        "evaluate gold.conllu p.conllu --json",
        "export-lex forms.dic --text t.txt --utf16",
    ],
)
def test_a_command_can_be_repeated_in_any_format(run, command):
    for to, content in MARKED_UP.items():
        write(f"in.{to}", content)
    assert [run(*command.split(), "-o", "out.gz").exit_code for _ in range(2)] == [0, 0]


def test_a_chosen_name_is_refused_before_any_work(run):
    assert run("build-lex", write("lx/mine.dic", FILES["mine.dic"]), "-o", "lx/mine.lex").exit_code == 0
    for name in ("c/a.txt", "c/dev.txt", "c/dev.conllu"):
        write(name, CONLLU if name.endswith("conllu") else TEXT)
    write("other.conllu", CONLLU.replace("Ivo", "Ana"))
    write("other.txt", "Sasvim druga priča.")
    before = contents()
    for line in (
        "export-lex lx/mine.lex -o lx/",
        "tag c/a.txt c/dev.txt -o c/",
        "tag -o c/a.txt c/dev.txt",
        "tag -o c/dev.conllu other.conllu",
        "locate main.grammar --to text -o other.txt t.txt",
    ):
        assert "--force" in run(*line.split()).stderr
    assert contents() == before


def test_a_model_joins_other_files_only_with_force(run):
    arguments = ("train", "--train", Path(write("corpora/a.conllu", CONLLU)).parent, "-o", "model")
    write("model/notes.txt", "mine")
    assert "--force" in run(*arguments).stderr
    assert run(*arguments, "--force").exit_code == 0
    assert Path("model/notes.txt").read_text() == "mine"
    assert [run("tag", "t.txt", "-m", "model", "-o", "out.conllu").exit_code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("command", [*(f"{each} -o" for each in WRITES), "evaluate gold.conllu p.conllu --html"])
def test_pipes_and_devices_are_written_to_and_files_compressed(run, command):
    arguments, received = command.split(), []
    assert run(*arguments, "plain").exit_code == run(*arguments, "packed.gz").exit_code == 0
    expected = Path("plain").read_bytes()
    assert gzip.decompress(Path("packed.gz").read_bytes()) == expected
    os.mkfifo("pipe")
    reader = threading.Thread(target=lambda: received.append(Path("pipe").read_bytes()), daemon=True)
    reader.start()
    assert run(*arguments, "pipe").exit_code == 0
    reader.join(10)
    assert received == [expected] and Path("pipe").is_fifo()
    assert run(*arguments, "/dev/stdout").stdout_bytes.startswith(expected)


def test_a_compressed_lexicon_opens(run):
    run("build-lex", "forms.dic", "-o", "forms.lex.gz")
    assert [entry.form for entry in Lexicon.open("forms.lex.gz").entries()] == ["grad"]
    assert "forms.lex.gz" in run("lookup", "grad", "--lexicon", "forms.lex.gz").stdout


@pytest.mark.parametrize("command", WRITES, ids=name_of)
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_standard_output_gets_a_message(command, monkeypatch):
    with open("/dev/full", "wb", buffering=0) as full, redirect_stderr(io.StringIO()) as messages:
        with redirect_stdout(io.TextIOWrapper(full)), pytest.raises(SystemExit) as stop:
            cli.main([*command.split(), "-o", "-"])
        assert stop.value.code == 1
    assert messages.getvalue().startswith("Error: <stdout>: cannot write: No space left")


@pytest.mark.parametrize(
    "line",
    [
        "evaluate gold.conllu p.conllu >/dev/full",
        "evaluate gold.conllu p.conllu >&-",
        "evaluate - p.conllu <&-",
        "--help >/dev/full",
    ],
)
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_broken_stream_ends_the_process_with_one_line(line):
    result = shell(f"hybridtag {line}")
    assert (result.returncode, result.stderr[:7], result.stderr.count("\n")) == (1, "Error: ", 1)


def test_linked_folders_are_read_once(run):
    for name in ("in/real/a.txt", "elsewhere/b.txt"):
        write(name, "Da.")
    for link, target in {"alias": "real", "far": "../elsewhere", "twice": "../elsewhere", "real/up": "../.."}.items():
        os.symlink(target, f"in/{link}")
    os.symlink("../in", "elsewhere/back")
    assert run("tag", "in", "-o", "out/").exit_code == 0
    assert sorted(map(str, Path("out").rglob("*.*"))) == ["out/far/b.conllu", "out/real/a.conllu"]


@pytest.mark.parametrize("command", [*READERS, "evaluate gold.conllu", "embed -o x.emb", "train -o m --train"])
def test_a_folder_without_files_is_an_error(run, command):
    write("empty/.hidden", "x")
    result = run(*command.split(), "empty")
    assert (result.exit_code, "empty: the folder holds no files" in result.stderr) == (1, True)


def test_a_run_is_not_resumed_with_another_included_grammar(run, monkeypatch):
    arguments = ("tag", "t.txt", write("u.txt", TEXT), "--grammar", "main.grammar", "-o", "out/")

    def interrupt(_):
        if Path("out/t.conllu").exists():
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(running, "CHECKPOINT_SECONDS", 1000)
        patch.setattr(journal.Journal, "clear", interrupt)
        assert run(*arguments).exit_code == 130
    os.rename("part.grammar", "kept")
    write("part.grammar", "place = selo | varoš\n")
    result = run(*arguments, "--resume")
    assert (result.exit_code, "part.grammar: this file has changed" in result.stderr) == (1, True)
    os.replace("kept", "part.grammar")
    assert run(*arguments, "--resume").exit_code == 0
    assert sorted(os.listdir("out")) == ["t.conllu", "u.conllu"]


@pytest.mark.parametrize(
    ("command", "name", "to"),
    [
        *(("tag t.txt", f"o.{end}", to) for end, to in {"xml": "tei", "html": "html", "vert": "vertical"}.items()),
        ("tag t.txt", "O.JSONL", "jsonl"),
        ("tag novel.xml", "o.conllu", "conllu"),
        ("tag novel.xml", "o.out", "tei"),
        ("locate main.grammar t.txt", "o.tsv", "tsv"),
        ("locate main.grammar t.txt", "o.html", "html"),
    ],
)
def test_the_outputs_name_decides_its_format(run, command, name, to):
    write("novel.xml", MARKED_UP["tei"])
    assert run(*command.split(), "-o", name).exit_code == 0
    assert Path(name).read_bytes() == run(*command.split(), "--to", to).stdout_bytes


@pytest.mark.parametrize("command", READERS, ids=name_of)
def test_marked_up_input_is_read_as_its_format_under_any_name(run, command):
    def words(*arguments, stdin=None):
        result = run(*command.split(), *arguments, "-l", "sr", stdin=stdin)
        assert result.exit_code == 0, result.stderr
        return [line.split("\t")[:4] for line in result.stdout.splitlines()]

    expected = words(write("plain.txt", " ".join(WORDS)))
    assert "žvrkuć" in str(expected)
    for content in MARKED_UP.values():
        assert words("-", stdin=content) == expected
    write("corpus/a.conll", MARKED_UP["conllu"].encode("utf-16"))
    assert words("corpus") == expected
    assert words(write("b.jsonl", json.dumps({"body": " ".join(WORDS)})), "--text-key", "body") == expected


def test_from_overrides_the_content(run):
    assert json.loads(run("tag", "--from", "text", "--to", "jsonl", stdin=CONLLU).stdout)["text"] == CONLLU


@pytest.mark.parametrize("to", ["unitex", "units", "html"])
def test_output_that_we_cannot_read_is_not_taken_for_prose(run, to):
    write("x.snt", run("tag", "t.txt", "--to", to).stdout)
    for command in ("tag", "suggest", "cluster"):
        result = run(command, "x.snt")
        assert (result.exit_code, result.stdout, "--from" in result.stderr) == (1, "", True)
    assert run("tag", "x.snt", "--from", "text").exit_code == 0


@pytest.mark.parametrize(
    "prose",
    [
        "# Naslov\n\nTekst.\n",
        "<3 te\n",
        "<Ivo> zdravo\n<Ana> ćao\n",
        "1\tDobar dan.\n2\tLaku noć.\n3\tZdravo svima.\n",
        "{a, b} je skup.\n",
        "i/ili da/ne\n",
        "Oznaka {S} deli rečenice, a {kuće,kuća.N} je reč.\n",
        "Jedna\nreč\npo\nredu\n",
        "[1] Vidi gore.\n",
    ],
)
def test_prose_is_not_taken_for_markup(prose):
    assert detection.detect(prose) == "text"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32", "utf-32-be"])
def test_bytes_that_are_no_text_get_a_message(run, encoding):
    write("a.txt", "Dobar dan.\n".encode(encoding))
    write("a.jsonl", ('{"text": "Dobar dan."}\n' * 3).encode(encoding))
    for command in [*(f"{each} a.txt" for each in READERS), "tag a.jsonl", "lookup dan --lexicon a.txt"]:
        result = run(*command.split(), "-o", "out")
        assert (result.exit_code, result.stderr.count("--encoding"), os.path.exists("out")) == (1, 1, False), command


@pytest.mark.parametrize("command", READERS[1:4], ids=name_of)
def test_a_bad_document_is_left_out(run, command):
    good = json.dumps({"id": "d", "text": TEXT}) + "\n"
    result = run(*command.split(), write("a.jsonl", "{bad\n" + good))
    assert (result.exit_code, "a.jsonl:1:" in result.stderr) == (1, True)
    assert result.stdout == run(*command.split(), write("b.jsonl", good)).stdout != ""


def test_locate_writes_well_formed_xml(run):
    write("a.txt", "Jedan\fgrad\x1b & <drugi>\uffff")
    fragment = run("locate", "main.grammar", "a.txt", "--to", "xml").stdout
    assert etree.fromstring(f"<r>{fragment}</r>").findtext("csc/form") == "grad"
    for inputs in (["a.txt"], ["a.txt", write('"b".txt', TEXT)]):
        assert run("locate", "main.grammar", *inputs, "-o", "out.xml").exit_code == 0
        assert len(etree.parse("out.xml").findall(".//csc")) == len(inputs)


def test_locates_cells_stay_text(run):
    write("any.grammar", "stage a = [X <TOKEN> grad]")
    write("=a.jsonl", json.dumps({"text": '"grad =grad -grad @ grad'}))
    table = run("locate", "any.grammar", "=a.jsonl", "--to", "tsv").stdout
    rows = list(csv.DictReader(io.StringIO(table), delimiter="\t"))
    assert [row["text"] for row in rows] == ['"grad', "'=grad", "'-grad", "'@ grad"]
    assert {row["doc"] for row in rows} == {"'=a.1"}
    lines = run("locate", "any.grammar", "=a.jsonl", "--width", 6).stdout.splitlines()
    assert len(lines) == 4 and not any(cell.startswith(tuple('"=-@')) for line in lines for cell in line.split("\t"))


def test_locate_and_suggest_find_the_language(run):
    slovene = "Včeraj sem bil doma, ker je deževalo in nisem hotel v žvrkučo. Tudi danes bom ostal v hiši."
    lines = [{"id": "sl", "text": slovene}, {"id": "sr", "lang": "sr", "text": "Bio sam u kući."}]
    write("a.jsonl", "\n".join(map(json.dumps, lines)))
    table = run("locate", write("g.grammar", "stage a = [X <hiša.N> | <kuća.N>]"), "a.jsonl", "--to", "tsv").stdout
    assert [line.split("\t")[2::2] for line in table.splitlines()[1:]] == [["hiši", "sl"], ["kući", "sr"]]
    result = run("suggest", "a.jsonl")
    assert result.stdout == run("suggest", "-l", "sl", stdin=slovene).stdout != ""
    assert "left out (1)" in result.stderr
