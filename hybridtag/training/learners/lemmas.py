"""Learning what the dictionary does not say about lemmas: suffix rules, capitals, names and preferences."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from hybridtag.lemmas.lemmatiser import CASINGS, Lemmatiser, casing_key
from hybridtag.lemmas.respelling import KnownLemmas
from hybridtag.lemmas.suffix_rules import SuffixRules
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Description, Match
from hybridtag.tagsets.msd import letters
from hybridtag.text import fold
from hybridtag.training.data.corpora import UNKNOWN, VERBATIM, CorpusPassage
from hybridtag.training.learners.lemma_conventions import Lemmatised, learn_conventions
from hybridtag.training.recipe import Recipe

_Hit = tuple[str, Description, int]
FormCounts = Mapping[tuple[str, str], int]  # how often the whole training text has each word with each tag
_DIACRITICS = int(Match.DIACRITICS)
_GOLD = 16  # a lemma of the corpora counts as so many tokens that can have no other


def train_lemmatiser(
    recipe: Recipe,
    passages: Sequence[CorpusPassage],
    dictionaries: Dictionaries,
    more_words: Sequence[str],
    forms: FormCounts,
) -> tuple[Lemmatiser, SuffixRules]:
    """Also returns the rules that put a word into the nominative. `more_words` are looked up for more examples."""
    passages = [each for each in passages if each.corpus.layers != ("trees",)]  # a treebank may repeat a corpus
    verbatim = VERBATIM if recipe.family else ()
    by_corpus: defaultdict[tuple[str, str], Counter[Lemmatised]] = defaultdict(Counter)
    for passage in passages:
        if not passage.is_copy:
            by_corpus[passage.corpus.name, passage.corpus.dialect].update(_lemmatised(passage, recipe, verbatim))
    attested = sum(by_corpus.values(), Counter[Lemmatised]())
    words = sorted({word for word, _, _ in attested} | set(more_words))
    hits = dictionaries.lookup(words)
    readings = {word: hits.readings(index) for index, word in enumerate(words)}

    listed = sorted(set(_listed(readings)))
    examples = {(msd, word.lower(), lemma.lower()) for word, msd, lemma in attested}
    for passage in passages:
        for respelled, sentence in zip(passage.respelled or (), passage.sentences, strict=False):
            rows = zip(respelled, sentence.forms, sentence.msds, sentence.lemmas, strict=True)
            examples.update(
                (msd, form.lower(), lemma.lower())
                for form, usual, msd, lemma in rows
                if form[-2:] != usual[-2:] and form[:-3] == usual[: len(form[:-3])] and UNKNOWN not in (msd, lemma)
            )
    rules = SuffixRules.learn(sorted(examples.union(listed)))
    lemmas = ((msd, lemma) for msd, _, lemma in listed if recipe.family)
    known = KnownLemmas.learn(lemmas, recipe.language.vowels, _names(forms))
    lemmatiser = Lemmatiser(rules, known, _casings(attested), _common(attested, readings, forms), verbatim=verbatim)
    leading = {variety.corpus for variety in recipe.varieties.values()}
    learn_conventions(lemmatiser, recipe.language, by_corpus, leading, dictionaries)
    return lemmatiser, SuffixRules.learn(_nominatives(listed, recipe.family) if recipe.family else ())


def _lemmatised(passage: CorpusPassage, recipe: Recipe, verbatim: tuple[str, ...]) -> Iterator[Lemmatised]:
    for sentence in passage.sentences:
        words, lemmas = fold.each(fold.latin, sentence.forms), fold.each(fold.latin, sentence.lemmas)
        for word, msd, lemma in zip(words, sentence.msds, lemmas, strict=True):
            if word and lemma and UNKNOWN not in (msd, lemma) and not msd.startswith(verbatim):
                is_never_a_name = recipe.family and msd[0] in "CIPQRSV"
                yield word, msd, lemma.lower() if is_never_a_name else lemma


def _listed(readings: dict[str, list[_Hit]]) -> Iterator[tuple[str, str, str]]:
    for word, each in readings.items():
        for lemma, description, match in each:
            if not match & _DIACRITICS:
                yield from ((msd, word.lower(), lemma.lower()) for msd in description.msds)


def _names(forms: FormCounts) -> dict[str, int]:
    """The words that are often a name's nominative, each in its usual capitals, with their counts."""
    totals: Counter[str] = Counter()
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (word, msd), count in forms.items():
        if msd[:2] == "Np" and not word.islower():
            totals[word.lower()] += count
            if msd[3:] in ("sn", "san"):
                spellings[word.lower()][word] += count
    usual = (each for lower, each in spellings.items() if each.total() >= max(2, totals[lower] / 5))
    return {each.most_common(1)[0][0]: each.total() for each in usual}


def _casings(attested: Counter[Lemmatised]) -> dict[str, str]:
    fits: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, msd, lemma in attested:
        for name, recase in CASINGS.items():
            fits[casing_key(msd, word)][name] += recase(word)[:2] == lemma[:2]
    best = {key: counts.most_common(1)[0][0] for key, counts in sorted(fits.items())}
    return {key: name for key, name in best.items() if name != "lower"}


def _common(attested: Counter[Lemmatised], readings: dict[str, list[_Hit]], forms: FormCounts) -> dict[str, int]:
    """The binary logarithm of a lemma's count, for the lemmas that share a form and a word class with another.

    Silver text counts through the forms that have one lemma only, since its own lemmas are guesses.
    """
    counts: Counter[str] = Counter()
    for (_, _, lemma), count in attested.items():
        counts[lemma] += _GOLD * count
    for (word, msd), count in forms.items():
        fitting = {lemma for lemma, each, match in readings.get(word, ()) if not match and msd in each.msds}
        if len(fitting) == 1:
            counts[fitting.pop()] += count
    rivals: set[str] = set()
    for each in readings.values():
        rivals.update(a[0] for a in each for b in each if a[0] != b[0] and a[1].pos == b[1].pos)
    return {lemma: counts[lemma].bit_length() for lemma in sorted(rivals) if counts[lemma]}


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
