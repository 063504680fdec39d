"""The stage that holds tags and lemmas to users' disambiguation rules, and to their compounds and names.

A rule forbids sequences of readings, so the candidates of one word cannot be pruned alone. The model's best path is
checked, and the few sentences where it breaks something are decoded again, among the paths that break the least.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, bounds, ranges
from hybridtag.crf.lattice import Lattice, Transitions
from hybridtag.crf.trellis import Trellis
from hybridtag.grammar.match.rule_automaton import RuleAutomaton
from hybridtag.stages import Annotation, Stage
from hybridtag.stages.confidence import MIN_SHOWN
from hybridtag.stages.entries import Demand, EntryDemands
from hybridtag.stages.readings import WordReading, WordReadings
from hybridtag.words.word_types import WordTypes

# How far a reading lies below the usual lemma of its tag, or below the word's worst candidate if it was none.
# These lose to anything that the model proposed, unless that breaks a rule.
_OTHER_LEMMA, _WANTED, _UNWANTED = 0.01, 40.0, 80.0
_ANY_CELL = -1


class _Offer(NamedTuple):
    label: int
    score: float
    reading: WordReading
    tests: int = 0  # of the rules
    cells: int = _ANY_CELL  # of its entry's paradigm, as bits
    is_usual: bool = False  # its lemma is the one that the tag gets anyway


class RuledLattice(Lattice):
    """A lattice in which some sentences, known by their first tokens, have been decoded under constraints."""

    path: Array
    trellises: dict[int, Trellis]

    def best(self, transitions: Transitions) -> Array:
        return self.path

    def marginals(self, transitions: Transitions, temperature: float = 1.0) -> Array:
        result = Lattice(*self).marginals(transitions, temperature)
        for first, trellis in self.trellises.items():
            for token, shares in enumerate(trellis.marginals(temperature), first):
                own = slice(*self.bounds[token : token + 2])
                result[own] = [shares.get(label, 0) for label in self.labels[own].tolist()]
        return result


class Disambiguation:
    needs, adds = ("lattice", "transitions"), ("lattice",)

    def __init__(
        self,
        types: WordTypes,
        readings: WordReadings,
        rules: RuleAutomaton,
        entries: EntryDemands,
        temperature: float | None,
    ) -> None:
        """A `temperature` asks for confidences, for which every likely path counts, and not the best alone."""
        self._types, self._readings, self._rules, self._entries = types, readings, rules, entries
        self._temperature = temperature

    @property
    def nbytes(self) -> int:
        return self._readings.nbytes + self._rules.nbytes + self._entries.nbytes

    def __call__(self, annotation: Annotation) -> None:
        demands, lattice = self._entries.find(annotation), annotation.lattice
        if not (self._rules or demands):
            return
        path = lattice.best(annotation.transitions)
        unmet = self._unmet(annotation, path, demands, self._temperature)
        suspects = np.array(sorted({*self._ruled(annotation, path, self._temperature), *unmet}), np.int32)
        firsts, ends = lattice.sentences[suspects], lattice.sentences[suspects + 1]
        tokens = ranges(firsts, ends)
        choices = dict(zip(tokens.tolist(), self._choices(annotation, tokens, demands), strict=True))
        chosen = dict(zip(choices, (path[tokens] - lattice.bounds[tokens]).tolist(), strict=True))
        trellises = {}
        for sentence in map(range, firsts.tolist(), ends.tolist()):
            trellis = self._decode(annotation, sentence, choices, chosen, demands)
            chosen.update(zip(sentence, trellis.path, strict=True))
            if self._temperature:
                trellises[sentence.start] = trellis
        annotation.lattice = ruled = _with_choices(lattice, path, choices, chosen)
        ruled.trellises = trellises
        self._settle_lemmas(annotation, choices, chosen)

    def breaking(self, annotation: Annotation) -> list[int]:
        """The sentences in which the annotation's path breaks a rule or an entry."""
        path, demands = annotation.path, self._entries.find(annotation)
        return [*self._ruled(annotation, path, None), *self._unmet(annotation, path, demands, None)]

    def _ruled(self, annotation: Annotation, path: Array, temperature: float | None) -> Iterator[int]:
        """The sentences that may break a rule."""
        if not self._rules:
            return
        lattice = annotation.lattice
        if temperature:
            is_likely = lattice.marginals(annotation.transitions, temperature) >= MIN_SHOWN
            is_likely[path] = True
            tokens = lattice.tokens[is_likely]
            each = self._readings.usual_tests(annotation, tokens, lattice.labels[is_likely])
            edges = bounds(np.bincount(tokens, minlength=len(path))).tolist()
            tests = [each[start].union(*each[start + 1 : end]) for start, end in pairwise(edges)]
        else:
            tests = self._readings.usual_tests(annotation, np.arange(len(path)), lattice.labels.take(path))
        for sentence, (first, end) in enumerate(pairwise(lattice.sentences.tolist())):
            if self._rules.may_break(tests[first:end]):
                yield sentence

    def _unmet(
        self, annotation: Annotation, path: Array, demands: Mapping[int, Demand], temperature: float | None
    ) -> list[int]:
        """The sentences in which the words of an entry may not have its readings."""
        lattice, tokens = annotation.lattice, list(demands)
        if not temperature and demands:
            places, tokens, cells = np.array(tokens), [], 0
            usual = self._readings.usual(annotation, places, lattice.labels.take(path[places]))
            for (token, demand), reading in zip(demands.items(), usual, strict=True):
                cells = (_ANY_CELL if demand.is_first else cells) & demand.cells.get(reading.tag, 0)
                if not cells or demand.lemma(reading.lemma) != reading.lemma:
                    tokens.append(token)
        sentences: list[int] = (lattice.sentences.searchsorted(tokens, "right") - 1).tolist()
        return sentences

    def _choices(self, annotation: Annotation, tokens: Array, demands: Mapping[int, Demand]) -> list[list[_Offer]]:
        """Each token's candidates in the lattice's order, and then the readings that a rule or entry may need."""
        if not len(tokens):
            return []
        lattice, hits = annotation.lattice, self._types.hits
        starts, ends = lattice.bounds[tokens], lattice.bounds[tokens + 1]
        rows = ranges(starts, ends)
        usual = self._readings.usual(annotation, tokens.repeat(ends - starts), lattice.labels[rows])
        scored = zip(usual, lattice.scores[rows].tolist(), strict=True)
        columns = []
        for token, count in zip(tokens.tolist(), (ends - starts).tolist(), strict=True):
            own = [_Offer(each.tag, score, each, is_usual=True) for each, score in islice(scored, count)]
            if token in demands:
                columns.append(_demanded(own, demands[token]))
            else:
                columns.append(own + _others(own, self._readings.listed(hits, own[0].reading.word_type)))
        tests = iter(self._readings.tests([choice.reading for choice in chain(*columns)]))
        tested = ([choice._replace(tests=next(tests)) for choice in column] for column in columns)
        return [
            column if token in demands else self._useful(column, count)
            for token, column, count in zip(tokens.tolist(), tested, (ends - starts).tolist(), strict=True)
        ]

    def _useful(self, choices: list[_Offer], candidates: int) -> list[_Offer]:
        """The candidates, and those other readings that the rules tell from them."""
        kept = choices[:candidates]
        by_tag = {choice.label: choice.tests for choice in kept}
        for choice in choices[candidates:]:
            if choice.label in by_tag:
                kept += [choice] * (choice.tests != by_tag[choice.label])
            elif choice.tests not in by_tag.values():
                loss = 0 if self._rules.is_wanted(choice.tests) else _UNWANTED - _WANTED
                kept.append(choice._replace(score=choice.score - loss))
        return kept

    def _decode(
        self,
        annotation: Annotation,
        sentence: range,
        choices: Mapping[int, list[_Offer]],
        chosen: Mapping[int, int],
        demands: Mapping[int, Demand],
    ) -> Trellis:
        """A rule's context keeps what it was on the path before, or the model could evade the rule by tagging the
        context otherwise. The second round lets go of the contexts that other rules have corrected."""
        rules, columns, last = self._rules, [choices[token] for token in sentence], len(sentence) - 1
        owed = [demands.get(token) for token in sentence]

        def contexts(path: Sequence[int]) -> list[int]:
            return [column[index].tests & rules.contexts for column, index in zip(columns, path, strict=True)]

        def step(state: tuple[int, int], token: int, choice: _Offer) -> tuple[tuple[int, int], int]:
            after, breaches = rules.step(state[0], choice.tests, held[token])
            cells = state[1]
            if demand := owed[token]:
                cells = (_ANY_CELL if demand.is_first else cells) & choice.cells
                breaches += not cells
                cells = cells if cells and not demand.is_last else _ANY_CELL
            return (after, cells), breaches + (rules.final_breaches(after) if token == last else 0)

        held = contexts([chosen[token] for token in sentence])
        trellis = Trellis(columns, annotation.transitions, (rules.start, _ANY_CELL), step)
        if contexts(trellis.path) != held:
            held = contexts(trellis.path)
            trellis = Trellis(columns, annotation.transitions, (rules.start, _ANY_CELL), step)
        return trellis

    def _settle_lemmas(
        self, annotation: Annotation, choices: Mapping[int, list[_Offer]], chosen: Mapping[int, int]
    ) -> None:
        """A token whose lemma is not its tag's usual one gets a word type that has it."""
        unusual = {
            token: choices[token][index] for token, index in chosen.items() if not choices[token][index].is_usual
        }
        if not unusual:
            return
        context = annotation.observation.context
        types = context.types.copy()
        for token, choice in unusual.items():
            alike = [other.label for other in choices[token] if other.reading.lemma == choice.reading.lemma]
            types[token] = self._readings.settled_type(choice.reading, alike)
        context = context._replace(attributes=self._types.attributes.view, types=types)
        annotation.observation = annotation.observation._replace(context=context)


