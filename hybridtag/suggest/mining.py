"""DELAS lines from a tagged corpus, and doubts about existing ones, in any language with paradigms.

The classifier groups the unknown forms of each kind of word under lemmas. Then the tags of a lemma's uses settle its
class, and with it gender, animacy and aspect; their contexts settle transitivity, dialect and a name's markers.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hybridtag.inflection.delas_syntax import Lemma
from hybridtag.inflection.paradigms import Paradigms, part_of_speech
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Match
from hybridtag.suggest.attestations import ENTITY_MARKERS, MAX_ACRONYM, CorpusEvidence, WordUse, common_msd
from hybridtag.suggest.classifier import Classifier
from hybridtag.suggest.lemma_lists import DIALECTS, is_open, productive, written
from hybridtag.suggest.unknown_words import Suggestion

Cells = set[tuple[str, str]]  # form, MSD

# Costs are in nats, for each attested pair of a form and a tag. They grow with the logarithm of its count.
_WRONG_TAG = 2.0
_WRONG_FORM = 4.0
_WRONG_CONTEXT = 3.0
_DOUBT = 4.0  # by which another class must beat a listed one
_RIVALS = 25  # classes tried for a lemma
_ENOUGH = 5  # uses on which to judge a share
_JAT = re.compile("ije|je|i(?=o$)")
_NAMES = ("PER", "LOC", "ORG", "acronym", "possessive")


class Doubt(NamedTuple):
    line: str
    reason: str  # unattested, form (of another lemma), class or dialect
    frequency: int
    better: str  # the line or the lemma that the corpus supports


class Miner:
    """`examples` are lines that show how the lemmas of each class end."""

    def __init__(self, family: str, evidence: CorpusEvidence, examples: Iterable[Lemma]):
        self._paradigms = Paradigms.load(family)
        self._examples: dict[str, list[Lemma]] = defaultdict(list)
        for line in examples:
            if is_open(line, self._paradigms):
                self._examples[_kind_of_line(line)].append(line)
        self._classifiers: dict[str, Classifier] = {}
        self._parts = self._parts_of_speech()
        self._msds: Counter[str] = Counter()
        self._by_form: dict[str, Counter[WordUse]] = defaultdict(Counter)
        self._by_lemma: dict[str, Counter[WordUse]] = defaultdict(Counter)
        for use, count in evidence.uses.items():
            if use.msd[:2] in self._parts or use.form[0].isupper():
                self._msds[common_msd(use.msd)] += count
                self._by_form[use.form][use] = self._by_lemma[use.lemma][use] = count

    def words(self, dictionaries: Dictionaries, min_count: int = 1) -> list[Suggestion]:
        """A line for each word or name that the dictionaries lack, the most frequent first."""
        forms = list(self._by_form)
        hits = dictionaries.lookup(forms)
        unknown: dict[str, dict[str, Counter[WordUse]]] = defaultdict(dict)
        for at, form in enumerate(forms):
            uses = self._by_form[form]
            kind = _commonest((self._kind(use), count) for use, count in uses.items())
            readings = [(lemma, description) for lemma, description, match in hits.readings(at) if match != Match.CASE]
            if kind in _NAMES:
                known = any(lemma[0].isupper() for lemma, _ in readings)
            else:  # a known form may also be a noun or a verb that is not listed
                parts = {self._parts.get(msd[:2]) for _, description in readings for msd in description.msds}
                known = bool(readings) and (kind in parts or kind not in ("N", "V") or uses.total() < _ENOUGH)
            # A rare form matters only as one of several forms of a lemma.
            lemma = uses.most_common(1)[0][0].lemma
            if kind and not known and (lemma == "_" or self._by_lemma[lemma].total() >= min_count):
                unknown[kind][form] = uses
        unknown.pop("acronym", None)
        found = [each for kind, words in unknown.items() for each in self._propose(kind, words)]
        found += self._acronyms(dictionaries)
        return sorted((each for each in found if each.frequency >= min_count), key=lambda e: (-e.frequency, e.line))

    def doubts(self, lines: Iterable[Lemma]) -> Iterator[Doubt]:
        """What the corpus has against each line. The lines of one lemma are judged together."""
        groups: dict[tuple[str, str], list[Lemma]] = defaultdict(list)
        for line in lines:
            if is_open(line, self._paradigms):
                groups[line.text, _kind_of_line(line)].append(line)
        for (lemma, kind), group in groups.items():
            cells = set().union(*(self._cells(lemma, line.class_name) for line in group))
            seen = self._uses_of({form for form, _ in cells})
            own = Counter({use: n for use, n in seen.items() if (use.form, common_msd(use.msd)) in cells})
            line, guessed = group[0], self._guessed(lemma, kind)
            if not seen:
                yield Doubt(written(line), "unattested", 0, "")
            elif not guessed and not own:
                other = _commonest((use.lemma, count) for use, count in seen.items())
                yield Doubt(written(line), "form", seen.total(), other)
            elif guessed and len(group) == 1:
                scores = self._scores(lemma, kind, guessed, [line.class_name])
                best = max(scores, key=scores.__getitem__)
                if scores[best] > scores.get(line.class_name, -math.inf) + _DOUBT:
                    yield Doubt(written(line), "class", guessed.total(), written(line._replace(class_name=best)))
            dialect = self._dialect(lemma, guessed)
            if dialect is not None and dialect != next((each for each in line.markers if each in DIALECTS), ""):
                markers = (*(each for each in line.markers if each not in DIALECTS), *filter(None, [dialect]))
                yield Doubt(written(line), "dialect", guessed.total(), written(line._replace(markers=markers)))

    def _propose(self, kind: str, words: dict[str, Counter[WordUse]]) -> Iterator[Suggestion]:
        counts = {form: uses.total() for form, uses in self._by_form.items()}
        tagged = {form: _usual_readings(uses) for form, uses in words.items()}
        for proposal in self._classifier(kind).classify(counts, counts.keys() - words.keys(), tagged):
            uses = self._uses_of(proposal.forms) | self._guessed(proposal.lemma, kind)
            scores = self._scores(proposal.lemma, kind, uses, [proposal.class_name])
            class_name = max(scores, key=scores.__getitem__)
            cells = self._cells(proposal.lemma, class_name)
            if not any((use.form, common_msd(use.msd)) in cells or use.msd[0] == "X" for use in uses):
                continue  # the class gives the forms, but never with the tags that they have
            dialect = self._dialect(proposal.lemma, uses)
            markers = _name_markers(kind, uses) + (f"+{dialect}" if dialect else "")
            line = f"{proposal.lemma},{class_name}{markers}"
            yield Suggestion(line, proposal.frequency, proposal.score, proposal.forms)

    def _acronyms(self, dictionaries: Dictionaries) -> Iterator[Suggestion]:
        """The dictionary FSTs accept any acronym, so only a listed one is known. A hyphen parts it from its ending."""
        uses: dict[str, Counter[WordUse]] = defaultdict(Counter)
        for form, readings in self._by_form.items():
            if (stem := form.partition("-")[0]).isupper():
                uses[stem].update({use: count for use, count in readings.items() if self._kind(use) == "acronym"})
        for (lemma, own), listed in zip(uses.items(), dictionaries.readings(list(uses), generate=False), strict=True):
            if own and not listed and (scores := self._scores(lemma, "acronym", own, [])):
                line = f"{lemma},{max(scores, key=scores.__getitem__)}{_name_markers('acronym', own)}"
                yield Suggestion(line, own.total(), 0.0, tuple(dict.fromkeys(use.form for use, _ in own.most_common())))

    def _scores(self, lemma: str, kind: str, uses: Counter[WordUse], also: Sequence[str]) -> dict[str, float]:
        """The log probability, roughly, of each class that fits a lemma, given the lemma's uses."""
        classifier = self._classifier(kind)
        priors = {name: classifier.prior(lemma, name) for name in classifier.classes}
        likely = sorted(priors, key=lambda name: -priors[name])[:_RIVALS]
        tags: Counter[tuple[str, str]] = Counter()
        for use, count in uses.items():
            tags[use.form, common_msd(use.msd)] += count
        # A tagger errs now and then, so a frequent word's rarest readings count for little.
        noise, scores = 1 + tags.total() / 100, {}
        for name in dict.fromkeys([*also, *likely]):
            if not (cells := self._cells(lemma, name)):
                continue
            expected: dict[str, float] = defaultdict(float)
            for form, msd in cells:
                expected[form] += self._msds[msd] + 1
            rate = tags.total() / sum(expected.values())
            score = priors.get(name, priors[likely[0]] if likely else 0.0) - _context_cost(name, uses)
            score -= sum(math.log1p(rate * weight) for form, weight in expected.items() if form not in self._by_form)
            for (form, msd), count in tags.items():
                if (form, msd) not in cells:
                    score -= (_WRONG_TAG if form in expected else _WRONG_FORM) * math.log2(1 + count / noise)
            scores[name] = score
        return scores or dict.fromkeys(also, 0.0)

    def _dialect(self, lemma: str, uses: Counter[WordUse]) -> str | None:
        """Ek or Ijk for a word with a twin in the other dialect, empty for a word of both, and None if unclear."""
        ekavian, ijekavian = _by_dialect(uses)
        if min(ekavian, ijekavian) >= max(_ENOUGH, (ekavian + ijekavian) / 5):
            return ""
        if ijekavian > 9 * ekavian:
            twins = {lemma[: m.start()] + "e" + lemma[m.end() :] for m in _JAT.finditer(lemma)}
        elif ekavian > 9 * ijekavian:
            places = [at for at, letter in enumerate(lemma[:-1]) if letter == "e"]
            twins = {lemma[:at] + jat + lemma[at + 1 :] for at in places for jat in ("ije", "je")}
        else:
            return None
        for twin in twins & self._by_lemma.keys():
            theirs = _by_dialect(self._by_lemma[twin])
            if (theirs[0] - theirs[1]) * (ekavian - ijekavian) < 0:
                return "Ek" if ekavian > ijekavian else "Ijk"
        return None

    def _kind(self, use: WordUse) -> str:
        """A part of speech, one of `_NAMES`, or nothing for a use that gives no line."""
        part = self._parts.get(use.msd[:2], "")
        if use.form.islower():
            return part if not use.msd.startswith("Np") else ""
        if (stem := use.form.partition("-")[0]).isupper():
            return "acronym" if len(stem) <= MAX_ACRONYM and use.msd.startswith("Np") else ""
        if use.msd.startswith("As"):
            return "possessive"
        label = use.context.partition(" ")[0]
        is_name = use.msd.startswith("Np") or (use.msd.startswith("X") and label in ("PER", use.context))
        return label if is_name and label in ENTITY_MARKERS else ""

    def _parts_of_speech(self) -> dict[str, str]:
        """Whose paradigms give the MSDs that start with two letters: a participle may be a verb's form or a lemma."""
        parts = {"Np": "N"}
        for part in ("V", "N", "A", "ADV"):
            for name, lemma in {name: lemma for lemma, name in productive(self._examples[part])}.items():
                parts |= {msd[:2]: part for _, msd in self._cells(lemma, name)}
        return parts

    def _classifier(self, kind: str) -> Classifier:
        if kind not in self._classifiers:
            self._classifiers[kind] = Classifier(self._paradigms, productive(self._examples[kind]), self._msds)
        return self._classifiers[kind]

    def _cells(self, lemma: str, class_name: str) -> Cells:
        return set(self._paradigms.try_inflect(lemma, class_name))

    def _uses_of(self, forms: Iterable[str]) -> Counter[WordUse]:
        return Counter({use: count for form in forms for use, count in self._by_form.get(form, {}).items()})

    def _guessed(self, lemma: str, kind: str) -> Counter[WordUse]:
        """The uses of one kind to which the corpus gives this lemma."""
        return Counter({use: n for use, n in self._by_lemma.get(lemma, {}).items() if self._kind(use) == kind})


