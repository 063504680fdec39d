"""A view: one self-contained page, with each word's lemma and spelled-out tag on hover or focus."""

from functools import cache
from pathlib import Path

from hybridtag.core.batch import Tag, Words
from hybridtag.core.files import read_text
from hybridtag.formats.passages import Passage
from hybridtag.formats.writing.joining import Draft
from hybridtag.formats.writing.pieces import Pieces
from hybridtag.formats.writing.tagged import Tagged, WriteOptions, WrittenSpan
from hybridtag.formats.writing.weaving import Style, weave_plain
from hybridtag.tagsets.msd import spell_out
from hybridtag.text.escaping import escape_each, escape_value

_LEGEND = {
    "PER": "person",
    "LOC": "place",
    "ORG": "organisation",
    "MISC": "other name",
    "TIME": "time",
    "AMOUNT": "amount",
    "compound": "compound",
}


def frame(writing: WriteOptions) -> tuple[str, str]:
    """All styles are scoped to one `div`, so that the view can stand inside a notebook."""
    legend = " ".join(f'<span class="unit {kind}">{name}</span>' for kind, name in _LEGEND.items())
    opening = f'<div class="hybridtag"><style>\n{_styles()}</style>\n<div class="legend">{legend}</div>\n'
    if writing.fragment:
        return opening, "</div>\n"
    head = (
        '<!DOCTYPE html>\n<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        '<link rel="icon" href="data:,"><title>hybridtag</title></head>\n<body>\n'
    )
    return head + opening, "</div>\n</body></html>\n"


def write(tagged: Tagged) -> list[Draft]:
    def opening(passage: Passage) -> str:
        return f"<section><h2>{escape_value(passage.document)}</h2>\n" if tagged.writing.several else "<section>"

    def tag_attributes(tag: Tag) -> str:
        spelled = spell_out(tag.msd, tagged.batch.family) if tagged.batch.family else tag.upos
        return f' data-msd="{escape_value(tag.msd)}" data-tag="{escape_value(spelled)}"'

    style = Style(("span", ' class="s"'), _span, _word_name, _lemmas, tag_attributes, "data-confidence")
    return [Draft(weave_plain(tagged, style, opening, "</section>\n"))]


@cache
def _styles() -> str:
    return read_text(Path(__file__).with_name("view.css"))


def _span(span: WrittenSpan) -> tuple[str, str]:
    kind = span.label.partition(".")[0]
    look = "compound" if span.is_compound else kind if kind in _LEGEND else "part" if kind[:1].islower() else "other"
    label, base_form = escape_value(span.label), escape_value(span.base_form)
    return "span", f' class="unit {look}" data-label="{label}" data-lemma="{base_form}"'


def _word_name(tag: Tag) -> str:
    return "span"


def _lemmas(words: Words, run: slice) -> Pieces:
    return Pieces.of(escape_each(words.lemma[run], as_values=True), ' class="w" tabindex="0" data-lemma="', '"')
