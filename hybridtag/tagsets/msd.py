"""MULTEXT-East v6 tags (MSDs): which exist, and what their letters mean.

`Ncmsan` is a noun, common, masculine, singular, accusative, not animate. The first letter is the category and each
later position an attribute; `-` marks one that does not apply. Each family's `tagset.toml` lists its tags.
"""

import itertools
import re
import tomllib
from functools import cache, lru_cache
from typing import Any

from hybridtag.core.files import read_text
from hybridtag.core.resources import LEXICONS
from hybridtag.languages import BUNDLED

FAMILIES = tuple(BUNDLED)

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

# MULTEXT-East also spells Slovene's tags with Slovene letters, as Sloleks does. Each pair is theirs, then ours.
_SLOVENE_CATEGORIES = dict(zip("SGPZKRDVLMONU", "NVAPMRSCQIYXZ", strict=True))
_SLOVENE_PAIRS = {
    "NType": "oc lp",
    "VType": "gm pa",
    "AType": "pg ss dp",
    "PType": "op kd ni ss vq px zr cg lz",
    "MType": "gc vo zp ds",
    "RType": "sg dr",
    "CType": "pc ds",
    "XType": "jf tt ww ee hh aa pp",
    "Form": "ad rr bl",
    "VForm": "nn mu dp sr pf gc vm",
    "Aspect": "de np vb",
    "Degree": "np pc rc ss",
    "Person": "p1 d2 t3",
    "Case": "in rg dd ta ml oi",
    "Clitic": "ky zb",
    **dict.fromkeys(["Gender", "Owner_Gender"], "mm zf sn"),
    **dict.fromkeys(["Number", "Owner_Number"], "es dd mp"),
    **dict.fromkeys(["Animate", "Definiteness", "Negative"], "nn dy"),
}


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


def is_known(msd: str) -> bool:
    """Whether any family has this tag."""
    return any(msd in inventory(family) for family in FAMILIES)


@lru_cache(maxsize=1 << 13)
def standard_spelling(tag: str) -> str:
    """`Ncfsa` for the Slovene `Sozet`, and for `NCFSA` or `Ncfsa-`. Any other tag stays as it is."""
    if is_known(tag):
        return tag
    plain = tag.rstrip("-")
    spellings = (plain, _from_slovene(plain), *[plain.capitalize()] * (len(plain) > 3))
    return next(filter(is_known, spellings), tag)


def _from_slovene(tag: str) -> str:
    category = _SLOVENE_CATEGORIES.get(tag[:1], "?")
    names = [category + name if name == "Type" else name for name in positions(category, "sl")]
    if len(tag) > len(names) + 1:
        return tag
    tables = ({pair[0]: pair[1] for pair in [*_SLOVENE_PAIRS[name].split(), "--"]} for name in names)
    return category + "".join(table.get(letter, "?") for table, letter in zip(tables, tag[1:], strict=False))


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
