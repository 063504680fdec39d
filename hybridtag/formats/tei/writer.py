"""TEI out: the input's own TEI with our elements added, or a new document for any other input."""

import re
from functools import cache
from importlib.metadata import version
from urllib.parse import quote

import numpy as np

from hybridtag.core.arrays import Array, ranges
from hybridtag.core.batch import Sense, Tag, Words
from hybridtag.formats.metadata import stated
from hybridtag.formats.passages import Passage
from hybridtag.formats.tei import trees
from hybridtag.formats.tei.header import header
from hybridtag.formats.writing.joining import Draft
from hybridtag.formats.writing.markup import Markup
from hybridtag.formats.writing.pieces import Column, Pieces, between, constant, join
from hybridtag.formats.writing.tagged import Tagged, WriteOptions, WrittenSpan
from hybridtag.formats.writing.weaving import Loom, Style, plain_loom
from hybridtag.text.escaping import escape_each, escape_value

NAMESPACE = "http://www.tei-c.org/ns/1.0"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
OURS = "#hybridtag"  # the `resp` of the elements that tagging again replaces
MARKER, NORM = "marker:", "norm:"  # how our pointers in `ana` start
_NOT_IN_POINTERS = re.compile(r"[^\w=+.,-]+")
_SEGMENTS = ("s", "phr", "w", "pc")
_LANGUAGE_TAG = re.compile("[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*")


def frame(writing: WriteOptions) -> tuple[str, str]:
    if not writing.several:
        return DECLARATION, ""
    opening = f'{DECLARATION}<teiCorpus xmlns="{NAMESPACE}">\n'
    return opening + header("Corpus", encoding=app_info(writing.model)), "</teiCorpus>\n"


def write(tagged: Tagged) -> list[Draft]:
    encoding = "" if tagged.writing.several else app_info(tagged.writing.model)

    def opening(passage: Passage) -> str:
        """A document's own `lang` that is no language tag stays among its metadata."""
        lang = next((each for each in (passage.own_lang, passage.lang) if _LANGUAGE_TAG.fullmatch(each or "")), None)
        meta = [pair for pair in stated(passage) if pair != ("lang", lang)]
        declared = f' xml:lang="{lang}"' if lang else ""
        return f'<TEI xmlns="{NAMESPACE}"{declared}>\n{header(passage.document, meta, encoding)}<text><body>\n'

    return _woven(plain_loom(tagged, opening, "\n</body></text>\n</TEI>\n"), tagged.spans())


def annotate(tagged: Tagged) -> list[Draft]:
    markups: list[Markup] = [passage.source for passage in tagged.passages]
    return _woven(Loom(tagged, markups, _links), _new_spans(tagged))


def _woven(loom: Loom, spans: list[WrittenSpan]) -> list[Draft]:
    tagged = loom.tagged
    ids = trees.identify(loom) if tagged.batch.trees else None
    sentence_ids, word_ids = ids.attributes() if ids else (None, None)
    has_sentence = loom.add_sentences(_STYLE, sentence_ids)
    loom.add_spans(_STYLE, spans)
    pointers = [tagged.sense_column(_word_markers), *([tagged.word_column(_norms)] if tagged.batch.normalised else [])]
    word_ends = loom.add_words(_STYLE, _analyses(loom, join(len(tagged), pointers)), word_ids)
    if ids:
        trees.link(loom, ids, has_sentence, word_ends, OURS)
    return [Draft(loom.result())]


def _analyses(loom: Loom, pointers: Pieces) -> list[Column]:
    """Each word's `ana`, from its pointers, which each come after a space.

    A given word that has an `ana` gains them there instead. The reader has made that its last attribute.
    """
    is_wanted, given = np.diff(pointers.bounds) > 0, loom.given
    if len(given) and ' ana="' in loom.xml:
        has_own: Array = np.array([loom.xml.find(' ana="', *tag) >= 0 for tag in given[:, 1:3].tolist()])
        loom.insert(given[has_own, 2] - 1, 0, [Column(pointers, given[has_own, 0])])
        is_wanted[given[has_own, 0]] = False
    rows = np.flatnonzero(is_wanted)
    values = between(pointers.data, pointers.bounds[rows] + 1, pointers.bounds[rows + 1])._replace(rows=rows)
    return [constant(' ana="', rows), values, constant('"', rows)]


