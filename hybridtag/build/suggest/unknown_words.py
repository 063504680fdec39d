"""The unknown words of tagged texts, as DELAS lines to review. The bundled lemma lists show how each class looks."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hybridtag.build.suggest.classifier import Classifier, Hypothesis
from hybridtag.core.batch import Batch
from hybridtag.core.resources import LEXICONS
from hybridtag.inflection.delas_syntax import content_lines, parse_lemma
from hybridtag.inflection.paradigms import Paradigms, part_of_speech
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.text import fold

MAX_WORD = 50  # letters
MAX_FORMS = 1_000_000  # past this, the rarest are forgotten
_WORD = re.compile(r"[^\W\d_]{2,}(?:-[^\W\d_]{2,})*")
_OPEN_CLASSES = ("N", "A", "V", "ADV")
_PRODUCTIVE = 5  # lemmas that a class must have to be proposed
_MAX_ACRONYM = 5
_MARKERS = {"PER": "+Hum", "LOC": "+Top", "ORG": "+Org"}


class Suggestion(NamedTuple):
    line: str  # in Latin script: `hakaton,Nm`
    frequency: int
    score: float
    forms: tuple[str, ...]  # attested, the commonest first


class _Occurrence(NamedTuple):
    """One way in which the tagger read a word."""

    form: str
    lemma: str
    msd: str
    entity: str


class UnknownWords:
    """Counts words batch by batch, in bounded memory."""

    def __init__(self, family: str, dictionaries: Dictionaries):
        self._family = family
        self._dictionaries = dictionaries
        self._paradigms = Paradigms.load(family)
        self._uses: Counter[_Occurrence] = Counter()

    def add(self, batch: Batch) -> None:
        words, spans = batch.words, batch.entities
        names = ["", *spans.names]
        keys = batch.word.astype(np.int64) * len(names)
        for start, end, label in zip(spans.starts.tolist(), spans.ends.tolist(), spans.labels.tolist(), strict=True):
            keys[start:end] += label + 1
        counts = Counter(keys.tolist())
        rows = [key // len(names) for key in counts]
        forms, lemmas = (fold.each(fold.latin, [column[row] for row in rows]) for column in (words.form, words.lemma))
        for (key, count), row, form, lemma in zip(counts.items(), rows, forms, lemmas, strict=True):
            if len(form) <= MAX_WORD and _WORD.fullmatch(form):
                self._uses[_Occurrence(form, lemma, words.tags[words.tag[row]].msd, names[key % len(names)])] += count
        if len(self._uses) > MAX_FORMS:
            self._uses = Counter(dict(self._uses.most_common(MAX_FORMS // 2)))

    def ranked(self, min_count: int = 1) -> list[Suggestion]:
        """One line a lemma, the most frequent first."""
        forms = sorted({use.form for use in self._uses})
        readings = np.diff(self._dictionaries.lookup(forms).bounds).tolist()
        known = {form for form, count in zip(forms, readings, strict=True) if count}
        msd_counts: Counter[str] = Counter()
        uses: dict[str, Counter[_Occurrence]] = defaultdict(Counter)
        for use, count in self._uses.items():
            msd_counts[_common(use.msd)] += count
            if use.form not in known:
                uses[use.form.lower()][use] += count

        # Common words, names and acronyms end and inflect differently, so each kind has its own classifier.
        kinds: dict[Callable[[str], str], dict[str, Counter[_Occurrence]]] = defaultdict(dict)
        for word, counts in uses.items():
            if not all(use.msd.startswith(("X", "Y")) for use in counts):
                spell = _spelling(counts)
                kinds[spell][spell(word)] = counts
        examples = list(_bundled_lemmas(self._family, self._paradigms)) if kinds else []
        found: list[Suggestion] = []
        for spell, words in kinds.items():
            classifier = Classifier(self._paradigms, _productive(examples, spell), msd_counts)
            found += _suggest(classifier, words, set(map(spell, known)) - words.keys(), spell)
        found = [each for each in found if each.frequency >= min_count]
        return sorted(found, key=lambda each: (-each.frequency, -each.score, each.line))


def _suggest(
    classifier: Classifier, words: dict[str, Counter[_Occurrence]], known: set[str], spell: Callable[[str], str]
) -> Iterator[Suggestion]:
    counts = dict.fromkeys(known, 1) | {word: uses.total() for word, uses in words.items()}
    tagged = {word: {(spell(use.lemma), _common(use.msd)) for use in uses} for word, uses in words.items()}
    for proposal in classifier.classify(counts, known, tagged=tagged):
        markers = ""
        if spell is not str.lower:
            entities = Counter(use.entity for form in proposal.forms for use in words[form].elements())
            markers = "+NProp" + _MARKERS.get(entities.most_common(1)[0][0], "")
        line = f"{proposal.lemma},{proposal.class_name}{markers}"
        yield Suggestion(line, proposal.frequency, proposal.score, proposal.forms)


def _common(msd: str) -> str:
    return "Nc" + msd[2:] if msd.startswith("Np") else msd


def _spelling(uses: Counter[_Occurrence]) -> Callable[[str], str]:
    """Whether a word is mostly used as a common word, a name or an acronym."""
    votes: Counter[Callable[[str], str]] = Counter()
    for use, count in uses.items():
        if not (use.form[0].isupper() and use.lemma[:1].isupper()):
            votes[str.lower] += count
        else:
            votes[str.upper if use.form.isupper() and len(use.form) <= _MAX_ACRONYM else str.title] += count
    return votes.most_common(1)[0][0]


def _bundled_lemmas(family: str, paradigms: Paradigms) -> Iterator[Hypothesis]:
    for path in sorted((LEXICONS / family).glob("*.delas")):
        for _, line in content_lines(path):
            lemma = parse_lemma(line)
            if part_of_speech(lemma.class_name) in _OPEN_CLASSES and lemma.class_name in paradigms:
                yield lemma.text, lemma.class_name


def _productive(examples: Iterable[Hypothesis], spell: Callable[[str], str]) -> list[Hypothesis]:
    alike = [(lemma, class_name) for lemma, class_name in examples if spell(lemma) == lemma]
    sizes = Counter(class_name for _, class_name in alike)
    return [(lemma, class_name) for lemma, class_name in alike if sizes[class_name] >= _PRODUCTIVE]
