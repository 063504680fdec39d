"""Finds the lemmas and inflection classes that best explain some word forms, in any language with paradigms.

Example (lemma, class) pairs teach it how forms lead back to lemmas, and how the lemmas of each class end.
A hypothesis scores its prior, gains for each word that it explains, and loses for each common form that is missing.
Hypotheses are taken best first, and a word counts as evidence for one of them only.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from hybridtag.lexicon.paradigms import Paradigms

Hypothesis = tuple[str, str]  # lemma, class

# Costs are in nats.
_LETTER_COST = 2.6  # of a stem letter that the lemma's ending does not predict
_WORD_GAIN = 8.0  # of explaining a word, which would otherwise need a lemma of its own
_REJECTED_COST = 40.0  # of a paradigm whose forms all fail the word check
_ACCEPTED_GAIN = 0.8  # of a form that passes it, and that no known lemma accounts for
_TAGGER_GAIN = 2.0  # of agreeing with the tagger on a word's lemma, and again on its MSD
_RARE_SHARE = 0.002  # forms this rare are missing from spelling checkers too
_ENDING = 5  # letters of a lemma that predict its class
_RULE_EXAMPLES = 3  # letters of a lemma's ending by which examples differ enough to teach new rules
_SHORTLIST = 12  # hypotheses inflected for each word


class Proposal(NamedTuple):
    lemma: str
    class_name: str
    score: float
    forms: tuple[str, ...]  # the words that support it, most frequent first
    frequency: int  # of those words together


class _Evidence(NamedTuple):
    base: float
    gains: dict[str, float]


class Classifier:
    """`msd_counts` says how common each MSD is in running text; without it, all are alike."""

    def __init__(
        self, paradigms: Paradigms, examples: Iterable[Hypothesis], msd_counts: Mapping[str, float] | None = None
    ):
        self._paradigms = paradigms
        self._msd_counts = msd_counts or {}
        self._rules: dict[str, set[tuple[int, str, str]]] = defaultdict(set)  # ending: cut, add, class
        self._endings: Counter[tuple[str, str]] = Counter()  # (class, lemma ending)
        self._branches: Counter[tuple[str, str]] = Counter()  # how many different letters precede such an ending
        self._priors: dict[tuple[str, str], float] = {}
        self._sizes: Counter[str] = Counter()
        for lemma, class_name in examples:
            self._learn(lemma.lower(), class_name)
        self._examples = self._sizes.total()
        self._longest = max(map(len, self._rules), default=0)

    def _learn(self, lemma: str, class_name: str) -> None:
        self._sizes[class_name] += 1
        if (class_name, lemma[-_RULE_EXAMPLES:]) not in self._endings:
            for form in {form for form, _ in self._paradigms.try_inflect(lemma, class_name)}:
                shared = sum(takewhile(bool, map(eq, form, lemma)))
                if shared:
                    self._rules[form[shared - 1 :]].add((len(form) - shared, lemma[shared:], class_name))
        for length in range(min(_ENDING, len(lemma)) + 1):
            key = (class_name, lemma[len(lemma) - length :])
            if length and key not in self._endings:
                self._branches[class_name, key[1][1:]] += 1
            self._endings[key] += 1

    def prior(self, lemma: str, class_name: str) -> float:
        """The log probability of a lemma with its class: a Witten-Bell model of its letters, from the last."""
        ending = lemma[-_ENDING:].lower()
        return self._ending_prior(ending, class_name) - _LETTER_COST * (len(lemma) - len(ending))

    def _ending_prior(self, ending: str, class_name: str) -> float:
        if not ending:
            return math.log((self._sizes[class_name] + 0.1) / (self._examples + 1))
        key, shorter = (class_name, ending), (class_name, ending[1:])
        if shorter not in self._branches:
            return self._ending_prior(ending[1:], class_name) - _LETTER_COST
        if key not in self._priors:
            branches = self._branches[shorter]
            chance = (self._endings[key] + branches * math.exp(-_LETTER_COST)) / (self._endings[shorter] + branches)
            self._priors[key] = self._ending_prior(ending[1:], class_name) + math.log(chance)
        return self._priors[key]

    def hypotheses(self, word: str) -> Iterator[Hypothesis]:
        """The lemmas and classes that a word's ending suggests. Not all of them generate the word."""
        for start in range(max(1, len(word) - self._longest), len(word)):
            for cut, add, class_name in self._rules.get(word[start:], ()):
                yield word[: len(word) - cut] + add, class_name

    def shares(self, lemma: str, class_name: str) -> dict[str, float]:
        """Each form's expected share of the lemma's occurrences; empty where the class does not fit."""
        weights: dict[str, float] = defaultdict(float)
        for form, msd in self._paradigms.try_inflect(lemma, class_name):
            weights[form] += self._msd_counts.get(msd, 0) + 1
        total = sum(weights.values())
        return {form: weight / total for form, weight in weights.items()}

    def classify(
        self,
        words: Mapping[str, int],
        known: Collection[str] = (),
        is_word: Callable[[str], bool] | None = None,
        tagged: Mapping[str, Collection[tuple[str, str]]] | None = None,
    ) -> list[Proposal]:
        """Proposals for the words that are not `known`, best first.

        `words` counts all words of the texts, and `tagged` has the (lemma, MSD) pairs that a tagger gave some of them.
        """
        unexplained = {word for word in words if word not in known}
        evidence = {}
        for hypothesis in self._shortlist(unexplained, tagged or {}):
            shares = self.shares(*hypothesis)
            gains = {form: max(1.0, _WORD_GAIN + math.log(shares[form])) for form in unexplained.intersection(shares)}
            if gains and tagged:
                cells = set(self._paradigms.try_inflect(*hypothesis))
                for form in gains:
                    pairs = tagged.get(form, ())
                    gains[form] += _TAGGER_GAIN * any(lemma == hypothesis[0] for lemma, _ in pairs)
                    gains[form] += _TAGGER_GAIN * any((form, msd) in cells for _, msd in pairs)
            if gains:
                frequency = sum(words[form] for form in gains)
                base = self.prior(*hypothesis) + _unseen_forms(shares, frequency, words, known, is_word)
                evidence[hypothesis] = _Evidence(base, gains)

        queue = [(-base - math.fsum(gains.values()), hypothesis) for hypothesis, (base, gains) in evidence.items()]
        heapq.heapify(queue)
        proposals = []
        while queue:
            stale, hypothesis = heapq.heappop(queue)
            base, gains = evidence[hypothesis]
            forms = sorted(unexplained.intersection(gains), key=lambda form: (-words[form], form))
            score = base + math.fsum(gains[form] for form in forms)
            if forms and score < -stale - 1e-9:
                heapq.heappush(queue, (-score, hypothesis))
            elif forms:
                unexplained.difference_update(forms)
                score += _LETTER_COST * min(map(len, forms))  # so that long and short words compare
                proposals.append(Proposal(*hypothesis, score, tuple(forms), sum(words[form] for form in forms)))
        return sorted(proposals, key=lambda proposal: -proposal.score)

    def _shortlist(self, words: Collection[str], tagged: Mapping[str, Collection[tuple[str, str]]]) -> set[Hypothesis]:
        """Each word's best hypotheses, by their priors and the number of words that lead to them."""
        groups = defaultdict(list)  # words that share a lemma start alike, so memory is needed for one group only
        for word in words:
            groups[word[:2]].append(word)
        chosen = set()
        for group in groups.values():
            options = [set(self.hypotheses(word)) for word in group]
            votes = Counter(hypothesis for hypotheses in options for hypothesis in hypotheses)
            scores = {h: (self.prior(*h) + count * _WORD_GAIN / 2, h) for h, count in votes.items()}
            for word, hypotheses in zip(group, options, strict=True):
                lemmas = {lemma for lemma, _ in tagged.get(word, ())}
                for some in (hypotheses, [h for h in hypotheses if h[0] in lemmas]):
                    chosen.update(heapq.nlargest(_SHORTLIST, some, key=scores.__getitem__))
        return chosen

    def best_class(
        self,
        lemma: str,
        observed: Collection[tuple[str, str]],
        words: Mapping[str, int],
        is_word: Callable[[str], bool] | None = None,
        classes: Iterable[str] | None = None,
    ) -> Proposal | None:
        """The class of a known lemma, given (form, MSD) pairs from a corpus; an MSD may be cut short, to `N` or `""`.

        None if no class generates any of the pairs.
        """
        proposals = []
        for class_name in classes or self._sizes:
            cells = defaultdict(list)
            for form, msd in self._paradigms.try_inflect(lemma, class_name):
                cells[form].append(msd)
            matched = [form for form, tag in observed if any(msd.startswith(tag) for msd in cells.get(form, ()))]
            if matched:
                shares = self.shares(lemma, class_name)
                forms = sorted({*matched, *filter(words.__contains__, shares)}, key=lambda f: (-words.get(f, 0), f))
                frequency = sum(words.get(form, 0) for form in matched)
                score = self.prior(lemma, class_name) + _WORD_GAIN * len(matched) + len(forms)
                score += _unseen_forms(shares, frequency, words, shares, is_word)
                proposals.append(Proposal(lemma, class_name, score, tuple(forms), frequency))
        return max(proposals, key=lambda proposal: (proposal.score, proposal.class_name), default=None)


def _unseen_forms(
    shares: Mapping[str, float],
    frequency: int,
    words: Mapping[str, int],
    known: Collection[str],
    is_word: Callable[[str], bool] | None,
) -> float:
    """The score of the forms that the texts lack: a frequent lemma should show them, and they should be words."""
    score = 0.0
    for form, share in shares.items():
        if form not in words:
            score -= math.log1p(frequency * share)
            if is_word and share > _RARE_SHARE:
                score += _ACCEPTED_GAIN * (form not in known) if is_word(form) else -_REJECTED_COST * share
    return score
