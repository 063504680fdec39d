"""Morphological filters, searched in many words at once."""

import re

from hypothesis import given
from hypothesis import strategies as st

from hybridtag.grammar.filters import Filters, Haystack, translate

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


@given(st.lists(st.tuples(EXPRESSIONS, st.booleans()), max_size=4), st.lists(st.text("aačbBČ1-.(", max_size=4)))
def test_a_filter_that_skips_plain_words_misses_no_match(filters, words):
    patterns = [translate(*each) for each in filters]
    found = Filters(patterns).search(words)
    for pattern in patterns:
        alone = {index for index, word in enumerate(words) if Haystack([word]).search(re.compile(pattern))}
        assert found.get(pattern, set()) == alone
