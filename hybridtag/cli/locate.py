"""`hybridtag locate`: the matches of one grammar or cascade."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hybridtag.cli._lexicon_options import encoding_option, lang_option
from hybridtag.files import STDIN, atomic_write, read_chunks
from hybridtag.lexicon.file_names import is_graph
from hybridtag.resources import FAMILY, bundled_lexicon

if TYPE_CHECKING:
    from hybridtag.grammar.scanner import Resources


def _choice(flag: str, help_text: str, *values: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(flag, type=click.Choice(values), default=values[0], show_default=True, help=help_text)


@click.command("locate")
@click.argument("grammar")
@click.argument("file", default=STDIN)
@_choice(
    "--to", "text is the rewritten text; xml shows its tags as elements.", "concordance", "html", "text", "tsv", "xml"
)
@_choice("--mode", "What a graph's outputs do. A .csc has its own modes.", "merge", "replace", "ignore")
@_choice("--match", "Which to keep of matches that lie one inside another.", "longest", "shortest", "all")
@click.option(
    "--lexicon", "lexicons", multiple=True, metavar="PATH", help="A dictionary or dictionary graph; repeatable."
)
@click.option("--morpho-lexicon", "morpho", multiple=True, metavar="PATH", help="For morphological mode; repeatable.")
@click.option("--alphabet", metavar="PATH", help="Cut tokens as Unitex does, and use only the lexicons named.")
@_choice("--negation", "The sign in masks; old graphs have minus.", "tilde", "minus")
@click.option("--lenient", is_flag=True, help="Only warn of a missing subgraph.")
@click.option("--width", type=click.IntRange(0, 1000), default=40, show_default=True, help="Characters of context.")
@click.option("-o", "--output", metavar="FILE", help="Default: standard output.")
@lang_option
@encoding_option
def command(
    grammar: str,
    file: str,
    to: str,
    mode: str,
    match: str,
    lexicons: tuple[str, ...],
    morpho: tuple[str, ...],
    alphabet: str | None,
    negation: str,
    lenient: bool,
    width: int,
    output: str | None,
    lang: str,
    encoding: str,
) -> None:
    """Find the matches of GRAMMAR (.grammar, .grf, .csc or a folder) in FILE or standard input."""
    from hybridtag.grammar import concordance
    from hybridtag.grammar.locate import Locator, Search
    from hybridtag.grammar.masks import Syntax
    from hybridtag.grammar.streaming import locate

    if output and Path(output).resolve() in {Path(path).resolve() for path in (grammar, file, *lexicons, *morpho)}:
        raise click.UsageError(f"-o {output} would overwrite an input: name another file")
    graphs = [path for path in lexicons if is_graph(path)]
    resources = _resources([path for path in lexicons if path not in graphs], morpho, alphabet, lang, encoding)
    syntax = Syntax(encoding, "-" if negation == "minus" else "~", resources.letters, _warn if lenient else None)
    locator = Locator(grammar, syntax, resources, Search(mode, match), graphs)
    windows = locate(locator, read_chunks(file, encoding), disjoint=to in ("text", "xml"))
    writers = {
        "concordance": lambda: concordance.concordance(windows, width, bold=not output and sys.stdout.isatty()),
        "html": lambda: concordance.html(windows, width, f"{Path(grammar).name} in {Path(file).name}"),
        "text": lambda: concordance.rewritten(windows, keep_text=mode == "ignore"),
        "xml": lambda: concordance.xml(windows, keep_text=mode == "ignore"),
        "tsv": lambda: concordance.tsv(windows),
    }
    _write(writers[to](), output)


def _warn(message: object) -> None:
    click.echo(f"Warning: {message}", err=True)


def _resources(
    lexicons: Sequence[str], morpho: Sequence[str], alphabet: str | None, lang: str, encoding: str
) -> "Resources":
    from hybridtag.grammar.letters import AlphabetLetters, Letters
    from hybridtag.grammar.scanner import Resources
    from hybridtag.lexicon.dictionaries import Dictionaries
    from hybridtag.lexicon.sources import compile_sources
    from hybridtag.lexicon.store import Lexicon
    from hybridtag.text.tokenizer import Tokenizer
    from hybridtag.text.unitex import Alphabet

    family = None if alphabet else FAMILY[lang]

    def compiled(paths: Sequence[str]) -> list[Lexicon]:
        return [compile_sources([path], family, encoding=encoding, on_error=_warn) for path in paths]

    dictionaries = Dictionaries(None if alphabet else Lexicon.open(bundled_lexicon(lang)), compiled(lexicons), family)
    morphemes = Dictionaries(None, compiled(morpho), family) if morpho else dictionaries
    if alphabet:
        return Resources(AlphabetLetters(Alphabet.read(alphabet, encoding)), None, dictionaries, morphemes)
    return Resources(Letters(), Tokenizer(family, lang), dictionaries, morphemes)


def _write(pieces: Iterator[str], output: str | None) -> None:
    with atomic_write(output) if output and output != STDIN else nullcontext(sys.stdout.buffer) as stream:
        stream.writelines(piece.encode("utf-8", "replace") for piece in pieces)
        stream.flush()
