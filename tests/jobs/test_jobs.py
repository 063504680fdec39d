import gzip
import json
import lzma
import os
import random
import signal
import subprocess
import sys

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from hybridtag.jobs import progress, steps

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and links")
WORDS = "Ivo Marić je u Novom Sadu 5. maja video red vožnje , a zatim otišao kući . Она ради ! (100 dinara)"
# Checkpoints after every small batch, and `stop` in place of the fourth.
STOPPING = """
import os, signal
from hybridtag.cli import main
from hybridtag.jobs import journal, run, steps
run.CHECKPOINT_SECONDS, steps.BATCH_SIZE, save = 0, 15_000, journal.Journal.save
def save_and_stop(self, state, saves=[]):
    saves.append(state)
    if len(saves) == 4:
        {stop}
    save(self, state)
journal.Journal.save = save_and_stop
main()
"""


def prose(words, seed=0):
    return " ".join(random.Random(seed).choices(WORDS.split(), k=words)) + "\n"


def documents(count, words):
    return "".join(json.dumps({"text": prose(words, seed)}) + "\n" for seed in range(count))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty working folder, and batches small enough for short inputs to fill several."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(steps, "BATCH_SIZE", 15_000)
    return tmp_path


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def stopped(stop, *arguments):
    # A test run started in the background ignores Ctrl-C, and so would its children.
    listening = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    command = [sys.executable, "-c", listening + STOPPING.format(stop=stop), "tag", *arguments]
    return subprocess.run(command, capture_output=True, text=True, start_new_session=True, timeout=120)


@pytest.mark.parametrize("to", ["conllu", "jsonl", "tei"])
def test_jobs_and_batch_size_do_not_change_the_bytes(run, folder, monkeypatch, to):
    write(folder, {"a.txt": prose(18_000), "b.jsonl": documents(40, 150), "c.txt": "Kraj."})
    command = ("tag", "a.txt", "b.jsonl", "c.txt", "--to", to, "--offsets")
    expected = run(*command).stdout
    assert "Kraj" in expected[-1000:]
    assert run(*command, "-j", 2).stdout == expected
    monkeypatch.setattr(steps, "BATCH_SIZE", 10**6)
    assert run(*command).stdout == expected


@settings(max_examples=4, phases=[Phase.generate])
@given(st.lists(st.text() | st.sampled_from(WORDS.split()), min_size=20), st.integers(1, 500), st.integers(2, 3))
def test_any_texts_give_the_same_bytes_in_any_batches(run, texts, batch_size, jobs):
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    expected = run("tag", "--from", "jsonl", stdin=lines).stdout_bytes
    assert expected.count(b"\n") == len(texts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(steps, "BATCH_SIZE", batch_size)
        assert run("tag", "--from", "jsonl", "-j", jobs, stdin=lines).stdout_bytes == expected


def test_a_folder_is_mirrored_and_a_bad_file_left_out(run, folder):
    files = {"a.txt": "Da.", "deep/b.txt.gz": gzip.compress(b"Ne."), "c.jsonl.xz": lzma.compress(b'{"text": "Da"}')}
    write(folder / "in", files | {"bad.txt": b"\xe8a\xe8ak", "empty.txt": "", ".hidden": "x"})
    for _ in range(2):
        result = run("tag", "in", "-o", "in/out", "--force")
        assert result.exit_code == 1
        assert "bad.txt:1: not valid utf-8" in result.stderr
        assert names(folder / "in/out") == ["a.conllu", "c.jsonl.xz", "deep/b.conllu.gz", "empty.conllu"]
    assert gzip.decompress((folder / "in/out/deep/b.conllu.gz").read_bytes()).decode() == run("tag", stdin="Ne.").stdout
    assert json.loads(lzma.decompress((folder / "in/out/c.jsonl.xz").read_bytes()))["sentences"]


def test_a_long_document_that_goes_bad_is_taken_back(run, folder):
    write(folder, {"a.txt": "Da.", "bad.txt": prose(60_000).encode() + b"\xe8a", "c.txt": "Ne.", "old.conllu": "old"})
    result = run("tag", "a.txt", "bad.txt", "missing.txt", "c.txt", "-o", "out.conllu")
    assert result.exit_code == 1
    assert "missing.txt: cannot read" in result.stderr
    assert (folder / "out.conllu").read_text() == run("tag", "a.txt", "c.txt").stdout
    assert run("tag", "bad.txt", "-o", "old.conllu").exit_code == 1
    assert (folder / "old.conllu").read_text() == "old"
    streamed = run("tag", "bad.txt", "c.txt", "--to", "jsonl").stdout_bytes.splitlines()
    assert [json.loads(line)["id"] for line in streamed] == ["bad", "c"]


@posix
def test_an_input_is_never_replaced(run, folder):
    write(folder, {"in/a.vert": "Da\n"})
    (folder / "soft").symlink_to("in/a.vert")
    (folder / "hard").hardlink_to("in/a.vert")
    for arguments in (("in/a.vert", "-o", "soft"), ("in/a.vert", "-o", "hard"), ("in", "-o", "in")):
        result = run("tag", *arguments)
        assert (result.exit_code, (folder / "in/a.vert").read_text()) == (1, "Da\n")
        assert "would replace an input" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        (("a.txt", "-o", "nowhere/out.conllu"), 1, "create its folder"),
        (("a.txt", "a.conllu", "-o", "out/"), 1, "would both be written"),
        (("a.txt", "--encoding", "klingon"), 1, "unknown encoding"),
        (("a.txt", "a.xml"), 2, "different formats"),
        (("a.xml", "a.xml"), 2, "give -o a folder"),
        (("a.txt", "--resume"), 2, "--resume needs"),
    ],
)
def test_plans_that_cannot_work_are_refused(run, folder, arguments, exit_code, message):
    write(folder, {"a.txt": "Da.", "a.conllu": "", "a.xml": "<p/>"})
    result = run("tag", *arguments)
    assert (result.exit_code, names(folder)) == (exit_code, ["a.conllu", "a.txt", "a.xml"])
    assert message in result.stderr


