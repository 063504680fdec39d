"""The names and attributes of our TEI elements: our own way, ELTeC's level 2, or that of ParlaMint's `.ana` files."""

import datetime
import logging
import re
from collections.abc import Mapping, Sequence
from functools import cache
from urllib.parse import quote

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Sense, Tag, Words
from hybridtag.formats.metadata import Pairs
from hybridtag.formats.tei.header import NAMESPACE, OURS, app_info, eltec_header, header
from hybridtag.formats.tei.trees import ID_PREFIX
from hybridtag.formats.writing.markup import NOT_IN_PC, NOT_IN_PHRASE, NOT_IN_WORD
from hybridtag.formats.writing.pieces import Column, Pieces, constant
from hybridtag.formats.writing.spans import WrittenSpans
from hybridtag.formats.writing.tagged import Tagged, WriteOptions
from hybridtag.formats.writing.weaving import Loom, Style
from hybridtag.text.escaping import escape_each, escape_value

_MARKER, _NORM, _MTE = "marker:", "norm:", "mte:"  # how our pointers in `ana` start
_NOT_IN_POINTERS = re.compile(r"[^\w=+.,-]+")
_SEGMENTS = ("s", "phr", "w", "pc")
_NOT_NAMES = ("TIME", "AMOUNT")


class TeiProfile:
    """Our own way, which is valid by `tei_all.rng`. A profile overrides what it does otherwise."""

    has_ids = False  # even without trees
    has_joins = False  # a word that no space follows says so
    has_app_info = True

    def __init__(self) -> None:
        self.style = Style(("s", ""), _spans, _word_name, _lemmas, _tag_attributes, "cert")

    def replaced(self, normalise: bool) -> tuple[set[str], tuple[str, ...]]:
        """The attributes of a given word that ours replace, and the starts of the pointers in its `ana`."""
        return {"lemma", "pos", "msd"}, (_MARKER, _NORM) if normalise else (_MARKER,)

    def barred_from(self, name: str) -> int:
        """Which of our elements cannot have this one as a child, although TEI allows it."""
        return 0

    def untagged_after(self, attributes: Mapping[str, str]) -> frozenset[str]:
        """The elements that are no running text, once a `div` with these attributes has started."""
        return frozenset()

    def corpus(self, writing: WriteOptions) -> tuple[str, str]:
        """What stands around several new documents."""
        opening = f'<teiCorpus xmlns="{NAMESPACE}">\n'
        return opening + header("Corpus", encoding=app_info(writing.model)), "</teiCorpus>\n"

    def opening(self, document: str, number: int, lang: str | None, meta: Pairs, writing: WriteOptions) -> str:
        """A new document, as far as its first paragraph."""
        encoding = "" if writing.several else app_info(writing.model)
        declared = f' xml:lang="{lang}"' if lang else ""
        return f'<TEI xmlns="{NAMESPACE}"{declared}>\n{header(document, meta, encoding)}<text><body>\n'

    closing = "\n</body></text>\n</TEI>\n"

    def chosen(self, loom: Loom, spans: WrittenSpans) -> WrittenSpans:
        """The spans that get an element."""
        return spans

    def pointers(self, tagged: Tagged) -> Sequence[Column]:
        """Those of each word's `ana`, each after a space. TEI P5 4.0 has no `norm` on a word."""
        norms = [tagged.word_column(_norm_pointers)] if tagged.batch.normalised else []
        return [tagged.sense_column(_word_markers), *norms]

    def attributes(self, tagged: Tagged) -> Sequence[Column]:
        """Further ones of each word."""
        return ()

    def links(self, name: str, count: int, key: str) -> list[str]:
        """TEI allows `part` on segments alone. The parts of other elements point to each other."""
        if name in _SEGMENTS:
            return [f' part="{letter}"' for letter in "I" + "M" * (count - 2) + "F"]
        ids = [f"{ID_PREFIX}{key}.{part + 1}" for part in range(count)]
        before, after = (
            ["", *[f' prev="#{each}"' for each in ids[:-1]]],
            [*[f' next="#{each}"' for each in ids[1:]], ""],
        )
        return [f' xml:id="{own}"{earlier}{later}' for own, earlier, later in zip(ids, before, after, strict=True)]

    def finished(self, xml: bytes) -> bytes:
        """A batch's output, with the changes that the schema needs outside our elements."""
        return xml


