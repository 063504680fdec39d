"""Unitex's tagged text: each unit as a DELAF line in braces, and `{S}` after each sentence.

A word from a dictionary has the lemma, markers and codes that `export-lex` gives its entry, as far as its tag allows.
"""

from functools import lru_cache
from itertools import repeat

import numpy as np

from hybridtag.core.arrays import Array, pick, ranges
from hybridtag.core.batch import Batch, Sense, Spans, Tag
from hybridtag.core.span_columns import span_texts
from hybridtag.formats.writing.joining import Draft, split_after
from hybridtag.formats.writing.pieces import cells, choice, join
from hybridtag.formats.writing.tagged import Tagged
from hybridtag.formats.writing.word_columns import tag_numbers, token_column
from hybridtag.lexicon.descriptions import coded_entries_of, in_script_of
from hybridtag.lexicon.entry import Entry
from hybridtag.lexicon.formats.dela import format_entry
from hybridtag.tagsets.dela import codes_need_word, to_msds
from hybridtag.tagsets.dela_export import belgrade_names
from hybridtag.tagsets.msd import is_valid, unit_pos
from hybridtag.text import fold
from hybridtag.text.escaping import printable


def write(tagged: Tagged) -> list[Draft]:
    batch, senses = tagged.batch, tagged.batch.word_senses()

    def simple_words(tokens: Array) -> list[str]:
        rows = batch.word[tokens]
        forms, lemmas = (printable(pick(column, rows)) for column in (batch.words.form, batch.words.lemma))
        tags, family = pick(batch.words.tags, tag_numbers(batch.words, rows)), repeat(batch.family)
        return [*map(_simple_word, forms, lemmas, tags, pick(senses.table, senses.numbers[tokens]), family)]

    simple = np.ones(len(tagged), bool)
    separators = tagged.glued.astype(np.int32)
    columns = []
    for spans in (batch.entities, batch.compounds):
        simple[ranges(spans.starts, spans.ends)] = False
        separators[ranges(spans.starts, spans.ends - 1)] = 1
        columns.append(cells(_units(tagged, spans), spans.starts))
    separators[tagged.sentence_lasts] = 2
    columns.append(token_column(batch.words, batch.word, simple_words, np.flatnonzero(simple)))
    columns.append(choice([" ", "", " {S}\n"], separators))
    return [Draft.of(join(len(tagged), columns))]


def documents(tagged: Tagged) -> list[str]:
    return split_after("\n", write(tagged), tagged.batch.block_sentences)


def _simple_word(form: str, lemma: str, tag: Tag, sense: Sense, family: str | None) -> str:
    if tag.pos == "PONCT" and "{" not in form and "}" not in form:
        return form
    if grammar := _shared_grammar(tag.msd, tag.pos, sense, family):
        return _line(form, lemma, grammar)
    entry = _coded(form, lemma, tag.msd, tag.pos, sense, family)
    return _line(entry.form, entry.lemma, _grammar(entry))


def _units(tagged: Tagged, spans: Spans) -> list[str]:
    """Compounds and entities: as their entries have them, or else with the inflection codes of their heads."""
    batch, words, is_compound = tagged.batch, tagged.batch.words, spans is tagged.batch.compounds
    heads, senses = _heads(batch, spans, is_compound), batch.word_senses()
    rows = batch.word[heads]
    units = zip(
        pick(spans.names, spans.labels),
        (spans.ends - spans.starts > 1).tolist(),
        batch.span_senses(spans),
        pick(words.tags, tag_numbers(words, rows)),
        pick(senses.table, senses.numbers[heads]) if is_compound else repeat(None),
        repeat(batch.family),
    )
    grammars = [
        _unit_grammar("", "", *unit) or _unit_grammar(words.form[row], words.lemma[row], *unit)
        for row, unit in zip(rows.tolist(), units, strict=True)
    ]
    texts = span_texts(batch.text, batch.tokens, spans)
    for index in [at for at, text in enumerate(texts) if not text.isprintable() or "  " in text]:
        tokens = slice(spans.starts[index], spans.ends[index])
        forms = zip(printable(pick(words.form, batch.word[tokens])), tagged.glued[tokens], strict=True)
        texts[index] = "".join([form if glued else form + " " for form, glued in forms]).rstrip()
    return [*map(_line, texts, printable(batch.base_forms(spans)), grammars)]


