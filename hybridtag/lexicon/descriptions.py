"""An entry's grammar in both notations, DELA codes and MSDs, whichever one its source used."""

from functools import lru_cache

from hybridtag.lexicon.entry import Description, Entry
from hybridtag.tagsets.dela import CodedEntry, codes_need_word, msds_need_word, to_codes, to_msds
from hybridtag.tagsets.dela_export import is_animate
from hybridtag.tagsets.msd import is_valid, unit_pos
from hybridtag.text import fold

_Names = tuple[str, ...]

_MSD_MARKER = "MSD="  # carries through a DELAF a tag that no code expresses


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
