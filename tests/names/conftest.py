import re
from functools import cache

import pytest

import hybridtag
from hybridtag.core.batch import Block
from hybridtag.names.referents import resolve


@pytest.fixture(scope="session")
def tagger_of():
    return cache(hybridtag.load)


@pytest.fixture(scope="session")
def marked(tagger_of):
    """The mentions of the names that a text marks as `[PER Ana]`, so that a test does not depend on a model's spans."""

    def mentions(lang, text):
        plain, names = "", []
        for before, kind, name in re.findall(r"([^[]*)(?:\[(\w+) ([^]]+)\])?", text):
            plain += before + name
            names += [(len(plain) - len(name), len(plain), kind)] if name else []
        batch = tagger_of(lang).tag([Block(plain, names=names)])
        starts = batch.tokens.starts[batch.entities.starts].tolist()
        found = dict(zip(starts, batch.mentions(batch.entities), strict=True))
        return [found[start] for start, _, _ in names]

    return mentions


@pytest.fixture(scope="session")
def resolved(marked):
    return lambda lang, text: resolve(marked(lang, text))
