"""Finds the lemmas and inflection classes that best explain some word forms, in any language with paradigms.

Example (lemma, class) pairs teach it how forms lead back to lemmas, and how the lemmas of each class end.
A hypothesis scores its prior, gains for each word that it explains, and loses for each common form that is missing.
Hypotheses are taken best first, and a word counts as evidence for one of them only.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import takewhile
from operator import eq, itemgetter
from typing import NamedTuple

from hybridtag.inflection.paradigms import Paradigms

Hypothesis = tuple[str, str]  # lemma, class
TaggedForms = Mapping[str, Collection[tuple[str, str]]]  # the (lemma, MSD) pairs that a tagger gave some words

# Costs are in nats.
_LETTER_COST = 2.6  # of a stem letter that the lemma's ending does not predict
_WORD_GAIN = 8.0  # of explaining a word, which would otherwise need a lemma of its own
_TAGGER_GAIN = 2.0  # of agreeing with the tagger on a word's lemma, and again on its MSD
_ENDING = 5  # letters of a lemma that predict its class
_RULE_EXAMPLES = 3  # letters of a lemma's ending by which examples differ enough to teach new rules
_SHORTLIST = 12  # hypotheses inflected for each word


class Proposal(NamedTuple):
    lemma: str
    class_name: str
    score: float
    forms: tuple[str, ...]  # the words that support it, most frequent first
    frequency: int  # of those words together


class _Support(NamedTuple):
    base: float
    gains: dict[str, float]


class Classifier:
    """`msd_counts` says how common each MSD is in running text; without it, all are alike."""

    def __init__(
        self, paradigms: Paradigms, examples: Iterable[Hypothesis], msd_counts: Mapping[str, float] | None = None
    ):
        self._paradigms = paradigms
        self._weights = defaultdict(lambda: 1.0, {msd: count + 1 for msd, count in (msd_counts or {}).items()})
        self._rules: dict[str, set[tuple[int, str, str]]] = defaultdict(set)  # ending: cut, add, class
        self._endings: defaultdict[str, dict[str, int]] = defaultdict(dict)  # for each class, its lemmas' endings
        self._sizes: Counter[str] = Counter()
        for lemma, class_name in examples:
            self._learn(lemma.lower(), class_name)
        self._priors = {name: self._ending_priors(name) for name in self._sizes}
        self._longest = max(map(len, self._rules), default=0)

    def _learn(self, lemma: str, class_name: str) -> None:
        self._sizes[class_name] += 1
        endings = self._endings[class_name]
        if lemma[-_RULE_EXAMPLES:] not in endings:
            for form in {form for form, _ in self._paradigms.try_inflect(lemma, class_name)}:
                shared = sum(takewhile(bool, map(eq, form, lemma)))
                if shared:
                    self._rules[form[shared - 1 :]].add((len(form) - shared, lemma[shared:], class_name))
        for length in range(min(_ENDING, len(lemma)) + 1):
            ending = lemma[len(lemma) - length :]
            endings[ending] = endings.get(ending, 0) + 1

    def _ending_priors(self, class_name: str) -> dict[str, tuple[float, float]]:
        """For each ending of a class: its log probability, and that of it after a letter never seen there."""
        counts = self._endings[class_name]
        branches = Counter(ending[1:] for ending in counts if ending)  # how many different letters precede each

        def chance(count: int, shorter: str) -> float:
            return math.log(
                (count + branches[shorter] * math.exp(-_LETTER_COST)) / (counts[shorter] + branches[shorter])
            )

        priors: dict[str, tuple[float, float]] = {}
        for ending, count in counts.items():  # each comes after its own endings
            if ending:
                own = priors[ending[1:]][0] + chance(count, ending[1:])
            else:
                own = math.log((count + 0.1) / (self._sizes.total() + 1))
            priors[ending] = own, own + (chance(0, ending) if ending in branches else -_LETTER_COST)
        return priors

    def prior(self, lemma: str, class_name: str) -> float:
        """The log probability of a lemma with its class: a Witten-Bell model of its letters, from the last."""
        priors, ending = self._priors[class_name], lemma[-_ENDING:].lower()
        seen = ending
        while seen not in priors:
            seen = seen[1:]
        score = priors[seen][seen != ending]
        for _ in range(len(ending) - len(seen) - 1):
            score -= _LETTER_COST
        return score - _LETTER_COST * (len(lemma) - len(ending))

    @property
    def classes(self) -> list[str]:
        return list(self._sizes)

    def _hypotheses(self, word: str) -> Iterator[Hypothesis]:
        """The lemmas and classes that a word's ending suggests. Not all of them generate the word."""
        for start in range(max(1, len(word) - self._longest), len(word)):
            for cut, add, class_name in self._rules.get(word[start:], ()):
                yield word[: len(word) - cut] + add, class_name

    def classify(
        self, words: Mapping[str, int], known: Collection[str] = (), tagged: TaggedForms | None = None
    ) -> list[Proposal]:
        """Proposals for the words that are not `known`, best first. `words` counts all words of the texts."""
        unexplained, tagged = {word for word in words if word not in known}, tagged or {}
        evidence = {
            hypothesis: found
            for hypothesis in self._shortlist(unexplained, tagged)
            if (found := self._evidence(hypothesis, words, unexplained, tagged))
        }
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

    def _evidence(
        self, hypothesis: Hypothesis, words: Mapping[str, int], unexplained: set[str], tagged: TaggedForms
    ) -> _Support | None:
        """None unless the hypothesis generates an unexplained word."""
        cells = self._paradigms.try_inflect(*hypothesis)
        weights: dict[str, float] = {}  # a form's expected share of the lemma's occurrences is its weight over all
        for form, msd in cells:
            weights[form] = weights[form] + self._weights[msd] if form in weights else self._weights[msd]
        explained = unexplained.intersection(weights)
        if not explained:
            return None
        total, gains = sum(weights.values()), {}
        for form in explained:
            pairs = tagged.get(form, ())
            gains[form] = max(1.0, _WORD_GAIN + math.log(weights[form] / total))
            gains[form] += _TAGGER_GAIN * any(lemma == hypothesis[0] for lemma, _ in pairs)
            gains[form] += _TAGGER_GAIN * any((form, msd) in cells for _, msd in pairs)
        # A frequent lemma should show its common forms.
        frequency = sum(words[form] for form in explained)
        missing = [math.log1p(frequency * (weight / total)) for form, weight in weights.items() if form not in words]
        return _Support(self.prior(*hypothesis) - sum(missing), gains)

    def _shortlist(self, words: Collection[str], tagged: TaggedForms) -> list[Hypothesis]:
        """Each word's best hypotheses, by their priors and the number of words that lead to them."""
        groups = defaultdict(list)  # words that share a lemma start alike, so memory is needed for one group only
        for word in words:
            groups[word[:2]].append(word)
        chosen = set()
        for group in groups.values():
            options = [set(self._hypotheses(word)) for word in group]
            votes = Counter(hypothesis for hypotheses in options for hypothesis in hypotheses)
            scores = {h: (self.prior(*h) + count * _WORD_GAIN / 2, h) for h, count in votes.items()}
            for word, hypotheses in zip(group, options, strict=True):
                lemmas = {lemma for lemma, _ in tagged.get(word, ())}
                for some in (hypotheses, [h for h in hypotheses if h[0] in lemmas]):
                    chosen.update(sorted(some, key=scores.__getitem__)[-_SHORTLIST:])
        return sorted(chosen, key=itemgetter(1, 0))  # class by class is kinder to the processor's cache
