"""List the most frequent common nouns of tagged corpora that lexicons/FAMILY/nouns.markers does not label yet.

python scripts/nouns_to_label.py sl silver/sl-*.conllu.xz --top 10000

Each line is a noun as the markers file names it, and its count. Every tenth document of a file with `news` in its name
is left out, since the labels are measured there.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import click

from hybridtag.core.files import read_lines
from hybridtag.core.resources import LEXICONS
from hybridtag.inflection.delas_syntax import content_lines, parse_lemma
from hybridtag.inflection.paradigms import Paradigms

Noun = tuple[str, str]  # a lemma or form, and its gender


def noun_tokens(path: Path) -> Iterator[tuple[str, str, str]]:
    """The form, lemma and gender of each common noun in a CoNLL-U file."""
    document = -1
    for line in read_lines(path):
        document += line.startswith("# newdoc")
        if "\tNc" in line and (document % 10 or "news" not in path.name):
            _, form, lemma, _, msd, _ = line.split("\t", 5)
            if msd.startswith("Nc") and form.replace("-", "").isalpha():
                yield form.lower(), lemma.lower(), msd[2]


def listed_lemmas(family: str) -> dict[Noun, set[str]]:
    """The dictionary's lemmas for each form of a common noun."""
    paradigms, lemmas = Paradigms.load(family), defaultdict(set)
    for path in (LEXICONS / family).glob("*.delas"):
        for lemma in (parse_lemma(line) for _, line in content_lines(path)):
            if lemma.class_name.startswith("N") and "NProp" not in lemma.markers:
                for form, msd in paradigms.try_inflect(lemma.text, lemma.class_name):
                    if msd.startswith("Nc"):
                        lemmas[form, msd[2]].add(lemma.text)
    return lemmas


@click.command(help=__doc__)
@click.argument("family", type=click.Choice(["hbs", "sl"]))
@click.argument("corpora", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--top", default=10_000, show_default=True, help="How many of the most frequent nouns to consider.")
def main(family: str, corpora: tuple[Path, ...], top: int) -> None:
    tokens, lemmas = Counter(token for path in corpora for token in noun_tokens(path)), listed_lemmas(family)
    counts = Counter[Noun]()
    for (form, tagged, gender), count in tokens.items():
        # A tagger's lemma is a guess, so it only chooses among the dictionary's. Unlisted nouns take no markers.
        listed = lemmas.get((form, gender), set())
        for lemma in {tagged} & listed or sorted(listed):
            counts[lemma, gender] += count
    labels = LEXICONS / family / "nouns.markers"
    labelled = [parse_lemma(line) for _, line in content_lines(labels)] if labels.exists() else []
    done = {(noun.text, gender) for noun in labelled for gender in noun.class_name[1:2] or "mfn"}
    for (lemma, gender), count in counts.most_common(top):
        if (lemma, gender) not in done:
            print(f"{lemma},N{gender}\t{count}")


if __name__ == "__main__":
    main()