@posix
@pytest.mark.parametrize(
    ("stop", "exit_code", "output", "message"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", -9, "out.conllu.gz", ""),
        ("os.killpg(0, signal.SIGINT)", 130, "out/", "--resume"),
        ("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))", 1, "out.conllu", "cannot write"),
    ],
    ids=["kill -9", "Ctrl-C", "no room"],
)
def test_a_stopped_run_resumes_to_the_same_bytes(run, folder, monkeypatch, stop, exit_code, output, message):
    write(folder, {"in/a.txt": "Da.", "in/b.jsonl": "{bad\n" + documents(60, 300), "in/c.txt": prose(100)})
    arguments = ("in", "--to", "conllu", "-o")
    result = stopped(stop, *arguments, output, "-j", "2")
    assert (result.returncode, "Traceback" in result.stderr) == (exit_code, False)
    assert message in result.stderr
    assert not (folder / output).is_file() and not (folder / "out/b.conllu").exists()
    assert "other inputs or options" in run("tag", *arguments, output, "--resume", "--offsets").stderr

    tokens = []
    monkeypatch.setattr(progress.Progress, "advance", lambda self, count, _: tokens.append(count))
    assert run("tag", *arguments, output, "--resume").exit_code == 1  # for the bad line, before the stop
    resumed_tokens = sum(tokens)
    (folder / "whole").mkdir()
    run("tag", *arguments, f"whole/{output}")
    assert resumed_tokens < sum(tokens) - resumed_tokens
    written = [name for name in names(folder) if not name.startswith(("in/", "whole/"))]
    assert written == names(folder / "whole")
    assert all((folder / name).read_bytes() == (folder / "whole" / name).read_bytes() for name in written)


@posix
def test_a_closed_pipe_ends_quietly(folder):
    write(folder, {"a.txt": prose(20_000)})
    command = [sys.executable, "-m", "hybridtag", "tag", "a.txt", "-j", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"# ")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_progress_shows_speed_and_time_left(capsys):
    bar = progress.Progress(total_bytes=1000, shown=True)
    bar.advance(30_000, 250)
    bar.advance(30_000, 500)
    bar.say("Error: one")
    shown = capsys.readouterr().err
    bar.close()
    assert all(part in shown for part in ("50%", "60,000 tokens", "tokens/s", "left", "Error: one"))


@posix
def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed(run, folder, monkeypatch):
    distributed = pytest.importorskip("distributed")
    write(folder, {"in.jsonl": documents(140, 300)})
    expected = run("tag", "in.jsonl", "--to", "conllu").stdout
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, local_directory=folder, **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        victim, batches = min(client.run(os.getpid).values()), []

        def advance(*_):
            batches.append(None)
            if len(batches) == 7:
                os.kill(victim, signal.SIGKILL)

        monkeypatch.setattr(progress.Progress, "advance", advance)
        result = run("tag", "in.jsonl", "--to", "conllu", "--scheduler", cluster.scheduler_address)
    assert (result.exit_code, result.stdout) == (0, expected)
    assert len(batches) >= 14
