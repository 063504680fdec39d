"""Making a CoNLL-U sentence's `# text` and its `SpaceAfter=No` keys agree, as UD requires.

The keys belong to the tokens as they are written: to a multiword token such as `zanj`, and not to its words.
"""

import re
from collections.abc import Iterable

from hybridtag.conllu_parser import FORM, ID, MISC, NO_SPACE, Parsed

_BLANKS = re.compile(r"\s*")


def is_plain(sentence: Parsed, text: str | None) -> bool:
    """Whether the words alone make the text. A missing text is written later, from the words."""
    if sentence.multiwords or text is None:
        return not sentence.multiwords
    return text == _text_of(zip(sentence.columns[FORM], sentence.columns[MISC], strict=True))


def respaced(sentence: Parsed, text: str | None) -> tuple[list[str], str | None]:
    """The sentence's rows with their keys put right, and the text that they make, unless it is the given one."""
    table = [row.split("\t") for row in sentence.rows]
    inner = {str(word + 1) for token in sentence.multiwords for word in range(token.start, token.end)}
    tokens = [cells for cells in table if cells[ID] not in inner and "." not in cells[ID]]
    marked = {cells[ID] for cells in table if NO_SPACE in cells[MISC]}
    glued = [cells[ID] in marked or cells[ID].rpartition("-")[2] in marked for cells in tokens]
    if shown := _glued_in(text or "", [cells[FORM] for cells in tokens]):
        glued[:-1] = shown[:-1]
    wanted = {cells[ID] for cells, is_glued in zip(tokens, glued, strict=True) if is_glued}
    for cells in table:
        if (cells[ID] in wanted) != (cells[ID] in marked):
            keys = [key for key in cells[MISC].split("|") if key not in ("_", "", NO_SPACE)]
            cells[MISC] = "|".join(keys + [NO_SPACE] * (cells[ID] in wanted)) or "_"
    written = None if shown else _text_of([(cells[FORM], cells[MISC]) for cells in tokens])
    return ["\t".join(cells) for cells in table], written


def _text_of(tokens: Iterable[tuple[str, str]]) -> str:
    return "".join([form if NO_SPACE in misc else form + " " for form, misc in tokens]).rstrip()


def _glued_in(text: str, forms: list[str]) -> list[bool] | None:
    """Whether each form lacks a space after it in the text. None if the text is another."""
    glued, position = [], 0
    for form in forms:
        if not text.startswith(form, position):
            return None
        end = position + len(form)
        position = next(_BLANKS.finditer(text, end)).end()
        glued.append(position == end)
    return glued if position == len(text) else None
