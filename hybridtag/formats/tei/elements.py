"""What each TEI element means for the running text, and how its tags are written."""

import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from hybridtag.formats.tei.content_models import HOLD_TEXT, IN_PHRASE, IN_WORD, NO_HOSTS, barred_from, room_in
from hybridtag.formats.tei.header import NAMESPACE
from hybridtag.formats.writing.markup import APART, NOT_IN_PC, NOT_IN_WORD

XML = "http://www.w3.org/XML/1998/namespace"
Namespaces = Mapping[str | None, str]

_VALUE_REFERENCES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_NEEDS_REFERENCE = re.compile(f"[{''.join(_VALUE_REFERENCES)}]")

ElementRole = Literal[
    "inline",  # any other element
    "phrase",  # a word does not run into it, but an ending may follow it
    "inset",  # a word runs neither into it nor out of it
    "line",  # parts words, while the sentence goes on
    "block",  # no sentence crosses its edges
    "note",  # tagged apart, while the sentence around it goes on
    "skipped",  # not running text
    "space",  # parts words, and holds no running text
    "sentence",
    "word",
    "unwrapped",  # from an earlier tagging
]

_NAMES: dict[ElementRole, str] = {
    "inline": "emph distinct foreign",
    "inset": "cit q quote said",
    "line": "l line",
    "block": """TEI TEI.2 teiCorpus text group front body back floatingText div div1 div2 div3 div4 div5 div6
        div7 p ab head lg sp spGrp speaker u list item label table row cell trailer byline dateline opener closer
        salute signed postscript argument epigraph titlePage titlePart docTitle docAuthor docImprint docEdition
        imprimatur castList castGroup castItem set addrLine entry entryFree superEntry sense def post zone surface
        sourceDoc annotationBlock biblFull biblStruct msDesc listApp listBibl listEvent listNym listObject listOrg
        listPerson listPlace listRef listRelation listWit eTree forest graph listForest tree""",
    "note": "note witDetail stage figure",
    "skipped": """teiHeader facsimile standOff fsdDecl fs fw del rdg rdgGrp wit index desc figDesc binaryObject
        metamark certainty interp interpGrp spanGrp linkGrp""",
    "space": "lb gap space formula code pause vocal kinesic incident",
    "sentence": "s",
    "word": "w pc",
}
# The content models give the role of an element that holds text, unless it is listed.
_ROLES: dict[str, ElementRole] = {
    name: "phrase" if name in IN_PHRASE else "block" if name in NO_HOSTS else "inset" for name in HOLD_TEXT - IN_WORD
}
_ROLES |= {name: role for role, names in _NAMES.items() for name in names.split()}
NOT_CHOSEN = {"sic", "orig", "abbr", "am"}  # in a `choice`
ALTERNATIVES = {"choice", "subst", "app"}  # spaces between their children are only layout

_ENTITY_ELEMENTS = {
    "PER": "persName forename surname addName",
    "LOC": "placeName geogName settlement district region country bloc",
    "ORG": "orgName",
    "MISC": "objectName eventName",
    "TIME": "date time",
    "AMOUNT": "measure",
}
_ENTITY_TYPES = {
    "PER": "per pers person personal people",
    "LOC": "loc location place geo gpe city town village river mountain street",
    "ORG": "org organisation organization institution company",
    "MISC": "misc object event work product",
    "AMOUNT": "amount money",
}
_ELEMENT_TYPE = {name: kind for kind, names in _ENTITY_ELEMENTS.items() for name in names.split()}
_NAMED_TYPE = {name: kind for kind, names in _ENTITY_TYPES.items() for name in names.split()}
_NAMED_TYPE |= {name.lower(): kind for name, kind in _ELEMENT_TYPE.items()}
NAME_ELEMENTS = {"name", "rs", *_ELEMENT_TYPE}


def entity_type(name: str, attributes: Mapping[str, str]) -> str | None:
    """The type of an editor's name: empty if the editor gives none of ours, and None if the element is no name."""
    if name in ("name", "rs"):
        return _NAMED_TYPE.get(attributes.get("type", "").lower(), "" if name == "name" else None)
    return _ELEMENT_TYPE.get(name)


@dataclass(frozen=True, slots=True)
class Element:
    """What follows from an element's name, and the namespaces declared around and on it."""

    uri: str
    name: str  # local; empty in a foreign namespace
    written: str  # with its prefix
    role: ElementRole  # unless its attributes or its place give it another
    flags: int  # of its tags, as in `Markup.tags`
    room: int  # the flags of the places inside it
    marks_text: bool  # as a name, as foreign, or as having no room for our elements
    end_tag: str
    scope: "Scope"

    def start_tag(self, attributes: Mapping[str, str], declared: Namespaces, omitted: Container[str] = ()) -> str:
        tag = "<" + self.written
        if declared:
            for prefix, uri in declared.items():
                tag += f' xmlns:{prefix}="{_value(uri)}"' if prefix else f' xmlns="{_value(uri)}"'
        for key in attributes:
            if key not in omitted:
                tag += f' {self.scope.prefixed(key) if key[0] == "{" else key}="{_value(attributes[key])}"'
        return tag + ">"


class WordTags(NamedTuple):
    """What the reader notes of a plain `<w>` or `<pc>`."""

    element: Element
    start: str  # without attributes
    end: str
    kinds: bytes  # an int each, of the text before it, its start, its text and its end


class Scope(dict[str, Element]):
    """The elements under one set of namespace declarations, by lxml's `{uri}name`. Each is worked out once."""

    def __init__(self, namespaces: Namespaces, barred: Callable[[str], int]) -> None:
        """`barred` gives the flags that a profile adds to those of `barred_from`."""
        self._namespaces, self._barred = namespaces, barred
        self._prefixed: dict[str, str] = {}
        self.word_tags: dict[int, dict[str, WordTags]] = {}  # by the flags of their place, and by lxml's name

    def __missing__(self, tag: str) -> Element:
        uri, _, local = tag[1:].rpartition("}") if tag[0] == "{" else ("", "", tag)
        written = self.prefixed(tag) if uri and uri != self._namespaces.get(None) else local
        name = local if uri in ("", NAMESPACE) else ""
        role = _ROLES.get(name, "inline") if name else "space"
        # A schema that adds another namespace, such as MathML's, allows it among phrases.
        flags = barred_from(local) if name or local == "egXML" else NOT_IN_WORD | NOT_IN_PC
        flags |= APART * (role == "note") | self._barred(name)
        marks_text = name in NAME_ELEMENTS or name in NO_HOSTS or name == "foreign"
        self[tag] = Element(uri, name, written, role, flags, room_in(name), marks_text, f"</{written}>", self)
        return self[tag]

    def with_declared(self, declared: Namespaces) -> "Scope":
        return Scope({**self._namespaces, **{prefix or None: uri for prefix, uri in declared.items()}}, self._barred)

    def prefixed(self, name: str) -> str:
        if name not in self._prefixed:
            uri, _, local = name[1:].rpartition("}")
            prefix = next(prefix for prefix, declared in self._namespaces.items() if prefix and declared == uri)
            self._prefixed[name] = f"{prefix}:{local}"
        return self._prefixed[name]


def _value(text: str) -> str:
    if not _NEEDS_REFERENCE.search(text):
        return text
    return _NEEDS_REFERENCE.sub(lambda found: _VALUE_REFERENCES[found[0]], text)
