"""A document's metadata in a `teiHeader`: writing a new header, and reading any."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import version

from lxml import etree

from hybridtag.text.escaping import escape_lines, escape_value

NAMESPACE = "http://www.tei-c.org/ns/1.0"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
OURS = "#hybridtag"  # the `resp` of the elements that tagging again replaces

# The keys that have a place of their own in a new header. Any other is a note.
_IN_TITLE_STATEMENT = {"title": "<title>{}</title>", "author": "<author>{}</author>"}
_IN_SOURCE = {
    "source": '<title type="source">{}</title>',
    "publisher": "<publisher>{}</publisher>",
    "date": "<date>{}</date>",
    "url": '<idno type="URL">{}</idno>',
}
_SOURCE = "fileDesc/sourceDesc/"
# Where each key is looked for, the best place first.
_PLACES = {
    "title": ["fileDesc/titleStmt/title[@type='main']", "fileDesc/titleStmt/title[not(@type='id')]"],
    "author": ["fileDesc/titleStmt/author"],
    "date": [
        "profileDesc/creation//date",
        _SOURCE + "/*[@type='firstEdition']//date",
        _SOURCE + "/date",
        "profileDesc/settingDesc//date",
        "fileDesc/publicationStmt/date",
    ],
    "source": [_SOURCE + "/title[@type='source']", _SOURCE + "/title", _SOURCE + "bibl[not(*)]", _SOURCE + "p"],
    "publisher": [
        _SOURCE + "/*[@type='firstEdition']//publisher",
        _SOURCE + "/publisher",
        "fileDesc/publicationStmt/publisher",
    ],
    "url": [_SOURCE + "/idno[@type='URL' or @type='url' or @type='URI']"],
    "licence": ["fileDesc/publicationStmt/availability/licence"],
    "keywords": ["profileDesc/textClass/keywords//term"],
}
_LISTS = {"author", "keywords"}
_ID = _SOURCE + "bibl/idno[@type='document']"
_NOTES = "(fileDesc/notesStmt | fileDesc/sourceDesc/bibl)/note[@type='metadata'][@n]"
_SPACES = re.compile("[ \t\r\n]+")


def header(document: str, meta: Iterable[tuple[str, str]] = (), encoding: str = "") -> str:
    """A new header. `encoding` is the content of its `encodingDesc`."""
    placed: dict[str, str] = {}
    notes = ""
    for key, value in meta:
        # Only a note is read back with its spacing.
        if (key in _IN_TITLE_STATEMENT or key in _IN_SOURCE) and key not in placed and value and value == _tidy(value):
            placed[key] = escape_lines(value)
        else:
            notes += _note(key, value)
    titles, source = (
        "".join([element.format(placed[key]) for key, element in places.items() if key in placed])
        for places in (_IN_TITLE_STATEMENT, _IN_SOURCE)
    )
    name = escape_lines(document)
    stand_in = "" if "title" in placed else f'<title type="id">{name}</title>'
    return (
        f"<teiHeader><fileDesc><titleStmt>{stand_in}{titles}</titleStmt><publicationStmt><p/></publicationStmt>"
        + (notes and f"<notesStmt>{notes}</notesStmt>")
        + f'<sourceDesc><bibl>{source}<idno type="document">{name}</idno></bibl></sourceDesc></fileDesc>'
        + (encoding and f"<encodingDesc>{encoding}</encodingDesc>")
        + "</teiHeader>\n"
    )


def eltec_header(document: str, lang: str, meta: Iterable[tuple[str, str]], today: str) -> str:
    """A new header with all that ELTeC's schema requires. It has no value for an unknown size or time slot."""
    others = list(meta)
    placed = {key: value for key in ("title", "author") if (value := dict(others).get(key)) and value == _tidy(value)}
    titles = "".join([f"<{key}>{escape_lines(value)}</{key}>" for key, value in ({"title": document} | placed).items()])
    notes = "".join([_note(key, value) for key, value in others if placed.get(key) != value])
    traits = (("authorGender", "U"), ("size", "short"), ("reprintCount", "unspecified"), ("timeSlot", "T4"))
    return (
        f'<teiHeader><fileDesc><titleStmt>{titles}</titleStmt><extent><measure unit="vols">1</measure></extent>'
        '<publicationStmt><p/></publicationStmt><sourceDesc><bibl type="unspecified">'
        f'<idno type="document">{escape_lines(document)}</idno>{notes}</bibl></sourceDesc></fileDesc>'
        f'<encodingDesc n="eltec-2"><p/></encodingDesc><profileDesc><langUsage><language ident="{lang}"/></langUsage>'
        "<textDesc><!-- The size and the time slot are stand-ins: correct them. -->"
        + "".join([f'<{name} xmlns="http://distantreading.net/eltec/ns" key="{key}"/>' for name, key in traits])
        + f'</textDesc></profileDesc><revisionDesc><change when="{today}">Tagged by hybridtag {_version()}.</change>'
        "</revisionDesc></teiHeader>\n"
    )


def _note(key: str, value: str) -> str:
    return f'<note type="metadata" n="{escape_lines(key)}">{escape_lines(value)}</note>'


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


class Header:
    """Collects the parser's events inside one `teiHeader`, as a tree without namespaces."""

    def __init__(self) -> None:
        self._root = etree.Element("teiHeader")
        self._open = [self._root]
        self._ended: etree._Element | None = None  # the last child of the open element

    @property
    def is_open(self) -> bool:
        return bool(self._open)

    def start(self, name: str, attributes: Mapping[str, str]) -> None:
        self._open.append(etree.SubElement(self._open[-1], name or "other", dict(attributes)))
        self._ended = None

    def text(self, text: str) -> None:
        if self._ended is None:
            self._open[-1].text = (self._open[-1].text or "") + text
        else:
            self._ended.tail = (self._ended.tail or "") + text

    def end(self) -> None:
        self._ended = self._open.pop()

    def document(self) -> str | None:
        """The id in a header that we wrote."""
        return next((element.text or "" for element in self._find(_ID)), None)

    def meta(self) -> list[tuple[str, str]]:
        notes = [(note.get("n", ""), _text(note)) for note in self._find(_NOTES)]
        pairs = []
        for key, paths in _PLACES.items():
            found = (list(filter(None, map(_value, self._find(path)))) for path in paths)
            if values := next(filter(None, found), None):
                pairs.append((key, "; ".join(values) if key in _LISTS else values[0]))
        return pairs + notes

    def _find(self, path: str) -> list[etree._Element]:
        return _compiled(path)(self._root)  # type: ignore[no-any-return]


@cache
def _compiled(path: str) -> etree.XPath:
    return etree.XPath(path)


def _value(element: etree._Element) -> str:
    """The parts of an author's name may have no spaces between them."""
    parted = not (element.text or "").strip() and element.tag == "author"
    return element.get("when") or _tidy(_text(element, " " if parted else "")) or element.get("target", "")


def _text(element: etree._Element, between: str = "") -> str:
    return between.join(map(str, element.itertext()))


def _tidy(text: str) -> str:
    return _SPACES.sub(" ", text).strip(" ")
