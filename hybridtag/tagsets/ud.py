"""From MSDs to the UPOS and FEATS of Universal Dependencies, as the Serbian, Croatian and Slovene treebanks have them.

The tables here hold what all three share. Then the rules in the family's `tagset.toml` apply in order.
`permitted` then takes away what UD's validator refuses in one of the languages.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from hybridtag.languages import FAMILY, bundled_language
from hybridtag.languages.language import Language
from hybridtag.tagsets.msd import attributes, definition
from hybridtag.text.fold import latin

# The UPOS and features for each beginning of an MSD; a longer beginning adds to a shorter one.
_BY_PREFIX = {
    "N": "NOUN",
    "Np": "PROPN",
    "V": "VERB",
    "Va": "AUX",
    "A": "ADJ",
    "As": "Poss=Yes",
    "Ap": "VerbForm=Part",
    "P": "DET",
    "Pp": "PRON PronType=Prs",
    "Ps": "Poss=Yes PronType=Prs",
    "Px": "PronType=Prs Reflex=Yes",
    "Pd": "PronType=Dem",
    "Pi": "PronType=Ind",
    "Pq": "PronType=Int",
    "Pr": "PronType=Rel",
    "Pg": "PronType=Tot",
    "Pz": "PronType=Neg",
    "M": "NUM",
    "R": "ADV",
    "Rr": "VerbForm=Conv",
    "S": "ADP",
    "C": "CCONJ",
    "Cs": "SCONJ",
    "Q": "PART",
    "I": "INTJ",
    "Xf": "Foreign=Yes",
    "Xw": "SYM",
    "Xe": "SYM",
    "Xh": "SYM",
    "Xa": "SYM",
    "Z": "PUNCT",
}
_GENDER = {"masculine": "Masc", "feminine": "Fem", "neuter": "Neut"}
_NUMBER = {"singular": "Sing", "dual": "Dual", "plural": "Plur"}
_CASES = ("nominative", "genitive", "dative", "accusative", "vocative", "locative", "instrumental")
_BY_ATTRIBUTE = {
    "Gender": {name: f"Gender={value}" for name, value in _GENDER.items()},
    "Owner_Gender": {name: f"Gender[psor]={value}" for name, value in _GENDER.items()},
    "Number": {name: f"Number={value}" for name, value in _NUMBER.items()},
    "Owner_Number": {name: f"Number[psor]={value}" for name, value in _NUMBER.items()},
    "Case": {name: f"Case={name[:3].title()}" for name in _CASES},
    "Person": {"first": "Person=1", "second": "Person=2", "third": "Person=3"},
    "Degree": {"positive": "Degree=Pos", "comparative": "Degree=Cmp", "superlative": "Degree=Sup"},
    "Animate": {"yes": "Animacy=Anim", "no": "Animacy=Inan"},
    "Definiteness": {"yes": "Definite=Def", "no": "Definite=Ind"},
    "Negative": {"yes": "Polarity=Neg", "no": "Polarity=Pos"},
    "Aspect": {"perfective": "Aspect=Perf", "progressive": "Aspect=Imp"},
    "Clitic": {"yes": "Variant=Short", "bound": "Variant=Bound"},
    "Type": {"cardinal": "NumType=Card", "ordinal": "NumType=Ord"},
    "VForm": {
        "infinitive": "VerbForm=Inf",
        "supine": "VerbForm=Sup",
        "participle": "VerbForm=Part",
        "present": "VerbForm=Fin Mood=Ind Tense=Pres",
        "future": "VerbForm=Fin Mood=Ind Tense=Fut",
        "aorist": "VerbForm=Fin Mood=Ind Tense=Past",
        "imperfect": "VerbForm=Fin Mood=Ind Tense=Imp",
        "conditional": "VerbForm=Fin Mood=Cnd",
        "imperative": "VerbForm=Fin Mood=Imp",
    },
}

_PICTURE = "\u2300-\u23ff\u2600-\u275a\u2762-\u2767\u2794-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
# Pictures with their joiners and modifiers, or any character that is marked to be shown as a picture.
EMOJI = re.compile(rf"(?:[{_PICTURE}]|\W\ufe0f|[0-9#*]\ufe0f?\u20e3)\W*")


class _UdRule(NamedTuple):
    effect: str  # a UPOS and features, separated by spaces; `Name=` removes a feature
    lemma: str = ""  # patterns that the lemma and the form must match, if given
    form: str = ""


def to_ud(msd: str, lemma: str, family: str, form: str = "") -> tuple[str, str]:
    """The UPOS and FEATS columns of a word, in either script.

    Give the form too: only it tells `nije` from `je`, and a past gerund from a present one.
    """
    if not ud_needs_word(msd, family):
        lemma = form = ""
    return _apply(msd, family, lemma, form or lemma)


@lru_cache(maxsize=1 << 14)
def permitted(upos: str, feats: str, lang: str, language: Language | None = None) -> tuple[str, str]:
    """UPOS and FEATS, without the features that UD does not have for this part of speech in the variety `lang`.

    By default it is a variety of a bundled language.
    """
    variety, features = (language or bundled_language(FAMILY.get(lang))).variety(lang), feats.split("|")
    if upos == "AUX" and not set(variety.main_verb_features).isdisjoint(features):
        upos = "VERB"
    refused = variety.refused_features.get(upos, ())
    return upos, "|".join([feature for feature in features if feature not in refused]) or "_"


def is_auxiliary(lemma: str, language: Language) -> bool:
    """Any lemma may be one in a language that lists none."""
    return not language.auxiliaries or lemma in [each.lemma for each in language.auxiliaries]


def auxiliary_of(form: str, language: Language, dialect: str) -> str:
    """The lemma of a word that is tagged as an auxiliary and that no dictionary knows, such as `nećuuu`."""
    form = latin(form).lower()
    fitting = (each for each in language.auxiliaries if each.dialect in ("", dialect) and re.match(each.form, form))
    return next(fitting, language.auxiliaries[-1]).lemma


@cache
def ud_needs_word(msd: str, family: str) -> bool:
    """Whether the result of `to_ud` for this tag can depend on the lemma or the form."""
    return any(rule.lemma or rule.form for rule in _rules(msd, family))


@cache
def _rules(msd: str, family: str) -> list[_UdRule]:
    rules = [_UdRule(_BY_PREFIX.get(prefix, "")) for prefix in (msd[:1], msd[:2])]
    rules += [_UdRule(_BY_ATTRIBUTE.get(name, {}).get(value, "")) for name, value in attributes(msd, family).items()]
    for rule in _family_rules(family).get(msd[:1], ()):
        if re.fullmatch(rule["msd"], msd):
            effect = f"{rule.get('upos', '')} {rule.get('feats', '')}"
            rules.append(_UdRule(effect, rule.get("lemma", ""), rule.get("form", "")))
    return rules


@cache
def _family_rules(family: str) -> dict[str, list[dict[str, str]]]:
    """The rules of each category, so that a short text compiles few patterns."""
    result: dict[str, list[dict[str, str]]] = {}
    for rule in definition(family)["ud"]:
        result.setdefault(rule["msd"][0], []).append(rule)
    return result


@lru_cache(maxsize=1 << 14)
def _apply(msd: str, family: str, lemma: str, form: str) -> tuple[str, str]:
    lemma, form = latin(lemma).lower(), latin(form).lower()
    effects = [
        rule.effect
        for rule in _rules(msd, family)
        if (not rule.lemma or re.fullmatch(rule.lemma, lemma)) and (not rule.form or re.fullmatch(rule.form, form))
    ]
    return _columns(" ".join(effects))


@cache
def _columns(effects: str) -> tuple[str, str]:
    upos, features = "X", {}
    for effect in effects.split():
        name, is_feature, value = effect.partition("=")
        if is_feature:
            features[name] = value
        else:
            upos = name
    feats = [f"{name}={features[name]}" for name in sorted(features, key=str.lower) if features[name]]
    return upos, "|".join(feats) or "_"
