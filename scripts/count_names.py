"""Counts the nominatives of names in annotated news, and writes hybridtag/names/data/<family>.msgpack.gz.

python scripts/count_names.py --data ../shared/data
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import click

from hybridtag.core.files import read_lines
from hybridtag.names.declension import DATA
from hybridtag.names.frequencies import FEMALE, MALE, ORGANISATION, PLACE, SURNAME, build
from hybridtag.text import fold

SOURCES = {
    "hbs": ("silver/[sh]r-news.*", "silver/bs-news.*", "corpora/[sh]r-news*/train.*"),
    "sl": ("silver/sl-news.*", "silver/sl-official.*", "corpora/sl-news*/train.*", "corpora/sl-web-names/train.*"),
}
BORROWED = 0.1  # Foreign names are much the same in both families, so each counts the other's a little.
OBLIQUE = 0.3  # The lemma of an oblique form is mostly a model's guess.
FORM, LEMMA, MSD, DEPREL, MISC = 1, 2, 4, 7, 9


def names_in(path: Path) -> Iterator[tuple[str, list[list[str]]]]:
    """Each entity's type and rows."""
    kind, rows = "", list[list[str]]()
    for line in read_lines(path):
        if found := "NER=O" not in line and re.search(r"NER=([BI])-(\w+)", line):
            if found[1] == "B":
                yield from [(kind, rows)] if rows else ()
                kind, rows = found[2], []
            rows.append(fold.latin(line).split("\t"))
    yield from [(kind, rows)] if rows else ()


class Counts:
    def __init__(self) -> None:
        self.roles: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.names, self.people, self.alone = Counter[str](), Counter[str](), Counter[str]()

    def add(self, kind: str, rows: list[list[str]]) -> None:
        if given := re.search(r"NameLemma=([^|]+)", rows[0][MISC]):
            return self._add_base_form(kind, given[1].lower())
        nouns = [row for row in rows if row[MSD][0] == "N"]
        words = [row[FORM].lower() for row in rows]
        is_nominative = all(row[MSD][4:5] == "n" and row[LEMMA].lower() == row[FORM].lower() for row in nouns)
        if kind == "PER":
            if nouns and is_nominative and rows[-1] in nouns and rows[-1][FORM][0].isupper():
                self._add_person(re.split("[ -]+", " ".join(words)), rows[0][MSD])
            return None
        role = PLACE if kind == "LOC" else ORGANISATION
        if nouns and (len(rows) == 1 or rows[-1][MSD][:2] == "Np"):
            last = rows[-1]
            self.roles[role][last[LEMMA].lower()] += 1 if last[MSD][4:5] == "n" else OBLIQUE
        if len(rows) > 1 and (any(row[DEPREL] == "nsubj" for row in rows) or (nouns and is_nominative)):
            self.names[" ".join(words)] += 1
        return None

    def _add_person(self, words: list[str], first_tag: str) -> None:
        if len(words) == 1:
            self.alone[words[0]] += first_tag[2] == "m"  # A woman's may be made from her surname: Merklova.
            return
        self.roles[SURNAME][words[-1]] += 1
        if words[0].isalpha():
            self.names[f"{words[0]} {words[-1]}"] += 1
            self.people[f"{words[0]} {words[-1]}"] += 1
            if first_tag[0] == "N":
                self.roles[FEMALE if first_tag[2] == "f" else MALE][words[0]] += 1

    def _add_base_form(self, kind: str, name: str) -> None:
        """From a corpus that has base forms and no tags."""
        words = re.split("[ -]+", name)
        if kind == "PER" and len(words) > 1:
            self._add_person(words, "_")
        elif len(words) > 1:
            self.names[name] += 1
        elif kind != "PER":
            self.roles[PLACE if kind == "LOC" else ORGANISATION][name] += 1

    def settle(self) -> None:
        """A word that stands alone is a surname, unless it is more often a first name."""
        for word, count in self.alone.items():
            if count and self.roles[SURNAME][word] >= self.roles[MALE][word] + self.roles[FEMALE][word]:
                self.roles[SURNAME][word] += count / 2


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), required=True, help="The folder of corpora.")
def main(data: Path) -> None:
    counts = {family: Counts() for family in SOURCES}
    for family, patterns in SOURCES.items():
        for path in (path for pattern in patterns for path in sorted(data.glob(pattern))):
            for kind, rows in names_in(path):
                counts[family].add(kind, rows)
        counts[family].settle()
    for family, own in counts.items():
        (other,) = (each for each in counts.values() if each is not own)
        roles = {
            role: words + Counter({word: BORROWED * n for word, n in other.roles[role].items() if n >= 2})
            for role, words in own.roles.items()
        }
        people = own.people + Counter({name: 1 for name, count in other.people.items() if count > 1})
        (DATA / f"{family}.msgpack.gz").write_bytes(build(roles, own.names | people, people))


if __name__ == "__main__":
    main()
