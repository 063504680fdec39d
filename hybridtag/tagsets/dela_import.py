"""The MSDs that a DELA entry allows. Its markers and lemma choose how they start, and each code chooses the rest."""

from collections.abc import Sequence
from functools import cache, lru_cache

from hybridtag.tagsets.codes import ASPECTS, OWNERS, SUBTYPES, read_code
from hybridtag.tagsets.msd import FAMILIES, definition, inventory, letters

MsdLetters = dict[str, str]

_GERUNDS = ("S", "X")


def to_msds(
    form: str, lemma: str, pos: str, markers: Sequence[str], codes: Sequence[str], family: str | None
) -> tuple[str, tuple[str, ...]]:
    """The lemma in our conventions, and every MSD that the entry allows. Foreign or malformed codes allow none."""
    if family not in FAMILIES:
        return lemma, ()
    markers, codes = tuple(markers), tuple(codes)
    if not msds_need_word(pos, markers, codes, family):
        return lemma, _msds(_marked(pos, markers), pos, markers, codes, family)
    msds = _msds(_starts(form, lemma, pos, markers, codes, family), pos, markers, codes, family)
    return _our_lemma(form, lemma, pos, msds, family), msds


def msds_need_word(pos: str, markers: Sequence[str], codes: Sequence[str], family: str | None) -> bool:
    """Whether `to_msds` reads the form or lemma. If not, it keeps the lemma and its MSDs suit any word."""
    if pos == "V":
        return "Aux" in markers or (family == "sl" and any(code in _GERUNDS for code in codes))
    if pos in ("A", "ADV"):
        return ("Ord" if pos == "A" else "Comp") in markers
    return pos in ("PRO", "NUM", "CONJ", "PAR")


@cache
def _subtypes(pos: str) -> dict[str, frozenset[str]]:
    return {start: frozenset(names[1:]) for start, text in SUBTYPES.items() if (names := text.split())[0] == pos}


@lru_cache(maxsize=1 << 14)
def _marked(pos: str, markers: tuple[str, ...]) -> tuple[str, ...]:
    """How the MSDs start, by the markers alone: the most specific subtypes that they fit, or else all subtypes."""
    present = {"NProp" if marker == "NPropre" else "Prs" if marker.startswith("Prs") else marker for marker in markers}
    if "Ref" in present:
        present -= {"Prs", "Pos"}
    fitting = {start: needed for start, needed in _subtypes(pos).items() if needed <= present}
    best = [start for start, needed in fitting.items() if not any(needed < other for other in fitting.values())]
    return tuple(best or _subtypes(pos))


def _listed(lemma: str, pos: str, family: str) -> tuple[str, ...]:
    lists = definition(family)["words"].get(pos, {})
    return tuple(start for start, words in lists.items() if lemma.lower() in words.split())


def _starts(
    form: str, lemma: str, pos: str, markers: tuple[str, ...], codes: tuple[str, ...], family: str
) -> tuple[str, ...]:
    """How the MSDs start, where the word itself has a say."""
    if not any(codes) and any(character.isdigit() for character in form):
        markers += ("Digit",)
    starts, listed = _marked(pos, markers), _listed(lemma, pos, family)
    if pos == "ADV" and (" " in form or "-" in form):
        return ("Rgp",)  # here `+Comp` means compound
    if pos == "CONJ" and not {"Coord", "Subord"} & set(markers):
        return listed or starts
    if pos == "PAR" and lemma == "se":
        return ("Px--sa", "Px------y")
    if pos == "PAR" and family == "sl":
        return ("Q",)
    if pos == "PAR" and starts == ("Q",):
        return listed or ("Qo",)
    if pos == "PRO":
        return _pronoun_starts(starts, listed, markers, family)
    if pos == "NUM" and family == "hbs" and lemma in ("oba", "obadva") and "v2" in markers:
        return ("Mls",)
    # Of `hteti`, the corpora take only the clitic and negated present for an auxiliary.
    if lemma in ("hteti", "htjeti") and any(code[:1] != "P" or "r" in code for code in codes):
        return ("Vm",)
    return starts


def _pronoun_starts(
    starts: tuple[str, ...], listed: tuple[str, ...], markers: tuple[str, ...], family: str
) -> tuple[str, ...]:
    unmarked = len(starts) == len(_subtypes("PRO"))
    if listed and (unmarked or starts in (("Ps",), ("Px",)) or listed == ("Agp",)):
        return listed
    if family == "sl":
        return starts
    # Serbian and Croatian call relative, negative and general pronouns indefinite, and most interrogative ones too.
    merged = ["Pi" if start in ("Pr", "Pz", "Pg") else start for start in starts]
    return (*merged, "Pi") if "Pq" in starts and "Quest" not in markers else tuple(merged)


