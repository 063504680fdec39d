"""Unitex's ELAG graphs, its disambiguation rules: an if path with three `<!>`, and then paths with three `<=>`."""

import re
from pathlib import Path

from hybridtag.grammar.compile.boxes import BoxStep, GraphReader
from hybridtag.grammar.letters import Letters
from hybridtag.grammar.masks import Syntax, read_angles, read_mask
from hybridtag.grammar.symbols import LEMMA_SIGN, Action, Do, Place
from hybridtag.lexicon.formats.grf import read_graph
from hybridtag.text import fold

_DELIMITERS = {"<!>": Do.IF, "<=>": Do.THEN}
_OTHER_LEMMAS = re.compile(r"<((?:![^!.<>]+)+)\.([^<>]+)>")
_NEGATED_MARKER = re.compile(r"(?<=\w)!(?=\w)")
_TOKEN = re.compile(r"\w+(?:-\w+)*|\.{2,}|\S")


def is_elag(path: Path, encoding: str) -> bool:
    return any(box.content.strip() in _DELIMITERS for box in read_graph(path, encoding).boxes.values())


class _WholeTokens(Letters):
    """A rule reads our tokens whole, never piece by piece."""

    def pieces(self, text: str) -> list[str]:
        return _TOKEN.findall(text)


class ElagReader(GraphReader):
    def __init__(self, syntax: Syntax) -> None:
        super().__init__(syntax._replace(letters=_WholeTokens()))

    def _read_item(self, item: str, by_character: bool, place: Place) -> list[BoxStep]:
        """Here `<PRO!Ref>` lacks a marker, and `<!biti!hteti.V>` is a verb with another lemma."""
        if item in _DELIMITERS:
            return [Action(_DELIMITERS[item])]
        if item == "<NB>":
            return read_angles(item, place, self._syntax, single_digits=False)
        if others := _OTHER_LEMMAS.fullmatch(item):
            mask = read_mask("." + _NEGATED_MARKER.sub("~", others[2]), place, self._syntax)
            lemmas = [LEMMA_SIGN + fold.latin(lemma) for lemma in others[1].split("!")[1:]]
            return [mask._replace(forbidden=(*mask.forbidden, *lemmas))]
        if item[0] == "<" and "<<" not in item:
            item = _NEGATED_MARKER.sub("~", item)
        return super()._read_item(item, by_character, place)
