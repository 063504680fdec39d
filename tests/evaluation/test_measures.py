import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridtag.errors import InputError
from hybridtag.evaluation.alignment import align
from hybridtag.evaluation.categorical import Categorical
from hybridtag.evaluation.scores import Accuracy, FScore, bootstrap_f1, chi_squared, mcnemar


def test_mcnemar():
    assert mcnemar(1, 9) == pytest.approx(22 / 1024)
    assert mcnemar(0, 0) == mcnemar(5, 5) == 1
    assert mcnemar(470, 531) == pytest.approx(mcnemar(470, 530), rel=0.1)  # across the switch to chi-squared


def test_chi_squared():
    assert chi_squared(Accuracy(90, 100), Accuracy(80, 100)) == pytest.approx((3.9216, 0.04767), rel=1e-3)
    assert chi_squared(Accuracy(5, 5), Accuracy(5, 5)) == (0, 1)


def test_the_bootstrap_interval_is_that_of_a_proportion():
    sentences = [FScore(1, 1, 1)] * 320 + [FScore(0, 1, 1)] * 80
    assert bootstrap_f1(sentences) == pytest.approx((80 - 1.96 * 2, 80 + 1.96 * 2), abs=0.5)
    assert bootstrap_f1([FScore(0, 0, 0)]) == bootstrap_f1([]) == (0, 0)


@given(st.text("ab", min_size=2, max_size=30), st.sets(st.integers(1, 29)), st.sets(st.integers(1, 29)))
def test_positions_compare_as_offsets_do(letters, ours, theirs):
    offsets = [sorted({0, len(letters)} | {cut for cut in cuts if cut < len(letters)}) for cuts in (ours, theirs)]
    positions = align(*([letters[a:b] for a, b in itertools.pairwise(cuts)] for cuts in offsets))
    gold, predicted = (list(zip(*side, strict=True)) for side in zip(offsets, positions, strict=True))
    for (offset, position), (other_offset, other_position) in itertools.product(gold, predicted):
        assert (offset < other_offset, offset == other_offset) == (
            position < other_position,
            position == other_position,
        )


def test_a_respelt_word_is_bridged():
    gold, predicted = align(["ja", "ne", "ću", "doći", "."], ["Ја", "nec", "doci", "."])
    assert [gold[index] for index in (0, 1, 3, 4, 5)] == predicted.tolist()


def test_respelt_words_may_stand_close_together():
    ours, theirs = "na primer danes to je ne vem koliko", "naprimr danes toj nevm koliko"
    gold, predicted = map(list, align(ours.split(), theirs.split()))
    assert (gold[2:4], gold[-2:]) == (predicted[1:3], predicted[-2:])


@pytest.mark.parametrize("predicted", ["a b", "a b c d e", "x y z w", ""])
def test_another_text_is_refused(predicted):
    with pytest.raises(InputError, match="texts differ from word"):
        align(["a", "b", "c", "d"], predicted.split())


@given(st.lists(st.tuples(st.sampled_from("aAb"), st.sampled_from("bcA"))))
def test_columns_behave_as_lists(rows):
    first, second = (Categorical.of(row[side] for row in rows) for side in (0, 1))
    same = first.equals(second)
    assert same.tolist() == [a == b for a, b in rows]
    assert list(first.tally(second).items()) == list(Counter(rows).items())
    assert first.map(str.lower)[~same].counts() == Counter(a.lower() for a, b in rows if a != b)
    chosen = first.among("a")
    assert first.replaced(chosen, second[chosen]).tolist() == [b if a == "a" else a for a, b in rows]


def test_columns_outgrow_their_number_type():
    first, second = (Categorical.of(map(str, range(start, start + 200))) for start in (0, 200))
    assert first.replaced(np.arange(200), second).tolist() == second.tolist()
    assert list(first.tally(second)) == list(zip(first.tolist(), second.tolist(), strict=True))
