"""TEI out: the input's own TEI with our elements added, or a new document for any other input."""

from functools import cache
from importlib.metadata import version

from hybridtag.batch import Tag, Words
from hybridtag.formats.escaping import escape_each, escape_value
from hybridtag.formats.joining import Draft
from hybridtag.formats.markup import Markup
from hybridtag.formats.pieces import Pieces
from hybridtag.formats.tagged import Span, Tagged, Writing
from hybridtag.formats.weaving import Style, weave, weave_plain

NAMESPACE = "http://www.tei-c.org/ns/1.0"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
OURS = "#hybridtag"  # the `resp` of the elements that tagging again replaces
_SEGMENTS = ("s", "phr", "w", "pc")


def frame(writing: Writing) -> tuple[str, str]:
    if not writing.several:
        return DECLARATION, ""
    return f'{DECLARATION}<teiCorpus xmlns="{NAMESPACE}">\n{_header("Corpus", writing.model)}', "</teiCorpus>\n"


def write(tagged: Tagged) -> list[Draft]:
    model = None if tagged.writing.several else tagged.writing.model

    def opening(name: str) -> str:
        return f'<TEI xmlns="{NAMESPACE}">\n{_header(name, model)}<text><body>\n'

    return [Draft(weave_plain(tagged, _STYLE, opening, "\n</body></text>\n</TEI>\n"))]


def annotate(tagged: Tagged) -> list[Draft]:
    markups: list[Markup] = [passage.source for passage in tagged.passages]
    return [Draft(weave(tagged, _STYLE, markups, _links))]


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


def _header(title: str, model: str | None) -> str:
    return (
        f"<teiHeader><fileDesc><titleStmt><title>{escape_value(title)}</title></titleStmt>"
        "<publicationStmt><p/></publicationStmt><sourceDesc><p/></sourceDesc></fileDesc>"
        + ("" if model is None else f"<encodingDesc>{app_info(model)}</encodingDesc>")
        + "</teiHeader>\n"
    )


def _span(span: Span) -> tuple[str, str]:
    name, types = _span_kind(span.label, span.is_compound)
    return name, f'{types} n="{escape_value(span.base_form)}" resp="{OURS}"'


@cache
def _span_kind(label: str, is_compound: bool) -> tuple[str, str]:
    kind, _, subtype = map(escape_value, label.partition("."))
    name = "phr" if is_compound else "rs" if kind[:1].islower() else "name"
    return name, f' type="{kind}" subtype="{subtype}"' if subtype else f' type="{kind}"'


def _links(name: str, count: int, key: str) -> list[str]:
    """TEI allows `part` on segments alone. The parts of other elements point to each other."""
    if name in _SEGMENTS:
        return [f' part="{letter}"' for letter in "I" + "M" * (count - 2) + "F"]
    ids = [f"{OURS[1:]}.{key}.{part + 1}" for part in range(count)]
    before, after = ["", *[f' prev="#{each}"' for each in ids[:-1]]], [*[f' next="#{each}"' for each in ids[1:]], ""]
    return [f' xml:id="{own}"{earlier}{later}' for own, earlier, later in zip(ids, before, after, strict=True)]


def _word_name(tag: Tag) -> str:
    return "pc" if tag.upos == "PUNCT" else "w"


def _lemmas(words: Words, run: slice) -> Pieces:
    return Pieces.of(escape_each(words.lemma[run], as_values=True), ' lemma="', '"')


def _tag_attributes(tag: Tag) -> str:
    return f' pos="{escape_value(tag.upos)}" msd="{escape_value(tag.msd)}"'


_STYLE = Style(("s", ""), _span, _word_name, _lemmas, _tag_attributes, "cert")
