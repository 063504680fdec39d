"""The other mentions of a document as evidence for a base form: `Džeko` in one sentence settles `Džeku` in the next."""

from collections.abc import Iterable
from math import exp, log1p

from hybridtag.core.batch import BaseForm, Mention

_REPEAT = 0.1  # the probability that a name's word is a given one of those that the document has elsewhere
_FAINTEST = 0.02
_WITNESSES = 4  # kept for each word
_MAX_WORDS = 40_000


class NameEvidence:
    """Serves one document. Past a bound, it forgets the words that it met first."""

    def __init__(self) -> None:
        self._support: dict[str, dict[str, float]] = {}  # for each word: the texts that may hold it, and how surely

    def choose(self, mentions: Iterable[Mention], is_last: bool) -> dict[int, BaseForm]:
        """Learn from these mentions, and give the best base form of each, by its `id()`. No more follow the last."""
        distinct = {id(each): each for each in mentions}
        if is_last and all([len(each.base_forms) == 1 for each in distinct.values()]):  # noqa: C419
            return {key: mention.base_forms[0] for key, mention in distinct.items()}
        if len(self._support) > _MAX_WORDS:
            self._support = dict(list(self._support.items())[-_MAX_WORDS // 2 :])
        for mention in distinct.values():
            self._learn(mention)
        return {key: self._best(mention) for key, mention in distinct.items()}

    def _learn(self, mention: Mention) -> None:
        text, base_forms = mention.text, mention.base_forms
        total = sum([exp(each.score) for each in base_forms]) if len(base_forms) > 1 else exp(base_forms[0].score)
        for each in base_forms:
            if (share := exp(each.score) / total) < _FAINTEST:
                break
            for word, _ in each.clues:
                witnesses = self._support.setdefault(word, {})
                if share > witnesses.get(text, 0):
                    witnesses[text] = share
                    if len(witnesses) > _WITNESSES:
                        del witnesses[min(witnesses, key=witnesses.__getitem__)]

    def _best(self, mention: Mention) -> BaseForm:
        if len(mention.base_forms) == 1:
            return mention.base_forms[0]
        best, best_score = mention.base_forms[0], float("-inf")
        for each in mention.base_forms:
            score = each.score
            for word, log_probability in each.clues:
                witnesses = self._support.get(word)
                if witnesses and len(witnesses) > (mention.text in witnesses):
                    support = max([share for text, share in witnesses.items() if text != mention.text])
                    score += log1p(_REPEAT * support**2 * exp(min(-log_probability, 30)))
            if score > best_score:
                best, best_score = each, score
        return best
