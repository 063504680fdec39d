"""Times every feature as a whole process on one core, beside UDPipe in the same run.

\b
    python benchmarks/speed.py --shared DIR                  # the headline: a million tokens to CoNLL-U
    python benchmarks/speed.py --shared DIR --against OLD    # the same, beside a checkout of another version
    python benchmarks/speed.py --shared DIR -l sr -l sl all  # every group but `scaling`; or name some
    python benchmarks/speed.py --shared DIR --tokens 0 --tokens 10000000 all  # one sentence, and a large text
    python benchmarks/speed.py --shared DIR scaling          # every command on an input and on ten times as much

Prints Markdown tables of CPU time and peak memory. `--shared` holds data/, peers/hbs.udpipe and unitex/oracle/.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import click
from inputs import SOURCES, Inputs
from ufal import udpipe

from hybridtag.core.resources import GRAMMARS, LEXICONS
from hybridtag.formats import OUTPUTS
from hybridtag.languages import FAMILY

MILLION = 1_000_000
EXAMPLES = Path(__file__).parents[1] / "examples"
DICTIONARY, GRAMMAR = str(EXAMPLES / "mine.dic"), str(EXAMPLES / "drugs.grammar")
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}

PIPE = """import sys, hybridtag
for doc in hybridtag.load(sys.argv[1], **{}).pipe(open(sys.argv[2], encoding="utf-8")):
    {}"""
TWEETS = """import json, sys, time, hybridtag
tagger, texts = hybridtag.load(sys.argv[1], **{}), json.load(open(sys.argv[2]))
tagger("Zdravo, 5 dana u Beogradu!").{}
start = time.process_time()
for text in texts:
    tagger(text).{}
