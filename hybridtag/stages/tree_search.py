"""The search for each sentence's labelled tree.

The best spanning tree comes first, and each arc gets its best relation. Where that breaks one of UD's rules, the
word that loses least takes another relation or head. Punctuation is attached last, so that it crosses no arc.
"""

from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.kernels import inlined, kernel
from hybridtag.crf.spanning import ArcChart, find_tree
from hybridtag.neural.rescorer.parser import ArcScorer, score_arcs, score_relations
from hybridtag.tagsets.relations import (
    AT_ROOT,
    CLAUSE,
    HEAD_AFTER,
    HEAD_BEFORE,
    NEGATIVE,
    PUNCTUATION,
    RelationRules,
)

_BARRED = np.float32(-1e4)
_ROUNDS, _OTHER_HEADS = 3, 6  # these bound the work of mending


class DraftTree(NamedTuple):
    """One sentence, whose words count from 1. `heads` and `scores` are those of its `ArcChart`."""

    scores: Array
    heads: Array
    relations: Array  # int32 [words + 1]
    traits: Array  # uint8 [words + 1]
    kinds: Array  # int32 [words + 1] rows of `choices`
    choices: Array  # bool [kinds, 3, relations] as `RelationScheme.choices` gives them


@kernel
def parse_sentences(
    edges: Array, syntax: Array, tags: Array, kinds: Array, traits: Array, heads: Array, relations: Array,
    scorer: ArcScorer, chart: ArcChart, tree: DraftTree, rules: RelationRules,
) -> None:  # fmt: skip
    """Fill `heads` and `relations` for the tokens between each two `edges`."""
    for sentence in range(len(edges) - 1):
        first, end = edges[sentence], edges[sentence + 1]
        words, marks = end - first, 0
        score_arcs(scorer, syntax[first:end], tags[first:end], tree.scores)
        for word in range(1, words + 1):
            tree.kinds[word], tree.traits[word] = kinds[first + word - 1], traits[first + word - 1]
            if _is_mark(tree, word):
                marks += 1
                tree.scores[word, 0] = _BARRED
                tree.scores[1 : words + 1, word] = _BARRED
        find_tree(chart, words)
        for word in range(1, words + 1):
            tree.relations[word] = _best_relation(scorer, tree, word)
        if marks < words:
            _mend(scorer, tree, rules, words)
            _attach_marks(tree, words)
        for word in range(1, words + 1):
            heads[first + word - 1], relations[first + word - 1] = tree.heads[word], tree.relations[word]


@inlined
def _is_mark(tree: DraftTree, word: int) -> bool:
    return bool(tree.traits[word] & PUNCTUATION)


@inlined
def _side(word: int, head: int) -> int:
    return HEAD_AFTER if head > word else HEAD_BEFORE if head else AT_ROOT


@inlined
def _best_relation(scorer: ArcScorer, tree: DraftTree, word: int) -> int:
    score_relations(scorer, word, tree.heads[word])
    choices, best = tree.choices[tree.kinds[word], _side(word, tree.heads[word])], -1
    for relation in range(len(choices)):
        if choices[relation] and (best < 0 or scorer.relations[relation] > scorer.relations[best]):
            best = relation
    return best


@inlined
def _descends(heads: Array, word: int, ancestor: int) -> bool:
    while word and word != ancestor:
        word = heads[word]
    return word == ancestor


@kernel
def _clash(tree: DraftTree, rules: RelationRules, word: int, words: int) -> int:
    """The head or the sibling whose relation does not go with this word's, or 0."""
    head, relation = tree.heads[word], tree.relations[word]
    if not head:
        return 0
    wanted, slot = rules.under[tree.relations[head], relation], rules.slots[relation]
    is_permitted = bool(wanted & (tree.traits[head] & ~NEGATIVE | tree.traits[word] & NEGATIVE))
    if slot or not is_permitted:
        for other in range(1, words + 1):
            if tree.heads[other] == head and other != word:
                if slot and rules.slots[tree.relations[other]] == slot:
                    return other
                if wanted & CLAUSE and rules.makes_clause[tree.relations[other]]:
                    is_permitted = True
    return 0 if is_permitted else int(head)


