"""Learning what the dictionary does not say about lemmas: suffix rules, capitals, preferences and exceptions."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from hybridtag.languages.language import Language
from hybridtag.lemmas.choice import LemmaChooser
from hybridtag.lemmas.lemmatiser import CASINGS, Lemmatiser, casing_key
from hybridtag.lemmas.respelling import KnownLemmas
from hybridtag.lemmas.suffix_rules import SuffixRules
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Description, Match
from hybridtag.tagsets.msd import letters
from hybridtag.text import fold
from hybridtag.training.data.corpora import UNKNOWN, VERBATIM, CorpusPassage
from hybridtag.training.recipe import Recipe

_Hit = tuple[str, Description, int]
_LEADING = 1000  # a token of the corpus that sets a variety's conventions outvotes so many others


def train_lemmatiser(
    recipe: Recipe, passages: Sequence[CorpusPassage], dictionaries: Dictionaries, more_words: Sequence[str]
) -> tuple[Lemmatiser, SuffixRules]:
    """Also returns the rules that put a word into the nominative. `more_words` are looked up for more examples."""
    passages = [each for each in passages if each.corpus.layers != ("trees",)]  # a treebank may repeat a corpus
    leading = {variety.corpus for variety in recipe.varieties.values()}
    language, verbatim = recipe.language, VERBATIM if recipe.family else ()
    votes: dict[str, Counter[tuple[str, str, str]]] = {dialect: Counter() for dialect in language.dialects or [""]}
    for passage in passages:
        vote = _LEADING if passage.corpus.name in leading else 1
        for sentence in passage.sentences if not passage.is_copy else ():
            words, lemmas = fold.each(fold.latin, sentence.forms), fold.each(fold.latin, sentence.lemmas)
            for word, msd, lemma in zip(words, sentence.msds, lemmas, strict=True):
                if word and lemma and UNKNOWN not in (msd, lemma) and not msd.startswith(verbatim):
                    is_never_a_name = recipe.family and msd[0] in "CIPQRSV"
                    votes[passage.corpus.dialect][word, msd, lemma.lower() if is_never_a_name else lemma] += vote
    attested = sum(votes.values(), Counter[tuple[str, str, str]]())
    words = sorted({word for word, _, _ in attested} | set(more_words))
    hits = dictionaries.lookup(words)
    readings = {word: hits.readings(index) for index, word in enumerate(words)}

    listed = sorted(set(_listed(readings)))
    examples = {(msd, word.lower(), lemma.lower()) for word, msd, lemma in attested}
    for passage in passages:
        for forms, sentence in zip(passage.respelled or (), passage.sentences, strict=False):
            examples.update(
                (msd, form.lower(), lemma.lower())
                for form, usual, msd, lemma in zip(forms, sentence.forms, sentence.msds, sentence.lemmas, strict=True)
                if form[-2:] != usual[-2:] and form[:-3] == usual[: len(form[:-3])] and UNKNOWN not in (msd, lemma)
            )
    rules = SuffixRules.learn(sorted(examples.union(listed)))
    known = KnownLemmas.learn(((msd, lemma) for msd, _, lemma in (listed if recipe.family else ())), language.vowels)
    lemmatiser = Lemmatiser(rules, known, _casings(attested), _common(attested, readings), verbatim=verbatim)
    for dialect, own in votes.items():
        lemmatiser.exceptions[dialect] = _exceptions(lemmatiser, language, dialect, own, attested, dictionaries)
    return lemmatiser, SuffixRules.learn(_nominatives(listed, recipe.family) if recipe.family else ())


def _listed(readings: dict[str, list[_Hit]]) -> Iterator[tuple[str, str, str]]:
    for word, each in readings.items():
        for lemma, description, match in each:
            if not match & Match.DIACRITICS:
                yield from ((msd, word.lower(), lemma.lower()) for msd in description.msds)


def _casings(attested: Counter[tuple[str, str, str]]) -> dict[str, str]:
    fits: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, msd, lemma in attested:
        for name, recase in CASINGS.items():
            fits[casing_key(msd, word)][name] += recase(word)[:2] == lemma[:2]
    best = {key: counts.most_common(1)[0][0] for key, counts in sorted(fits.items())}
    return {key: name for key, name in best.items() if name != "lower"}


def _common(attested: Counter[tuple[str, str, str]], readings: dict[str, list[_Hit]]) -> dict[str, int]:
    """The binary logarithm of a lemma's count, for the lemmas that share a form and a word class with another."""
    counts: Counter[str] = Counter()
    for (_, _, lemma), vote in attested.items():
        counts[lemma] += sum(divmod(vote, _LEADING))
    rivals: set[str] = set()
    for each in readings.values():
        rivals.update(a[0] for a in each for b in each if a[0] != b[0] and a[1].pos == b[1].pos)
    return {lemma: int(math.log2(counts[lemma])) + 1 for lemma in sorted(rivals) if counts[lemma]}


def _exceptions(
    lemmatiser: Lemmatiser,
    language: Language,
    dialect: str,
    own: Counter[tuple[str, str, str]],
    attested: Counter[tuple[str, str, str]],
    dictionaries: Dictionaries,
) -> dict[str, str]:
    """The dictionary yields to this dialect's leading corpus, or to two tokens of its others; a guess, to any."""
    votes: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for word, msd, lemma in attested:
        votes[word.lower(), msd][lemma] += own[word, msd, lemma] or 0.01  # type: ignore[assignment]
    pairs = sorted({(word.lower(), msd, word) for word, msd, _ in attested})
    words, msds = [word for _, _, word in pairs], [msd for _, msd, _ in pairs]
    hits, (tagset, tags) = dictionaries.lookup(words), np.unique(np.array(msds, object), return_inverse=True)
    chooser = LemmaChooser(lemmatiser, tagset.tolist(), language, dialect)
    chosen, _ = chooser.choose(words, tags.astype(np.int32), hits, np.arange(len(words), dtype=np.int32))
    exceptions = {}
    for index, (lower, msd, _) in enumerate(pairs):
        lemma, vote = votes[lower, msd].most_common(1)[0]
        choices = {each[0] for each in hits.readings(index) if msd in each[1].msds}
        may_overrule = vote >= 2 or not choices or (lemma in choices and vote >= 1)
        if may_overrule and chosen[index] != lemma:
            exceptions[f"{lower} {msd}"] = lemma
    return exceptions


def _nominatives(listed: Sequence[tuple[str, str, str]], family: str) -> Iterator[tuple[str, str, str]]:
    """Each declined form with the longest nominative of its lemma, gender, number and degree: `novom`, `novi`."""
    cells: defaultdict[tuple[str, ...], list[tuple[str, str, str]]] = defaultdict(list)
    parsed = {msd: letters(msd, family) for msd in {msd for msd, _, _ in listed}}
    for msd, word, lemma in listed:
        if case := parsed[msd].get("Case"):
            cell = (lemma, msd[:2], *(parsed[msd].get(name, "") for name in ("Degree", "Gender", "Number")))
            cells[cell].append((case, msd, word))
    for (_, kind, _, gender, number), forms in cells.items():
        # In a name an adjective is definite: `Osnovni sud`, not `Osnovan sud`.
        ending = "i" if kind in ("Ag", "Ap") and (gender, number) == ("m", "s") else ""
        if nominatives := [word for case, _, word in forms if case == "n" and word.endswith(ending)]:
            yield from ((msd, word, max(nominatives, key=len)) for case, msd, word in forms if case != "n")
