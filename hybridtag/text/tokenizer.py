"""Tokens and sentences of standard text and tweets, with exact offsets. `docs/tokens.md` states the rules."""

import numpy as np

from hybridtag.batch import Tokens
from hybridtag.text import characters, conventions
from hybridtag.text.scanner import scan
from hybridtag.text.sentences import group


class Tokenizer:
    """Cuts text by the conventions of a family (`hbs`, `sl`), or by general ones. `lang` picks `sr` or `hr` usage."""

    def __init__(self, family: str | None, lang: str | None = None) -> None:
        self._listed, self._switches = conventions.load(family, lang)

    def cut(self, text: str) -> Tokens:
        kinds, plain, offsets = characters.read(text)
        starts, ends = np.empty(len(kinds), np.int32), np.empty(len(kinds), np.int32)
        roles = np.empty(len(kinds), np.uint8)
        count = scan(kinds, plain, self._listed, self._switches, starts, ends, roles)
        starts, ends, bounds = starts[:count].copy(), ends[:count].copy(), np.empty(count + 1, np.int32)
        sentences = group(kinds, plain, offsets, starts, ends, roles, bounds)
        return Tokens(starts, ends, bounds[: sentences + 1])
