"""Telling a user of entries that load, but give the tagger no tag."""

from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path

from hybridtag.errors import LexiconError
from hybridtag.languages import BUNDLED
from hybridtag.lexicon.descriptions import describe
from hybridtag.lexicon.entry import Entry
from hybridtag.tagsets.msd import FAMILIES, is_known, is_valid

_SHOWN = 5


def check_tags(grammars: Collection[Entry], path: Path, family: str | None, warn: Callable[[str], None]) -> None:
    """`grammars` are the distinct entries of one file, without their words.

    Published dictionaries hold a few odd tags, and grammars may use codes of their own, so these only get a warning.
    """
    if not grammars:
        warn(f"{path}: the dictionary holds no entry")
    if family not in FAMILIES:
        return
    msds = {msd for entry in grammars for msd in entry.msds}
    if odd := sorted(msd for msd in msds if not is_valid(msd, family)):
        if not any(entry.pos for entry in grammars) and not any(map(is_known, msds)):
            raise LexiconError(f"no tag is a MULTEXT-East MSD ({_some(odd)}): write MSDs, such as Ncfsa", path)
        other = next((name for name in FAMILIES if 2 * sum(is_valid(msd, name) for msd in odd) > len(odd)), None)
        warn(
            f"{path}: {len(odd):,} of {len(msds):,} MSDs give no tag in {BUNDLED[family].name} text "
            f"({_some(odd)}): {f'they suit {_options(other)}' if other else 'correct them'}"
        )
    coded = {
        (entry.pos, tuple(marker for marker in entry.markers if marker == "Aux" or marker[:4] == "MSD="), code)
        for entry in grammars
        if not entry.msds
        for code in entry.codes or [""]
    }
    if odd := sorted({f"{pos}:{code}".rstrip(":") for pos, marks, code in coded if _is_idle(pos, marks, code, family)}):
        warn(
            f"{path}: these parts of speech or codes give no tag in {BUNDLED[family].name} text, and only a "
            f"grammar's masks see them ({_some(odd)}): "
            "to tag with them, write Belgrade's codes, such as N:fs4q"
        )


@cache
def _is_idle(pos: str, markers: tuple[str, ...], code: str, family: str) -> bool:
    description = describe(Entry("", "", pos, markers, (code,) if code else ()), family)[1]
    return not any(is_valid(msd, family) for msd in description.msds)


def _options(family: str) -> str:
    return " or ".join(f"-l {code}" for code, variety in BUNDLED[family].varieties.items() if not variety.follows)


def _some(names: list[str]) -> str:
    return " ".join(name[:40] for name in names[:_SHOWN]) + f" and {len(names) - _SHOWN:,} more" * (len(names) > _SHOWN)
