"""Where the corpora's lemmas are not the ones that we would choose: their favourites, and exceptions for single forms.

The corpora disagree and have slips, so their tokens vote, and our own choice has a vote too.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from hybridtag.languages.language import Language
from hybridtag.lemmas.choice import LemmaChooser
from hybridtag.lemmas.lemmatiser import Lemmatiser, word_class
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Hits

Lemmatised = tuple[str, str, str]  # a word, its tag and its lemma
Votes = dict[Lemmatised, float]

# The votes of a token, by whether its corpus is of the dialect and whether it sets a variety's conventions.
_WEIGHTS = {(True, True): 1.0, (True, False): 0.3, (False, True): 0.1, (False, False): 0.05}
_LISTED = 1.2  # the votes of a dictionary's lemma against one that it does not give the word
_PREFERRED = 0.2  # and against a rival that it gives too
_KIN = 0.5  # the share in which the other forms of the same lemma vote


def weigh(by_corpus: Mapping[tuple[str, str], Counter[Lemmatised]], leading: Collection[str], dialect: str) -> Votes:
    """From the counts of each corpus, which are under its name and its dialect."""
    votes: Votes = defaultdict(float)
    for (name, own), counts in by_corpus.items():
        weight = _WEIGHTS[own == dialect, name in leading]
        for entry, count in counts.items():
            # Other corpora, however large, seldom outvote the leading one.
            votes[entry] += weight * (count if weight == 1 else 1 + math.log(count))
    return votes


def lemmas_of(
    pairs: Sequence[tuple[str, str]], lemmatiser: Lemmatiser, language: Language, dialect: str, hits: Hits
) -> tuple[list[str], list[bool]]:
    """What tagging would give each word with its tag: the lemma, and whether it is known."""
    numbers: dict[str, int] = {}
    tags = np.array([numbers.setdefault(msd, len(numbers)) for _, msd in pairs], np.int32)
    chooser = LemmaChooser(lemmatiser, list(numbers), language, dialect)
    return chooser.choose([word for word, _ in pairs], tags, hits, np.arange(len(pairs), dtype=np.int32))


def learn_conventions(
    lemmatiser: Lemmatiser, language: Language, dialect: str, votes: Votes, dictionaries: Dictionaries
) -> None:
    """Fill the lemmatiser's `favoured` and `exceptions` for one dialect."""
    totals: Counter[str] = Counter()
    for (_, _, lemma), vote in votes.items():
        totals[lemma] += (vote >= 1) * (lemma in lemmatiser.common)
    lemmatiser.favoured[dialect] = {lemma: 2 * total.bit_length() for lemma, total in sorted(totals.items()) if total}

    pairs = sorted({(word, msd) for word, msd, _ in votes})
    hits = dictionaries.lookup([word for word, _ in pairs])
    chosen, known = lemmas_of(pairs, lemmatiser, language, dialect, hits)

    own, spelled, in_class, anywhere = (_Ballots() for _ in range(4))
    for (word, msd, lemma), vote in votes.items():
        own.add((word.lower(), msd), lemma.lower(), vote)
        in_class.add((word.lower(), word_class(msd)), lemma.lower(), vote)
        spelled.add((word, word_class(msd), lemma.lower()), lemma, vote)
        if msd[:2] != "Np" and word.islower():
            anywhere.add((word,), lemma, vote)
    wanted = {}
    for index, (word, msd) in enumerate(pairs):
        kind, ballot = word_class(msd), own[word.lower(), msd]
        ours = chosen[index]
        best = ours.lower()
        if len(ballot) > 1 or best not in ballot:
            rivals = {each.lower() for each, description, _ in hits.readings(index) if msd in description.msds}
            kin = in_class[word.lower(), kind]
            merits = {
                lemma: ballot.get(lemma, 0) + _KIN * min(kin.get(lemma, 0) - ballot.get(lemma, 0), 1)
                + (known[index] and lemma == best) * _PREFERRED + (lemma in rivals) * _LISTED
                for lemma in (best, *ballot)
            }  # fmt: skip
            best = max(merits, key=merits.__getitem__)
        capitals = dict(spelled.get((word, kind, best), {}))
        if best == ours.lower():
            capitals[ours] = capitals.get(ours, 0) + (_LISTED if known[index] else _PREFERRED)
        wanted[word, msd] = max(capitals, key=capitals.__getitem__, default=best if word.islower() else ours)

    exceptions = lemmatiser.exceptions[dialect] = {}
    # A word that no dictionary has keeps its lemma under the tags that the corpora never gave it.
    for (word, msd), lemma, guess, is_known in zip(pairs, wanted.values(), chosen, known, strict=True):
        if not is_known and lemma != guess and lemma.lower() == in_class.winner((word.lower(), word_class(msd))):
            exceptions[f"{word} {word_class(msd)}"] = lemma
    for (word,), ballot in anywhere.items():
        if sum(ballot.values()) >= _LISTED and anywhere.winner((word,)) == word:
            exceptions[f"{word} "] = word
    # Words with capitals fall back on those without, so these are settled first.
    for is_lower in (True, False):
        chosen, _ = lemmas_of(pairs, lemmatiser, language, dialect, hits)
        for (word, msd), lemma, ours in zip(pairs, wanted.values(), chosen, strict=True):
            if lemma != ours and word.islower() == is_lower:
                exceptions[f"{word} {msd}"] = lemma


class _Ballots(dict[tuple[str, ...], dict[str, float]]):
    """The votes for each lemma, by question."""

    def add(self, question: tuple[str, ...], lemma: str, vote: float) -> None:
        ballot = self.setdefault(question, {})
        ballot[lemma] = ballot.get(lemma, 0) + vote

    def winner(self, question: tuple[str, ...]) -> str:
        return max(self[question], key=self[question].__getitem__)
