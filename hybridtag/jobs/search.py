"""Searching a corpus: which documents are tagged first, and how the work is shared between processes.

Most documents are searched block by block, many blocks at a time. Plain text that needs no tags, and Unitex's tagged
text, are searched whole, since there a match may run over any number of sentences.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

import hybridtag
from hybridtag.build.sources import compile_sources
from hybridtag.core.arrays import bounds, pick
from hybridtag.core.batch import Batch, Block, join_tokens
from hybridtag.core.excerpts import select
from hybridtag.core.processes import processes
from hybridtag.core.resources import AUTO
from hybridtag.core.spans import packed
from hybridtag.formats.given_tags import GivenTags, given_tags
from hybridtag.formats.inputs import documents
from hybridtag.formats.passages import Passage
from hybridtag.grammar.compile.cascades import read_patterns, read_stages
from hybridtag.grammar.letters import AlphabetLetters, Letters
from hybridtag.grammar.locate.concordance import Document
from hybridtag.grammar.locate.locator import Locator, Search
from hybridtag.grammar.locate.selection import Located, leftmost
from hybridtag.grammar.locate.streaming import Window, locate
from hybridtag.grammar.locate.text_reader import Resources
from hybridtag.grammar.locate.token_reader import CutText, TaggedWord
from hybridtag.grammar.masks import Syntax
from hybridtag.jobs.steps import BATCH_SIZE
from hybridtag.languages import FAMILY, bundled_lexicon
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.formats.file_names import is_graph
from hybridtag.lexicon.store import Lexicon
from hybridtag.text.alphabets import TAG, Alphabet
from hybridtag.text.tokenizer import Tokenizer

_MAX_SENT = 2_000_000  # characters of a document that a worker is sent whole
_PART_COST = 40  # in characters
_SENTENCE_MARK = "{S}"


@dataclass(frozen=True)
class SearchOptions:
    grammar: str | None
    patterns: Sequence[str]  # in place of a grammar
    search: Search
    warn: Callable[[object], None]
    lexicons: Sequence[str] = ()  # and dictionary graphs
    morphemes: Sequence[str] = ()
    tagger_grammars: Sequence[str] = ()
    alphabet: str | None = None
    encoding: str = "utf-8"
    negation: str = "~"
    lenient: bool = False
    strict: bool = True  # a grammar that has only dead masks is an error
    disjoint: bool = False  # the leftmost match wins over those that overlap it
    needs_lemmas: bool = False
    context: int = 0  # characters to give around each block


class _SearchPart(NamedTuple):
    """A block with its context, or a whole document."""

    passage: Passage
    is_whole: bool
    before: str = ""
    after: str = ""
    lang: str = ""


class Searcher:
    """Can be pickled."""

    def __init__(self, options: SearchOptions) -> None:
        self.options = options
        self._graphs = [path for path in options.lexicons if is_graph(path)]
        self._locators: dict[str, Locator] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Searcher, (self.options,)

    def locator(self, lang: str) -> Locator:
        if lang not in self._locators:
            options, resources = self.options, self._resources(lang)
            syntax = Syntax(
                options.encoding, options.negation, resources.letters, options.warn if options.lenient else None
            )
            stages = (
                read_stages([options.grammar], syntax) if options.grammar else read_patterns(options.patterns, syntax)
            )
            self._locators[lang] = Locator(stages, syntax, resources, options.search, self._graphs)
            self._locators[lang].strict &= options.strict
        return self._locators[lang]

    def reads_whole(self, first: Passage) -> bool:
        """Whether the document that starts so is searched as one text."""
        options, text = self.options, first.block.text
        if options.alphabet or self._graphs:
            return True
        if "{" in text and first.block.tokens is None and any(tag[0] != _SENTENCE_MARK for tag in TAG.finditer(text)):
            return True
        return first.source is None and not (options.search.tagged or options.needs_lemmas)

    def stream(self, lang: str, chunks: Iterable[str]) -> Iterator[Window]:
        return locate(self.locator(lang), chunks, self.options.disjoint)

    def find(self, parts: Sequence[_SearchPart]) -> list[list[Window]]:
        """Blocks of one language that are alike in having tags are searched as one text."""
        windows: list[list[Window]] = [[] for _ in parts]
        groups = defaultdict[tuple[str, bool, int], list[tuple[int, GivenTags | None]]](list)
        for index, part in enumerate(parts):
            if part.is_whole:
                windows[index] = list(self.stream(part.lang, [part.passage.block.text]))
            else:
                given, crosses = given_tags(part.passage), self.locator(part.lang).scanner.recognizer.describer.sentence
                groups[part.lang, given is None, index if crosses else 0].append((index, given))
        for (lang, _, _), members in groups.items():
            waiting = iter(index for index, _ in members)
            blocks = [parts[index].passage.block for index, _ in members]
            for cut, count in self._cut_texts(lang, blocks, [given for _, given in members if given]):
                indices = [next(waiting) for _ in range(count)]
                for index, window in zip(
                    indices, self._windows(lang, cut, pick(parts, np.array(indices))), strict=True
                ):
                    windows[index] = [window]
        return windows

    def _cut_texts(self, lang: str, blocks: list[Block], given: list[GivenTags]) -> Iterator[tuple[CutText, int]]:
        """Runs of the blocks as one text each, with their number of blocks."""
        if given:
            yield _joined([block.text for block in blocks], given), len(blocks)
            return
        unmarked = [block._replace(text=_without_marks(block), lang=block.lang or lang) for block in blocks]
        if self.options.search.tagged or self.options.needs_lemmas:
            for batch, run in self._tagger.tag_runs(unmarked):
                text = "".join([block.text for block in blocks[: len(run)]])
                yield _tagged(text, select(batch, run)), len(run)
                blocks = blocks[len(run) :]
        else:
            tokenizer, texts = self.locator(lang).resources.tokenizer, [block.text for block in unmarked]
            assert tokenizer
            if any(block.tokens for block in blocks):
                tokens, _ = join_tokens(texts, [block.tokens or tokenizer.cut(block.text) for block in unmarked])
            else:
                tokens, _ = tokenizer.cut_blocks(texts)
            yield CutText("".join([block.text for block in blocks]), tokens), len(blocks)

    def _windows(self, lang: str, cut: CutText, parts: Sequence[_SearchPart]) -> Iterator[Window]:
        locator, options = self.locator(lang), self.options
        matches = locator.find(cut.text, given=cut if options.search.tagged else cut._replace(word=None))
        matches = leftmost(matches) if options.disjoint or locator.is_disjoint else matches
        lemmas = _lemmas(cut, matches) if options.needs_lemmas else []
        offsets = bounds([len(part.passage.block.text) for part in parts])
        edges = np.searchsorted([match.start for match in matches], offsets).tolist()
        for (passage, _, before, after, _), offset, (first, last) in zip(
            parts, offsets.tolist(), pairwise(edges), strict=False
        ):
            shift, text = len(before) - offset, before + passage.block.text
            own = [Located(start + shift, end + shift, output) for start, end, output in matches[first:last]]
            yield Window(text + after, passage.offset - len(before), len(before), len(text), own, lemmas[first:last])

    @cached_property
    def _tagger(self) -> "hybridtag.Tagger":
        options = self.options
        return hybridtag.load(
            AUTO, lexicons=options.lexicons, grammars=options.tagger_grammars, encoding=options.encoding
        )

    def _resources(self, lang: str) -> Resources:
        options = self.options
        family = None if options.alphabet else FAMILY[lang]

        def compiled(paths: Iterable[str]) -> list[Lexicon]:
            return [compile_sources([path], family, encoding=options.encoding, on_error=options.warn) for path in paths]

        bundled = None if options.alphabet else Lexicon.open(bundled_lexicon(lang))
        dictionaries = Dictionaries(bundled, compiled(path for path in options.lexicons if not is_graph(path)), family)
        morphemes = Dictionaries(None, compiled(options.morphemes), family) if options.morphemes else dictionaries
        if options.alphabet:
            letters = AlphabetLetters(Alphabet.read(options.alphabet, options.encoding))
            return Resources(letters, None, dictionaries, morphemes)
        return Resources(Letters(), Tokenizer(family, lang), dictionaries, morphemes)


class CorpusSearch(ExitStack):
    """Gives the documents in their order, with any number of workers. Leaving its `with` block ends the workers."""

    def __init__(self, searcher: Searcher, identify: Callable[[Sequence[Passage]], list[str]], jobs: int) -> None:
        """`identify` gives the languages of the documents that start with some passages."""
        super().__init__()
        self._searcher, self._identify = searcher, identify
        self._jobs = 1 if searcher.options.alphabet else jobs  # there, `<!DIC>` depends on the documents before
        self._start: Callable[[Sequence[_SearchPart]], Callable[[], list[list[Window]]]] | None = None
        self._lang, self._tasks, self._has_match = "", 0, False

    def documents(self, passages: Iterable[Passage]) -> Iterator[Document]:
        count = 0

        def number(item: tuple[Passage, Iterable[Window]]) -> tuple[int, str]:
            nonlocal count
            return (count := count + item[0].first), item[0].document

        for (_, name), group in groupby(self._results(passages), number):
            yield Document(name, self._noted(window for _, windows in group for window in windows))

    def explain(self) -> None:
        """If a search of tagged text found nothing, warn of the masks and labels that may be the cause."""
        if self._lang and self._searcher.options.search.tagged and not self._has_match:
            self._searcher.locator(self._lang).warn_of_dead_tests()

    def _noted(self, windows: Iterable[Window]) -> Iterator[Window]:
        for window in windows:
            self._has_match |= bool(window.matches)
            yield window

    def _results(self, passages: Iterable[Passage]) -> Iterator[tuple[Passage, Iterable[Window]]]:
        running = deque[tuple[list[_SearchPart], Callable[[], list[list[Window]]]]]()

        def finished(keep: int) -> Iterator[tuple[Passage, Iterable[Window]]]:
            while len(running) > keep:
                parts, wait = running.popleft()
                yield from zip([part.passage for part in parts], wait(), strict=True)

        for step in self._steps(passages):
            if isinstance(step, list):
                parts = self._with_languages(step)
                running.append((parts, self._run(parts)))
                yield from finished(2 * (self._jobs - 1))
            else:
                yield from finished(0)
                first = next(step)
                (self._lang,) = self._identify([first])
                yield first, self._searcher.stream(self._lang, (each.block.text for each in chain([first], step)))
        yield from finished(0)

    def _steps(self, passages: Iterable[Passage]) -> Iterator[list[_SearchPart] | Iterator[Passage]]:
        """Batches of parts, and the documents that this process searches as it reads them."""
        batch, size = list[_SearchPart](), 0
        for item in chain.from_iterable(map(self._parts, documents(passages))):
            if isinstance(item, _SearchPart):
                batch.append(item)
                size += len(item.passage.block.text) + _PART_COST
            if batch and (size > BATCH_SIZE or not isinstance(item, _SearchPart)):
                yield batch
                batch, size = [], 0
            if not isinstance(item, _SearchPart):
                yield item
        if batch:
            yield batch

    def _parts(self, document: Iterator[Passage]) -> Iterator[_SearchPart | Iterator[Passage]]:
        first, context = next(document), self._searcher.options.context
        if not self._searcher.reads_whole(first):
            before = ""
            for passage, following in pairwise(chain([first], document, [None])):
                assert passage
                yield _SearchPart(passage, False, before, following.block.text[:context] if following else "")
                before = (before + passage.block.text[-context:])[-context:] if context else ""
            return
        start, size = [first], len(first.block.text)
        while self._jobs > 1 and size < _MAX_SENT:
            if (following := next(document, None)) is None:
                text = "".join([each.block.text for each in start])
                yield _SearchPart(first._replace(block=Block(text), source=None), True)
                return
            start.append(following)
            size += len(following.block.text)
        yield chain(start, document)

    def _with_languages(self, parts: list[_SearchPart]) -> list[_SearchPart]:
        langs, result = iter(self._identify([part.passage for part in parts if part.passage.first])), []
        for part in parts:
            self._lang = next(langs) if part.passage.first else self._lang
            result.append(part._replace(lang=self._lang))
        return result

    def _run(self, parts: list[_SearchPart]) -> Callable[[], list[list[Window]]]:
        """The first batch is searched here, so that the workers are forked with the model and kernels loaded."""
        self._tasks += 1
        if self._jobs == 1 or self._tasks == 1:
            windows = self._searcher.find(parts)
            return lambda: windows
        self._start = self._start or self.enter_context(processes(self._jobs, self._searcher, Searcher.find))
        return self._start(parts)


def _without_marks(block: Block) -> str:
    """To the tokeniser, Unitex's sentence mark is a blank line."""
    return block.text if block.tokens else block.text.replace(_SENTENCE_MARK, "\n\n ")


