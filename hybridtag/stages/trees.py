"""The stages that give each sentence its dependency tree, and read off it which auxiliaries are main verbs."""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.arrays import Array, Growing, ranges
from hybridtag.core.batch import Tag, Trees, Words
from hybridtag.crf.spanning import ArcChart
from hybridtag.languages.language import Language
from hybridtag.neural.rescorer.parser import ArcScorer, ParserWeights
from hybridtag.stages import Annotation
from hybridtag.stages.tree_search import DraftTree, parse_sentences
from hybridtag.tagsets.relations import PUNCTUATION, RelationScheme

LONGEST_PART = 500  # a longer sentence is parsed in parts, which bounds the time and the memory for each token
_OF_AUXILIARIES = ("aux", "cop", "fixed", "reparandum")


class Parsing:
    """It reads each word's UPOS, which can depend on the lemma, so the words must have their rows."""

    needs, adds = ("network_scores", "tags", "words"), ("trees",)

    def __init__(self, parser: ParserWeights, words: Words, language: Language) -> None:
        scheme = self._scheme = RelationScheme(parser.relations, bool(language.tagset))
        self._words, self._language, self._scorer = words, language, ArcScorer.of(parser, LONGEST_PART)
        chart = self._chart = ArcChart.with_room(LONGEST_PART, self._scorer.as_heads.shape[1])
        relations, traits, kinds = (np.zeros(LONGEST_PART + 1, dtype) for dtype in (np.int32, np.uint8, np.int32))
        self._draft = (chart.scores, chart.heads, relations, traits, kinds)
        # For each of `words.tags`, which grow.
        self._choices, self._traits = Growing(bool, 3, len(scheme.names)), Growing(np.uint8)
        self._is_word = Growing(bool)
        bases = [name.partition(":")[0] for name in scheme.names]
        self._names = list(dict.fromkeys([*scheme.names, *bases, "dep", "flat", "parataxis", "punct"]))
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._in_language: dict[str, Array] = {}

    def __call__(self, annotation: Annotation) -> None:
        assert annotation.network_scores
        sentences, syntax = annotation.observation.sentences, annotation.network_scores.syntax
        kinds = self._kinds(annotation.words)
        traits, edges = self._traits.view.take(kinds), _parts(sentences)
        trees = Trees(np.empty(len(kinds), np.int32), np.empty(len(kinds), np.int32), self._names)
        tables = (self._scorer, self._chart, DraftTree(*self._draft, self._choices.view), self._scheme.rules)
        if len(kinds):
            assert syntax is not None
            parse_sentences(edges, syntax, annotation.tags, kinds, traits, trees.heads, trees.deprels, *tables)
        for lang, own in annotation.given.languages.items():
            trees.deprels[own] = self._renaming(lang).take(trees.deprels[own])
        if len(edges) > len(sentences):
            self._join_parts(trees, sentences, edges, traits & PUNCTUATION > 0)
        if len(annotation.given.foreign) and self._scheme.follows_ud:
            self._flatten_foreign(trees, sentences, annotation.given.foreign, kinds)
        annotation.trees = trees

    def _kinds(self, rows: Array) -> Array:
        """Each token's number in `words.tags`."""
        if new := self._words.tags[len(self._traits) :]:
            choices = {upos: self._scheme.choices(upos) for upos in {tag.upos for tag in new}}
            self._choices.extend([choices[tag.upos] for tag in new])
            self._traits.extend([self._scheme.traits(tag) for tag in new])
            self._is_word.extend([tag.upos not in ("PUNCT", "NUM", "SYM", "X") for tag in new])
        return np.asarray(self._words.tag_numbers.view.take(rows))

    def _renaming(self, lang: str) -> Array:
        if lang not in self._in_language:
            names = self._scheme.in_language(self._language.variety(lang).follows or lang)
            self._in_language[lang] = np.array([self._numbers[name] for name in names], np.int32)
        return self._in_language[lang]

    def _join_parts(self, trees: Trees, sentences: Array, edges: Array, is_mark: Array) -> None:
        """The first root of a long sentence's parts becomes the head of the others."""
        starts, lengths = sentences[:-1].repeat(np.diff(sentences)), np.diff(sentences)
        roots = trees.heads == 0
        trees.heads[~roots] += (edges[:-1].repeat(np.diff(edges)) - starts)[~roots]
        for sentence in np.flatnonzero(lengths > LONGEST_PART).tolist():
            first, end = sentences[sentence : sentence + 2]
            relation = "parataxis" if self._scheme.follows_ud else "dep"
            self._hang(trees, first + np.flatnonzero(roots[first:end]), first, is_mark, relation)

    def _flatten_foreign(self, trees: Trees, sentences: Array, foreign: Array, kinds: Array) -> None:
        """A sentence in another language has no analysis, which UD writes as `flat`."""
        is_ours, is_mark = self._is_word.view.take(kinds), self._traits.view.take(kinds) & PUNCTUATION > 0
        is_ours[foreign] = False
        touched = np.unique(sentences.searchsorted(foreign, "right") - 1)
        for sentence in touched[~np.logical_or.reduceat(is_ours, sentences[:-1])[touched]].tolist():
            first, end = sentences[sentence : sentence + 2]
            self._hang(trees, np.arange(first, end), first, is_mark, "flat")

    def _hang(self, trees: Trees, tokens: Array, first: int, is_mark: Array, relation: str) -> None:
        """Make the first word among some tokens the root of the sentence that starts at `first`, and their head."""
        root, root_relation = tokens[is_mark[tokens].argmin()], trees.deprels[tokens[trees.heads[tokens].argmin()]]
        trees.heads[tokens] = root - first + 1
        trees.deprels[tokens] = np.where(is_mark[tokens], self._numbers["punct"], self._numbers[relation])
        trees.heads[root], trees.deprels[root] = 0, root_relation


def _parts(sentences: Array) -> Array:
    """The sentences' bounds, with one more after each `LONGEST_PART` tokens."""
    counts = (np.diff(sentences) + (LONGEST_PART - 1)) // LONGEST_PART
    if counts.max(initial=0) < 2:
        return sentences
    places = ranges(np.zeros_like(counts), counts)
    return np.concatenate([sentences[:-1].repeat(counts) + LONGEST_PART * places, sentences[-1:]], dtype=np.int32)


class TreeVerbs:
    """A word with an auxiliary's tag is a main verb, unless the tree makes it an auxiliary or joins it to one."""

    needs, adds = ("tags", "trees"), ("main_verbs",)

    def __init__(self, tags: Sequence[Tag]) -> None:
        self._is_auxiliary = np.array([tag.upos == "AUX" for tag in tags])

    def __call__(self, annotation: Annotation) -> None:
        assert annotation.trees
        (heads, deprels, names), sentences = annotation.trees, annotation.observation.sentences
        tokens = np.flatnonzero(self._is_auxiliary.take(annotation.tags)).astype(np.int32)
        bases = [name.partition(":")[0] for name in names]
        is_conjunct = np.array([base == "conj" for base in bases])[deprels[tokens]] & (heads[tokens] > 0)
        above = sentences[sentences.searchsorted(tokens, "right") - 1] + heads[tokens] - 1
        deciding = deprels[np.where(is_conjunct, above, tokens)]
        annotation.main_verbs = tokens[np.array([base not in _OF_AUXILIARIES for base in bases])[deciding]]
