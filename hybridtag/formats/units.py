"""Lexical units, one sentence a line, as in Constant et al.: `Red_vožnje/N u/PREP Novom_Sadu/LOC`."""

import numpy as np

from hybridtag.batch import Words
from hybridtag.formats.joining import Draft
from hybridtag.formats.pieces import choice, join, word_column
from hybridtag.formats.tagged import Tagged, covered, printable


def write(tagged: Tagged) -> list[Draft]:
    batch = tagged.batch
    simple = np.ones(len(tagged), bool)
    separators = np.zeros(len(tagged), np.int32)
    columns = [word_column(batch.words, batch.word, _forms)]
    for spans in (batch.entities, batch.compounds):
        inside = covered(spans)
        simple[inside] = False
        separators[inside] = 1
        separators[spans.ends - 1] = 0
        columns.append(choice([f"/{name}" for name in spans.names], spans.labels, spans.ends - 1))
    separators[tagged.sentence_lasts] = 2
    columns.append(word_column(batch.words, batch.word[simple], _parts_of_speech, np.flatnonzero(simple)))
    columns.append(choice([" ", "_", "\n"], separators))
    return [Draft(join(len(tagged), columns).tobytes())]


def _forms(words: Words, run: slice) -> list[str]:
    return [form.replace(" ", "_") for form in printable(words.form[run])]


def _parts_of_speech(words: Words, run: slice) -> list[str]:
    return ["/" + words.tags[tag].pos for tag in words.tag[run]]
