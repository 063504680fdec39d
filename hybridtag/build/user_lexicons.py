"""A user's dictionaries and grammars, compiled for each family of languages that a tagger meets."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from hybridtag.errors import GrammarError, InputError, LexiconError
from hybridtag.lexicon.store import Lexicon

log = logging.getLogger(__name__)

_GRAPH_AS_DICTIONARY = (
    "only `locate` reads a graph as a dictionary: save the outputs of `hybridtag locate GRAPH TEXT --to tsv` "
    "as a .dic for --lexicon, or give the graph to --grammar to make entities of its matches"
)


class UserLexicons:
    """A source that one family's tags or classes cannot read, such as a table of Slovene MSDs, serves the others."""

    def __init__(self, lexicons: Sequence[Path], grammars: Sequence[Path], encoding: str) -> None:
        # Grammars are compiled together, since they make one cascade.
        self._groups = [paths for paths in [*((path,) for path in lexicons), tuple(grammars)] if paths]
        self._lexicons, self._encoding = lexicons, encoding
        self._compiled: dict[tuple[int, str | None], Lexicon | LexiconError | GrammarError] = {}

    def check(self, families: Iterable[str | None]) -> list[Lexicon]:
        """Each source as the first of these families reads it. One that none of them can read is refused."""
        if self._lexicons:
            from hybridtag.lexicon.formats.source_files import graphs_among

            for graph in graphs_among(self._lexicons):
                raise InputError(_GRAPH_AS_DICTIONARY, graph)
        families = list(dict.fromkeys(families))
        lexicons = []
        for group in range(len(self._groups)):
            results = (self._compile(group, family) for family in families)
            result = next((each for each in results if isinstance(each, Lexicon)), self._compile(group, families[0]))
            if isinstance(result, Exception):
                raise result
            lexicons.append(result)
        return lexicons

    def of(self, family: str | None) -> list[Lexicon]:
        results = [self._compile(group, family) for group in range(len(self._groups))]
        for error in results:
            if isinstance(error, Exception):
                log.warning("Warning: not used for the documents in %s: %s", family, error)
        return [each for each in results if isinstance(each, Lexicon)]

    def _compile(self, group: int, family: str | None) -> Lexicon | LexiconError | GrammarError:
        from hybridtag.build.sources import compile_sources

        if (group, family) not in self._compiled:
            try:
                self._compiled[group, family] = compile_sources(self._groups[group], family, encoding=self._encoding)
            except (LexiconError, GrammarError) as error:
                self._compiled[group, family] = error
        return self._compiled[group, family]
