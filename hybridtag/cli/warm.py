"""`hybridtag warm`: run each feature once on a small text, so that its kernels are compiled and cached."""

import importlib.util
import os
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import click

from hybridtag import formats
from hybridtag.core.resources import MODELS
from hybridtag.languages import FAMILY

_TEXTS = {
    "sr": "Ministar Petar Petrović je 5. maja 2020. u Novom Sadu dobio 18-dnevni red vožnje za 300 dinara. Ал’ не.",
    "sl": "Minister Janez Novak je včeraj v Ljubljani dobil vozni red za 300 evrov. Kos ni odstopil.",
}
_DICTIONARY = "Zorblaks,.N+NProp+Top:ms1q\nkvantni češalj,.N:ms1q\n"
_GRAMMAR = "stage things = [THING <A> <N>]\n"


@click.command()
def command() -> None:
    """Compile every kernel now, as when building a container. Later runs then start at once, even read-only."""
    from hybridtag.core.kernels import cache_folders

    with tempfile.TemporaryDirectory() as folder:
        for arguments in _commands(Path(folder)):
            _run_quietly(list(map(str, arguments)), Path(folder, "log"))
    kept = [each for each in cache_folders() if any(each.glob("*.nbc"))]
    if not kept:
        raise click.ClickException("no folder takes the kernels: set NUMBA_CACHE_DIR to a writable one")
    click.echo(f"The kernels are in {' and '.join(map(str, kept))}.", err=True)


def _run_quietly(arguments: list[str], log: Path) -> None:
    """What a command prints is shown only if it fails."""
    from hybridtag.cli import cli

    with log.open("w", encoding="utf-8") as file, redirect_stdout(file), redirect_stderr(file):
        status = cli.main(arguments, standalone_mode=False)
    if status:
        click.echo(log.read_text("utf-8"), err=True, nl=False)
        raise click.exceptions.Exit(status)


def _commands(folder: Path) -> Iterator[list[object]]:
    from hybridtag.model import Model

    dictionary, grammar, quiet = folder / "mine.dic", folder / "mine.grammar", ["-o", os.devnull]
    dictionary.write_text(_DICTIONARY, "utf-8")
    grammar.write_text(_GRAMMAR, "utf-8")
    for lang, sentences in _TEXTS.items():
        text, corpus = folder / f"{lang}.txt", folder / f"{lang}.conllu"
        text.write_text(f"{sentences}\n\n" * 20, "utf-8")
        for source in formats.INPUTS:
            tagged = text if source == "text" else text.with_suffix(formats.OUTPUTS[source])
            if tagged != text:
                yield ["tag", text, "-o", tagged]
            for to in formats.OUTPUTS:
                yield ["tag", tagged, "--to", to, "--offsets", "--confidence", *quiet]
        yield ["tag", text, "--normalise", *quiet]
        yield ["tag", text, "--lexicon", dictionary, *quiet]
        yield ["export-lex", "-l", lang, "--text", text, *quiet]
        yield ["lookup", "-l", lang, "red", *quiet]
        yield ["evaluate", "-l", lang, corpus, corpus, *quiet]
        yield ["tag", text, "--rescore", *quiet]
        if Model.load(MODELS / FAMILY[lang], network=True).has_parser:
            yield ["tag", text, "--parse", *quiet]
        if importlib.util.find_spec("pynini"):
            yield ["tag", text, "--grammar", grammar, *quiet]
            yield ["locate", grammar, text, *quiet]
            yield ["suggest", text, *quiet]
    yield ["cluster", text, "--min-count", 1, *quiet]
    yield ["train", "-l", lang, "--train", corpus, "-o", folder / "model"]
