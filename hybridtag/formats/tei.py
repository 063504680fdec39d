"""TEI out: the input's own TEI with our elements added, or a new document for any other input."""

from functools import cache
from importlib.metadata import version

from hybridtag.batch import Tag
from hybridtag.formats.escaping import escape_value
from hybridtag.formats.joining import Draft
from hybridtag.formats.tagged import Span, Tagged, Writing
from hybridtag.formats.weaving import Markup, Style, weave, weave_plain

NAMESPACE = "http://www.tei-c.org/ns/1.0"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
OURS = "#hybridtag"  # the `resp` of the elements that tagging again replaces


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
    return [Draft(weave(tagged, _STYLE, markups))]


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


def _span_tag(span: Span) -> str:
    kind, _, subtype = map(escape_value, span.label.partition("."))
    name = "phr" if span.is_compound else "rs" if kind[:1].islower() else "name"
    types = f'type="{kind}" subtype="{subtype}"' if subtype else f'type="{kind}"'
    return f'<{name} {types} n="{escape_value(span.base_form)}" resp="{OURS}">'


def _word_tag(lemma: str, tag: Tag) -> str:
    return f'<{"pc" if tag.upos == "PUNCT" else "w"} lemma="{escape_value(lemma)}"{_tag_attributes(tag)}>'


@cache
def _tag_attributes(tag: Tag) -> str:
    return f' pos="{escape_value(tag.upos)}" msd="{escape_value(tag.msd)}"'


_STYLE = Style("<s>", _span_tag, _word_tag, "cert")
