"""Giving each passage of a run the language of its document."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hybridtag.formats.passages import Passage
from hybridtag.languages import UNKNOWN

if TYPE_CHECKING:
    from hybridtag.tagger import Tagger

log = logging.getLogger(__name__)

_NAMED = 10  # foreign documents; the rest are only counted


class DocumentLanguages:
    """Takes passages in the order in which they were read. A long document's first batch decides for all of it."""

    def __init__(self, tagger: "Tagger") -> None:
        self._tagger, self._current, self._foreign = tagger, UNKNOWN, 0

    def assign(self, passages: Sequence[Passage]) -> list[Passage]:
        """The same with their document's language in `lang`, and in their block unless that has its own."""
        firsts = [index for index, passage in enumerate(passages) if passage.first]
        texts = [
            passages[first].block.text if end - first == 1 else _own_text(passages[first:end])
            for first, end in zip(firsts, [*firsts[1:], len(passages)], strict=False)
        ]
        found = self._tagger.identify(texts, [passages[first].lang for first in firsts])
        if foreign := {lang for lang in set(found) if not self._tagger.knows(lang)}:
            for first, lang in zip(firsts, found, strict=True):
                if lang in foreign:
                    self._report(passages[first].document, lang)
        langs, assigned = iter(found), []
        for passage in passages:
            self._current = next(langs) if passage.first else self._current
            assigned.append(passage.in_language(self._current))
        return assigned

    def close(self) -> None:
        if self._foreign > _NAMED:
            log.warning("Warning: in all, %s documents are in other languages.", f"{self._foreign:,}")

    def _report(self, document: str, lang: str) -> None:
        self._foreign += 1
        if self._foreign <= _NAMED:
            cause = "is in none of our languages" if lang == UNKNOWN else f"is in the language '{lang}'"
            log.warning("Warning: document %s %s, so its words are Xf. To tag them, give -l.", document, cause)


def _own_text(passages: Sequence[Passage]) -> str:
    return "\n".join([passage.block.text for passage in passages if not passage.block.lang])