def _our_lemma(form: str, lemma: str, pos: str, msds: tuple[str, ...], family: str) -> str:
    if not msds:
        return lemma
    if family == "sl" and msds == ("Rr",):
        return form.lower()
    if lemma in ("ona", "ono", "one", "oni") and msds[0].startswith("Pp3"):
        return "oni" if family == "hbs" and msds[0][4] == "p" else "on"
    return str(definition(family).get("lemmas", {}).get(pos, {}).get(lemma, lemma))


@lru_cache(maxsize=1 << 16)
def _msds(
    starts: tuple[str, ...], pos: str, markers: tuple[str, ...], codes: tuple[str, ...], family: str
) -> tuple[str, ...]:
    of_entry = dict(OWNERS[marker] for marker in markers if marker in OWNERS)
    aspect = tuple(marker for marker in ("Perf", "Imperf") if marker in markers)
    of_entry["Aspect"] = next((letter for letter, names in ASPECTS.items() if names == aspect), "-")
    found: list[str] = []
    for code in [code for code in codes if code] or [""]:
        wanted = read_code(code, pos)
        if wanted is None:
            continue
        for start in starts:
            start, adapted = _adapt(start, wanted | of_entry, markers, family)
            found += _closest(start, tuple(adapted.items()), family)
            # The corpora leave `dva`, `oba`, `tri` and `četiri` without attributes in these cases.
            if "Number" in wanted and "Number" not in adapted and start[0] == "M" and adapted.get("Case") in ("n", "a"):
                found.append(start)
    return tuple(dict.fromkeys(found))


def _adapt(start: str, wanted: MsdLetters, markers: tuple[str, ...], family: str) -> tuple[str, MsdLetters]:
    """Restate one code in the conventions of the MSDs."""
    if wanted.get("VForm") in _GERUNDS:
        return "Rr", {}
    if wanted.get("VForm") == "T":
        short = wanted.get("Gender") == "m" and wanted.get("Number") == "s"
        start, wanted = "Ap", wanted | {"Degree": "p", "Case": "n", "Definiteness": "n" if short else "-"}
    if wanted.get("Number") == "w":
        wanted |= {"Number": "s", "Case": "g", "Definiteness": "n"}
    clitic = wanted.pop("Clitic", "-")
    if start[0] == "V":
        wanted["Negative"] = {"h": "y", "r": "n"}.get(clitic, "-")
    elif clitic in "yb":
        wanted["Clitic"] = clitic
    if family == "hbs":
        _adapt_hbs(start, wanted, markers)
    return start, {name: letter for name, letter in wanted.items() if letter != "-"}


def _adapt_hbs(start: str, wanted: MsdLetters, markers: tuple[str, ...]) -> None:
    if wanted.get("Definiteness") == "-":
        # Forms without the contrast count as definite, except the bare stem of a possessive.
        cell = "".join(wanted.get(name, "") for name in ("Gender", "Number", "Case", "Animate"))
        wanted["Definiteness"] = "n" if start == "As" and cell.startswith(("msn", "msan")) else "y"
    if start in ("Pi", "Pq") and "Gender" not in wanted and wanted.get("Animate", "-") != "-":
        # `ko` counts as masculine and `šta` as neuter.
        wanted |= {"Person": "3", "Gender": "m" if wanted.pop("Animate") == "y" else "n", "Number": "-"}
    if start[0] == "M" and {"v2", "v3", "v4"} & set(markers):
        wanted["Number"] = "-"


@cache
def _candidates(start: str, family: str) -> list[tuple[str, MsdLetters]]:
    """The MSDs with this start, each with its later attributes."""
    fixed = letters(start, family)
    return [
        (msd, {name: letter for name, letter in letters(msd, family).items() if name not in fixed})
        for msd in sorted(inventory(family))
        if msd.startswith(start) and (len(start) > 1 or msd == start)
    ]


@cache
def _closest(start: str, attributes: tuple[tuple[str, str], ...], family: str) -> tuple[str, ...]:
    """The MSDs that contradict no attribute and express most of them; those that add nothing, if there are any."""
    wanted = dict(attributes)
    fitting = {
        msd: (len(has.keys() & wanted.keys()), has.keys() <= wanted.keys())
        for msd, has in _candidates(start, family)
        if all(has.get(name, letter) == letter for name, letter in attributes)
    }
    if not fitting and wanted.get("Definiteness") == "n":
        return _closest(start, tuple((wanted | {"Definiteness": "y"}).items()), family)
    best = max(fitting.values(), default=None)
    return tuple(msd for msd, fit in fitting.items() if fit == best)
