import gzip
from itertools import pairwise

import conllu
import pytest

from hybridtag.resources import FAMILY
from hybridtag.text.tokenizer import Tokenizer


def f1(found, gold):
    return 200 * len(found & gold) / (len(found) + len(gold))


@pytest.mark.parametrize("lang", ["sr", "hr", "sl"])
def test_running_text_is_cut_as_the_news_corpus_cuts_it(shared, lang):
    folder = shared / "data" / "corpora" / f"{lang}-news"
    text = (folder / "dev.txt").read_text("utf-8")
    gold_tokens, gold_sentences, end = [], set(), 0
    with gzip.open(folder / "dev.conllu.gz", "rt", encoding="utf-8") as stream:
        for sentence in conllu.parse_incr(stream, fields=["id", "form"]):
            for token in sentence:
                end = text.index(token["form"], end) + len(token["form"])
                gold_tokens.append((end - len(token["form"]), end))
            gold_sentences.add((gold_tokens[-len(sentence)][0], end))

    starts, ends, bounds = Tokenizer(FAMILY[lang], lang).cut(text)
    assert f1(set(zip(starts, ends, strict=True)), set(gold_tokens)) >= 99.85
    assert f1({(starts[first], ends[last - 1]) for first, last in pairwise(bounds)}, gold_sentences) >= 98