@inlined
def _mend(scorer: ArcScorer, tree: DraftTree, rules: RelationRules, words: int) -> None:
    for _ in range(_ROUNDS):
        has_changed = False
        for word in range(1, words + 1):
            other = _clash(tree, rules, word, words)
            if other and not _is_mark(tree, word):
                loss, head, relation = _best_change(scorer, tree, rules, word, words)
                other_loss, other_head, other_relation = _best_change(scorer, tree, rules, other, words)
                if other_loss < loss:
                    tree.heads[other], tree.relations[other] = other_head, other_relation
                else:
                    tree.heads[word], tree.relations[word] = head, relation
                has_changed = True
        if not has_changed:
            break


@kernel
def _best_change(
    scorer: ArcScorer, tree: DraftTree, rules: RelationRules, word: int, words: int
) -> tuple[float, int, int]:
    """The likeliest head and relation with which a word clashes with none, after the log probability that it loses."""
    own_head, own_relation, scores = tree.heads[word], tree.relations[word], tree.scores[word]
    top, best_head, best_relation, present = -np.inf, own_head, own_relation, 0.0
    head, ceiling = own_head, np.inf
    for _ in range(1 + _OTHER_HEADS if own_head else 1):
        score_relations(scorer, word, head)
        choices = tree.choices[tree.kinds[word], _side(word, head)]
        offset = scores[head] - _log_sum(scorer.relations[: len(choices)])
        if head == own_head:
            present = offset + scorer.relations[own_relation]
        for relation in range(len(choices)):
            if choices[relation] and offset + scorer.relations[relation] > top:
                tree.heads[word], tree.relations[word] = head, relation
                if _fits(tree, rules, word, words):
                    top, best_head, best_relation = offset + scorer.relations[relation], head, relation
        tree.heads[word], tree.relations[word] = own_head, own_relation
        # The next best head, if its arc alone does not cost more than the best change so far.
        head, floor = 0, max(top, _BARRED)
        for other in range(1, words + 1):
            if floor < scores[other] < ceiling and other != own_head and not _descends(tree.heads, other, word):
                head, floor = other, scores[other]
        if not head:
            break
        ceiling = scores[head]
    return present - top, best_head, best_relation


@inlined
def _fits(tree: DraftTree, rules: RelationRules, word: int, words: int) -> bool:
    """Whether it clashes neither with its head and siblings, nor with a dependent."""
    for other in range(1, words + 1):
        if tree.heads[other] == word and _clash(tree, rules, other, words) == word:
            return False
    return not _clash(tree, rules, word, words)


@inlined
def _log_sum(scores: Array) -> float:
    top, total = scores[0], 0.0
    for score in scores:
        top = max(top, score)
    for score in scores:
        total += np.exp(score - top)
    return float(top + np.log(total))


@inlined
def _attach_marks(tree: DraftTree, words: int) -> None:
    """From left to right. A mark can always take the next word, or else the last word or the mark before's head."""
    heads = tree.heads
    for mark in range(1, words + 1):
        if not _is_mark(tree, mark):
            continue
        # It stays under the arc of any earlier mark that passes over it.
        low, high = 1, words
        for earlier in range(1, mark):
            if heads[earlier] > mark and _is_mark(tree, earlier):
                low, high = earlier, heads[earlier]
        if low <= heads[mark] <= high and _is_clear(tree, mark, heads[mark], words):
            continue
        top = -np.inf
        for head in range(low, high + 1):
            if tree.scores[mark, head] > top and not _is_mark(tree, head) and _is_clear(tree, mark, head, words):
                heads[mark], top = head, tree.scores[mark, head]


@kernel
def _is_clear(tree: DraftTree, mark: int, head: int, words: int) -> bool:
    """Whether all between a mark and this head descends from the head, and has no arc that passes over the mark."""
    heads, low, high = tree.heads, min(mark, head), max(mark, head)
    for word in range(1, words + 1):
        if word >= mark and _is_mark(tree, word):
            continue
        is_inside, head_is_inside = low < word < high, low < heads[word] < high
        if is_inside != head_is_inside and (word < mark) != (heads[word] < mark):
            return False
        if is_inside and not head_is_inside and not _descends(heads, word, head):
            return False
    return True