class WithinRules:
    """A later stage that changes tags, whose changes are undone in the sentences where they break a rule or entry."""

    def __init__(self, stage: Stage, disambiguation: Disambiguation) -> None:
        self._stage, self._disambiguation, self.needs, self.adds = stage, disambiguation, stage.needs, stage.adds

    def __call__(self, annotation: Annotation) -> None:
        lattice = annotation.lattice
        path, tags, labels = annotation.path.copy(), annotation.tags.copy(), lattice.labels.copy()
        self._stage(annotation)
        if not np.array_equal(tags, annotation.tags):
            sentences = np.array(self._disambiguation.breaking(annotation), np.int32)
            tokens = ranges(lattice.sentences[sentences], lattice.sentences[sentences + 1])
            candidates = ranges(lattice.bounds[tokens], lattice.bounds[tokens + 1])
            annotation.path[tokens], annotation.tags[tokens] = path[tokens], tags[tokens]
            lattice.labels[candidates] = labels[candidates]


def _others(candidates: list[_Offer], listed: list[WordReading]) -> list[_Offer]:
    """The dictionaries' readings beyond the candidates."""
    scores, taken = {each.label: each.score for each in candidates}, {each.reading for each in candidates}
    floor = min(scores.values()) - _WANTED
    others = (reading for reading in dict.fromkeys(listed) if reading not in taken)
    return [_Offer(each.tag, scores.get(each.tag, floor) - _OTHER_LEMMA, each) for each in others]


