"""Unitex's tagged text: each unit as a DELAF line in braces, and `{S}` after each sentence.

A word from a dictionary has the lemma, markers and codes that `export-lex` gives its entry, as far as its tag allows.
"""

from functools import lru_cache

import numpy as np

from hybridtag.core.arrays import Array, pick, ranges
from hybridtag.core.batch import Batch, Sense, Spans, Tag
from hybridtag.core.spans import listed
from hybridtag.formats.writing.joining import Draft
from hybridtag.formats.writing.pieces import cells, choice, join
from hybridtag.formats.writing.tagged import Tagged
from hybridtag.formats.writing.word_columns import token_column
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
        readings = zip(
            forms, lemmas, pick(batch.words.tag, rows), pick(senses.table, senses.numbers[tokens]), strict=True
        )
        return [
            _simple_word(form, lemma, batch.words.tags[tag], sense, batch.family)
            for form, lemma, tag, sense in readings
        ]

    simple = np.ones(len(tagged), bool)
    separators = tagged.glued.astype(np.int32)
    columns = []
    for spans in (batch.entities, batch.compounds):
        inside = ranges(spans.starts, spans.ends)
        simple[inside] = False
        separators[np.setdiff1d(inside, spans.ends - 1)] = 1
        columns.append(cells(_units(tagged, spans), spans.starts))
    separators[tagged.sentence_lasts] = 2
    columns.append(token_column(batch.words, batch.word, simple_words, np.flatnonzero(simple)))
    columns.append(choice([" ", "", " {S}\n"], separators))
    return [Draft.of(join(len(tagged), columns))]


def _simple_word(form: str, lemma: str, tag: Tag, sense: Sense, family: str | None) -> str:
    if tag.pos == "PONCT" and "{" not in form and "}" not in form:
        return form
    return _braced(_entry(form, lemma, tag.msd, tag.pos, sense, family))


def _units(tagged: Tagged, spans: Spans) -> list[str]:
    """Compounds and entities: as their entries have them, or else with the inflection codes of their heads."""
    batch, units, is_compound = tagged.batch, [], spans is tagged.batch.compounds
    words, senses = batch.words, batch.word_senses()
    found = zip(listed(spans), printable(batch.base_forms(spans)), batch.span_senses(spans), strict=True)
    for (start, end, name), base_form, sense in found:
        forms = printable([words.form[word] for word in batch.word[start:end].tolist()])
        spaced = [form if glued else form + " " for form, glued in zip(forms, tagged.glued[start:end], strict=True)]
        row = batch.word[head := _head(batch, start, end, name if is_compound else "N")]
        word, lemma, tag = words.form[row], words.lemma[row], words.tags[words.tag[row]]
        if sense.pos and end - start > 1:
            sense = sense._replace(markers=("Comp", *sense.markers))
            entry = _entry(word, lemma, _closest(tag.msd, sense.msds), sense.pos, sense, batch.family)
        else:
            if name == "PER" and not sense.pos:
                sense = sense._replace(markers=("Hum",))
            elif is_compound:  # the head's markers tell whether it is animate
                sense = senses.table[senses.numbers[head]]
            entry = _entry(word, lemma, tag.msd, tag.pos, sense, batch.family)
            if is_compound:
                entry = Entry("", "", name, ("Comp",), entry.codes if entry.pos == name else ())
        markers = entry.markers if is_compound else (*entry.markers, "NE", name)
        units.append(_braced(Entry("".join(spaced).rstrip(), base_form, entry.pos, markers, entry.codes)))
    return units


def _head(batch: Batch, start: int, end: int, pos: str) -> int:
    """The first token with this part of speech, or else the first."""
    words, inside = batch.words, enumerate(batch.word[start:end].tolist(), start)
    return next((token for token, word in inside if words.tags[words.tag[word]].pos == pos), start)


@lru_cache(1 << 12)
def _closest(msd: str, msds: tuple[str, ...]) -> str:
    """Of a compound's tags, the one most like its head's."""
    return max(msds, key=lambda each: sum(map(str.__eq__, each, msd)), default=msd)


def _entry(form: str, lemma: str, msd: str, pos: str, sense: Sense, family: str | None) -> Entry:
    """Most grammar is the same for all words, and is worked out once."""
    if codes_need_word(msd, family) or sense.pos in ("PRO", "PAR", "CONJ", "NUM"):
        return _coded(form, lemma, msd, pos, sense, family)
    return Entry(form, lemma, *_coded("", "", msd, pos, sense, family)[2:])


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


def _braced(entry: Entry) -> str:
    return "{" + format_entry(entry).replace("{", "\\{").replace("}", "\\}") + "}"
