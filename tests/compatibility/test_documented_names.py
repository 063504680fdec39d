"""The names that the first release's manual gives."""

from importlib import import_module

import pytest

NAMES = {
    "hybridtag": "load Tagger Doc Span Token HybridtagError",
    "hybridtag.corpus": "read_corpus stream_corpus",
    "hybridtag.evaluation.report": "evaluate compare",
    "hybridtag.features.brown": "cluster read_paths",
    "hybridtag.lexicon.paradigms": "Paradigms",
    "hybridtag.neural.embeddings": "Embeddings",
    "hybridtag.tagsets.dela": "to_msds to_codes msds_need_word codes_need_word",
    "hybridtag.tagsets.msd": "spell_out attributes",
    "hybridtag.tagsets.ud": "to_ud permitted ud_needs_word",
    "hybridtag.text.tokenizer": "Tokenizer",
}


@pytest.mark.parametrize("module", NAMES)
def test_a_documented_name_stays(module):
    assert all(callable(getattr(import_module(module), name)) for name in NAMES[module].split())
