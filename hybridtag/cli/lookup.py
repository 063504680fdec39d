from collections.abc import Iterator, Sequence
from functools import cache

import click

import hybridtag
from hybridtag.build.export import delaf_lines
from hybridtag.build.sources import compile_sources
from hybridtag.cli._options import encoding_option, lang_option, lexicon_option, output_options
from hybridtag.core.outputs import write_text
from hybridtag.jobs import own_output
from hybridtag.jobs.targets import Destination
from hybridtag.languages import FAMILY, bundled_lexicon
from hybridtag.lemmas.script import in_script
from hybridtag.lexicon.descriptions import coded_entries_of, describe, in_script_of
from hybridtag.lexicon.dictionaries import Dictionaries, FoundEntry
from hybridtag.lexicon.entry import Match, Priority
from hybridtag.lexicon.store import Lexicon
from hybridtag.tagsets.msd import letters, spell_out
from hybridtag.text import fold

_MAX_GUESSES = 5
_NOT_FOUND = ("_", "_", "not found", "_", "_")
_ORDERS = {"Case": "ngdavil", "Number": "sdp", "Gender": "mfn", "Degree": "pcs", "VForm": "nurefamcp"}
_INEXACT = {Match.CASE: "other case", Match.DIACRITICS: "with diacritics"}


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--paradigm", is_flag=True, help="WORDS are lemmas: show every form of each.")
@lang_option
@lexicon_option()
@click.option("--no-bundled", is_flag=True, help="Use only your dictionaries, and guess nothing.")
@encoding_option
@output_options()
def command(
    words: tuple[str, ...],
    paradigm: bool,
    lang: str,
    lexicons: tuple[str, ...],
    no_bundled: bool,
    encoding: str,
    destination: Destination,
) -> None:
    """Show every reading of WORDS. Put a compound in quotes.

    The columns are the word, lemma, MSD, source, the MSD spelled out, and the entry as a DELAF line.
    """
    family = FAMILY[lang]
    bundled = None if no_bundled else Lexicon.open(bundled_lexicon(lang))
    dictionaries = Dictionaries(bundled, [compile_sources([p], family, encoding=encoding) for p in lexicons], family)
    output = destination.file("readings.tsv", own_output.READINGS)
    spaced = [" ".join(word.split()) for word in words]
    lines = _paradigms(spaced, dictionaries) if paradigm else _lines(spaced, dictionaries, lang, guess=not no_bundled)
    write_text(output, lines)


def _lines(words: Sequence[str], dictionaries: Dictionaries, lang: str, guess: bool) -> Iterator[str]:
    family = FAMILY[lang]
    for word, readings in zip(words, dictionaries.readings(fold.each(fold.latin, words)), strict=True):
        readings.sort(key=lambda reading: reading.match & (Match.CASE | Match.DIACRITICS))
        rows = [row for reading in readings for row in _rows(reading, family)]
        if not rows and guess and word and " " not in word:
            guesses = _tagger(lang).guess(word)[:_MAX_GUESSES]
            rows = [(lemma, msd, f"guessed, {p:.1%}", spell_out(msd, family), "_") for lemma, msd, p in guesses]
        for row in rows or [_NOT_FOUND]:
            yield "\t".join([word, *row]) + "\n"


def _paradigms(words: Sequence[str], dictionaries: Dictionaries) -> Iterator[str]:
    """Forms and lemmas are in the script of the word that was typed."""
    family, wanted = dictionaries.family or "", [_lemmas(fold.latin(word), dictionaries) for word in words]
    every = set[str]().union(*wanted)
    forms = sorted({form for lexicon in dictionaries.lexicons for form in lexicon.forms(every)})
    rows = [
        (form, fold.latin(lemma), *rest)
        for form, readings in zip(forms, dictionaries.readings(forms, generate=False), strict=True)
        for reading in readings
        if fold.latin(reading.entry.form) == form
        for lemma, *rest in _rows(reading, family)
    ]
    rows.sort(key=lambda row: (row[1], _place(row[2], family)))
    for word, lemmas in zip(words, wanted, strict=True):
        own = [(*in_script(row[:2], [word] * 2, None), *row[2:]) for row in rows if row[1] in lemmas]
        for row in own or [(word, *_NOT_FOUND)]:
            yield "\t".join(row) + "\n"


def _lemmas(word: str, dictionaries: Dictionaries) -> set[str]:
    """The word, and if that is not a lemma, those that differ from it only in capitals or diacritics."""
    found = set(dictionaries.lookup([word]).lemmas)
    alike = (lemma for lemma in found if word not in found and fold.bare(lemma).lower() == fold.bare(word).lower())
    return {word, *alike}


def _place(msd: str, family: str) -> tuple[str, list[tuple[int, str]]]:
    """Where a form stands in a grammar book's table."""
    return msd[0], [(_ORDERS.get(name, "").find(letter), letter) for name, letter in letters(msd, family).items()]


def _rows(reading: FoundEntry, family: str) -> Iterator[tuple[str, ...]]:
    entry = reading.entry
    latin = entry._replace(form=fold.latin(entry.form), lemma=fold.latin(entry.lemma))
    lemma, description = describe(latin, family)
    lemma = in_script_of(entry.lemma, lemma)
    if not description.msds:
        yield lemma, "_", _source(reading), "_", " ".join(delaf_lines([entry], family))
    for msd in description.msds:
        lines = delaf_lines(coded_entries_of(msd, entry, family), family)
        yield lemma, msd, _source(reading), spell_out(msd, family), " ".join(lines)


def _source(reading: FoundEntry) -> str:
    notes = [str(reading.lexicon.path) if reading.match & Match.USER else "bundled"]
    if reading.generated:
        notes.append("dictionary FST")
    elif reading.priority != Priority.NORMAL:
        notes.append(f"{reading.priority.name.lower()} priority")
    return ", ".join([*notes, *(note for flag, note in _INEXACT.items() if reading.match & flag)])


@cache
def _tagger(lang: str) -> "hybridtag.Tagger":
    return hybridtag.load(lang)
