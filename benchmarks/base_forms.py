"""Scores the base forms of names against a corpus's `NameLemma=`, given the right spans and types.

python benchmarks/base_forms.py ../shared/data/corpora/sl-web-names/dev.conllu.gz [--errors]
"""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby, islice

import click

import hybridtag
from hybridtag.core.batch import Block
from hybridtag.formats.corpus import Sentence, read_corpus
from hybridtag.formats.passages import given_block
from hybridtag.names.referents import resolve

TYPES = ("PER", "LOC", "ORG")


def documents(sentences: list[Sentence]) -> Iterator[tuple[Block, dict[int, str]]]:
    """Each as one block with its names marked, and the right base forms by their first token."""
    numbers = accumulate(each.starts_document for each in sentences)
    for _, group in groupby(zip(numbers, sentences, strict=True), key=lambda pair: pair[0]):
        own = [sentence for _, sentence in group]
        firsts, misc = [0, *accumulate(map(len, own))], [each for sentence in own for each in sentence.misc]
        gaps = {token: "" for token, each in enumerate(misc) if each.get("SpaceAfter") == "No"}
        block = given_block([form for each in own for form in each.forms], gaps, firsts)
        assert block.tokens
        starts, ends = block.tokens.starts.tolist(), block.tokens.ends.tolist()
        spans = [
            (at + a, at + b, kind) for at, each in zip(firsts, own, strict=False) for a, b, kind in each.entities or ()
        ]
        names = [(starts[a], ends[b - 1], kind if kind in TYPES else "MISC") for a, b, kind in spans]
        yield block._replace(names=names), {a: misc[a]["NameLemma"] for a, _, _ in spans if "NameLemma" in misc[a]}


@click.command()
@click.argument("corpus")
@click.option("-l", "--lang", default="sl")
@click.option("-m", "--model")
@click.option("--every", default=1, help="Take one document in so many.")
@click.option("--errors", is_flag=True, help="List the wrong base forms.")
def main(corpus: str, lang: str, model: str | None, every: int, errors: bool) -> None:
    """A name is inflected if its base form differs from its text in more than capitals. Capitals must be right too."""
    tagger, right, total, wrong = hybridtag.load(lang, model=model), Counter[str](), Counter[str](), Counter[str]()
    for block, gold in islice(documents(read_corpus(corpus)), 0, None, every):
        batch = tagger.tag([block])
        mentions = batch.mentions(batch.entities)
        for token, mention, found in zip(batch.entities.starts.tolist(), mentions, resolve(mentions), strict=True):
            if token in gold and mention.type in TYPES:
                state = "uninflected" if mention.text.lower() == gold[token].lower() else "inflected"
                for row in [mention.type, *(["PER and LOC"] if mention.type != "ORG" else [])]:
                    total[f"{state} {row}"] += 1
                    right[f"{state} {row}"] += found.lemma == gold[token]
                if found.lemma != gold[token]:
                    wrong[f"{mention.type}\t{mention.text}\t{found.lemma}\t{gold[token]}"] += 1
    for line, count in wrong.most_common() if errors else ():
        click.echo(f"{count}\t{line}")
    for row in sorted(total):
        click.echo(f"{row:<24}{right[row]:>6} of{total[row]:>6}  {right[row] / total[row]:.1%}")


if __name__ == "__main__":
    main()
