"""Making a CoNLL-U sentence's `# text` and its `SpaceAfter=No` keys agree, as UD requires.

The keys belong to the tokens as they are written: to a multiword token such as `zanj`, and not to its words.
"""

import re

from hybridtag.formats.conllu.line_syntax import FORM, ID, MISC, NO_SPACE, Parsed

_BLANKS = re.compile(r"\s*")


def is_plain(sentence: Parsed, glued: list[int], text: str | None) -> bool:
    """Whether the words alone make the text, with no space after those in `glued`.

    A missing text is written later, from the words.
    """
    if sentence.multiwords or text is None:
        return not sentence.multiwords
    forms = list(sentence.columns[FORM])
    for word in reversed(glued):
        if word + 1 < len(forms):
            forms[word] += forms.pop(word + 1)
    return text == " ".join(forms)


def glued_words(sentence: Parsed) -> list[int]:
    """The words that no space follows."""
    glued = [word for word, misc in enumerate(sentence.columns[MISC]) if NO_SPACE in misc]
    if sentence.multiwords:
        glued += [token.end - 1 for token in sentence.multiwords if NO_SPACE in token.misc]
    return glued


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
    written = "".join([cells[FORM] + " " * (cells[ID] not in wanted) for cells in tokens]).rstrip()
    return ["\t".join(cells) for cells in table], None if shown else written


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
