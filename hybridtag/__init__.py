"""A lexical tagger for Serbian, Croatian and Slovene.

>>> import hybridtag
>>> [(e.text, e.type, e.lemma) for e in hybridtag.load("sr")("Živi u Novom Sadu.").entities]
[('Novom Sadu', 'LOC', 'Novi Sad')]
"""

import importlib
from typing import TYPE_CHECKING, Any

from hybridtag.errors import HybridtagError

if TYPE_CHECKING:
    from hybridtag.doc import Doc, Span, Token
    from hybridtag.tagger import Tagger, load

__all__ = ["Doc", "HybridtagError", "Span", "Tagger", "Token", "load"]


def __getattr__(name: str) -> Any:
    """Import numba only when tagging is asked for, so that `hybridtag --help` stays quick."""
    if name not in __all__:
        raise AttributeError(f"module 'hybridtag' has no attribute '{name}'")
    return getattr(importlib.import_module("hybridtag.tagger" if name in ("Tagger", "load") else "hybridtag.doc"), name)
