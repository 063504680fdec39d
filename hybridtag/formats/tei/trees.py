"""Ids for TEI's words and sentences, and dependency trees as links between them, as ParlaMint has them."""

import re
from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.formats.tei.header import OURS
from hybridtag.formats.writing.markup import CLOSES, KIND, OPENS
from hybridtag.formats.writing.pieces import Column, cells
from hybridtag.formats.writing.weaving import SENTENCE_END, Loom
from hybridtag.text.escaping import escape_value

ID_PREFIX = "hybridtag."
TREE_TYPE = "UD-SYN"
_ID = re.compile(' xml:id="([^"]*)"')


class Ids(NamedTuple):
    """What links point to. Only the input's own elements may have ids that are not ours."""

    sentences: list[str]
    words: list[str]

    def attributes(self) -> tuple[Column, Column]:
        sentences, words = (cells([f' xml:id="{each}"' for each in ids]) for ids in self)
        return sentences, words


def identify(loom: Loom) -> Ids:
    """Ours are made of the numbers of the passage, the sentence and the word. The input's elements get theirs now."""
    tagged = loom.tagged
    sentences = [
        f"{ID_PREFIX}{number}.{sentence + 1}"
        for number, count in zip(loom.numbers, np.diff(tagged.batch.block_sentences).tolist(), strict=True)
        for sentence in range(count)
    ]
    lengths = zip(sentences, np.diff(tagged.batch.tokens.sentences).tolist(), strict=True)
    words = [f"{sentence}.{word + 1}" for sentence, length in lengths for word in range(length)]
    first_parts = np.unique(loom.given[:, 0], return_index=True)[1]
    _adopt(loom, words, loom.given[first_parts, :3].tolist())
    _adopt(loom, sentences, _given_sentences(loom))
    return Ids(sentences, words)


def link(loom: Loom, ids: Ids, has_sentence: Array, word_ends: Array) -> None:
    """A `linkGrp` follows each sentence's last word. Words and sentences without an element have no links."""
    trees, prefix, ends = loom.tagged.batch.trees, loom.prefix, word_ends.tolist()
    assert trees
    heads, deprels = trees.heads.tolist(), trees.deprels.tolist()
    openings = [f'<{prefix}link ana="ud-syn:{escape_value(name).replace(":", "_")}" target="' for name in trees.names]
    words = [each if end >= 0 else "" for each, end in zip(ids.words, ends, strict=True)]
    places, groups = [], []
    for sentence, (first, last) in enumerate(pairwise(loom.tagged.batch.tokens.sentences.tolist())):
        targets = [ids.sentences[sentence] * bool(has_sentence[sentence]), *words[first:last]]
        links = [
            f'{openings[deprel]}#{targets[head]} #{word}"/>'
            for word, head, deprel in zip(targets[1:], heads[first:last], deprels[first:last], strict=True)
            if word and targets[head]
        ]
        if links:
            places.append(max(ends[first:last]))
            groups.append("".join(links))
    opening = f'<{prefix}linkGrp type="{TREE_TYPE}" targFunc="head argument" resp="{OURS}">'
    loom.insert(np.array(places, int), -SENTENCE_END, [opening, cells(groups), f"</{prefix}linkGrp>"])


def _adopt(loom: Loom, ids: list[str], tags: list[list[int]]) -> None:
    """Take the id of each given element, or give it ours. A tag is an index in `ids`, its start, and its `>`."""
    added: dict[int, str] = {}
    for index, start, end in tags:
        if start < 0:
            ids[index] = ""
        elif found := _ID.search(loom.xml, start, end):
            ids[index] = found[1]
        else:
            ids[index] = added.setdefault(end, ids[index])
    loom.insert(np.array(list(added), int), 0, [' xml:id="', cells(list(added.values())), '"'])


def _given_sentences(loom: Loom) -> list[list[int]]:
    """The start tags of the input's sentences, as for `_adopt`. One that stands in an earlier batch is at -1."""
    if not len(loom.given_sentences):
        return []
    is_sentence = re.compile(f"</?{re.escape(loom.prefix)}s[ >]").match
    places, innermost, opened = [-1], [(-1, -1)], [(-1, -1)]
    for start, end, code in loom.tags.tolist():
        if code & KIND in (OPENS, CLOSES) and is_sentence(loom.xml, start):
            if code & KIND == OPENS:
                opened.append((start, end - 1))
            elif len(opened) > 1:
                opened.pop()
            places.append(start)
            innermost.append(opened[-1])
    starts = loom.starts[loom.tagged.sentence_firsts[loom.given_sentences]].tolist()
    sentences = zip(loom.given_sentences.tolist(), starts, strict=True)
    return [[sentence, *innermost[bisect_right(places, start) - 1]] for sentence, start in sentences]
