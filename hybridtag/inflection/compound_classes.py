"""Our classes of compounds: `tramvajska linija,NC_AN` gives `tramvajske linije` Ncfsg, and so on.

`lexicons/common/compounds.classes` gives each word a role. The other words then follow the head's gender, number
and case.
"""

import itertools
import re
from collections.abc import Iterator, Sequence

from hybridtag.core.resources import LEXICONS
from hybridtag.errors import LexiconError
from hybridtag.inflection.compound_words import Cell, CompoundWords, Constituent, Declension, table_rows
from hybridtag.inflection.delas_syntax import Lemma
from hybridtag.inflection.listed_nouns import NounList
from hybridtag.text import fold

_WORD_PATTERNS = re.compile(r"\S+"), re.compile(r"[^\s-]+")
_LAST_PIECE = re.compile(r"([^\W_]+)\W*$")


class CompoundClasses:
    def __init__(self, family: str, listed_nouns: Sequence[NounList]):
        self._words = CompoundWords(family, listed_nouns)
        self._roles: dict[str, str] = {}
        self._invariable: dict[str, list[str]] = {}
        for name, *fields in table_rows(LEXICONS / "common" / "compounds.classes"):
            if "=" in fields[0]:
                msds = dict(field.split("=") for field in fields)[family]
                self._invariable[name] = [msd for pattern in msds.split(",") for msd in _expand(pattern)]
            else:
                self._roles[name] = "".join(fields)

    def __contains__(self, class_name: str) -> bool:
        return class_name in self._invariable or _split_number(class_name)[0] in self._roles

    def inflect(self, lemma: Lemma) -> list[tuple[str, str]]:
        """Every (form, MSD), in Latin script."""
        if lemma.class_name in self._invariable:
            forms = [(fold.latin(lemma.text), msd) for msd in self._invariable[lemma.class_name]]
        else:
            forms = self._decline(lemma)
        kind = "Np" if "NProp" in lemma.markers else "Nc"
        return [(form, kind + msd[2:] if msd[0] == "N" else msd) for form, msd in forms]

    def head(self, lemma: Lemma) -> str:
        """The noun that a compound declines by: as written, or the lemma in its brackets. Empty for other classes."""
        roles = self._roles.get(_split_number(lemma.class_name)[0])
        heads = (word for word in _cut(lemma, roles)[0] if word.role == "H") if roles else ()
        return next((fold.latin(word.note.lemma) if word.note and word.note.lemma else word.text for word in heads), "")

    def _decline(self, lemma: Lemma) -> list[tuple[str, str]]:
        name, limit = _split_number(lemma.class_name)
        words, frozen = _cut(lemma, self._roles[name])
        head = next(word for word in words if word.role == "H")
        animate = not {"Hum", "Zool"}.isdisjoint(lemma.markers)
        numbers = {"sg": ["singular"], "pl": ["plural"]}.get(limit, ["singular", "plural"])
        for noun in self._words.nouns(head, numbers, animate):
            tables = [noun if word is head else self._words.follower(word, noun, animate) for word in words]
            if all(tables):
                one_number = bool(limit) or "NProp" in lemma.markers or noun.number != "singular"
                return list(_combine([table for table in tables if table], noun, frozen, one_number))
        raise LexiconError(
            f"the words of '{lemma.text}' do not agree in the nominative as {lemma.class_name} requires: "
            f"check the class, or give the noun's own as {head.text}(CLASS) or {head.text}(lemma.CLASS)"
        )


def _combine(
    tables: list[Declension], head: Declension, frozen: list[str], one_number: bool
) -> Iterator[tuple[str, str]]:
    for form, cell, msd in head.forms:
        if cell.number == head.number or not one_number:
            choices = [[form] if table is head else _agreeing(table, cell, head) for table in tables]
            for words in itertools.product(*choices):
                yield frozen[0] + "".join(word + after for word, after in zip(words, frozen[1:], strict=True)), msd


def _agreeing(word: Declension, cell: Cell, head: Declension) -> list[str]:
    """The forms of a word that go with one cell of the head."""
    if word.is_noun:
        return word.select(None, cell.number, cell.case) or word.select(None, word.number, cell.case)
    case = cell.case
    if (cell.gender, cell.number, case) == ("masculine", "singular", "accusative"):
        case = "genitive" if cell.animate else "nominative"
    if (cell.number, case) == (head.number, "nominative"):
        return [word.written]
    return word.select(head.agreement(cell), cell.number, case)


def _cut(lemma: Lemma, roles: str) -> tuple[list[Constituent], list[str]]:
    """The words that inflect, and the text before, between and after them."""
    pattern = re.compile("".join("(.+)" if role == "X" else "(.)" for role in roles))
    for word_pattern in _WORD_PATTERNS:
        tokens = list(word_pattern.finditer(lemma.text))
        if shares := pattern.fullmatch("w" * len(tokens)):
            break
    else:
        raise LexiconError(f"{lemma.class_name} needs the words {' '.join(roles)}: see docs/inflection.md")
    words, frozen, at, notes = [], [], 0, dict(lemma.notes)
    for index, role in enumerate(roles, 1):
        if role != "X":
            token = tokens[shares.start(index)]
            piece = _LAST_PIECE.search(lemma.text, token.start(), token.end()) or token
            start, end = piece.span(piece.lastindex or 0)
            words.append(Constituent(fold.latin(lemma.text[start:end]), role, notes.pop(end, None)))
            frozen.append(fold.latin(lemma.text[at:start]))
            at = end
    if notes:
        raise LexiconError(f"a word with brackets is frozen in {lemma.class_name}; for Unitex graphs, use --inflection")
    return words, [*frozen, fold.latin(lemma.text[at:])]


def _split_number(class_name: str) -> tuple[str, str]:
    return (class_name[:-3], class_name[-2:]) if class_name.endswith(("-sg", "-pl")) else (class_name, "")


def _expand(pattern: str) -> list[str]:
    """`Ncf{sp}n` gives Ncfsn and Ncfpn."""
    choices = [part.strip("{}") for part in re.findall(r"\{\w+\}|.", pattern)]
    return ["".join(letters) for letters in itertools.product(*choices)]
