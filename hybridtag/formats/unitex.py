"""Unitex's tagged text: each unit as a DELAF line in braces, and `{S}` after each sentence."""

import numpy as np

from hybridtag.batch import Batch, Spans, Tag, Words
from hybridtag.formats.joining import Draft
from hybridtag.formats.pieces import cells, choice, join, word_column
from hybridtag.formats.tagged import Tagged, covered, each_span, printable, readings
from hybridtag.lexicon.dela import format_entry
from hybridtag.lexicon.entry import Entry
from hybridtag.tagsets.dela import to_codes

_BRACES = str.maketrans({"{": "\\{", "}": "\\}"})


def write(tagged: Tagged) -> list[Draft]:
    batch = tagged.batch

    def simple_words(words: Words, run: slice) -> list[str]:
        return [_simple_word(*reading, batch.family) for reading in readings(words, run)]

    simple = np.ones(len(tagged), bool)
    separators = tagged.glued.astype(np.int32)
    columns = []
    for spans in (batch.entities, batch.compounds):
        inside = covered(spans)
        simple[inside] = False
        separators[np.setdiff1d(inside, spans.ends - 1)] = 1
        columns.append(cells(_units(tagged, spans), spans.starts))
    separators[tagged.sentence_lasts] = 2
    columns.append(word_column(batch.words, batch.word[simple], simple_words, np.flatnonzero(simple)))
    columns.append(choice([" ", "", " {S}\n"], separators))
    return [Draft(join(len(tagged), columns).tobytes())]


def _simple_word(form: str, lemma: str, tag: Tag, family: str | None) -> str:
    if tag.pos == "PONCT" and "{" not in form and "}" not in form:
        return form
    return _braced(_entry(form, lemma, tag, family))


def _units(tagged: Tagged, spans: Spans) -> list[str]:
    """Compounds and entities, with the inflection codes of their heads."""
    batch, units = tagged.batch, []
    for (start, end, label), base_form in zip(each_span(spans), printable(batch.base_forms(spans)), strict=True):
        name, is_compound = spans.names[label], spans is batch.compounds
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
    for _, pos, markers, codes in to_codes(form, lemma, (tag.msd,), family) if family else ():
        return Entry(form, lemma, pos, tuple(markers), tuple(codes))
    return Entry(form, lemma, tag.pos or "X")


def _braced(entry: Entry) -> str:
    return "{" + format_entry(entry).translate(_BRACES) + "}"
