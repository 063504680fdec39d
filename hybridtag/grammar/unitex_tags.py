"""Unitex's tags, `{form,lemma.POS+Marker:code}`, in which a cascade hands its matches on."""

import re
from collections.abc import Callable
from functools import lru_cache
from html import escape

from hybridtag.lexicon.entry import Entry
from hybridtag.lexicon.formats.dela import split_grammar, unescape
from hybridtag.text.alphabets import TAG

_FIELDS = re.compile(r"\{((?:[^,\\]++|\\.)*+),((?:[^.\\]++|\\.)*+)\.(.*)\}")
_SPECIAL = re.compile(r"[\\{},.+:\r\n\t]")


def read_tag(token: str) -> Entry | None:
    """None for any other token, `{S}` included."""
    fields = _FIELDS.fullmatch(token)
    return Entry(unescape(fields[1]), unescape(fields[2] or fields[1]), *split_grammar(fields[3])) if fields else None


def protect(text: str) -> str:
    """Text as the form of a tag holds it."""
    return _SPECIAL.sub(_protected, text)


def _protected(special: re.Match[str]) -> str:
    return " " if special[0].isspace() else "\\" + special[0]


@lru_cache(maxsize=4096)
def closing(label: str) -> str:
    """The end of the tag for a labelled span."""
    return f",.{label.replace('.', '+')}}}"


def to_xml(text: str) -> str:
    """The text with its tags, nested ones too, as CasSys writes them."""

    def element(entry: Entry) -> str:
        fields = [("lemma", entry.lemma)] * (entry.lemma != entry.form)
        fields += [("code", code) for code in (entry.pos, *entry.markers)]
        fields += [("inflect", code) for code in entry.codes]
        inside = "".join(f"<{name}>{escape(value, quote=False)}</{name}>" for name, value in fields)
        return f"<csc><form>{to_xml(entry.form)}</form>{inside}</csc>"

    return _replace_tags(text, element, lambda plain: escape(plain, quote=False))


def to_brackets(text: str) -> str:
    """The text with its tags as people read them: `[PERS Doktor [NAME Panglos]]`."""
    return _replace_tags(text, lambda tag: f"[{'.'.join((tag.pos, *tag.markers))} {to_brackets(tag.form)}]", str)


def to_lemmas(text: str) -> str:
    """The text with each tag's lemma in its place."""
    return _replace_tags(text, lambda tag: to_lemmas(tag.lemma), str)


def _replace_tags(text: str, show_tag: Callable[[Entry], str], show_text: Callable[[str], str]) -> str:
    if "{" not in text:
        return show_text(text)
    parts, done = [], 0
    for found in TAG.finditer(text):
        if entry := read_tag(found[0]):
            parts += [show_text(text[done : found.start()]), show_tag(entry)]
            done = found.end()
    return "".join(parts) + show_text(text[done:])
