"""`hybridtag locate`: the matches of one grammar or cascade."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hybridtag.cli._languages import cutter, languages_of
from hybridtag.cli._options import (
    READ,
    BadDocuments,
    auto_lang_option,
    lexicon_option,
    output_options,
    text_options,
    warn,
)
from hybridtag.core.files import suffix_of
from hybridtag.core.outputs import make_folder, write_text
from hybridtag.core.resources import AUTO
from hybridtag.errors import NoDocumentError
from hybridtag.formats.inputs import TextOptions, documents, find_inputs, read_passages
from hybridtag.jobs import own_output
from hybridtag.jobs.targets import Destination, Target, plan
from hybridtag.languages import DEFAULT, FAMILY, bundled_lexicon
from hybridtag.lexicon.formats.file_names import is_graph

if TYPE_CHECKING:
    from hybridtag.grammar.locate.text_reader import Resources

# Each output format, and the extension of its files in a folder.
_EXTENSIONS = {"concordance": ".concord", "html": ".html", "text": ".snt", "tsv": ".tsv", "xml": ".xml"}
_NAMED_FORMATS = {extension: to for to, extension in _EXTENSIONS.items()} | {".htm": "html"}


def _choice(flag: str, help_text: str, *values: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(flag, type=click.Choice(values), default=values[0], show_default=True, help=help_text)


@click.command("locate")
@click.argument("grammar", type=READ)
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--to",
    type=click.Choice(list(_EXTENSIONS)),
    help="text is the rewritten text; xml shows its tags as elements. Default: by -o, else concordance.",
)
@_choice("--mode", "What a graph's outputs do. A .csc has its own modes.", "merge", "replace", "ignore")
@_choice("--match", "Which to keep of matches that lie one inside another.", "longest", "shortest", "all")
@lexicon_option("A dictionary or dictionary graph; repeatable.")
@click.option("--morpho-lexicon", "morpho", multiple=True, type=READ, help="For morphological mode; repeatable.")
@click.option("--alphabet", type=READ, help="Cut tokens as Unitex does, and use only the lexicons named.")
@_choice("--negation", "The sign in masks; old graphs have minus.", "tilde", "minus")
@click.option("--lenient", is_flag=True, help="Only warn of a missing subgraph.")
@click.option("--width", type=click.IntRange(0, 1000), default=40, show_default=True, help="Characters of context.")
@auto_lang_option
@text_options
@output_options()
def command(
    grammar: str,
    files: tuple[str, ...],
    to: str | None,
    mode: str,
    match: str,
    lexicons: tuple[str, ...],
    morpho: tuple[str, ...],
    alphabet: str | None,
    negation: str,
    lenient: bool,
    width: int,
    lang: str,
    text: TextOptions,
    destination: Destination,
) -> None:
    """Find the matches of GRAMMAR (.grammar, .grf, .csc or a folder) in files, folders or standard input."""
    from hybridtag.grammar.locate.concordance import WRITERS, Document, View
    from hybridtag.grammar.locate.locator import Locator, Search
    from hybridtag.grammar.locate.streaming import locate
    from hybridtag.grammar.masks import Syntax

    folder = destination.folder(files)
    named = None if folder or not destination.path else _NAMED_FORMATS.get(suffix_of(destination.path))
    shown = to or named or "concordance"
    inputs = find_inputs(files, text, folder, reads_tags=True)
    work = plan(inputs, destination.path, folder, lambda _: shown, lambda *_: _EXTENSIONS[shown])
    is_own = own_output.matches(shown, inputs[0].path, text.encoding)
    graphs = [path for path in lexicons if is_graph(path)]
    if alphabet and lang == AUTO:
        lang = DEFAULT  # an alphabet takes the place of any language
    reading, report = text.reading(cutter(lang)), BadDocuments()

    @cache
    def locator(lang: str) -> Locator:
        dictionaries = [path for path in lexicons if path not in graphs]
        resources = _resources(dictionaries, morpho, alphabet, lang, text.encoding)
        syntax = Syntax(
            text.encoding, "-" if negation == "minus" else "~", resources.letters, warn if lenient else None
        )
        return Locator(grammar, syntax, resources, Search(mode, match), graphs)

    def searched(target: Target) -> Iterator[Document]:
        for passages in documents(read_passages(target.inputs, reading, report)):
            first = next(passages)
            chunks = (passage.block.text for passage in chain([first], passages))
            own = locator(*languages_of([first], lang))
            if lang == AUTO and (target.several or len(inputs) > 1):
                own.strict = False  # masks that fit no word of this language may fit those of another document
            windows = locate(own, chunks, disjoint=shown in ("text", "xml"))
            yield Document(first.document, windows)

    def write(target: Target) -> None:
        title = f"{Path(grammar).name} in {', '.join(entry.name.name for entry in target.inputs[:3])}"
        title += ", …" * (len(target.inputs) > 3)
        has_root = target.several or bool(target.path and suffix_of(target.path) == ".xml")
        to_terminal = not target.path and sys.stdout.isatty()
        view = View(title, width, target.several, mode == "ignore", to_terminal, has_root)
        if folder and target.path:
            make_folder(target.path.parent)
        write_text(target.path, WRITERS[shown](searched(target), view))

    # Reading the grammar shows its faults, and the files that it includes, before anything is written.
    locator(DEFAULT if lang == AUTO else lang)
    work.check(destination, is_own)
    with report:
        for target in work.targets:
            with suppress(NoDocumentError) if len(work.targets) > 1 else nullcontext():
                write(target)


def _resources(
    lexicons: Sequence[str], morpho: Sequence[str], alphabet: str | None, lang: str, encoding: str
) -> "Resources":
    from hybridtag.build.sources import compile_sources
    from hybridtag.grammar.letters import AlphabetLetters, Letters
    from hybridtag.grammar.locate.text_reader import Resources
    from hybridtag.lexicon.dictionaries import Dictionaries
    from hybridtag.lexicon.store import Lexicon
    from hybridtag.text.alphabets import Alphabet
    from hybridtag.text.tokenizer import Tokenizer

    family = None if alphabet else FAMILY[lang]

    def compiled(paths: Sequence[str]) -> list[Lexicon]:
        return [compile_sources([path], family, encoding=encoding, on_error=warn) for path in paths]

    dictionaries = Dictionaries(None if alphabet else Lexicon.open(bundled_lexicon(lang)), compiled(lexicons), family)
    morphemes = Dictionaries(None, compiled(morpho), family) if morpho else dictionaries
    if alphabet:
        return Resources(AlphabetLetters(Alphabet.read(alphabet, encoding)), None, dictionaries, morphemes)
    return Resources(Letters(), Tokenizer(family, lang), dictionaries, morphemes)
