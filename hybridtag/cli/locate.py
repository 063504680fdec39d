"""`hybridtag locate`: the matches of one grammar or cascade."""

import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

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
from hybridtag.core.files import note_read, suffix_of
from hybridtag.core.outputs import make_folder, write_text
from hybridtag.core.resources import AUTO
from hybridtag.errors import NoDocumentError
from hybridtag.formats.inputs import TextOptions, find_inputs, read_passages
from hybridtag.jobs import own_output
from hybridtag.jobs.targets import Destination, Target, plan
from hybridtag.languages import DEFAULT
from hybridtag.lexicon.formats.file_names import is_graph

# Each output format, and the extension of its files in a folder.
_EXTENSIONS = {
    "concordance": ".concord",
    "counts": ".counts",
    "html": ".html",
    "text": ".snt",
    "tsv": ".tsv",
    "xml": ".xml",
}
_SORTED_CONTEXT = 60  # characters, at the least
_NAMED_FORMATS = {extension: to for to, extension in _EXTENSIONS.items()} | {".htm": "html"}


def _choice(flag: str, help_text: str, *values: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(flag, type=click.Choice(values), default=values[0], show_default=True, help=help_text)


@click.command("locate")
@click.argument("paths", nargs=-1, metavar="GRAMMAR [FILE]...")
@click.option("-e", "--pattern", "patterns", multiple=True, help="A pattern in place of GRAMMAR; repeatable.")
@click.option(
    "--tagged/--untagged",
    default=None,
    help="Masks see the tagger's reading and entities, or every reading. Default: tagged with -e.",
)
@click.option(
    "--to",
    type=click.Choice(list(_EXTENSIONS)),
    help="text is the rewritten text; xml shows its tags as elements. Default: by -o, else concordance.",
)
@click.option("--sort", type=click.Choice(["left", "match", "right"]), help="By context or match. Default: as found.")
@_choice("--mode", "What a graph's outputs do. A .csc has its own modes.", "merge", "replace", "ignore")
@_choice("--match", "Which to keep of matches that lie one inside another.", "longest", "shortest", "all")
@lexicon_option("A dictionary or dictionary graph; repeatable.")
@click.option("--grammar", "grammars", type=READ, multiple=True, help="Rules and entities for the tagger; repeatable.")
@click.option("--morpho-lexicon", "morpho", multiple=True, type=READ, help="For morphological mode; repeatable.")
@click.option("--alphabet", type=READ, help="Cut tokens as Unitex does, and use only the lexicons named.")
@_choice("--negation", "The sign in masks; old graphs have minus.", "tilde", "minus")
@click.option("--lenient", is_flag=True, help="Only warn of a missing subgraph.")
@click.option("--width", type=click.IntRange(0, 1000), default=40, show_default=True, help="Characters of context.")
@click.option("-j", "--jobs", type=click.IntRange(1, 1024), default=1, metavar="N", help="Worker processes.")
@auto_lang_option
@text_options
@output_options()
def command(
    paths: tuple[str, ...],
    patterns: tuple[str, ...],
    tagged: bool | None,
    to: str | None,
    sort: str | None,
    mode: str,
    match: str,
    lexicons: tuple[str, ...],
    grammars: tuple[str, ...],
    morpho: tuple[str, ...],
    alphabet: str | None,
    negation: str,
    lenient: bool,
    width: int,
    jobs: int,
    lang: str,
    text: TextOptions,
    destination: Destination,
) -> None:
    """Find the matches of GRAMMAR (.grammar, .grf, .csc or a folder), or of -e PATTERN, in files, folders or standard
    input."""
    from hybridtag.grammar.locate.concordance import WRITERS, View, sorted_by
    from hybridtag.grammar.locate.locator import Search
    from hybridtag.jobs.search import CorpusSearch, Searcher, SearchOptions

    if not (paths or patterns):
        raise click.UsageError("name a grammar, or give a pattern with -e")
    grammar, files = (None, paths) if patterns else (paths[0], paths[1:])
    if grammar:
        note_read(grammar)
    folder = destination.folder(files)
    named = None if folder or not destination.path else _NAMED_FORMATS.get(suffix_of(destination.path))
    shown = to or named or "concordance"
    as_unitex = bool(alphabet) or any(map(is_graph, lexicons))
    tagged = bool(patterns) and not as_unitex if tagged is None else tagged
    if tagged and as_unitex:
        raise click.UsageError("the tagger takes no --alphabet and no dictionary graph: leave them out, or --tagged")
    if grammars and not (tagged or shown == "counts"):
        raise click.UsageError("--grammar is for the tagger: give --tagged, or name the grammar to search for first")
    if sort and shown not in ("concordance", "html", "tsv"):
        raise click.UsageError(f"--sort orders the lines of a concordance, html or tsv: leave it out for --to {shown}")
    inputs = find_inputs(files, text, folder, reads_tags=True)
    work = plan(inputs, destination.path, folder, lambda _: shown, lambda *_: _EXTENSIONS[shown])
    is_own = own_output.matches(shown, inputs[0].path, text.encoding)
    if shown == "counts":
        is_own = own_output.any_of(is_own, own_output.has_lines(r"\d+\t[^\t]+"))
    if alphabet and lang == AUTO:
        lang = DEFAULT  # an alphabet takes the place of any language
    reading, report = text.reading(cutter(lang))._replace(keeps_tags=True), BadDocuments()
    options = SearchOptions(
        grammar,
        patterns,
        Search(mode, match, tagged),
        warn,
        lexicons=lexicons,
        morphemes=morpho,
        tagger_grammars=grammars,
        alphabet=alphabet,
        encoding=text.encoding,
        negation="-" if negation == "minus" else "~",
        lenient=lenient,
        # Masks that fit no word of one document's language may fit those of another's.
        strict=lang != AUTO or not (len(inputs) > 1 or work.targets[0].several),
        disjoint=shown in ("text", "xml"),
        needs_lemmas=shown == "counts",
        context=max(width, _SORTED_CONTEXT),
    )
    searcher = Searcher(options)

    def write(target: Target) -> None:
        title = f"{Path(grammar).name if grammar else ' | '.join(patterns)} in "
        title += ", ".join(entry.name.name for entry in target.inputs[:3]) + ", …" * (len(target.inputs) > 3)
        has_root = target.several or bool(target.path and suffix_of(target.path) == ".xml")
        to_terminal = not target.path and sys.stdout.isatty()
        view = View(title, width, target.several, mode == "ignore", to_terminal, has_root)
        if folder and target.path:
            make_folder(target.path.parent)
        found = search.documents(read_passages(target.inputs, reading, report))
        write_text(target.path, WRITERS[shown](sorted_by(sort, found, options.context) if sort else found, view))

    # Reading the grammar shows its faults, and the files that it includes, before anything is written.
    searcher.locator(DEFAULT if lang == AUTO else lang)
    work.check(destination, is_own)
    with report, CorpusSearch(searcher, partial(languages_of, lang=lang), jobs) as search:
        for target in work.targets:
            with suppress(NoDocumentError) if len(work.targets) > 1 else nullcontext():
                write(target)
        search.explain()
