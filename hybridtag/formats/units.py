"""Lexical units, one sentence a line, as in Constant et al.: `Red_vožnje/N u/PREP Novom_Sadu/LOC`."""

import numpy as np

from hybridtag.core.arrays import ranges
from hybridtag.core.batch import Tag, Words
from hybridtag.formats.writing.joining import Draft, split_after
from hybridtag.formats.writing.pieces import Pieces, choice, join
from hybridtag.formats.writing.tagged import Tagged
from hybridtag.text.escaping import printable


def write(tagged: Tagged) -> list[Draft]:
    batch = tagged.batch
    simple = np.ones(len(tagged), bool)
    separators = np.zeros(len(tagged), np.int32)
    columns = [tagged.word_column(_forms)]
    for spans in (batch.entities, batch.compounds):
        inside = ranges(spans.starts, spans.ends)
        simple[inside] = False
        separators[inside] = 1
        separators[spans.ends - 1] = 0
        columns.append(choice([f"/{name}" for name in spans.names], spans.labels, spans.ends - 1))
    separators[tagged.sentence_lasts] = 2
    columns.append(tagged.tag_column(_part_of_speech, np.flatnonzero(simple)))
    columns.append(choice([" ", "_", "\n"], separators))
    return [Draft.of(join(len(tagged), columns))]


def documents(tagged: Tagged) -> list[str]:
    return split_after("\n", write(tagged), tagged.batch.block_sentences)


def _forms(words: Words, run: slice) -> Pieces:
    return Pieces.of([form.replace(" ", "_") for form in printable(words.form[run])])


def _part_of_speech(tag: Tag) -> str:
    return "/" + tag.pos
