"""Unitex's tagged text: each unit as a DELAF line in braces, and `{S}` after each sentence."""

from functools import cache

import numpy as np

from hybridtag.core.arrays import ranges
from hybridtag.core.batch import Batch, Spans, Tag, Words
from hybridtag.core.spans import listed
from hybridtag.formats.writing.joining import Draft
from hybridtag.formats.writing.pieces import Pieces, cells, choice, join
from hybridtag.formats.writing.tagged import Tagged
from hybridtag.lexicon.entry import Entry
from hybridtag.lexicon.formats.dela import format_entry
from hybridtag.tagsets.dela import codes_need_word, to_codes
from hybridtag.text.escaping import printable

_Grammar = tuple[str, tuple[str, ...], tuple[str, ...]]  # part of speech, markers and inflection codes


def write(tagged: Tagged) -> list[Draft]:
    batch = tagged.batch

    def simple_words(words: Words, run: slice) -> Pieces:
        readings = zip(printable(words.form[run]), printable(words.lemma[run]), words.tag[run], strict=True)
        return Pieces.of([_simple_word(form, lemma, words.tags[tag], batch.family) for form, lemma, tag in readings])

    simple = np.ones(len(tagged), bool)
    separators = tagged.glued.astype(np.int32)
    columns = []
    for spans in (batch.entities, batch.compounds):
        inside = ranges(spans.starts, spans.ends)
        simple[inside] = False
        separators[np.setdiff1d(inside, spans.ends - 1)] = 1
        columns.append(cells(_units(tagged, spans), spans.starts))
    separators[tagged.sentence_lasts] = 2
    columns.append(tagged.word_column(simple_words, np.flatnonzero(simple)))
    columns.append(choice([" ", "", " {S}\n"], separators))
    return [Draft.of(join(len(tagged), columns))]


def _simple_word(form: str, lemma: str, tag: Tag, family: str | None) -> str:
    if tag.pos == "PONCT" and "{" not in form and "}" not in form:
        return form
    return _braced(_entry(form, lemma, tag, family))


def _units(tagged: Tagged, spans: Spans) -> list[str]:
    """Compounds and entities, with the inflection codes of their heads."""
    batch, units = tagged.batch, []
    is_compound = spans is batch.compounds
    for (start, end, name), base_form in zip(listed(spans), printable(batch.base_forms(spans)), strict=True):
        forms = printable([batch.words.form[word] for word in batch.word[start:end].tolist()])
        spaced = [form if glued else form + " " for form, glued in zip(forms, tagged.glued[start:end], strict=True)]
        head = _head(batch, start, end, name if is_compound else "N")
        if not is_compound:
            head = head._replace(markers=(*head.markers, "NE", name))
        elif head.pos == name:
            head = head._replace(markers=("Comp",))
        else:
            head = Entry("", "", name, ("Comp",))
        units.append(_braced(head._replace(form="".join(spaced).rstrip(), lemma=base_form)))
    return units


def _head(batch: Batch, start: int, end: int, pos: str) -> Entry:
    """The first word with this part of speech, or else the first word."""
    words, inside = batch.words, batch.word[start:end].tolist()
    word = next((word for word in inside if words.tags[words.tag[word]].pos == pos), inside[0])
    return _entry(words.form[word], words.lemma[word], words.tags[words.tag[word]], batch.family)


def _entry(form: str, lemma: str, tag: Tag, family: str | None) -> Entry:
    if grammar := _shared_grammar(tag, family):
        return Entry(form, lemma, *grammar)
    return Entry(form, lemma, *_grammar(form, lemma, tag, family))


@cache
def _shared_grammar(tag: Tag, family: str | None) -> _Grammar | None:
    """That of all words with this tag, unless it depends on the word."""
    return None if codes_need_word(tag.msd, family) else _grammar("", "", tag, family)


def _grammar(form: str, lemma: str, tag: Tag, family: str | None) -> _Grammar:
    for _, pos, markers, codes in to_codes(form, lemma, (tag.msd,), family) if family else ():
        return pos, tuple(markers), tuple(codes)
    return tag.pos or "X", (), ()


def _braced(entry: Entry) -> str:
    return "{" + format_entry(entry).replace("{", "\\{").replace("}", "\\}") + "}"