print(f"{{1000 * (time.process_time() - start) / len(texts):.2f}} ms a call", file=sys.stderr)"""


class Case(NamedTuple):
    name: str
    tokens: int  # or words, or lemmas
    arguments: list[object]  # of hybridtag, or of Python if they start with -c
    cache_in: Path | None = None  # where each run gets an empty cache of kernels
    environment: tuple[tuple[str, str], ...] = ()
    by_clock: bool = False  # the elapsed time counts, and not the CPU's


def tag(inputs: Inputs, name: str, size: int, *options: object, source: str | None = None) -> Case:
    path, tokens = inputs.text(size)
    return Case(name, tokens, ["tag", "-l", inputs.lang, inputs.converted(size, source) if source else path, *options])


def headline(inputs: Inputs, size: int, against: Path | None) -> Iterator[Case]:
    """Natively, and with numba held to AVX2."""
    versions = {"": {}} | ({f", {against.name}": {"PYTHONPATH": str(against.absolute())}} if against else {})
    for processor, held in {"": {}, ", AVX2": AVX2}.items():
        for version, path in versions.items():
            case = tag(inputs, f"text to CoNLL-U{version}{processor}", size)
            yield case._replace(environment=tuple((held | path).items()))


def formats(inputs: Inputs, size: int) -> Iterator[Case]:
    for to in [name for name in OUTPUTS if name != "conllu"]:
        yield tag(inputs, f"text to {to}", size, "--to", to)
    if inputs.lang == "sr":
        yield tag(inputs, "Cyrillic text to CoNLL-U", size, source="cyrillic.txt")
    for source, name in SOURCES.items():
        yield tag(inputs, f"{name} in and out", size, source=source)


def options(inputs: Inputs, size: int) -> Iterator[Case]:
    users = (["--lexicon", DICTIONARY], ["--grammar", GRAMMAR], ["--names", inputs.watch_list()])
    for option, *values in (["--confidence"], *users, ["--normalise"], ["--rescore"], ["--parse"]):
        yield tag(inputs, f"`{option}`", size, option, *values)
    yield tag(inputs, "`-l auto`", size, "-l", "auto")


def documents(inputs: Inputs, size: int) -> Iterator[Case]:
    """Each sentence is a document."""
    for to in ("conllu", "jsonl"):
        yield tag(inputs, f"one-sentence documents to {to}", size, "--to", to, source="short.jsonl")
    path, tokens = inputs.converted(size, "short.txt"), inputs.text(size)[1]
    for use in ("", ".tokens", ".entities", ".render('conllu')", ".render('jsonl')"):
        script = PIPE.format({}, f"doc{use}")
        yield Case(f"`pipe()` of sentences, `doc{use}`", tokens, ["-c", script, inputs.lang, path])


def jobs(inputs: Inputs, size: int) -> Iterator[Case]:
    for name, source in {"one file": None, "one-sentence documents": "short.jsonl"}.items():
        for count in (1, 2):
            yield tag(inputs, f"{name}, `-j {count}`, elapsed", size, "-j", count, source=source)._replace(
                by_clock=True
            )


def api(inputs: Inputs, size: int) -> Iterator[Case]:
    """`pipe()` gets each line as a text."""
    path, tokens = inputs.text(size)
    for use in ("", ".tokens", ".entities", ".render('conllu')", ".render('tei')"):
        yield Case(f"`pipe()`, `doc{use}`", tokens, ["-c", PIPE.format({}, f"doc{use}"), inputs.lang, path])
    users = {"lexicons": [DICTIONARY], "grammars": [GRAMMAR], "names": [str(inputs.watch_list())]}
    for name, value in (users | dict.fromkeys(("confidence", "normalise", "rescore", "parse"), True)).items():
        script = PIPE.format({name: value}, "doc.tokens")
        yield Case(f"`pipe()`, `doc.tokens`, `{name}=`", tokens, ["-c", script, inputs.lang, path])


def commands(inputs: Inputs, size: int, embedded: int | None = None) -> Iterator[Case]:
    """The other commands that read text. `embed` is slow, and may get a size of its own."""
    lang, family, (path, tokens) = ["-l", inputs.lang], FAMILY[inputs.lang], inputs.text(size)
    yield Case("`locate`, the entity cascade", tokens, ["locate", *lang, GRAMMARS / family, path])
    if family == "hbs":
        graph = inputs.data.parent / "unitex/oracle/d04-sr-pp/graphs/main.grf"
        yield Case("`locate`, a Unitex graph", tokens, ["locate", *lang, graph, path])
    yield Case("`export-lex --text`", tokens, ["export-lex", *lang, "--text", path])
    words = inputs.words(size)
    yield Case("`lookup`, distinct words", len(words), ["lookup", *lang, *words])
    yield Case("`suggest`", tokens, ["suggest", *lang, path])
    gold, predicted = path.with_suffix(".gold.conllu"), path.with_suffix(".predicted.conllu")
    run(tag(inputs, "the gold", size, "-o", gold))
    run(tag(inputs, "a prediction with errors", size, "-o", predicted, source="bare.txt"))
    yield Case("`evaluate`", tokens, ["evaluate", gold, predicted])
    rare = [] if size else ["--min-count", 1]
    yield Case("`cluster`", tokens, ["cluster", *lang, *rare, path])
    path, tokens = inputs.text(embedded or size)
    yield Case("`embed`", tokens, ["embed", *lang, *rare, path, "-o", path.with_suffix(".emb")])


def fixed(inputs: Inputs) -> Iterator[Case]:
    """The work whose size `--tokens` does not set."""
    yield Case("`--help`", 0, ["--help"])
    yield tag(inputs, "one sentence", 0)
    yield tag(inputs, "the first run", 0)._replace(cache_in=inputs.work)
    path, tokens = inputs.tweets(10_000)
    for use, settings in (("tokens", {}), ("entities", {}), ("tokens", {"parse": True})):
        name = f"tweets one by one, `.{use}`" + ", `parse=`" * bool(settings)
        yield Case(name, tokens, ["-c", TWEETS.format(settings, use, use), inputs.lang, path])


def building(inputs: Inputs) -> Iterator[Case]:
    lang, work = ["-l", inputs.lang], inputs.work
    sources = LEXICONS / FAMILY[inputs.lang]
    yield Case("`build-lex`, the bundled sources", 0, ["build-lex", *lang, sources, "-o", work / "all.lex"])
    yield Case("`export-lex`, the bundled lexicon", 0, ["export-lex", *lang])
    news = inputs.data / "corpora" / f"{inputs.lang}-news" / "train.conllu.gz"
    yield Case("`train`, the news corpus", 0, ["train", *lang, "--train", news, "-o", work / "model"])


def every_command(inputs: Inputs, divisor: int) -> Iterator[Case]:
    """On the largest inputs that every language has, or that take about a minute, divided by `divisor`."""
    lang, size = ["-l", inputs.lang], 6 * MILLION // divisor
    yield tag(inputs, "`tag`", size)
    yield from commands(inputs, size, embedded=size // 4)
    delas, lemmas = inputs.lemmas(divisor)
    lexicon, delaf = delas.with_suffix(".lex"), delas.with_suffix(".dic")
    yield Case("`build-lex`, lemmas", lemmas, ["build-lex", *lang, delas, "-o", lexicon])
    yield Case("`export-lex`, those lemmas", lemmas, ["export-lex", lexicon, "-o", delaf])
    yield Case("`build-lex`, their DELAF", lemmas, ["build-lex", *lang, delaf, "-o", lexicon])
    corpus, tokens = inputs.corpus(divisor)
    yield Case("`train`", tokens, ["train", *lang, "--train", corpus, "-o", corpus.with_suffix(".model")])


SIZED = {group.__name__: group for group in (formats, options, documents, jobs, api, commands)}
UNSIZED = {group.__name__: group for group in (fixed, building)}


def run(case: Case) -> tuple[float, float, str]:
    """CPU seconds, peak megabytes, and the last line of standard error. A run that compiles kernels is repeated."""
    before, result = _compiled_kernels(), _timed(case)
    return result if _compiled_kernels() == before else _timed(case)


def fastest(cases: Sequence[Case], runs: int) -> list[tuple[float, float, str]]:
    """The cases take turns, so that a slow spell of the machine does not fall on all the runs of one."""
    rounds = [[run(case) for case in cases] for _ in range(runs)]
    return [min(results) for results in zip(*rounds, strict=True)]


def _compiled_kernels() -> set[Path]:
    return set(Path(os.environ["NUMBA_CACHE_DIR"]).rglob("*.nbc"))


def _timed(case: Case) -> tuple[float, float, str]:
    module = [] if case.arguments[0] == "-c" else ["-m", "hybridtag"]
    command = [sys.executable, "-P", *module, *map(str, case.arguments)]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | dict(case.environment)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package starts from bytecode
    if case.cache_in:
        environment["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=case.cache_in)
    with tempfile.NamedTemporaryFile("r") as report:
        # GNU time measures from a small process: a child of this one would inherit its peak memory.
        timed = ["time", "-f", "%U %S %e %M", "-o", report.name, *command]
        done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=environment)
        if done.returncode:
            raise click.ClickException(f"{case.name} failed: {done.stderr}")
        user, system, elapsed, kilobytes = map(float, report.read().split())
    return elapsed if case.by_clock else user + system, kilobytes / 1000, done.stderr.strip().rpartition("\n")[2]


def udpipe_rate(model: Path, inputs: Inputs, runs: int) -> float:
    """Tokens a second on 50,000 ready-cut tokens, without the time to load the model."""
    loaded, text = udpipe.Model.load(str(model)), inputs.latin_vertical(50_000)
    pipeline = udpipe.Pipeline(loaded, "vertical", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE, "conllu")
    times = timeit.repeat(lambda: pipeline.process(text), timer=time.process_time, number=1, repeat=runs)
    return len(text.split()) / min(times)


def show_rates(lang: str, cases: Iterable[Case], peer: float, runs: int, plain: float = 0) -> list[float]:
    """Times are also given as multiples of `plain`: with 0, of the first; with -1, not at all."""
    cases, times = list(cases), []
    for case, (seconds, megabytes, remark) in zip(cases, fastest(cases, runs), strict=True):
        times.append(seconds)
        name = f"{case.name}: {remark}" if case.arguments[0] == "-c" and remark else case.name
        rate, relative = case.tokens / seconds, f"{seconds / (plain or times[0]):.2f}" * (plain >= 0)
        rates = [f"{rate:,.0f}", f"{rate / peer:.1f}"] if case.tokens > 99 else ["", ""]
        show(lang, name, f"{case.tokens:,}" * bool(case.tokens), f"{seconds:.2f}", relative, *rates, f"{megabytes:.0f}")
    return times


def show_scaling(inputs: Inputs, runs: int) -> None:
    for cases in zip(every_command(inputs, 10), every_command(inputs, 1), strict=True):
        (small, _, _), (large, megabytes, _) = fastest(cases, runs)
        sizes = (f"{case.tokens:,}" for case in cases)
        show(
            inputs.lang,
            cases[0].name,
            *sizes,
            f"{small:.2f}",
            f"{large:.2f}",
            f"{large / small:.1f}",
            f"{megabytes:.0f}",
        )


def show(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def show_header(*figures: str) -> None:
    print()
    show("Language", "Work", *figures)
    print("|---|---|" + "--:|" * len(figures))


@click.command(help=__doc__)
@click.argument("groups", nargs=-1, type=click.Choice(["headline", *SIZED, *UNSIZED, "all", "scaling"]))
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("-l", "--lang", "langs", multiple=True, default=["sr"], type=click.Choice(list(FAMILY)))
@click.option("--tokens", "sizes", multiple=True, default=[MILLION], help="0 is one sentence; repeatable.")
@click.option("--runs", default=1, type=click.IntRange(1), help="Report the fastest of so many runs.")
@click.option("--against", type=click.Path(exists=True, path_type=Path), help="A checkout of another version.")
def main(
    groups: tuple[str, ...],
    shared: Path,
    langs: tuple[str, ...],
    sizes: tuple[int, ...],
    runs: int,
    against: Path | None,
) -> None:
    chosen = {*groups, "headline", *SIZED, *UNSIZED} if "all" in groups else set(groups or ["headline"])
    with tempfile.TemporaryDirectory() as work:
        os.environ.setdefault("NUMBA_CACHE_DIR", work)
        languages = [Inputs(shared / "data", Path(work), lang) for lang in langs]
        # Every ratio rests on this figure, so it gets three runs or more.
        peer = udpipe_rate(shared / "peers" / "hbs.udpipe", Inputs(shared / "data", Path(work), "sr"), max(runs, 3))
        print(f"UDPipe: {peer:,.0f} tokens/s")
        if chosen != {"scaling"}:
            show_header("Tokens", "Seconds", "× CoNLL-U", "Tokens/s", "× UDPipe", "Peak MB")
        for inputs in languages:
            for size in sizes if chosen & {"headline", *SIZED} else ():
                cases = islice(headline(inputs, size, against), None if "headline" in chosen else 1)
                plain = show_rates(inputs.lang, cases, peer, runs)[0]
                for group in filter(chosen.__contains__, SIZED):
                    show_rates(inputs.lang, SIZED[group](inputs, size), peer, runs, plain)
            for group in filter(chosen.__contains__, UNSIZED):
                show_rates(inputs.lang, UNSIZED[group](inputs), peer, runs, plain=-1)
        if "scaling" in chosen:
            show_header("Small", "Large", "Small, CPU s", "Large, CPU s", "Ratio", "Peak MB")
            for inputs in languages:
                show_scaling(inputs, runs)


if __name__ == "__main__":
    main()
