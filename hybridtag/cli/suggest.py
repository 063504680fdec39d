import gc
from collections.abc import Callable, Iterable, Iterator, Sequence

import click

import hybridtag
from hybridtag.cli._languages import cutter, of_one_family
from hybridtag.cli._options import READ, BadDocuments, auto_lang_option, lexicon_option, output_options, text_options
from hybridtag.core.batch import Batch, Block
from hybridtag.core.extras import require
from hybridtag.core.outputs import write_text
from hybridtag.errors import InputError
from hybridtag.formats.corpus import stream_corpus
from hybridtag.formats.inputs import TextOptions, find_inputs, read_passages
from hybridtag.formats.passages import Passage
from hybridtag.jobs import own_output
from hybridtag.jobs.targets import Destination
from hybridtag.languages import FAMILY
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.suggest.attestations import CorpusEvidence
from hybridtag.suggest.collocations import MIN_COUNT, Collocations
from hybridtag.suggest.lemma_lists import bundled_lines, dialects, read_lines
from hybridtag.suggest.long_names import long_names
from hybridtag.suggest.mining import Miner
from hybridtag.suggest.unknown_words import UnknownWords
from hybridtag.tagger import BATCH_CHARACTERS, Tagger
from hybridtag.tagsets.msd import is_valid

_SHOWN_FORMS = 8
_Row = tuple[str, int, Sequence[str]]  # a line, its frequency, and what its comment shows


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@auto_lang_option
@lexicon_option()
@click.option("--only", type=click.Choice(["words", "compounds"]), help="Default: both.")
@click.option("--min-count", type=click.IntRange(1), help=f"Default: 1 for words, {MIN_COUNT} for compounds.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Only the first N words and N compounds.")
@click.option("--tagged", is_flag=True, help="The files are CoNLL-U with MSDs: learn from their own tags. Needs -l.")
@click.option("--check", "checked", type=READ, multiple=True, help="With --tagged: a DELAS file to check.")
@text_options
@output_options()
def command(
    files: tuple[str, ...],
    lang: str,
    lexicons: tuple[str, ...],
    only: str | None,
    min_count: int | None,
    top: int | None,
    tagged: bool,
    checked: tuple[str, ...],
    text: TextOptions,
    destination: Destination,
) -> None:
    """Propose DELAS and DELAC lines for the unknown words and likely compounds in files, folders or standard input.

    Each line's comment gives its frequency and the forms found. Review the lines, then pass the file as --lexicon.
    """
    if checked and not tagged:
        raise click.UsageError("--check needs a tagged corpus: add --tagged")
    if tagged:
        if lang not in FAMILY:
            raise click.UsageError("--tagged needs the language of the corpus's MSDs: give -l")
        require("pynini", "build", "Learning from a tagged corpus")
        paths = [entry.path for entry in find_inputs(files, text, destination.folder())]
        dictionaries = hybridtag.load(lang, lexicons=lexicons, encoding=text.encoding).dictionaries
        output = destination.file("suggestions.dic", own_output.SUGGESTIONS)
        lists = _mine(FAMILY[lang], paths, text.encoding, dictionaries, checked, only, min_count or 1)
        write_text(output, [line for title, rows in lists for line in _lines(title, rows[:top])])
        return
    if only != "compounds":
        require("pynini", "build", "Suggesting inflection classes (leave them out with --only compounds)")
    inputs = find_inputs(files, text, destination.folder())
    with BadDocuments() as report:
        lang, passages = of_one_family(read_passages(inputs, text.reading(cutter(lang)), report), lang)
        tagger = hybridtag.load(lang, lexicons=lexicons, encoding=text.encoding)
        output = destination.file("suggestions.dic", own_output.SUGGESTIONS)
        words, compounds = UnknownWords(FAMILY[lang], tagger.dictionaries), Collocations(FAMILY[lang])
        counters = {"words": words.add, "compounds": compounds.add}
        _feed(_batches(tagger, passages), [counters[only]] if only else list(counters.values()))
        del tagger
        gc.collect()  # ranking reuses the memory of the tagger's caches
        unknown = [(word.line, word.frequency, word.forms) for word in words.ranked(min_count or 1)[:top]]
        likely = [(each.line, each.count, each.examples) for each in compounds.ranked(min_count or MIN_COUNT)[:top]]
        write_text(output, [*_lines("Unknown words", unknown), *_lines("Likely compounds", likely)])


def _mine(
    family: str, paths: Sequence[str], encoding: str, dictionaries: Dictionaries, checked: Sequence[str],
    only: str | None, min_count: int,
) -> Iterator[tuple[str, Sequence[_Row]]]:  # fmt: skip
    """The titles and rows of what a tagged corpus suggests, or of its doubts about the `checked` files."""
    claims, examples, evidence = read_lines(checked, encoding), bundled_lines(family), CorpusEvidence()
    for path in paths:
        evidence.add(stream_corpus(path, encoding), dialects(examples))
    if not any(is_valid(use.msd, family) for use in evidence.uses):
        raise InputError("the corpus has no word with an MSD of this language in XPOS: check -l, or leave out --tagged")
    if checked:
        doubts = Miner(family, evidence, examples).doubts(claims)
        yield "Doubts", [(d.line, d.frequency, [d.reason, d.better] if d.better else [d.reason]) for d in doubts]
        return
    if only != "compounds":
        words = Miner(family, evidence, examples).words(dictionaries, min_count)
        yield "Unknown words", [(word.line, word.frequency, word.forms) for word in words]
    if only != "words":
        names = long_names(family, evidence, dictionaries, min_count)
        yield "Names of several words", [(name.line, name.frequency, name.forms) for name in names]


def _feed(batches: Iterator[Batch], counters: Sequence[Callable[[Batch], None]]) -> None:
    for batch in batches:
        for add in counters:
            add(batch)


def _batches(tagger: Tagger, passages: Iterable[Passage]) -> Iterator[Batch]:
    blocks: list[Block] = []
    size = 0
    for passage in passages:
        blocks.append(passage.block)
        size += len(passage.block.text) + 1
        if size >= BATCH_CHARACTERS:
            yield tagger.tag(blocks)
            blocks, size = [], 0
    if blocks:
        yield tagger.tag(blocks)


def _lines(title: str, rows: Sequence[_Row]) -> Iterator[str]:
    if rows:
        yield f"/ {title}\n"
    for line, count, forms in rows:
        yield f"{line} / {count}: {', '.join(forms[:_SHOWN_FORMS])}\n"
