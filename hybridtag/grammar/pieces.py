"""The tokens of a graph: a run of letters, or any one other character."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hybridtag.text.unitex import Alphabet

_PIECE = re.compile(r"[^\W\d_]+|\S")


def cut_pieces(text: str, alphabet: "Alphabet | None" = None) -> list[str]:
    if alphabet is None:
        return _PIECE.findall(text)
    return alphabet.split(text)
