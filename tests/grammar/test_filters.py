"""Morphological filters."""

import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridtag.grammar.filters import Filters, translate

ATOMS = st.sampled_from(["a", "č", "B", "1", "-", ".", "[a-c]", "[A-Z1]", "[^a]", "[0-9]", r"\.", r"\(", "^", "$", "{"])
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds("{}{}".format, inner, inner),
        st.builds("{}|{}".format, inner, inner),
        st.builds("({}){}".format, inner, st.sampled_from(["", "?", "*", "+", "{2}", "{0,2}", "{,1}", "{1,}"])),
    ),
    max_leaves=6,
)


@given(st.lists(EXPRESSIONS, max_size=4), st.lists(st.text("aačbBČ1-.({", max_size=4)))
def test_filters_agree_with_another_engine(filters, words):
    together = Filters(translate(each, True) for each in filters)
    found = together.search(words)
    for each in filters:
        expected = {index for index, word in enumerate(words) if word and re.search(each, word)}
        number = together.patterns.index(translate(each, True))
        assert {index for index, numbers in found.items() if number in numbers} == expected


def passes(posix, word):
    pattern = translate(posix, False)
    return bool(pickle.loads(pickle.dumps(Filters([pattern]))).search([word]))


@pytest.mark.parametrize(
    ("posix", "word", "expected"),
    [
        ("^([a-z]+-?)+ski$", "a" * 37, False),
        ("^([a-z]+-?)+ski$", "a" * 100_000, False),
        ("^([a-z]+-?)+ski$", "A" * 100_000 + "-ski", True),
        ("^ba+?$", "b", True),
        ("^(ab)*+ab$", "abab", True),
        ("^a{2}{3}$", "a" * 6, True),
        ("^[]a]+[[:digit:] ^]$", "]a ", True),
        ("^.$", "\ud800", True),
    ],
    ids=range(8),
)
def test_posix_meaning_without_backtracking(posix, word, expected):
    assert passes(posix, word) == expected


def test_a_huge_filter_is_refused_but_a_stored_one_runs():
    with pytest.raises(ValueError, match="over 1,000 times"):
        translate("(a{1,100}b){1,100}", True)
    stored = ["\x02(?:[a]{1,100}[b]){1,100}\x03", "[c]"]
    assert Filters(stored).search(["aab", "c"]) == {0: (0,), 1: (1,)}


def test_more_filters_than_one_automaton_holds():
    found = Filters(translate(f"^{number}", True) for number in range(200)).search(["x", "150"])
    assert {index: sorted(numbers) for index, numbers in found.items()} == {1: [1, 15, 150]}
