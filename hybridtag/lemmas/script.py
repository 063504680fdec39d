"""Which script a lemma is written in."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import compress, count

from hybridtag.core.files import read_lines
from hybridtag.core.resources import LEXICONS
from hybridtag.text import fold

_ANY_CYRILLIC = re.compile("[Ѐ-ӿ]")
_TWO_LETTERS = re.compile("нј|дж|лј")
_PLAIN_CYRILLIC = re.compile("(?:[Ѐ-ЇЉ-ЕЗ-ез-їљ-џ]++|(?<![нНлЛ])[јЈ]|(?<![дД])[жЖ])++")  # without such pairs
_JOINED = {"нј": "њ", "дж": "џ", "лј": "љ"}
_NOT_SERBIAN = re.compile(r"[^\W\d_a-pr-vzčćđšžA-PR-VZČĆĐŠŽ]")


def in_script(lemmas: Sequence[str], forms: Sequence[str], script: str | None) -> list[str]:
    """Latin-script lemmas in `script`, or else each in its form's."""
    if script == "latin":
        return list(lemmas)
    result = list(lemmas)
    places = range(len(forms)) if script else list(compress(count(), map(_ANY_CYRILLIC.search, forms)))
    for index, cyrillic in zip(places, fold.each(fold.cyrillic, [lemmas[at] for at in places]), strict=True):
        form = forms[index]
        if _PLAIN_CYRILLIC.fullmatch(form):
            result[index] = cyrillic
        elif fold.is_cyrillic(form):
            # The form shows where `nj`, `dž` and `lj` are two letters: инјекција.
            for pair in _TWO_LETTERS.findall(fold.unbroken(form).lower()):
                cyrillic = cyrillic.replace(_JOINED[pair], pair, 1).replace(_JOINED[pair].upper(), pair.capitalize(), 1)
            result[index] = cyrillic
        elif script and not _NOT_SERBIAN.search(lemmas[index]):
            result[index] = _at_seam(lemmas[index])
    return result


def _at_seam(lemma: str) -> str:
    seam = _seams().match(lemma)
    cut = seam.end() if seam else 0
    return fold.cyrillic(lemma[:cut]) + fold.cyrillic(lemma[cut:])


@cache
def _seams() -> re.Pattern[str]:
    lines = (line for line in read_lines(LEXICONS / "hbs" / "seams.txt") if line and line[0] != "#")
    return re.compile("|".join(".*{}(?={})".format(*line.split("|")) for line in lines), re.IGNORECASE)
