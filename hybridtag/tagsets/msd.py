"""MULTEXT-East v6 tags (MSDs): which exist, and what their letters mean.

`Ncmsan` is a noun, common, masculine, singular, accusative, not animate. The first letter is the category and each
later position an attribute; `-` marks one that does not apply. Each family's `tagset.toml` lists its tags.
"""

import itertools
import re
import tomllib
from functools import cache
from typing import Any

from hybridtag.files import read_text
from hybridtag.resources import LEXICONS

FAMILIES = ("hbs", "sl")

# The name of each category, and Belgrade's name for it.
_CATEGORIES = {
    "N": ("Noun", "N"),
    "V": ("Verb", "V"),
    "A": ("Adjective", "A"),
    "P": ("Pronoun", "PRO"),
    "M": ("Numeral", "NUM"),
    "R": ("Adverb", "ADV"),
    "S": ("Adposition", "PREP"),
    "C": ("Conjunction", "CONJ"),
    "Q": ("Particle", "PAR"),
    "I": ("Interjection", "INT"),
    "Y": ("Abbreviation", "ABB"),
    "X": ("Residual", "X"),
    "Z": ("Punctuation", "PONCT"),
}
_GENDERS = "m:masculine f:feminine n:neuter"
_NUMBERS = "s:singular d:dual p:plural"
_VALUE_NAMES = {
    "NType": "c:common p:proper",
    "VType": "m:main a:auxiliary",
    "AType": "g:general s:possessive p:participle",
    "PType": "p:personal d:demonstrative i:indefinite s:possessive q:interrogative x:reflexive r:relative g:general "
    "z:negative",
    "MType": "c:cardinal o:ordinal m:multiple s:special p:pronominal",
    "RType": "g:general r:participle",
    "CType": "c:coordinating s:subordinating",
    "QType": "z:negative q:interrogative o:modal r:affirmative",
    "XType": "f:foreign t:typo w:web e:emo h:hashtag a:at p:program",
    "Form": "d:digit r:roman l:letter",
    "VForm": "n:infinitive u:supine p:participle r:present f:future c:conditional m:imperative a:aorist e:imperfect",
    "Aspect": "e:perfective p:progressive b:biaspectual",
    "Degree": "p:positive c:comparative s:superlative",
    "Person": "1:first 2:second 3:third",
    "Case": "n:nominative g:genitive d:dative a:accusative v:vocative l:locative i:instrumental",
    "Gender": _GENDERS,
    "Owner_Gender": _GENDERS,
    "Number": _NUMBERS,
    "Owner_Number": _NUMBERS,
    "Clitic": "y:yes b:bound",
    **dict.fromkeys(["Animate", "Definiteness", "Negative"], "n:no y:yes"),
}
_VALUES = {name: {pair[0]: pair[2:] for pair in pairs.split()} for name, pairs in _VALUE_NAMES.items()}


@cache
def definition(family: str) -> dict[str, Any]:
    """The content of the family's `tagset.toml`."""
    return tomllib.loads(read_text(LEXICONS / family / "tagset.toml"))


@cache
def inventory(family: str) -> frozenset[str]:
    """Every MSD of the family."""
    patterns = (re.findall(r"(?<=\[)\w+(?=\])|[^][]", pattern) for pattern in definition(family)["msds"].split())
    return frozenset("".join(letters) for choices in patterns for letters in itertools.product(*choices))


def is_valid(msd: str, family: str) -> bool:
    return msd in inventory(family)


def positions(category: str, family: str) -> list[str]:
    """The attributes that follow a category's letter, in order."""
    return str(definition(family)["positions"].get(category, "")).split()


def letters(msd: str, family: str) -> dict[str, str]:
    """The letter of each attribute that the tag sets: `Sg` gives `{"Case": "g"}`."""
    pairs = zip(positions(msd[:1], family), msd[1:], strict=False)
    return {name: letter for name, letter in pairs if letter != "-"}


def attributes(msd: str, family: str) -> dict[str, str]:
    """`Sg` gives `{"Category": "Adposition", "Case": "genitive"}`. A tag of no known category gives nothing."""
    if msd[:1] not in _CATEGORIES:
        return {}
    result = {"Category": _CATEGORIES[msd[0]][0]}
    for name, letter in letters(msd, family).items():
        result[name] = _VALUES[msd[0] + name if name == "Type" else name].get(letter, letter)
    return result


def spell_out(msd: str, family: str) -> str:
    """`Ncmsan` gives `Noun common masculine singular accusative -Animate`. An unknown tag stays as it is."""
    signs = {"yes": "+", "no": "-"}
    words = [signs[value] + name if value in signs else value for name, value in attributes(msd, family).items()]
    return " ".join(words) or msd


def unit_pos(msd: str) -> str:
    """The category under Belgrade's name: `N V A PRO NUM ADV PREP CONJ PAR INT ABB X PONCT`."""
    return _CATEGORIES.get(msd[:1], _CATEGORIES["X"])[1]
