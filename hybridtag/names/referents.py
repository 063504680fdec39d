"""Which mentions of a document name the same person, place or organisation."""

from collections.abc import Iterable
from typing import NamedTuple

from hybridtag.core.batch import Mention
from hybridtag.units.labels import MEASURES


class Resolved(NamedTuple):
    """A mention in the light of its document."""

    type: str
    lemma: str  # its own base form
    entity: str  # the fullest base form of its referent, or a watch-list's id; "" for a time or an amount


class Referents:
    """Serves one document. Each mention gets one answer, in order, and the answers do not depend on how they are fed."""

    def __init__(self) -> None:
        self._waiting: list[Mention] = []

    def feed(self, mentions: Iterable[Mention]) -> list[Resolved]:
        """The answers for the earliest waiting mentions, as far as later text can no longer change them."""
        self._waiting += mentions
        return []

    def close(self) -> list[Resolved]:
        """The remaining answers, at the document's end."""
        waiting, self._waiting = self._waiting, []
        return [Resolved(each.type, each.lemma, "" if each.type in MEASURES else each.lemma) for each in waiting]


def resolve(mentions: Iterable[Mention]) -> list[Resolved]:
    """The answers for all the mentions of a document."""
    referents = Referents()
    return referents.feed(mentions) + referents.close()
