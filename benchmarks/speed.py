"""Times every feature as a whole process on one core, beside UDPipe in the same run.

    python benchmarks/speed.py --shared ../shared                  # the headline: a million tokens to CoNLL-U
    python benchmarks/speed.py --shared ../shared -l sr -l sl all  # or name some of the groups

Prints a Markdown table of CPU time and peak memory. `--shared` holds data/, peers/hbs.udpipe and unitex/oracle/.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import click
from inputs import Inputs
from ufal import udpipe

from hybridtag.resources import FAMILY, GRAMMARS, LEXICONS

MILLION = 1_000_000
EXAMPLES = Path(__file__).parents[1] / "examples"

PIPE = """import sys, hybridtag
for doc in hybridtag.load(sys.argv[1]).pipe(open(sys.argv[2], encoding="utf-8")):
    {}"""
TWEETS = """import json, sys, time, hybridtag
tagger, texts = hybridtag.load(sys.argv[1]), json.load(open(sys.argv[2]))
tagger("Zdravo, 5 dana u Beogradu!")
start = time.process_time()
for text in texts:
    tagger(text).tokens
print(f"{len(texts):,} calls, {1000 * (time.process_time() - start) / len(texts):.2f} ms each", file=sys.stderr)"""


class Case(NamedTuple):
    name: str
    tokens: int
    arguments: list[object]  # of hybridtag, or of Python if they start with -c
    environment: tuple[tuple[str, str], ...] = ()


def tag(inputs: Inputs, name: str, size: int, *options: object, source: str | None = None) -> Case:
    path, tokens = inputs.text(size)
    return Case(name, tokens, ["tag", "-l", inputs.lang, inputs.converted(size, source) if source else path, *options])


def headline(inputs: Inputs) -> Iterator[Case]:
    yield tag(inputs, "text to CoNLL-U", MILLION)


def sizes(inputs: Inputs) -> Iterator[Case]:
    yield Case("`--help`", 0, ["--help"])
    yield tag(inputs, "one sentence", 0)
    yield tag(inputs, "the first run", 0)._replace(
        environment=(("NUMBA_CACHE_DIR", tempfile.mkdtemp(dir=inputs.work)),)
    )
    yield from (tag(inputs, "text to CoNLL-U", size) for size in (MILLION // 10, 10 * MILLION))


def formats(inputs: Inputs) -> Iterator[Case]:
    for to in ("units", "vertical", "jsonl", "tei", "unitex", "html"):
        yield tag(inputs, f"text to {to}", MILLION, "--to", to)
    for source in ("conllu", "vert", "jsonl", "xml"):
        yield tag(inputs, f".{source} in and out", MILLION, source=source)


def options(inputs: Inputs) -> Iterator[Case]:
    yield tag(inputs, "`--confidence`", MILLION, "--confidence")
    yield tag(inputs, "`--lexicon`", MILLION, "--lexicon", EXAMPLES / "mine.dic")
    yield tag(inputs, "`--grammar`", MILLION, "--grammar", EXAMPLES / "drugs.grammar")
    yield tag(inputs, "`--rescore`", MILLION // 2, "--rescore")


def api(inputs: Inputs) -> Iterator[Case]:
    path, tokens = inputs.text(MILLION)
    for name, use in (("", "pass"), (", `.tokens`", "doc.tokens"), (", `.entities`", "doc.entities")):
        yield Case(f"`pipe()`{name}", tokens, ["-c", PIPE.format(use), inputs.lang, path])
    path, tokens = inputs.tweets(10_000)
    yield Case("tweets one by one", tokens, ["-c", TWEETS, inputs.lang, path])


def commands(inputs: Inputs) -> Iterator[Case]:
    """Those that read text run on two sizes, to show how their time grows."""
    lang, family, work = ["-l", inputs.lang], FAMILY[inputs.lang], inputs.work
    graph = inputs.data.parent / "unitex/oracle/d04-sr-pp/graphs/main.grf"
    for path, tokens in map(inputs.text, (MILLION // 10, MILLION)):
        yield Case("`locate`, the entity cascade", tokens, ["locate", *lang, GRAMMARS / family, path])
        if family == "hbs":
            yield Case("`locate`, a Unitex graph", tokens, ["locate", *lang, graph, path])
        yield Case(
            "`export-lex --text`", tokens, ["export-lex", *lang, "--text", path, "-o", tempfile.mkdtemp(dir=work)]
        )
        yield Case("`suggest`", tokens, ["suggest", *lang, path])
        yield Case("`cluster`", tokens, ["cluster", path])
        tagged = path.with_suffix(".tagged.conllu")
        run(Case("", 0, ["tag", *lang, path, "-o", tagged]))
        yield Case("`evaluate`", tokens, ["evaluate", tagged, tagged])
    yield Case("`build-lex`, the bundled sources", 0, ["build-lex", *lang, LEXICONS / family, "-o", work / "all.lex"])
    yield Case("`export-lex`, the bundled lexicon", 0, ["export-lex", *lang])
    news = inputs.data / "corpora" / f"{inputs.lang}-news" / "train.conllu.gz"
    yield Case("`train`, the news corpus", 0, ["train", *lang, "--train", news, "-o", work / "model"])


GROUPS: dict[str, Callable[[Inputs], Iterator[Case]]] = {
    group.__name__: group for group in (headline, sizes, formats, options, api, commands)
}


def run(case: Case) -> tuple[float, float, str]:
    """CPU seconds, peak megabytes, and the last line of standard error."""
    command = [sys.executable, *([] if case.arguments[0] == "-c" else ["-m", "hybridtag"]), *map(str, case.arguments)]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | dict(case.environment)
    with tempfile.NamedTemporaryFile("r") as report:
        # GNU time measures from a small process: a child of this one would inherit its peak memory.
        timed = ["time", "-f", "%U %S %M", "-o", report.name, *command]
        done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=environment)
        if done.returncode:
            raise click.ClickException(f"{case.name} failed: {done.stderr}")
        user, system, kilobytes = map(float, report.read().split())
    return user + system, kilobytes / 1000, done.stderr.strip().rpartition("\n")[2]


def udpipe_rate(model: Path, inputs: Inputs) -> float:
    """Tokens a second on 50,000 ready-cut tokens, without the time to load the model."""
    loaded, text = udpipe.Model.load(str(model)), inputs.latin_vertical(50_000)
    pipeline = udpipe.Pipeline(loaded, "vertical", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE, "conllu")
    start = time.process_time()
    pipeline.process(text)
    return len(text.split()) / (time.process_time() - start)


@click.command(help=__doc__)
@click.argument("groups", nargs=-1, type=click.Choice([*GROUPS, "all"]))
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("-l", "--lang", "langs", multiple=True, default=["sr"], type=click.Choice(list(FAMILY)))
def main(groups: tuple[str, ...], shared: Path, langs: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as work:
        peer = udpipe_rate(shared / "peers" / "hbs.udpipe", Inputs(shared / "data", Path(work), "sr"))
        print(f"UDPipe: {peer:,.0f} tokens/s\n")
        print("| Language | Work | Tokens | CPU s | Tokens/s | × UDPipe | Peak MB |\n|---|---|--:|--:|--:|--:|--:|")
        for lang in langs:
            inputs = Inputs(shared / "data", Path(work), lang)
            run(tag(inputs, "compiling the kernels", 0))
            for group in GROUPS if "all" in groups else groups or ["headline"]:
                for case in GROUPS[group](inputs):
                    seconds, megabytes, remark = run(case)
                    name = f"{case.name}: {remark}" if case.arguments[0] == "-c" and remark else case.name
                    rate, counts = case.tokens / seconds, f"| {seconds:.2f} | |"
                    if case.tokens > 99:
                        counts = f"{case.tokens:,} | {seconds:.2f} | {rate:,.0f} | {rate / peer:.1f}"
                    print(f"| {lang} | {name} | {counts} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
