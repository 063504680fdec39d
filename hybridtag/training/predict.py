"""Tagging annotated sentences with a model, so that they can be scored."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from hybridtag.core.arrays import pick
from hybridtag.core.batch import join_tokens
from hybridtag.core.spans import listed
from hybridtag.formats.corpus import Sentence
from hybridtag.pipeline import Pipeline
from hybridtag.training.data.corpora import as_block, group


def predict(pipeline: Pipeline, sentences: Sequence[Sentence]) -> list[Sentence]:
    blocks = [as_block(each) for each in group(sentences)]
    texts = [block.text for block in blocks]
    batch = pipeline.run(texts, *join_tokens(texts, [block.tokens for block in blocks if block.tokens]))
    words, edges, result = batch.words, batch.tokens.sentences.tolist(), []
    for gold, (start, end) in zip(sentences, pairwise(edges), strict=True):
        rows = batch.word[start:end].tolist()
        msds, upos, feats, _ = map(list, zip(*(words.tags[words.tag[row]] for row in rows), strict=True))
        misc = [{key: value for key, value in each.items() if key == "SpaceAfter"} for each in gold.misc]
        result.append(Sentence(gold.forms, [words.lemma[row] for row in rows], upos, msds, feats, misc, [], []))
        if trees := batch.trees:
            result[-1].heads, result[-1].deprels = (
                trees.heads[start:end].tolist(),
                pick(trees.names, trees.deprels[start:end]),
            )
    for layer in ("entities", "compounds"):
        for start, end, kind in listed(getattr(batch, layer)):
            number = bisect_right(edges, start) - 1
            getattr(result[number], layer).append((start - edges[number], end - edges[number], kind))
    return result
