"""The DELA entries that say what some MSDs say."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from hybridtag.tagsets.codes import ANIMATE_MARKERS, ASPECTS, OWNERS, SUBTYPES, write_code
from hybridtag.tagsets.msd import FAMILIES, is_valid, letters, unit_pos
from hybridtag.tagsets.ud import to_ud

_Coded = tuple[str, tuple[str, ...], tuple[str, ...]]

_PRONOUN_MARKERS = {"PronType=Int,Rel": "Rel", "PronType=Neg": "Neg", "PronType=Tot": "Gen"}
_PAUCAL_ADJECTIVES = ("msgn", "nsgn", "fsgy")
_THIRD_PERSON = {"ms": "on", "fs": "ona", "ns": "ono", "mp": "oni", "fp": "one", "np": "ona"}

# Our lemmas for some of Belgrade's.
OUR_LEMMAS = {"jesam": ("biti",), "se": ("sebe",), **dict.fromkeys(_THIRD_PERSON.values(), ("on", "oni"))}


class CodedEntry(NamedTuple):
    lemma: str
    pos: str
    markers: tuple[str, ...]
    codes: tuple[str, ...]


def to_codes(
    form: str, lemma: str, msds: Sequence[str], family: str | None, markers: Sequence[str] = ()
) -> list[CodedEntry]:
    """One entry for each lemma, part of speech and set of markers that the MSDs need.

    The word's own `markers` are kept, and tell whether a noun is animate. A tag outside the tagset keeps only its
    category.
    """
    animate = is_animate(msds, markers)
    entries: dict[tuple[str, str, tuple[str, ...]], list[str]] = {}
    for msd in msds:
        their_lemma, coded = lemma, _coded(msd, family, animate)
        if codes_need_word(msd, family):
            their_lemma, coded = _belgrade_conventions(form, lemma, msd, coded)
        pos, subtype, codes = coded
        entries.setdefault((their_lemma, pos, tuple(dict.fromkeys([*subtype, *markers]))), []).extend(codes)
    result = []
    for key, all_codes in entries.items():
        result += [CodedEntry(*key, group) for group in _lines(all_codes)]
    return result


def is_animate(msds: Sequence[str], markers: Sequence[str]) -> bool:
    return not ANIMATE_MARKERS.isdisjoint(markers) or any(msd[:1] + msd[2:] == "Nmsay" for msd in msds)


def belgrade_names(lemma: str, pos: str, codes: Sequence[str], msd: str) -> CodedEntry | None:
    """The lemma, part of speech and codes that Belgrade gives a reading, if it may name it otherwise than we do."""
    theirs = CodedEntry(lemma, pos, (), tuple(codes))
    if msd.startswith("Var") and lemma == "biti" and any(code[-1:] in ("i", "r", "h") for code in codes):
        return theirs._replace(lemma="jesam")
    if msd.startswith("Pp3") and lemma in ("on", "oni"):
        return theirs._replace(lemma=_THIRD_PERSON.get(msd[3:5], lemma))
    if pos == "PAR" and lemma == "sebe":
        return theirs._replace(lemma="se")
    if _is_passive(msd, lemma):
        return theirs._replace(pos="V", codes=("T" + msd[3:5],))
    other = "V" if msd == "Rr" else "A" if msd.startswith(("Mlo", "Mdo")) else "RN" if msd.startswith("Mr") else None
    return theirs._replace(pos=other) if other else None


def _is_passive(msd: str, lemma: str) -> bool:
    return msd.startswith("App") and msd[5:6] == "n" and msd != "Appmsny" and lemma.endswith(("ti", "ći"))


def codes_need_word(msd: str, family: str | None) -> bool:
    """Whether `to_codes` reads the form or lemma for this tag. If not, it keeps the lemma."""
    return family == "hbs" and msd.startswith(("Var", "App", "Rr", "Pi", "Pp3")) and is_valid(msd, family)


def _lines(codes: list[str]) -> list[tuple[str, ...]]:
    """Group the codes into lines. Unitex rejects a line with a code that is part of another, or empty."""
    lines: list[list[str]] = []
    for code in dict.fromkeys(codes):
        characters = set(code)
        for line in lines:
            if not any(characters <= set(other) or characters >= set(other) for other in line):
                line.append(code)
                break
        else:
            lines.append([code])
    return [tuple(filter(None, line)) for line in lines]


@cache
def _coded(msd: str, family: str | None, animate: bool) -> _Coded:
    if family not in FAMILIES or not is_valid(msd, family):
        return unit_pos(msd), (), ("",)
    if msd == "Rr":
        return "V", (), ("S",)
    pos, *markers = next(SUBTYPES[msd[:length]] for length in (3, 2, 1) if msd[:length] in SUBTYPES).split()
    has = letters(msd, family)
    markers += ASPECTS.get(has.get("Aspect", ""), ())
    markers += [marker for marker, (name, letter) in OWNERS.items() if has.get(name) == letter]
    if "Negative" in has:
        has["Clitic"] = "h" if has["Negative"] == "y" else "r"
    if family == "hbs" and msd.startswith("Pq"):
        markers.append("Quest")
    if family == "hbs" and msd.startswith(("Pi3", "Pq3")):
        markers.append("ProN")
        has = {"Number": "s", "Case": has["Case"], "Animate": "y" if has["Gender"] == "m" else "n"}
    if pos == "N":
        has.setdefault("Animate", "y" if animate else "n")
    elif "Gender" in has and "Case" in has and not msd.startswith("Pp"):
        has.setdefault("Animate", "-")
    if pos == "A" and "Case" in has:
        has.setdefault("Degree", "p")
        if "Definiteness" not in has or not _has_contrast(msd, family):
            has["Definiteness"] = "-"
    return pos, tuple(markers), (write_code(has, pos), *_paucals(msd, has, pos, family))


def _has_contrast(msd: str, family: str) -> bool:
    """Whether Belgrade marks this adjective as definite or indefinite."""
    return family == "sl" or msd[3:5] == "ms" or is_valid(msd[:6] + "n", family)


def _paucals(msd: str, has: dict[str, str], pos: str, family: str) -> list[str]:
    """The form after 2, 3 and 4 is a noun's genitive singular, and an adjective's short one."""
    if family != "hbs" or not ((pos == "N" and msd[3:] == "sg") or (msd[0] == "A" and msd[3:] in _PAUCAL_ADJECTIVES)):
        return []
    return [write_code(has | {"Number": "w", "Case": case, "Definiteness": "-"}, pos) for case in "ga"]


def _belgrade_conventions(form: str, lemma: str, msd: str, coded: _Coded) -> tuple[str, _Coded]:
    """Where Belgrade's lemma, part of speech or code depends on the Serbian or Croatian word."""
    pos, markers, codes = coded
    form = form.lower()
    if msd.startswith("Var") and lemma == "biti" and not form.startswith("bud"):
        stress = "h" if form.startswith("ni") else "r" if form.startswith("jes") else "i"
        return "jesam", (pos, markers, (codes[0] + stress,))
    if msd.startswith("Var") and form.startswith(("ć", "neć")):
        return lemma, (pos, markers, (codes[0] + ("i" if form[0] == "ć" else "h"),))
    if _is_passive(msd, lemma):
        return lemma, ("V", (), ("T" + msd[3:5],))
    if msd == "Rr" and "Tense=Past" in to_ud(msd, lemma, "hbs", form)[1]:
        return lemma, (pos, markers, ("X",))
    if msd.startswith("Pi"):
        features = to_ud(msd, lemma, "hbs")[1].split("|")
        kind = next((_PRONOUN_MARKERS[feature] for feature in features if feature in _PRONOUN_MARKERS), "Indef")
        return lemma, (pos, (kind, *markers[1:]), codes)
    if msd.startswith("Pp3") and lemma in ("on", "oni"):
        return _THIRD_PERSON.get(msd[3:5], lemma), coded
    return lemma, coded
