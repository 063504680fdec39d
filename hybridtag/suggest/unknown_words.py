"""The unknown words of tagged texts, as DELAS lines to review. The bundled lemma lists show how each class looks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from hybridtag.core.batch import Batch
from hybridtag.inflection.paradigms import Paradigms
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.suggest.attestations import ENTITY_MARKERS, MAX_ACRONYM, MAX_WORD, WORD, WordUse, common_msd
from hybridtag.suggest.classifier import Classifier
from hybridtag.suggest.lemma_lists import bundled_lines, is_open, productive
from hybridtag.text import fold

MAX_FORMS = 1_000_000  # past this, the rarest are forgotten


class Suggestion(NamedTuple):
    line: str  # in Latin script: `hakaton,Nm`
    frequency: int
    score: float
    forms: tuple[str, ...]  # attested, the commonest first


class UnknownWords:
    """Counts words batch by batch, in bounded memory."""

    def __init__(self, family: str, dictionaries: Dictionaries):
        self._family = family
        self._dictionaries = dictionaries
        self._paradigms = Paradigms.load(family)
        self._uses: Counter[WordUse] = Counter()

    def add(self, batch: Batch) -> None:
        words, spans = batch.words, batch.entities
        names = ["", *spans.names]
        keys = batch.word.astype(np.int64) * len(names)
        for start, end, label in zip(spans.starts.tolist(), spans.ends.tolist(), spans.labels.tolist(), strict=True):
            keys[start:end] += label + 1
        counts = Counter(keys.tolist())
        rows = [key // len(names) for key in counts]
        forms, lemmas = (fold.each(fold.latin, column.pick(rows)) for column in (words.form, words.lemma))
        for (key, count), row, form, lemma in zip(counts.items(), rows, forms, lemmas, strict=True):
            if len(form) <= MAX_WORD and WORD.fullmatch(form):
                self._uses[WordUse(form, lemma, words.tags[words.tag[row]].msd, names[key % len(names)])] += count
        if len(self._uses) > MAX_FORMS:
            self._uses = Counter(dict(self._uses.most_common(MAX_FORMS // 2)))

    def ranked(self, min_count: int = 1) -> list[Suggestion]:
        """One line a lemma, the most frequent first."""
        forms = sorted({use.form for use in self._uses})
        readings = np.diff(self._dictionaries.lookup(forms).bounds).tolist()
        known = {form for form, count in zip(forms, readings, strict=True) if count}
        msd_counts: Counter[str] = Counter()
        uses: dict[str, Counter[WordUse]] = defaultdict(Counter)
        for use, count in self._uses.items():
            msd_counts[common_msd(use.msd)] += count
            if use.form not in known:
                uses[use.form.lower()][use] += count

        # Common words, names and acronyms end and inflect differently, so each kind has its own classifier.
        kinds: dict[Callable[[str], str], dict[str, Counter[WordUse]]] = defaultdict(dict)
        for word, counts in uses.items():
            if not all(use.msd.startswith(("X", "Y")) for use in counts):
                spell = _spelling(counts)
                kinds[spell][spell(word)] = counts
        lines = [line for line in bundled_lines(self._family) if is_open(line, self._paradigms)] if kinds else []
        found: list[Suggestion] = []
        for spell, words in kinds.items():
            examples = productive(line for line in lines if spell(line.text) == line.text)
            classifier = Classifier(self._paradigms, examples, msd_counts)
            found += _suggest(classifier, words, set(map(spell, known)) - words.keys(), spell)
        found = [each for each in found if each.frequency >= min_count]
        return sorted(found, key=lambda each: (-each.frequency, -each.score, each.line))


def _suggest(
    classifier: Classifier, words: dict[str, Counter[WordUse]], known: set[str], spell: Callable[[str], str]
) -> Iterator[Suggestion]:
    counts = dict.fromkeys(known, 1) | {word: uses.total() for word, uses in words.items()}
    tagged = {word: {(spell(use.lemma), common_msd(use.msd)) for use in uses} for word, uses in words.items()}
    for proposal in classifier.classify(counts, known, tagged=tagged):
        markers = ""
        if spell is not str.lower:
            entities = Counter(use.context for form in proposal.forms for use in words[form].elements())
            markers = "+NProp" + ENTITY_MARKERS.get(entities.most_common(1)[0][0], "")
        line = f"{proposal.lemma},{proposal.class_name}{markers}"
        yield Suggestion(line, proposal.frequency, proposal.score, proposal.forms)


def _spelling(uses: Counter[WordUse]) -> Callable[[str], str]:
    """Whether a word is mostly used as a common word, a name or an acronym."""
    votes: Counter[Callable[[str], str]] = Counter()
    for use, count in uses.items():
        if not (use.form[0].isupper() and use.lemma[:1].isupper()):
            votes[str.lower] += count
        else:
            votes[str.upper if use.form.isupper() and len(use.form) <= MAX_ACRONYM else str.title] += count
    return votes.most_common(1)[0][0]
