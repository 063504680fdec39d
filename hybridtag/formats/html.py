"""A view: one self-contained page, with each word's lemma and spelled-out tag on hover or focus."""

from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from hybridtag.core.arrays import pick
from hybridtag.core.batch import Batch, Sense, Tag, Words
from hybridtag.core.files import read_text
from hybridtag.formats import arcs
from hybridtag.formats.passages import Passage
from hybridtag.formats.writing.joining import Draft, split_after
from hybridtag.formats.writing.pieces import Column, Pieces, cells
from hybridtag.formats.writing.spans import WrittenSpans
from hybridtag.formats.writing.tagged import Tagged, WriteOptions
from hybridtag.formats.writing.weaving import AFTER_SENTENCE, Style, plain_loom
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
    def opening(passage: Passage, _: int) -> str:
        return f"<section><h2>{escape_value(passage.document)}</h2>\n" if tagged.writing.several else "<section>"

    def tag_attributes(tag: Tag) -> str:
        spelled = spell_out(tag.msd, tagged.batch.family) if tagged.batch.family else tag.upos
        return f' data-msd="{escape_value(tag.msd)}" data-tag="{escape_value(spelled)}"'

    style = Style(("span", ' class="s"'), _spans, _word_name, _lemmas, tag_attributes, "data-confidence")
    loom, norms = (
        plain_loom(tagged, opening, "</section>\n"),
        [tagged.word_column(_norms)] if tagged.batch.normalised else [],
    )
    loom.add_sentences(style)
    loom.add_spans(style, WrittenSpans.of(tagged.batch))
    loom.add_words(style, [tagged.sense_column(_word_markers), *norms])
    if tagged.batch.trees:
        loom.insert(loom.ends[tagged.sentence_lasts], -AFTER_SENTENCE, [cells(_trees(tagged.batch))])
    return [Draft(loom.result())]


def documents(tagged: Tagged) -> list[str]:
    return split_after("</section>\n", write(tagged))


def _trees(batch: Batch) -> list[str]:
    words, trees = batch.words, batch.trees
    assert trees
    tags = [words.tags[tag].upos for tag in pick(words.tag, batch.word)]
    forms, heads, deprels = pick(words.form, batch.word), trees.heads.tolist(), pick(trees.names, trees.deprels)
    sentences = (slice(*edges) for edges in pairwise(batch.tokens.sentences.tolist()))
    return [arcs.drawn(forms[run], tags[run], heads[run], deprels[run]) for run in sentences]


@cache
def _styles() -> str:
    return read_text(Path(__file__).with_name("view.css"))


def _spans(spans: WrittenSpans) -> list[Column]:
    names, looks = spans.label_column(lambda *_: "span"), spans.label_column(_look)
    return [names, looks, spans.base_form_column("data-lemma"), spans.marker_column(_markers)]


def _look(label: str, is_compound: bool) -> str:
    kind = label.partition(".")[0]
    look = "compound" if is_compound else kind if kind in _LEGEND else "part" if kind[:1].islower() else "other"
    return f' class="unit {look}" data-label="{escape_value(label)}"'


@lru_cache(1 << 10)
def _markers(markers: tuple[str, ...]) -> str:
    return f' data-markers="+{escape_value("+".join(markers))}"' if markers else ""


def _word_markers(sense: Sense) -> str:
    return _markers(sense.markers)


def _norms(words: Words, run: slice) -> Pieces:
    return Pieces.of([norm and f' data-norm="{norm}"' for norm in escape_each(words.norm[run], as_values=True)])


def _word_name(tag: Tag) -> str:
    return "span"


def _lemmas(words: Words, run: slice) -> Pieces:
    return Pieces.of(escape_each(words.lemma[run], as_values=True), ' class="w" tabindex="0" data-lemma="', '"')
