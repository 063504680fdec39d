"""An apostrophe stands for a vowel: `il'` is analysed as `ili`, and `rek'o` as `rekao`."""

from itertools import pairwise

from hybridtag.lexicon.dictionaries import Dictionaries

_VOWELS = "iaoe"  # the likeliest first


def restore_vowels(words: list[str], dictionaries: Dictionaries) -> list[str]:
    """Only where the dictionaries have the full word, and lack the elided one."""
    elided = [word for word in words if "'" in word and word.replace("'", "", 1).isalpha()]
    if not elided:
        return words
    choices = [(word, word.replace("'", each)) for word in elided for each in "'" + _VOWELS]
    edges = pairwise(dictionaries.lookup([full for _, full in choices]).bounds.tolist())
    restored = dict(reversed([choice for choice, (start, end) in zip(choices, edges, strict=True) if end > start]))
    return [restored.get(word, word) for word in words]
