"""What the open TEI elements say of the text inside them: its language, and the editor's names."""

from collections.abc import Mapping
from typing import NamedTuple

from hybridtag.formats.tei.content_models import NO_HOSTS
from hybridtag.formats.tei.elements import NAME_ELEMENTS, XML, Element, ElementRole, entity_type
from hybridtag.formats.tei.running_text import UNMARKED, Marks
from hybridtag.languages import FAMILY, declared

XML_LANG = f"{{{XML}}}lang"


class OpenElement(NamedTuple):
    depth: int = -1  # of the element that made it
    lang: str | None = None  # the nearest `xml:lang`
    block_lang: str | None = None  # that of the nearest element that can be a passage
    marks: Marks = UNMARKED

    def changes_language(self, attributes: Mapping[str, str]) -> bool:
        return declared(attributes.get(XML_LANG, self.lang)) != declared(self.block_lang)

    def inside(
        self, element: Element, role: ElementRole, attributes: Mapping[str, str], stands_alone: bool, number: int
    ) -> "OpenElement":
        """The context in an element, which is this one if it changes nothing. `number` is the element's own."""
        lang, block_lang, marks = attributes.get(XML_LANG, self.lang), self.block_lang, self.marks
        if role == "note" and marks is not UNMARKED:
            marks = Marks(foreign=number * _is_foreign(lang, block_lang, False))
        if stands_alone and lang != block_lang:
            block_lang, marks = lang, marks._replace(foreign=0)
        elif element.name == "foreign" or XML_LANG in attributes:
            said = element.name == "foreign"
            is_foreign = (said and XML_LANG not in attributes) or _is_foreign(lang, block_lang, said)
            marks = marks._replace(foreign=number * is_foreign)
        if element.name in NAME_ELEMENTS and not marks.name:
            kind = entity_type(element.name, attributes)
            marks = marks if kind is None else marks._replace(name=number, name_type=kind)
        if element.name in NO_HOSTS and role != "word" and not marks.closed:
            marks = marks._replace(closed=number)
        if marks is self.marks and (lang, block_lang) == (self.lang, self.block_lang):
            return self
        return OpenElement(self.depth, lang, block_lang, UNMARKED if marks == UNMARKED else marks)


def _is_foreign(lang: str | None, block_lang: str | None, said: bool) -> bool:
    """`said` is whether the editor calls it so, which decides where the languages do not."""
    inner, outer = declared(lang), declared(block_lang)
    if inner and outer:
        return FAMILY.get(inner, inner) != FAMILY.get(outer, outer)
    return said or (inner is not None and inner not in FAMILY)
