"""`-l auto` for the commands that use a language's dictionaries: `locate` and `suggest`."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

import hybridtag
from hybridtag.cli._options import warn
from hybridtag.core.resources import AUTO
from hybridtag.languages import DEFAULT, FAMILY

if TYPE_CHECKING:
    from hybridtag.core.batch import Tokens
    from hybridtag.formats.passages import Passage

_SAMPLE_CHARACTERS = 100_000


def cutter(lang: str) -> "Callable[[str], Tokens]":
    """For the tokens and sentences that a file leaves open."""
    from hybridtag.text.tokenizer import Tokenizer

    tokenizer = cache(lambda: _any_language() if lang == AUTO else Tokenizer(FAMILY[lang], lang))
    return lambda text: tokenizer().cut(text)


def languages_of(firsts: "Sequence[Passage]", lang: str) -> list[str]:
    """The language of each document that starts with one of these passages. One that is not ours counts as `sr`."""
    return (
        [found if found in FAMILY else DEFAULT for found in _identify(firsts)] if lang == AUTO else [lang] * len(firsts)
    )


def of_one_family(passages: "Iterator[Passage]", lang: str) -> "tuple[str, Iterator[Passage]]":
    """The language that most of the first text is in, and the documents that can share a dictionary with it."""
    if lang != AUTO:
        return lang, passages
    identified = _identified(passages)
    start, sizes = [], Counter[str]()
    for passage, found in identified:
        start.append((passage, found))
        sizes[found] += len(passage.block.text) + 1
        if sizes.total() > _SAMPLE_CHARACTERS:
            break
    lang = next((found for found, _ in sizes.most_common() if found in FAMILY), DEFAULT)

    def kept() -> "Iterator[Passage]":
        others = 0
        for passage, found in chain(start, identified):
            if FAMILY.get(found) == FAMILY[lang]:
                yield passage
            else:
                others += passage.first
        if others:
            warn(f"documents in languages other than {lang} were left out ({others:,}): to read them, give -l")

    return lang, kept()


def _identified(passages: "Iterator[Passage]") -> "Iterator[tuple[Passage, str]]":
    """Each passage with its document's language. Short documents are identified many at a time."""
    lang, batch, size = "", [], 0
    for passage in chain(passages, [None]):
        if passage:
            batch.append(passage)
            size += len(passage.block.text) + 1
        if not passage or size > _SAMPLE_CHARACTERS:
            found = iter(_identify([each for each in batch if each.first]))
            for each in batch:
                yield each, (lang := next(found) if each.first else lang)
            batch, size = [], 0


def _identify(firsts: "Sequence[Passage]") -> list[str]:
    return _any_language().identify([first.block.text for first in firsts], [first.lang for first in firsts])


@cache
def _any_language() -> "hybridtag.Tagger":
    return hybridtag.load(AUTO)
