"""Keeping a dict of remembered results within a bound."""

from itertools import islice
from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def trimmed(known: dict[_Key, _Value], most: int) -> dict[_Key, _Value]:
    """Past the bound, a new dict with the first half. In a text, what is met first is mostly what comes most often.

    The old dict stays whole, for another thread that may be reading it.
    """
    return dict(islice(known.copy().items(), most // 2)) if len(known) > most else known
