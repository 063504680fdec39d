"""Where the corpora's lemmas are not the ones that we would choose: their favourites, and exceptions for single forms.

The corpora disagree and have slips, so their tokens vote, and our own choice has a vote too.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

import numpy as np

from hybridtag.languages.language import Language
from hybridtag.lemmas.choice import LemmaChooser
from hybridtag.lemmas.lemmatiser import Lemmatiser, word_class
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Description, Hits

Lemmatised = tuple[str, str, str]  # a word, its tag and its lemma
Votes = dict[Lemmatised, float]
ByCorpus = Mapping[tuple[str, str], Counter[Lemmatised]]  # under each corpus's name and dialect
_Ballot = dict[str, float]  # the votes for each lemma
_Reading = tuple[str, Description, int]

# The votes of a token, by whether its corpus is of the dialect and whether it sets a variety's conventions.
_WEIGHTS = {(True, True): 1.0, (True, False): 0.3, (False, True): 0.1, (False, False): 0.05}
_LISTED = 1.2  # the votes of a dictionary's lemma against one that it does not give the word
_PREFERRED = 0.2  # and against a rival that it gives too
_KIN = 0.5  # the share in which a word's other tags of the same class vote


def _weighed(by_corpus: ByCorpus, leading: Collection[str], dialect: str) -> Votes:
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
    lemmatiser: Lemmatiser, language: Language, corpora: ByCorpus, leading: Collection[str], dictionaries: Dictionaries
) -> None:
    """Fill the lemmatiser's `favoured` and `exceptions`. `leading` names the corpora that set the conventions."""
    pairs = sorted({(word, msd) for counts in corpora.values() for word, msd, _ in counts})
    hits = dictionaries.lookup([word for word, _ in pairs])
    for dialect in language.dialects or [""]:
        used = [counts for (name, own), counts in corpora.items() if own == dialect and name in leading]
        forms = Counter(lemma for counts in used for _, _, lemma in counts if lemma in lemmatiser.common)
        favoured = {lemma: 2 * count.bit_length() for lemma, count in sorted(forms.items())}
        lemmatiser.favoured[dialect] = favoured
        choose = partial(lemmas_of, pairs, lemmatiser, language, dialect, hits)
        chosen, known = choose()
        election = _Election(_weighed(corpora, leading, dialect), favoured, set(language.dialects.get(dialect, ())))
        wanted = [
            election.lemma(*pair, chosen[at], known[at], partial(hits.readings, at)) for at, pair in enumerate(pairs)
        ]
        nouns = _always_nouns(used) if language.tagset else {}
        wanted = [nouns.get(word, to) if msd == "Rgp" else to for (word, msd), to in zip(pairs, wanted, strict=True)]

        # A word that no dictionary has keeps its lemma under the tags that the corpora never gave it.
        exceptions = lemmatiser.exceptions[dialect] = {f"{word} ": word for word in election.uninflected()}
        for (word, msd), lemma, guess, is_known in zip(pairs, wanted, chosen, known, strict=True):
            if (
                not is_known
                and lemma != guess
                and lemma.lower() == _winner(election.in_class[word.lower(), word_class(msd)])
            ):
                exceptions[f"{word} {word_class(msd)}"] = lemma
        # Words with capitals fall back on those without, so these are settled first.
        for is_lower in (True, False):
            for (word, msd), lemma, ours in zip(pairs, wanted, choose()[0], strict=True):
                if lemma != ours and word.islower() == is_lower:
                    exceptions[f"{word} {msd}"] = lemma


class _Election:
    """One dialect's votes. `avoided` has the markers of other dialects' lemmas."""

    def __init__(self, votes: Votes, favoured: Collection[str], avoided: set[str]) -> None:
        self._favoured, self._avoided = favoured, avoided
        self._with_tag, self.in_class, self._anywhere, self._capitals = (
            defaultdict[tuple[str, ...], _Ballot](lambda: defaultdict(float)) for _ in range(4)
        )
        for (word, msd, lemma), vote in votes.items():
            self._with_tag[word.lower(), msd][lemma.lower()] += vote
            self.in_class[word.lower(), word_class(msd)][lemma.lower()] += vote
            self._capitals[word, word_class(msd), lemma.lower()][lemma] += vote
            if msd[:2] != "Np" and word.islower():
                self._anywhere[(word,)][lemma] += vote

    def uninflected(self) -> list[str]:
        """The common words that are mostly their own lemmas."""
        often = ((word, ballot) for (word,), ballot in self._anywhere.items() if sum(ballot.values()) >= _LISTED)
        return [word for word, ballot in often if _winner(ballot) == word]

    def lemma(self, word: str, msd: str, ours: str, is_known: bool, readings: Callable[[], list[_Reading]]) -> str:
        """First the lemma's letters are voted on, and then its capitals."""
        ballot, best = self._with_tag[word.lower(), msd], ours.lower()
        if len(ballot) > 1 or best not in ballot:
            rivals = {
                lemma.lower()
                for lemma, description, _ in readings()
                if msd in description.msds and (lemma == ours or self._may_replace(lemma, description, ours))
            }
            # A dictionary lists an abbreviation as itself, which says nothing against the one word that it stands for.
            if word.endswith(".") and len(ballot.keys() - {word.lower()}) == 1:
                rivals.discard(word.lower())
            kin, merits = self.in_class[word.lower(), word_class(msd)], {}
            for lemma in (best, *ballot):
                own = ballot.get(lemma, 0)
                merits[lemma] = own + _KIN * min(kin.get(lemma, 0) - own, 1) + _LISTED * (lemma in rivals)
            merits[best] += _PREFERRED * is_known
            best = _winner(merits)
        capitals = dict(self._capitals.get((word, word_class(msd), best), {}))
        if best == ours.lower():
            capitals[ours] = capitals.get(ours, 0) + (_LISTED if is_known else _PREFERRED)
        return _winner(capitals) if capitals else best if word.islower() else ours

    def _may_replace(self, lemma: str, description: Description, ours: str) -> bool:
        """Not if it is another dialect's, or if the leading corpus uses ours and never this one."""
        return self._avoided.isdisjoint(description.markers) and (lemma in self._favoured or ours not in self._favoured)


def _always_nouns(corpora: Sequence[Counter[Lemmatised]]) -> dict[str, str]:
    """The words that these corpora have often, and only as another form of one noun, each with that noun.

    Other corpora take some of them for adverbs, as `kući`, and the lemma is not to depend on that.
    """
    uses: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for counts in corpora:
        for (word, msd, lemma), count in counts.items():
            uses[word][word_class(msd), lemma] += count
    only = {word: next(iter(own)) for word, own in uses.items() if len(own) == 1 and own.total() > 2}
    return {word: lemma for word, (kind, lemma) in only.items() if kind == "Nc" and lemma != word}


def _winner(ballot: _Ballot) -> str:
    return max(ballot, key=ballot.__getitem__)
