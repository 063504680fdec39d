"""The other mentions of a document as evidence for a base form: `Džeko` in one sentence settles `Džeku` in the next."""

from collections.abc import Iterable
from math import exp, inf, log1p

from hybridtag.core.batch import BaseForm, Mention

_REPEAT = 0.1  # the probability that a name's word is a given one of those that the document has elsewhere
_FAINTEST = 0.02
_MAX_WORDS = 40_000


class NameEvidence:
    """Serves one document. Learning from a mention a second time changes nothing."""

    def __init__(self) -> None:
        # For each word: how surely some mention holds it, that mention's text, and how surely any other text does.
        self._support: dict[str, tuple[float, str, float]] = {}

    def make_room(self) -> bool:
        """Past a bound, forget the words that were met first. Tells whether any were."""
        if is_full := len(self._support) > _MAX_WORDS:
            self._support = dict(list(self._support.items())[-_MAX_WORDS // 2 :])
        return is_full

    def learn(self, mentions: Iterable[Mention]) -> None:
        support = self._support
        for _, text, base_forms, _, _, _, _ in mentions:
            total = sum([exp(each.score) for each in base_forms]) if len(base_forms) > 1 else 1
            for _, _, score, clues, _ in base_forms:
                if (share := exp(score) / total) < _FAINTEST:
                    break
                for word, _ in clues:
                    if (known := support.get(word)) is None:
                        support[word] = share, text, 0
                    elif share > known[0]:
                        support[word] = share, text, known[2] if known[1] == text else known[0]
                    elif share > known[2] and known[1] != text:
                        support[word] = known[0], known[1], share

    def best(self, mention: Mention) -> BaseForm:
        best, best_score = mention.base_forms[0], -inf
        for each in mention.base_forms if len(mention.base_forms) > 1 else ():
            score = each.score
            for word, log_probability in each.clues:
                if (known := self._support.get(word)) and (share := known[2] if known[1] == mention.text else known[0]):
                    score += log1p(_REPEAT * share * share * exp(min(-log_probability, 30)))
            if score > best_score:
                best, best_score = each, score
        return best


def best_base_forms(mentions: list[Mention]) -> list[BaseForm]:
    """Of each of these mentions, in the light of the others."""
    if len(mentions) < 2:
        return [each.base_forms[0] for each in mentions]
    evidence = NameEvidence()
    evidence.learn({id(each): each for each in mentions}.values())
    return [*map(evidence.best, mentions)]
