"""An entry's grammar in both notations, DELA codes and MSDs, whichever one its source used."""

from functools import lru_cache

from hybridtag.lexicon.entry import Description, Entry
from hybridtag.tagsets.dela import CodedEntry, codes_need_word, msds_need_word, to_codes, to_msds
from hybridtag.tagsets.dela_export import is_animate
from hybridtag.tagsets.msd import is_valid, letters, unit_pos
from hybridtag.text import fold

_Names = tuple[str, ...]

_MSD_MARKER = "MSD="  # carries through a DELAF a tag that no code expresses
_CLITICS = frozenset(["me", "mi", "te", "ti", "ga", "mu", "je", "ju", "joj", "ih", "im", "se", "si"])


def has_msds_only(entry: Entry) -> bool:
    return bool(entry.msds) and not entry.codes


def depends_on_word(entry: Entry, family: str | None) -> bool:
    """Whether `describe` reads the entry's form and lemma."""
    entry = _with_msd_for_pos(entry, family)
    if family is None or (entry.msds and entry.codes):
        return False
    if entry.msds:
        return any(codes_need_word(msd, family) and not msd.startswith("A") for msd in entry.msds)
    return msds_need_word(entry.pos, entry.markers, entry.codes, family)


def describe(entry: Entry, family: str | None) -> tuple[str, Description]:
    """The lemma in the conventions of the MSDs, and the description, of an entry in Latin script."""
    form, lemma, pos, markers, codes, msds = entry = _with_msd_for_pos(entry, family)
    if has_msds_only(entry):
        word = (form, lemma) if depends_on_word(entry, family) else ("", "")
        coded = to_codes(*word, msds, family, markers)
        markers = tuple(marker for line in coded for marker in line.markers)
        codes = tuple(code for line in coded for code in line.codes)
        pos = pos if pos and family is None else unit_pos(msds[0])
    elif not msds:
        carried = tuple(marker.removeprefix(_MSD_MARKER) for marker in markers if marker.startswith(_MSD_MARKER))
        lemma, msds = (lemma, carried) if carried else to_msds(form, lemma, pos, markers, codes, family)
    return lemma, Description(pos, _distinct(markers), _distinct(codes), _distinct(msds))


def one_reading(form: str, lemma: str, msd: str, source: Description | None, family: str | None) -> Description:
    """The description of a word that has one tag. `source` is its dictionary entry, which may have other tags too."""
    if family is None or not is_valid(msd, family):
        return source or Description(msd, (), (), ())
    if not (msd[0] == "P" or codes_need_word(msd, family)):
        form = lemma = ""
    return _one_reading(form.lower(), lemma, msd, source, family)


@lru_cache(maxsize=1 << 14)
def _one_reading(form: str, lemma: str, msd: str, source: Description | None, family: str) -> Description:
    _, markers, codes, msds = source or Description("", (), (), ())
    implied = {marker for line in to_codes(form, lemma, msds, family) for marker in line.markers}
    own = tuple(marker for marker in markers if marker not in implied)
    result = describe(Entry(form, lemma, "", own, (), (msd,)), family)[1]
    if msd[0] == "N" and msd[2:] != "msan" and any("v" in code for code in codes):
        return result._replace(codes=tuple(code.replace("q", "v") for code in result.codes))
    return _belgrade_pronoun(form, msd, result) if family == "hbs" and msd[0] == "P" else result


def _belgrade_pronoun(form: str, msd: str, description: Description) -> Description:
    """Belgrade's graphs also tell kinds of pronoun apart, and clitics from stressed forms."""
    has, (_, markers, codes, _) = letters(msd, "hbs"), description
    kinds = ["ProA" if "Gender" in has and msd[1] != "p" and "ProN" not in markers else "ProN"]
    if msd[1] == "p":
        kinds.append("Prs" + "MJ"[has.get("Number") == "s"] + "BG"[has.get("Person") == "3"])
    if msd[1] in "px" and kinds[0] == "ProN":
        codes = tuple(code + "ri"[form in _CLITICS and has.get("Case", "a") in "gda"] for code in codes)
    return description._replace(markers=_distinct((*markers, *kinds)), codes=codes)


def _with_msd_for_pos(entry: Entry, family: str | None) -> Entry:
    """`kuću,kuća.Ncfsa` has an MSD where DELA has the part of speech."""
    if family and not (entry.codes or entry.msds) and len(entry.pos) > 1 and is_valid(entry.pos, family):
        return entry._replace(pos="", msds=(entry.pos,))
    return entry


def coded_entries(entry: Entry, family: str | None) -> list[Entry]:
    """The entry as DELA has it: itself, or its MSDs in Belgrade codes."""
    if not has_msds_only(entry):
        return [entry]
    lines = _common_lines(entry.pos, entry.markers, entry.msds, family)
    if lines is not None:
        return [Entry(entry.form, entry.lemma, line.pos, line.markers, line.codes) for line in lines]
    lines = _lines(fold.latin(entry.form), fold.latin(entry.lemma), entry.pos, entry.markers, entry.msds, family)
    return [
        Entry(entry.form, in_script_of(entry.lemma, line.lemma), line.pos, line.markers, line.codes) for line in lines
    ]


def coded_entries_of(msd: str, entry: Entry, family: str | None) -> list[Entry]:
    """The entry's DELA lines for one of its MSDs. A noun is animate in all of them if one says so."""
    if not has_msds_only(entry):
        return [entry]
    lines = coded_entries(entry._replace(msds=(msd,)), family)
    if msd[:1] == "N" and msd[2:] != "msan" and is_animate(entry.msds, entry.markers):
        return [line._replace(codes=tuple(code.replace("q", "v") for code in line.codes)) for line in lines]
    return lines


@lru_cache(maxsize=1 << 16)
def _common_lines(pos: str, markers: _Names, msds: _Names, family: str | None) -> list[CodedEntry] | None:
    """The lines of every word with this grammar, or None if they vary with the word."""
    return None if any(codes_need_word(msd, family) for msd in msds) else _lines("", "", pos, markers, msds, family)


def _lines(form: str, lemma: str, pos: str, markers: _Names, msds: _Names, family: str | None) -> list[CodedEntry]:
    valid = [msd for msd in msds if family and is_valid(msd, family)]
    lines = to_codes(form, lemma, valid, family, markers)
    if others := [msd for msd in msds if msd not in valid]:
        lines.append(CodedEntry(lemma, pos or unit_pos(others[0]), (*markers, *(_MSD_MARKER + m for m in others)), ()))
    return lines


def in_script_of(written: str, lemma: str) -> str:
    """A lemma in Latin script, as the source that wrote `written` would have it."""
    if fold.latin(written) == lemma:
        return written
    return fold.cyrillic(lemma) if fold.is_cyrillic(written) else lemma


def _distinct(items: _Names) -> _Names:
    return tuple(dict.fromkeys(filter(None, items)))