def _demanded(candidates: list[_Offer], demand: Demand) -> list[_Offer]:
    """The candidates with the entry's lemma, and further tags for the cells that none of them fills."""
    choices, filled = [], 0
    for choice in candidates:
        cells = demand.cells.get(choice.label, 0)
        reading = choice.reading._replace(lemma=demand.lemma(choice.reading.lemma)) if cells else choice.reading
        choices.append(choice._replace(reading=reading, cells=cells, is_usual=reading == choice.reading))
        filled |= cells
    floor, word_type = min(each.score for each in candidates) - _WANTED, candidates[0].reading.word_type
    for tag in demand.spares:
        if demand.cells[tag] & ~filled:
            lemma = demand.lemma("")
            choices.append(_Offer(tag, floor, WordReading(word_type, tag, lemma), 0, demand.cells[tag], not lemma))
    return choices


def _with_choices(
    lattice: Lattice, path: Array, choices: Mapping[int, list[_Offer]], chosen: Mapping[int, int]
) -> RuledLattice:
    """The lattice with the tags that were added to it, and the path through it."""
    places, sizes = path - lattice.bounds[:-1], np.diff(lattice.bounds)
    owners, labels, scores = list[int](), list[int](), list[float]()
    for token, column in choices.items():
        size, by_tag = sizes.item(token), {choice.label: choice.score for choice in column}
        places[token] = list(by_tag).index(column[chosen[token]].label)
        for label, score in islice(by_tag.items(), size, None):
            owners.append(token)
            labels.append(label)
            scores.append(score)
    at = lattice.bounds[1:][owners]
    edges = bounds(sizes + np.bincount(np.array(owners, np.int32), minlength=len(sizes)))
    ruled = RuledLattice(
        lattice.sentences, edges, np.insert(lattice.labels, at, labels), np.insert(lattice.scores, at, scores)
    )
    ruled.path = edges[:-1] + places
    return ruled
