"""Which script a lemma is written in."""

import re
from functools import cache

from hybridtag.files import read_lines
from hybridtag.resources import LEXICONS
from hybridtag.text import fold

SCRIPTS = ("latin", "cyrillic")
_TWO_LETTERS = re.compile("нј|дж|лј", re.IGNORECASE)
_JOINED = {"нј": "њ", "дж": "џ", "лј": "љ"}
_NOT_SERBIAN = re.compile(r"[^\W\d_a-pr-vzčćđšžA-PR-VZČĆĐŠŽ]")


def in_script(lemma: str, form: str, script: str | None, is_word: bool = True) -> str:
    """A Latin-script lemma in `script`, or else in its form's. Links and foreign words are not transliterated."""
    if script == "latin":
        return lemma
    if fold.is_cyrillic(form):
        lemma = fold.cyrillic(lemma)
        # The form shows where `nj`, `dž` and `lj` are two letters: инјекција.
        for pair in _TWO_LETTERS.findall(form):
            lemma = lemma.replace(_JOINED[pair.lower()], pair.lower(), 1)
        return lemma
    if script is None or not is_word or _NOT_SERBIAN.search(lemma):
        return lemma
    seam = _seams().match(lemma)
    cut = seam.end() if seam else 0
    return fold.cyrillic(lemma[:cut]) + fold.cyrillic(lemma[cut:])


@cache
def _seams() -> re.Pattern[str]:
    lines = (line for line in read_lines(LEXICONS / "hbs" / "seams.txt") if line and line[0] != "#")
    return re.compile("|".join(".*{}(?={})".format(*line.split("|")) for line in lines), re.IGNORECASE)
