"""What nests is bounded, or refused before it takes the memory."""

import tracemalloc

import numpy as np
import pytest

from hybridtag.build.sources import compile_sources
from hybridtag.errors import GrammarError, LexiconError
from hybridtag.grammar.compile.compiler import compile_grammars
from hybridtag.lexicon.compound_filter import MAX_NESTED
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Entry
from hybridtag.lexicon.store import Lexicon


def test_nested_ranges_stay_nondeterministic(spans):
    assert spans("stage s = (a{1,100}){1,100}", "a " * 150) == [("a " * 149 + "a", "S")]


@pytest.mark.parametrize("body", ["((a{1,100}){1,100}){1,100}", "((a{0,50}){0,50}){0,100}"])
def test_deeper_ones_are_refused(write, body):
    with pytest.raises(GrammarError, match="over 500,000 arcs"):
        compile_grammars([write("deep.grammar", f"stage s = {body}")])


def test_so_are_those_of_a_dictionary_fst(write):
    with pytest.raises(LexiconError, match="simplify the expression"):
        compile_sources([write("deep.open", "((a{1,99}){1,99}){1,99} => : Xf")], "hbs")


def nested(lengths):
    return Lexicon.build(Entry(" ".join(["la"] * length), f"l{length}", "N") for length in lengths)


def test_too_many_nested_compounds_are_refused():
    with pytest.raises(LexiconError, match="over 32 compounds are the first words"):
        nested(range(2, 400))


def test_long_nested_compounds_take_memory_by_their_number_not_their_length():
    lengths, tokens = range(300, 300 + MAX_NESTED), 2000
    dictionaries = Dictionaries(nested(lengths))
    text = np.zeros(tokens, np.int32), np.zeros(tokens, bool), np.array([0, tokens], np.int32)
    keys = dictionaries.compound_keys(["la"])
    dictionaries.compounds(keys, *text)  # compiles the kernels
    tracemalloc.start()
    hits = dictionaries.compounds(keys, *text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    expected = [(at, at + n, f"l{n}") for at in range(tokens) for n in lengths if at + n <= tokens]
    assert list(zip(hits.starts.tolist(), hits.ends.tolist(), hits.lemmas, strict=True)) == expected
    assert peak < 400 * len(expected)