def _tagged(text: str, batch: Batch) -> CutText:
    (rows, word), words = np.unique(batch.word, return_inverse=True), batch.words
    tags = [words.tags[tag].msd for tag in pick(words.tag, rows)]
    readings = list(zip(pick(words.form, rows), pick(words.lemma, rows), tags, strict=True))
    return CutText(text, batch.tokens, word, readings, batch.entities)


def _joined(texts: Sequence[str], given: Sequence[GivenTags]) -> CutText:
    """A word without a lemma, such as a TEI `<pc>`, is its own."""
    text, (tokens, _) = "".join(texts), join_tokens(texts, [each.tokens for each in given])
    forms = [text[start:end] for start, end in zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True)]
    lemmas, tags = chain(*(each.lemmas for each in given)), chain(*(each.tags for each in given))
    numbers: dict[TaggedWord, int] = {}
    word = np.array(
        [numbers.setdefault(each, len(numbers)) for each in zip(forms, lemmas, tags, strict=True)], np.int32
    )
    words = [(form, form if lemma in ("", "_") else lemma, tag) for form, lemma, tag in numbers]
    firsts = bounds([len(each.lemmas) for each in given]).tolist()
    entities = [
        (first + start, first + end, label)
        for first, each in zip(firsts, given, strict=False)
        for start, end, label in each.entities
    ]
    return CutText(text, tokens, word, words, packed(entities))


def _lemmas(cut: CutText, matches: Sequence[Located]) -> list[str]:
    """Those of each match's tokens, with spaces between them."""
    assert cut.word is not None
    lemmas = pick([lemma for _, lemma, _ in cut.words], cut.word)
    firsts = cut.tokens.ends.searchsorted([match.start for match in matches], "right").tolist()
    ends = cut.tokens.starts.searchsorted([match.end for match in matches]).tolist()
    return [" ".join(lemmas[first:end]) for first, end in zip(firsts, ends, strict=True)]