def _heads(batch: Batch, spans: Spans, is_compound: bool) -> Array:
    """Each span's first token with a compound's own part of speech, or first noun; or else its first token."""
    numbers = {name: number for number, name in enumerate(spans.names)} if is_compound else {"N": 0}
    tokens, owners = ranges(spans.starts, spans.ends), np.arange(len(spans.starts)).repeat(spans.ends - spans.starts)
    tags, places = np.unique(tag_numbers(batch.words, batch.word[tokens]), return_inverse=True)
    own = np.array([numbers.get(tag.pos, -1) for tag in pick(batch.words.tags, tags)], np.int32)[places]
    fits, heads = own == spans.labels[owners] * is_compound, spans.ends.copy()
    np.minimum.at(heads, owners[fits], tokens[fits])
    return np.where(heads < spans.ends, heads, spans.starts)


@lru_cache(1 << 14)
def _unit_grammar(
    word: str, lemma: str, name: str, is_long: bool, sense: Sense, tag: Tag, of_head: Sense | None, family: str | None
) -> str:
    """The word, its lemma and its tag are those of the unit's head. Only a compound has `of_head`.

    Without the word, it is "" where that matters.
    """
    msd, pos, is_listed = tag.msd, tag.pos, sense.pos and is_long
    if is_listed:
        msd, pos, sense = _closest(msd, sense.msds), sense.pos, sense._replace(markers=("Comp", *sense.markers))
    elif name == "PER" and not sense.pos:
        sense = sense._replace(markers=("Hum",))
    elif of_head:  # the head's markers tell whether it is animate
        sense = of_head
    if not (needs_word := _needs_word(msd, sense, family)) or word:
        entry = _coded(word * needs_word, lemma * needs_word, msd, pos, sense, family)
        if not of_head:
            return _grammar(entry._replace(markers=(*entry.markers, "NE", name)))
        return _grammar(entry if is_listed else Entry("", "", name, ("Comp",), entry.codes * (entry.pos == name)))
    return ""


@lru_cache(1 << 12)
def _closest(msd: str, msds: tuple[str, ...]) -> str:
    """Of a compound's tags, the one most like its head's."""
    return max(msds, key=lambda each: sum(map(str.__eq__, each, msd)), default=msd)


def _needs_word(msd: str, sense: Sense, family: str | None) -> bool:
    return codes_need_word(msd, family) or sense.pos in ("PRO", "PAR", "CONJ", "NUM")


@lru_cache(1 << 14)
def _shared_grammar(msd: str, pos: str, sense: Sense, family: str | None) -> str:
    """Most grammar is the same for all words, and is worked out once. It is "" where it is not."""
    return "" if _needs_word(msd, sense, family) else _grammar(_coded("", "", msd, pos, sense, family))


@lru_cache(1 << 14)
def _coded(form: str, lemma: str, msd: str, pos: str, sense: Sense, family: str | None) -> Entry:
    if not family or not is_valid(msd, family) or (sense.pos and not sense.msds):
        return Entry(form, lemma, sense.pos or (unit_pos(msd) if family else pos) or "X", sense.markers, sense.codes)
    ours = coded_entries_of(msd, Entry(form, lemma, pos, sense.markers, (), sense.msds or (msd,)), family)[0]
    if msd not in sense.msds or set(sense.codes).issuperset(ours.codes) or ours.codes[0].startswith("T"):
        return ours
    # The source is a DELA, whose codes are not those that we would write.
    word = fold.latin(form), fold.latin(lemma)
    codes = tuple(code for code in sense.codes if msd in to_msds(*word, sense.pos, ours.markers, (code,), family)[1])
    if ours.pos == sense.pos:
        return ours._replace(codes=codes or ours.codes)
    theirs = belgrade_names(word[1], sense.pos, codes, msd)
    return Entry(form, in_script_of(lemma, theirs.lemma) if theirs else lemma, sense.pos, sense.markers, codes)


def _grammar(entry: Entry) -> str:
    """What its line has after the lemma and the dot."""
    return _without_braces(format_entry(entry._replace(form="", lemma=""))[len(",.") :])


def _line(form: str, lemma: str, grammar: str) -> str:
    if (form + lemma).replace(" ", "").isalnum() and form[0] != " " != lemma[:1]:  # nothing to escape
        return f"{{{form},{lemma if lemma != form else ''}.{grammar}}}"
    words = format_entry(Entry(form, lemma, "X", (), ())).removesuffix("X")
    return f"{{{_without_braces(words)}{grammar}}}"


def _without_braces(text: str) -> str:
    return text.replace("{", "\\{").replace("}", "\\}")
