"""Telling marked-up text from prose by its first lines, where a file's name does not tell."""

import re

# What we recognise but cannot read, in the words of the message that says so.
UNITEX = "Unitex's tagged text"
UNITS = "the output of --to units"
MARKUP = "HTML, or XML other than TEI"
JSON = "JSON with other than one object a line"
COLUMNS = "a table of words"

_CONLLU_ROW = re.compile(r"[01](?:[-.]\d+)?(?:\t[^\t]*){9}")
_CONLLU_COMMENT = re.compile(r"#\s*(?:global\.columns\s*=|sent_id\s*=|new(?:doc|par)\s*(?:id\s*=|$)|meta::)")
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*"(?:[^"\\]|\\.)*+"\s*:')
_PROLOG = re.compile(r"(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+", re.DOTALL)
_TEI_ROOT = re.compile(r"<(?:!DOCTYPE\s+)?(?:[\w.-]+:)?(?:TEI|teiCorpus)\b")
_ELEMENT = re.compile(r"<([^\W\d][\w.:-]*)(?:\s[^<>]*)?/?>")
_STRUCTURE = re.compile(r"<[/?!]?[^\W\d][^<>]*>")
_TOKEN_LINE = re.compile(r"(?:[^\s<]+|<)(?:\t.*)?|[^\t<]{1,40}\t.*")
_VERTICAL_ELEMENTS = {"doc", "text", "p", "s", "g"}
_INLINE_ELEMENTS = {"a", "b", "em", "font", "i", "span", "strong", "u"}  # prose may open with one of these
_UNITEX_TAG = re.compile(r"\{(?:[^,\\{}\"]|\\.)++,(?:[^.\\{}\s]|\\.| (?!\s))*+\.[A-Z][^{}\s]*\}")
_SENTENCE_MARK = re.compile(r"[.?!…}]\W{0,3}\{S\}")
_UNIT = re.compile(r"\S+/[A-Z][\w.]*")
_WORD_ROW = re.compile(r"\S+(?:\t[^\t ]*)+")


def detect(start: str) -> str:
    """The input format that a file with this start has, or one of the kinds above."""
    start = start.lstrip("\ufeff \t\r\n")
    lines = [line for line in map(str.strip, start.splitlines()) if line]
    whole_lines = lines if start.endswith("\n") or len(lines) == 1 else lines[:-1]
    if not lines:
        return "text"
    first_row = next((line for line in lines if line[0] != "#"), "")
    if _CONLLU_ROW.match(first_row) or _CONLLU_COMMENT.match(start):
        return "conllu"
    if _JSON_START.match(start):
        is_whole = len(lines) == 1 or lines[0].endswith("}")
        return "jsonl" if start[0] == "{" and is_whole else JSON
    if kind := _markup(start, whole_lines):
        return kind
    # Prose may mention a tag or two. Tagged text has them on most words, or marks sentence after sentence.
    tags, marks = len(_UNITEX_TAG.findall(start)), len(_SENTENCE_MARK.findall(start))
    if 2 * tags > len(start.split()) or marks > 2 or (marks and lines[0].endswith("{S}")):
        return UNITEX
    if len(words := whole_lines[0].split()) > 1 and all(map(_UNIT.fullmatch, words[:-1][:50] + words[1:2])):
        return UNITS
    return COLUMNS if len(whole_lines) > 2 and all(map(_WORD_ROW.fullmatch, whole_lines)) else "text"


def _markup(start: str, lines: list[str]) -> str | None:
    body = _PROLOG.sub("", start, count=1)
    if _TEI_ROOT.match(body):
        return "tei"
    others = [line for line in lines if not _STRUCTURE.fullmatch(line)]
    elements = {found[1] for line in lines if (found := _ELEMENT.fullmatch(line))}
    if elements & _VERTICAL_ELEMENTS and "html" not in elements and all(map(_TOKEN_LINE.fullmatch, others)):
        return "vertical"
    root = _ELEMENT.match(body)
    is_closed = root is not None and root[1].lower() not in _INLINE_ELEMENTS and "</" in body
    return MARKUP if is_closed or start[:9].lower().startswith(("<?xml", "<!doctype", "<html")) else None