def _kind_of_line(line: Lemma) -> str:
    part = part_of_speech(line.class_name)
    if line.text.islower():
        return part
    if part != "N":
        return "possessive"
    if line.text.isupper():
        return "acronym"
    return next((label for label, marker in ENTITY_MARKERS.items() if marker[1:] in line.markers), "")


def _commonest(pairs: Iterable[tuple[str, int]]) -> str:
    votes: Counter[str] = Counter()
    for key, count in pairs:
        votes[key] += count
    return max(votes, key=votes.__getitem__, default="")


def _usual_readings(uses: Counter[WordUse]) -> set[tuple[str, str]]:
    readings: Counter[tuple[str, str]] = Counter()
    for use, count in uses.items():
        readings[use.lemma, common_msd(use.msd)] += count
    most = max(readings.values())
    return {reading for reading, count in readings.items() if 2 * count > most}


def _by_dialect(uses: Counter[WordUse]) -> list[int]:
    return [sum(count for use, count in uses.items() if use.dialect == dialect) for dialect in DIALECTS]


def _context_cost(class_name: str, uses: Counter[WordUse]) -> float:
    """A perfective verb is rare in the present of a main clause, and an intransitive one before an accusative."""
    if part_of_speech(class_name) != "V":
        return 0.0
    traits = class_name.split("-")[1:]
    total = sum(count for use, count in uses.items() if use.msd.startswith("V"))
    presents = sum(count for use, count in uses.items() if use.msd.startswith("Vmr") and "main" in use.context)
    objects = sum(count for use, count in uses.items() if "object" in use.context)
    against = presents if "pf" in traits and presents > total / 5 else 0
    against += total // _ENOUGH if "ipf" in traits and presents < total / 30 else 0
    against += objects if "intr" in traits and objects > total / 8 else 0
    return _WRONG_CONTEXT * math.log2(1 + against)


def _name_markers(kind: str, uses: Counter[WordUse]) -> str:
    if kind not in _NAMES:
        return ""
    label = _commonest((use.context.partition(" ")[0], count) for use, count in uses.items())
    entity = ENTITY_MARKERS.get(kind, ENTITY_MARKERS.get(label, ""))
    if kind == "acronym":
        return f"+NProp{entity}+Acr"
    places = {"PER first": "+First", "PER last": "+Last"}
    place = _commonest((places[use.context], count) for use, count in uses.items() if use.context in places)
    return "+Pos" * (kind == "possessive") + "+NProp" + entity + place * (entity == "+Hum")