class Eltec(TeiProfile):
    has_joins, has_app_info = True, False
    closing = "\n</div></body></text>\n</TEI>\n"

    _TYPES: Mapping[str, str] = {"PER": "PERS", "role": "ROLE"}
    _LEVEL = re.compile(rb'((?:<(?:\w+:)?encodingDesc [^<>]*?\bn="|<\?xml-model [^<>]*?)eltec-)[01]')
    # A sentence may hold no text of its own, and to XML these spaces and invisible characters are text.
    _ODD = r"[^\S \t\r\n]|[\xad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
    _GAP = rf"(?:[ \t\r\n]|&#13;)*+(?:{_ODD})(?:\s|&#13;|{_ODD})*+"
    _ODD_GAP = re.compile(rf"(</[^<>]*+>|/>|-->|\?>)({_GAP})(?=<)|(>)({_GAP})(?=<[^/])")

    def __init__(self) -> None:
        self.style = Style(("s", ""), self._spans, _word_name, _lemmas, _tag_attributes, "cert")

    def barred_from(self, name: str) -> int:
        return NOT_IN_WORD * (name != "w") | NOT_IN_PC * (name != "corr") | NOT_IN_PHRASE * (name in ("quote", "s"))

    def corpus(self, writing: WriteOptions) -> tuple[str, str]:
        return (
            f'<TEI xmlns="{NAMESPACE}" xml:id="{ID_PREFIX}0" xml:lang="mul">\n{self._header("Corpus", "mul", ())}',
            "</TEI>\n",
        )

    def opening(self, document: str, number: int, lang: str | None, meta: Pairs, writing: WriteOptions) -> str:
        if number == 1:
            logging.getLogger(__name__).warning(
                "Warning: ELTeC's header needs a size and a time slot: correct the stand-ins in <textDesc>."
            )
        root = f'<TEI xmlns="{NAMESPACE}" xml:id="{ID_PREFIX}{number}" xml:lang="{lang or "und"}">\n'
        return f'{root}{self._header(document, lang or "und", meta)}<text><body><div type="chapter">\n'

    def chosen(self, loom: Loom, spans: WrittenSpans) -> WrittenSpans:
        """Roles, unless the input marks them, and names."""
        wants_roles = ' type="ROLE"' not in loom.xml
        return spans.only(_outermost_names(spans) | spans.where(lambda label, _: wants_roles and label == "role"))

    def pointers(self, tagged: Tagged) -> Sequence[Column]:
        return ()

    def links(self, name: str, count: int, key: str) -> list[str]:
        """The schema has no `part`, `next` or `prev`. A word's parts are joined."""
        return [' join="right"' * (name in ("w", "pc"))] * (count - 1) + [""]

    def finished(self, xml: bytes) -> bytes:
        def wrapped(found: re.Match[str]) -> str:
            tag, gap = filter(None, found.groups())
            return f'{tag}<{prefix}hi rend="space">{gap}</{prefix}hi>'

        text = self._LEVEL.sub(rb"\g<1>2", xml).decode()
        prefix = own[1] if (own := re.search(r"<(\w+:|)s>", text)) else ""
        return self._ODD_GAP.sub(wrapped, text).encode()

    def _spans(self, spans: WrittenSpans) -> list[Column]:
        def types(label: str, _: bool) -> str:
            kind = label.partition(".")[0]
            return _types(self._TYPES.get(kind, kind))

        return [spans.label_column(lambda *_: "rs"), spans.label_column(types)]

    def _header(self, document: str, lang: str, meta: Pairs) -> str:
        return eltec_header(document, lang, meta, datetime.date.today().isoformat())


