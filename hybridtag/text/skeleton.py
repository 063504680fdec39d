"""What is left of a word however it is slurred or stretched: `tolko`, `tolikooo` and `toliko` all give `~tlko`."""

import re

from hybridtag.text import fold

_DROPPED = re.compile(r"(.)(?=\1)|[aeiou'](?!$)|(?<=[ln])j", re.MULTILINE)


def skeleton(words: str) -> str:
    """For each line: `~`, then the consonants and the final vowel, without diacritics or repeats."""
    return "~" + _DROPPED.sub("", fold.bare(words.lower())).replace("\n", "\n~")
