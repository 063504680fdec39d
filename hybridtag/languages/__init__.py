"""Which language a document is in: the one that it declares, or the one that its words show."""

import re
from functools import lru_cache

UNKNOWN = "und"  # a language that is none of ours, and has no name in the document

# These have no corpus of their own. Each is tagged by another's conventions, with ijekavian lemmas.
FOLLOWS = {"bs": "hr", "me": "sr"}

_CODES = {
    **dict.fromkeys(["srp", "scc", "serbian", "srpski", "српски"], "sr"),
    **dict.fromkeys(["hrv", "scr", "croatian", "hrvatski"], "hr"),
    **dict.fromkeys(["bos", "bosnian", "bosanski"], "bs"),
    **dict.fromkeys(["cnr", "montenegrin", "crnogorski"], "me"),
    **dict.fromkeys(["slv", "slovene", "slovenian", "slovenščina", "slovenski"], "sl"),
}
# These say that the language is unknown or mixed, or name a whole family.
_UNSAID = {"", "und", "mul", "mis", "zxx", "sh", "hbs", "bcs", "bcms", "auto", "unknown", "none", "null", "n/a", "x"}


@lru_cache(256)
def declared(tag: str | None) -> str | None:
    """The language of a tag such as `sr-Latn` or `slv_Latn`, or None if the tag settles nothing."""
    code = re.split("[-_]", (tag or "").strip().lower())[0]
    return None if code in _UNSAID else _CODES.get(code, code)