class ParlaMint(TeiProfile):
    has_ids = has_joins = True

    _ELTEC_TRAIT = re.compile(
        rb'<(?:\w+:)?(authorGender|size|canonicity|reprintCount|timeSlot)\b[^<>]*? key="([^"]*)"[^<>]*/>'
    )
    _TEXT_DESC = re.compile(rb"(?s)<(\w+:|)textDesc\b([^<>]*>.*?</)\1textDesc>")

    def __init__(self) -> None:
        self.style = Style(("s", ""), _bare_names, _word_name, _lemmas_of_words, _ud_attributes, "cert")

    def replaced(self, normalise: bool) -> tuple[set[str], tuple[str, ...]]:
        return {"lemma", "pos", "msd", *["norm"] * normalise}, (_MARKER, _MTE)

    def untagged_after(self, attributes: Mapping[str, str]) -> frozenset[str]:
        """In a debate, only what is said is annotated."""
        return frozenset(("head", "note") if attributes.get("type") in ("debateSection", "commentSection") else ())

    def chosen(self, loom: Loom, spans: WrittenSpans) -> WrittenSpans:
        return spans.only(_outermost_names(spans))

    def pointers(self, tagged: Tagged) -> Sequence[Column]:
        return [tagged.tag_column(_msd_pointer)]

    def attributes(self, tagged: Tagged) -> Sequence[Column]:
        return [tagged.word_column(_norm_attributes)] if tagged.batch.normalised else []

    def finished(self, xml: bytes) -> bytes:
        """The schema lacks the elements that ELTeC describes a novel with, so these become class codes."""

        def as_class(found: re.Match[bytes]) -> bytes:
            code = rb'<%bclassCode scheme="http://distantreading.net/eltec/ns#\1">\2</%bclassCode>' % (
                found[1],
                found[1],
            )
            content, count = self._ELTEC_TRAIT.subn(code, found[2])
            return b"<%btextClass%b%btextClass>" % (found[1], content, found[1]) if count else found[0]

        return self._TEXT_DESC.sub(as_class, xml) if b"textDesc" in xml else xml


@cache
def profile_named(name: str | None) -> TeiProfile:
    return {None: TeiProfile, "eltec": Eltec, "parlamint": ParlaMint}[name]()


def _outermost_names(spans: WrittenSpans) -> Array:
    """Which of the spans are names, and lie in no other name."""
    is_name = spans.where(
        lambda label, is_compound: _element(label, is_compound) == "name" and label.partition(".")[0] not in _NOT_NAMES
    )
    reached = np.maximum.accumulate(np.append(0, spans.spans.ends * is_name))[:-1]
    return np.asarray(is_name & (spans.spans.starts >= reached))


def _element(label: str, is_compound: bool) -> str:
    return "phr" if is_compound else "rs" if label[:1].islower() else "name"


def _spans(spans: WrittenSpans) -> list[Column]:
    return [
        spans.label_column(_element),
        spans.label_column(lambda label, _: _types(label)),
        spans.base_form_column("n"),
        spans.marker_column(lambda markers: f' ana="{_markers(markers)[1:]}"'),
        constant(f' resp="{OURS}"', np.arange(len(spans.spans.starts))),
    ]


def _bare_names(spans: WrittenSpans) -> list[Column]:
    return [spans.label_column(lambda *_: "name"), spans.label_column(lambda label, _: _types(label.partition(".")[0]))]


@cache
def _types(label: str) -> str:
    kind, _, subtype = ("_".join(escape_value(each).split()) for each in label.partition("."))  # a type is one word
    return f' type="{kind}" subtype="{subtype}"' if subtype else f' type="{kind}"'


def _word_name(tag: Tag) -> str:
    return "pc" if tag.upos == "PUNCT" else "w"


def _lemmas(words: Words, run: slice) -> Pieces:
    return Pieces.of(escape_each(words.lemma[run], as_values=True), ' lemma="', '"')


def _lemmas_of_words(words: Words, run: slice) -> Pieces:
    lemmas = zip(escape_each(words.lemma[run], as_values=True), words.tag[run], strict=True)
    return Pieces.of([f' lemma="{lemma}"' * (_word_name(words.tags[tag]) == "w") for lemma, tag in lemmas])


def _tag_attributes(tag: Tag) -> str:
    return f' pos="{escape_value(tag.upos)}" msd="{escape_value(tag.msd)}"'


def _ud_attributes(tag: Tag) -> str:
    features = f"UPosTag={tag.upos}|{tag.feats}".removesuffix("|_")
    return f' msd="{escape_value(features)}"'


def _norm_attributes(words: Words, run: slice) -> Pieces:
    return Pieces.of([norm and f' norm="{norm}"' for norm in escape_each(words.norm[run], as_values=True)])


def _pointer(scheme: str, value: str) -> str:
    return " " + scheme + _NOT_IN_POINTERS.sub(lambda found: quote(found[0], safe="", errors="replace"), value)


@cache
def _markers(markers: tuple[str, ...]) -> str:
    return "".join([_pointer(_MARKER, marker) for marker in markers])


def _word_markers(sense: Sense) -> str:
    return _markers(sense.markers)


def _norm_pointers(words: Words, run: slice) -> Pieces:
    return Pieces.of([norm and _pointer(_NORM, norm) for norm in words.norm[run]])


def _msd_pointer(tag: Tag) -> str:
    return _pointer(_MTE, tag.msd)
