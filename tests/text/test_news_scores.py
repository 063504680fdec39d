import gzip
import textwrap
from functools import cache
from itertools import accumulate, pairwise

import conllu
import pytest

from hybridtag.languages import FAMILY
from hybridtag.text.tokenizer import Tokenizer

FLOORS = {"sr": (99.96, 99.16), "hr": (99.89, 98.90), "sl": (99.89, 98.60)}  # F1 of tokens and of sentences


def f1(found, gold):
    return round(200 * len(found & gold) / (len(found) + len(gold)), 2)


@cache
def gold_spans(path):
    """Tokens and sentences, with offsets that skip white space."""
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        sentences = [[len(token["form"]) for token in each] for each in conllu.parse_incr(stream, ["id", "form"])]
    tokens = [length for sentence in sentences for length in sentence]
    return [set(pairwise(accumulate(lengths, initial=0))) for lengths in (tokens, map(sum, sentences))]


@pytest.mark.parametrize("width", [None, 40, 72, 100])
@pytest.mark.parametrize("lang", FLOORS)
def test_running_text_is_cut_as_the_news_corpus_cuts_it(shared, lang, width):
    folder = shared / "data" / "corpora" / f"{lang}-news"
    text = (folder / "dev.txt").read_text("utf-8")
    if width:
        text = "\n".join(textwrap.fill(line, width, break_long_words=False) for line in text.split("\n"))
    visible = list(accumulate((not character.isspace() for character in text), initial=0))

    starts, ends, bounds = Tokenizer(FAMILY[lang], lang).cut(text)
    tokens = [(visible[start], visible[end]) for start, end in zip(starts, ends, strict=True)]
    sentences = [(tokens[first][0], tokens[last - 1][1]) for first, last in pairwise(bounds)]
    for found, gold, floor in zip((tokens, sentences), gold_spans(folder / "dev.conllu.gz"), FLOORS[lang], strict=True):
        assert f1(set(found), gold) >= floor