def _pointer(scheme: str, value: str) -> str:
    return " " + scheme + _NOT_IN_POINTERS.sub(lambda found: quote(found[0], safe="", errors="replace"), value)


@cache
def _markers(markers: tuple[str, ...]) -> str:
    return "".join([_pointer(MARKER, marker) for marker in markers])


def _word_markers(sense: Sense) -> str:
    return _markers(sense.markers)


def _norms(words: Words, run: slice) -> Pieces:
    """TEI P5 4.0 has no `norm` on a word."""
    return Pieces.of([norm and _pointer(NORM, norm) for norm in words.norm[run]])


def _new_spans(tagged: Tagged) -> list[WrittenSpan]:
    """An editor's name stands alone: we add no span that lies within one."""
    starts, ends, _ = tagged.batch.tokens
    is_named = np.zeros(len(tagged), bool)
    for passage, offset in zip(tagged.passages, tagged.batch.block_offsets.tolist(), strict=False):
        if passage.block.names:
            firsts, lasts = np.array([name[:2] for name in passage.block.names]).T + offset
            is_named[ranges(ends.searchsorted(firsts, "right"), starts.searchsorted(lasts))] = True
    named = is_named.tolist()
    return [span for span in tagged.spans() if not (named[span.start] and all(named[span.start : span.end]))]


def app_info(model: str, prefix: str = "") -> str:
    return (
        f'<{prefix}appInfo resp="{OURS}">'
        f'<{prefix}application xml:id="{OURS[1:]}" ident="hybridtag" version="{_version()}">'
        f"<{prefix}label>hybridtag, model {escape_value(model)}</{prefix}label>"
        f"</{prefix}application></{prefix}appInfo>"
    )


@cache
def _version() -> str:
    return version("hybridtag")


def _span(span: WrittenSpan) -> tuple[str, str]:
    name, types = _span_kind(span.label, span.is_compound)
    analysis = f' ana="{_markers(span.markers)[1:]}"' if span.markers else ""
    return name, f'{types} n="{escape_value(span.base_form)}"{analysis} resp="{OURS}"'


@cache
def _span_kind(label: str, is_compound: bool) -> tuple[str, str]:
    kind, _, subtype = ("_".join(escape_value(each).split()) for each in label.partition("."))  # a type is one word
    name = "phr" if is_compound else "rs" if kind[:1].islower() else "name"
    return name, f' type="{kind}" subtype="{subtype}"' if subtype else f' type="{kind}"'


def _links(name: str, count: int, key: str) -> list[str]:
    """TEI allows `part` on segments alone. The parts of other elements point to each other."""
    if name in _SEGMENTS:
        return [f' part="{letter}"' for letter in "I" + "M" * (count - 2) + "F"]
    ids = [f"{trees.ID_PREFIX}{key}.{part + 1}" for part in range(count)]
    before, after = ["", *[f' prev="#{each}"' for each in ids[:-1]]], [*[f' next="#{each}"' for each in ids[1:]], ""]
    return [f' xml:id="{own}"{earlier}{later}' for own, earlier, later in zip(ids, before, after, strict=True)]


def _word_name(tag: Tag) -> str:
    return "pc" if tag.upos == "PUNCT" else "w"


def _lemmas(words: Words, run: slice) -> Pieces:
    return Pieces.of(escape_each(words.lemma[run], as_values=True), ' lemma="', '"')


def _tag_attributes(tag: Tag) -> str:
    return f' pos="{escape_value(tag.upos)}" msd="{escape_value(tag.msd)}"'


_STYLE = Style(("s", ""), _span, _word_name, _lemmas, _tag_attributes, "cert")
