"""Semantic markers that are kept apart from the dictionary, as `žena,N+Hum`, and given to its common nouns.

See docs/markers.md.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from hybridtag.core.files import StrPath
from hybridtag.errors import LexiconError
from hybridtag.inflection.delas_syntax import content_lines, parse_lemma
from hybridtag.lexicon.entry import Entry
from hybridtag.lexicon.formats.dela import OnError, parse_lines
from hybridtag.text import fold

_SELECTOR = re.compile(r"N([mfn]?)(?:-(anim|inanim))?")


class NounMarkers:
    def __init__(self, paths: Iterable[StrPath] = (), encoding: str = "utf-8", on_error: OnError = None):
        self._labels: dict[str, list[Entry]] = defaultdict(list)
        self._in_use: set[str] = set()
        for path in paths:
            for label in parse_lines(content_lines(path, encoding), _parse_label, path, on_error):
                self._labels[label.lemma].append(label)
                self._in_use.update(label.markers)

    def mark(self, entries: list[Entry], head: str = "") -> list[Entry]:
        """All forms of one lemma, with its markers. A compound without a line takes those of its `head`."""
        if not self._labels or not entries or entries[0].pos != "N":
            return entries
        own = entries[0].markers
        if "NProp" in own or not self._in_use.isdisjoint(own):
            return entries
        labels = self._labels.get(fold.latin(entries[0].lemma)) or self._labels.get(head, [])
        if not any(label.markers for label in labels):
            return entries
        traits = _traits(entries)
        added = [marker for label in labels if traits.issuperset(label.codes) for marker in label.markers]
        return [entry._replace(markers=tuple(dict.fromkeys([*entry.markers, *added]))) for entry in entries]


def _parse_label(line: str) -> list[Entry]:
    """A line as an entry whose codes are the gender and animacy that a noun must have."""
    lemma = parse_lemma(line)
    selector = _SELECTOR.fullmatch(lemma.class_name)
    if not selector or lemma.notes or lemma.pos:
        raise LexiconError("expected a lemma, then N, Nm, Nf, Nn, Nm-anim or Nm-inanim, such as žena,N+Hum")
    return [Entry(lemma.text, fold.latin(lemma.text), "N", lemma.markers, tuple(filter(None, selector.groups())))]


def _traits(entries: Sequence[Entry]) -> set[str]:
    """A noun's genders and animacy, from its MSDs or Belgrade codes."""
    msds = [msd for entry in entries for msd in entry.msds]
    letters = {letter for entry in entries for code in entry.codes for letter in code}
    animate = "v" in letters or any(msd[2:] == "msay" for msd in msds)
    return {"anim" if animate else "inanim", *(msd[2:3] for msd in msds), *(letters & set("mfn"))}
