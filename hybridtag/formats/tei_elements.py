"""What each TEI element means for the running text, and how its start tag is written."""

from collections.abc import Mapping
from enum import Enum, auto

XML = "http://www.w3.org/XML/1998/namespace"
Namespaces = Mapping[str | None, str]

_VALUE_REFERENCES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
)


class Role(Enum):
    INLINE = auto()  # any element that is not listed
    BLOCK = auto()  # no sentence crosses its edges
    NOTE = auto()  # tagged apart, while the sentence around it goes on
    SKIPPED = auto()  # not running text
    SPACE = auto()  # parts words, and holds no running text
    SENTENCE = auto()
    WORD = auto()
    UNWRAPPED = auto()  # from an earlier tagging


ROLES = {
    name: role
    for role, names in {
        Role.BLOCK: """TEI TEI.2 teiCorpus text group front body back floatingText div div1 div2 div3 div4 div5 div6
            div7 p ab head l lg sp speaker u list item label table row cell trailer byline dateline opener closer salute
            signed postscript argument epigraph titlePage titlePart docTitle docAuthor docImprint docEdition imprimatur
            castList castGroup castItem set listBibl addrLine entry sense def post line zone""",
        Role.NOTE: "note witDetail stage figure",
        Role.SKIPPED: """teiHeader facsimile standOff fsdDecl fs fw del rdg rdgGrp wit index desc figDesc binaryObject
            metamark certainty interp interpGrp spanGrp linkGrp""",
        Role.SPACE: "lb gap space formula code pause vocal kinesic incident",
        Role.SENTENCE: "s",
        Role.WORD: "w pc",
    }.items()
    for name in names.split()
}
NOT_CHOSEN = {"sic", "orig", "abbr", "am"}  # in a `choice`


def write_start_tag(name: str, attributes: Mapping[str, str], declared: Namespaces, in_scope: Namespaces) -> str:
    if not attributes and not declared:
        return f"<{name}>"
    pairs = [(f"xmlns:{prefix}" if prefix else "xmlns", uri) for prefix, uri in declared.items()]
    pairs += [(qualified(key, in_scope, is_element=False), value) for key, value in attributes.items()]
    return "<" + name + "".join([f' {key}="{value.translate(_VALUE_REFERENCES)}"' for key, value in pairs]) + ">"


def qualified(name: str, namespaces: Namespaces, is_element: bool) -> str:
    """`{uri}name` as it is written where these namespaces are declared."""
    if name[0] != "{":
        return name
    uri, _, local = name[1:].rpartition("}")
    if is_element and namespaces.get(None) == uri:
        return local
    return next(f"{prefix}:{local}" for prefix, declared in namespaces.items() if prefix and declared == uri)
