"""From a recipe's corpora and silver text to observed folds, and to what the model keeps about single words.

Cross-fitting: each fold is seen as new text would be, through counts and a dictionary that owe it nothing. The corpora
make `recipe.folds` folds, and each shard of silver text is one more.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from hybridtag.build.sources import compile_sources
from hybridtag.core.archive import checksum_of
from hybridtag.core.batch import Tag
from hybridtag.crf.weights import Weights
from hybridtag.languages import BUNDLED, GENERAL
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.store import Lexicon
from hybridtag.pipeline import recognizers
from hybridtag.training.checkpoints import Checkpoints
from hybridtag.training.data import completion, silver
from hybridtag.training.data.clusters import word_paths, word_usage
from hybridtag.training.data.copies import Slurrer, bare_copies, headline_copies, slurred_copies
from hybridtag.training.data.corpora import CorpusPassage, read_passages
from hybridtag.training.data.counts import FoldCounts, Gazetteers, TagTables, count_marks, count_names, count_tags
from hybridtag.training.data.folds import Fold
from hybridtag.training.data.hiding import HidingDictionaries, lemmas_of, new_names
from hybridtag.training.data.prose import COPIED
from hybridtag.training.data.shards import Shard
from hybridtag.training.learners.guesser import WordExamples, corpus_words, train_guesser, words_of_rare_tags
from hybridtag.training.learners.tagset import collect_tags
from hybridtag.training.recipe import Recipe
from hybridtag.words.analyser import Analyser
from hybridtag.words.guesser import Guesser
from hybridtag.words.vocabulary import Clusters, Vocabulary
from hybridtag.words.word_types import WordTypes

log = logging.getLogger(__name__)


@dataclass
class Survey:
    """What a first reading of all folds finds."""

    tags: FoldCounts[tuple[str, bool, int]] = field(default_factory=FoldCounts)
    names: FoldCounts[tuple[str, int]] = field(default_factory=FoldCounts)
    forms: FoldCounts[tuple[str, int]] = field(default_factory=FoldCounts)  # as written, with their tags
    lone_lemmas: dict[str, int] = field(default_factory=dict)  # the only fold that may have each, or -1 for several
    silver_tokens: Counter[str] = field(default_factory=Counter)  # by file
    folds: int = 0


class Preparation:
    """Each step runs once, when its result is first needed. `data` is the folder that the recipe's paths start at."""

    def __init__(self, recipe: Recipe, data: Path, checkpoints: Checkpoints) -> None:
        self.recipe, self.data, self.checkpoints = recipe, data, checkpoints
        log.info("Reading the corpora")
        self.passages = read_passages(recipe, data)
        self.sentences = [sentence for passage in self.passages for sentence in passage.sentences]
        self._slurrer = Slurrer(self.sentences, recipe.seed)
        copies = slurred_copies(self.passages, self._slurrer)
        copies += headline_copies(self.passages, recipe.headline_copies, recipe.seed)
        self.passages += bare_copies(self.passages, recipe.bare_copies, recipe.seed) + copies
        folds = ([each for each in self.passages if each.fold == number] for number in range(recipe.folds))
        self._gold = [passages for passages in folds if passages]

    @cached_property
    def lexicon(self) -> Lexicon | None:
        if not self.recipe.lexicon:
            return None
        log.info("Compiling the dictionaries and grammars")
        return compile_sources([Path(each) for each in self.recipe.lexicon], self.recipe.family)

    @property
    def feature_lexicon(self) -> Lexicon | None:
        return self.lexicon if self.recipe.lexicon_features else None

    @cached_property
    def dictionaries(self) -> Dictionaries:
        return Dictionaries(self.feature_lexicon, [], self.recipe.family)

    @cached_property
    def tags(self) -> list[Tag]:
        # Only the factored CRF can score a tag that it never saw.
        is_factored = self.recipe.morphology.trainer == "factored" and not (self.recipe.bilstm or self.recipe.labeller)
        whole = is_factored and (self.feature_lexicon is not None or bool(self.recipe.silver))
        return collect_tags(self.sentences, self.recipe.family, whole=whole)

    @cached_property
    def paths(self) -> dict[str, str]:
        recipe = self.recipe
        depends = (recipe.clusters, recipe.sample, recipe.mixing.held_back, bool(recipe.bare_copies), self._files)
        return self.checkpoints.step("clusters", depends, partial(word_paths, recipe, self.sentences, self.data))

    @cached_property
    def survey(self) -> Survey:
        return self.checkpoints.step("counts", self._text, self._survey)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The finished model's."""
        return Vocabulary(self._tag_tables.table(), self._clusters, self._gazetteers.table())

    @cached_property
    def guesser(self) -> Weights:
        guesser = self.checkpoints.step("guesser", self.fingerprint, partial(self._train_guesser, range(0)))
        if self.recipe.guesser.groups <= 1:
            vars(self).pop("_guesser_words", None)  # no other guesser needs them, and they are large
        return guesser

    @cached_property
    def folds(self) -> list[Fold]:
        """Those of the corpora. A guesser is surer of the words that it was trained on, so none shows them those."""
        count, folds = len(self._gold), dict[int, Fold]()
        for first in range(groups := max(min(self.recipe.guesser.groups, count), 1)):
            members = range(first, count, groups)
            guesser = Guesser(self._train_guesser(without=members) if groups > 1 else self.guesser)
            folds |= {n: Fold.of(self._gold[n], WordTypes(self._analyser_of(n), guesser)) for n in members}
        return [folds[number] for number in range(count)]

    @cached_property
    def silver_shards(self) -> list[Shard]:
        numbers = range(len(self._gold), self.survey.folds)
        paths = [self.checkpoints.path(f"shard-{number}", self.fingerprint) for number in numbers]
        if not all(path.exists() for path in paths):
            guesser = Guesser(self.guesser)
            for number, path, passages in zip(numbers, paths, self._silver(), strict=True):
                if not path.exists():
                    log.info("Observing silver text: %s, shard %d", passages[0].corpus.name, number - numbers.start + 1)
                    self.complete_from_lexicon(passages)
                    fold = Fold.of(self._respelled(passages, number), WordTypes(self._analyser_of(number), guesser))
                    completion.add_unit_features(fold, self.recipe.strategy)
                    Shard.of(fold, self.tags, is_silver=True).save(path)
        return [Shard.load(path) for path in paths]

    def observe(self, passages: list[CorpusPassage]) -> Fold:
        """As the finished model will see text."""
        return Fold.of(passages, WordTypes(self._whole, Guesser(self.guesser)))

    def complete_from_lexicon(self, passages: Sequence[CorpusPassage]) -> None:
        if self.lexicon is not None and self.recipe.units.complete:
            originals = [each for each in passages if not each.is_copy]
            completion.complete_from_lexicon(Fold.of(originals, self._completing_types()))

    @cached_property
    def fingerprint(self) -> object:
        """All that the shards depend on."""
        recipe = self.recipe
        settings = (recipe.clusters, recipe.guesser, recipe.hide, recipe.strategy, recipe.units.complete)
        return self._text, settings, recipe.mixing.familiar

    @cached_property
    def _files(self) -> object:
        trained_on = [each.train for each in (*self.recipe.corpus, *self.recipe.silver)]
        texts = [path for path in self.recipe.files() if path not in {each.dev for each in self.recipe.corpus}]
        if self.recipe.language not in (GENERAL, *BUNDLED.values()):
            trained_on.append(repr(self.recipe.language.table()))
        return trained_on, [(status.st_size, status.st_mtime_ns) for status in ((self.data / p).stat() for p in texts)]

    @cached_property
    def _text(self) -> object:
        """All that the survey depends on."""
        recipe, mixing = self.recipe, self.recipe.mixing
        lexicon = self.lexicon and [checksum_of(each) for each in (self.lexicon.tables, *self.lexicon.extras.values())]
        reading = (
            recipe.family,
            recipe.entity_types,
            recipe.folds,
            recipe.sample,
            recipe.seed,
            recipe.lexicon_features,
        )
        copies = (recipe.bare_copies, recipe.headline_copies, mixing.held_back, mixing.shard_tokens, mixing.min_count)
        return recipe.corpus, recipe.silver, recipe.varieties, self._files, lexicon, reading, copies

    def _silver(self) -> Iterator[list[CorpusPassage]]:
        return silver.read_shards(self.recipe, self.data, self.dictionaries)

    def _respelled(self, passages: list[CorpusPassage], number: int) -> list[CorpusPassage]:
        return silver.respelled(passages, self.recipe, self._slurrer, self.recipe.seed + number)

    def _survey(self) -> Survey:
        survey = Survey()

        def add(passages: list[CorpusPassage], as_written: list[CorpusPassage], weight: int) -> None:
            survey.tags.add(count_tags(passages, self.tags), weight)
            survey.names.add(count_names(passages), weight)
            survey.forms.add(corpus_words(as_written, self.tags))
            for lemma in lemmas_of(passages, self.dictionaries):
                survey.lone_lemmas[lemma] = -1 if lemma in survey.lone_lemmas else survey.folds
            survey.folds += 1

        for passages in self._gold:
            add(passages, passages, self._min_count)
        for passages in self._silver():
            log.info("Counting silver text: %s", passages[0].corpus.name)
            read = (s for each in passages for s in each.sentences if COPIED not in s.automatic)
            survey.silver_tokens[passages[0].corpus.name] += sum(map(len, read))
            add(passages, self._respelled(passages, survey.folds), 1)
        survey.tags.add(count_marks(self.tags if self.recipe.family else []), self._min_count)
        return survey

    @property
    def _min_count(self) -> int:
        """A token of the corpora counts so often, and so is always kept."""
        return self.recipe.mixing.min_count if self.recipe.silver else 1

    @cached_property
    def _tag_tables(self) -> TagTables:
        familiar = self.recipe.mixing.familiar if self.recipe.silver else 1
        return TagTables(
            self.survey.tags, self.recipe.language.vowels, bool(self.recipe.bare_copies), self._min_count, familiar
        )

    @cached_property
    def _gazetteers(self) -> Gazetteers:
        return Gazetteers(self.survey.names, self.recipe.language.vowels, self._min_count)

    @cached_property
    def _clusters(self) -> Clusters:
        return Clusters.build(self.paths, word_usage(self.recipe))

    @cached_property
    def _whole(self) -> Analyser:
        return self._analyser(self.vocabulary, self.dictionaries)

    def _completing_types(self) -> WordTypes:
        """With the whole lexicon, even where the model is not to carry it."""
        dictionaries = Dictionaries(self.lexicon, [], self.recipe.family)
        analyser = self._whole if self.recipe.lexicon_features else self._analyser(self.vocabulary, dictionaries)
        return WordTypes(analyser, Guesser(self.guesser))

    def _analyser_of(self, fold: int) -> Analyser:
        """One that has not learned from this fold."""
        recipe, salt = self.recipe, self.recipe.seed + fold
        rare = {lemma for lemma, own in self.survey.lone_lemmas.items() if own == fold}
        hidden = partial(new_names, recipe.hide, salt)
        vocabulary = Vocabulary(
            self._tag_tables.table(fold, hidden), self._clusters, self._gazetteers.table(fold, hidden)
        )
        return self._analyser(
            vocabulary, HidingDictionaries(self.feature_lexicon, recipe.family, rare, recipe.hide, salt)
        )

    def _analyser(self, vocabulary: Vocabulary, dictionaries: Dictionaries) -> Analyser:
        grammars = recognizers([dictionaries.bundled], dictionaries)
        return Analyser(self.recipe.language, self.tags, vocabulary, dictionaries, grammars)

    def _train_guesser(self, without: range) -> Weights:
        words = [each for number, each in enumerate(self._guesser_words) if number not in without]
        log.info("Training a guesser")
        with threadpool_limits(1, "blas"):  # its rounding depends on the number of threads
            return train_guesser(words, self.tags, self.recipe.guesser, self.recipe.seed)

    @cached_property
    def _guesser_words(self) -> list[WordExamples]:
        """Those of each fold, and then the dictionary's."""
        options, survey, forms = self.recipe.guesser, self.survey, list(self.survey.forms.entries)
        words = [
            WordExamples.of(survey.forms.of_fold(n, forms), self._analyser_of(n), options) for n in range(survey.folds)
        ]
        listed = words_of_rare_tags(list(self.paths), self.dictionaries, survey.tags.entries, self.tags)
        listed |= {(mark, tag): 1 for mark, _, tag in count_marks(self.tags if self.recipe.family else [])}
        return [*words, WordExamples.of(listed, self._whole, options)]
