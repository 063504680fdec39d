"""DELAS and DELAC: lemmas with their inflection classes, expanded into all forms. See docs/inflection.md.

A class is looked for among the user's Unitex graphs, then our compound classes, then our paradigms.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from hybridtag.core.files import StrPath
from hybridtag.errors import LexiconError
from hybridtag.inflection.compound_classes import CompoundClasses
from hybridtag.inflection.delas_syntax import Lemma, Note, content_lines, parse_lemma
from hybridtag.inflection.graphs import InflectionGraphs
from hybridtag.inflection.listed_nouns import ListedNouns, NounList
from hybridtag.inflection.markers import NounMarkers
from hybridtag.inflection.multiflex import CompoundGraph, FeatureSystem, Unit, is_compound_graph
from hybridtag.inflection.operators import SimpleGraph
from hybridtag.inflection.paradigms import Paradigms, part_of_speech
from hybridtag.lexicon.entry import Entry
from hybridtag.lexicon.formats.dela import OnError, parse_lines
from hybridtag.text import fold

_UNIT = re.compile(r"[^\W\d_]+|.")
_COMPOUND_POS = {"NC": "N", "AC": "A", "ADVC": "ADV", "VC": "V"}
_NO_MARKERS = NounMarkers()


class DelasReader:
    """The files that one reader reads share its compiled graphs, and the nouns of their folders."""

    def __init__(self, family: str | None, inflection_dir: StrPath | None = None, encoding: str = "utf-8"):
        self._family, self._inflection_dir, self._encoding = family, inflection_dir, encoding
        self._graphs = UnitexInflection(inflection_dir, encoding) if inflection_dir is not None else None
        self._nouns = ListedNouns(family, encoding) if family else None

    def read(self, path: StrPath, on_error: OnError = None, markers: NounMarkers = _NO_MARKERS) -> Iterator[Entry]:
        """Every form of every lemma in a file. A bad line goes to `on_error`, or is raised."""
        graphs, nouns = self._graphs, self._nouns
        classes = OwnInflection(nouns.family, nouns.for_file(Path(path))) if nouns else None

        def inflect(line: str) -> list[Entry]:
            lemma = parse_lemma(line)
            if graphs and lemma.class_name in graphs.folder:
                return markers.mark(graphs.inflect(lemma))
            if classes and classes.has(lemma):
                return markers.mark(classes.inflect(lemma), classes.head(lemma))
            raise _unknown_class(lemma.class_name, self._family, self._inflection_dir)

        return parse_lines(content_lines(path, self._encoding), inflect, path, on_error)


def _unknown_class(name: str, family: str | None, inflection_dir: StrPath | None) -> LexiconError:
    if inflection_dir is not None:
        return LexiconError(f"unknown class {name}: put {name}.grf into {inflection_dir}")
    ours = "use one from docs/inflection.md" if family else "choose a language with -l"
    return LexiconError(f"unknown class {name}: {ours}, or name the folder of Unitex graphs with --inflection")


def _pos(lemma: Lemma) -> str:
    """`N600` and `NC_AXN` are nouns, and `AC-AXXXN` is an adjective."""
    pos = part_of_speech(lemma.class_name)
    return lemma.pos or _COMPOUND_POS.get(pos, pos)


def _by_form(pairs: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    grouped: dict[str, tuple[str, ...]] = {}
    for form, tag in pairs:
        tags = grouped.get(form, ())
        grouped[form] = tags if tag in tags or not tag else (*tags, tag)
    return grouped


class OwnInflection:
    """Inflection by the bundled classes, which gives MSDs."""

    def __init__(self, family: str, listed_nouns: Sequence[NounList]):
        self._paradigms = Paradigms.load(family)
        self._compounds = CompoundClasses(family, listed_nouns)

    def has(self, lemma: Lemma) -> bool:
        return lemma.class_name in self._paradigms or lemma.class_name in self._compounds

    def head(self, lemma: Lemma) -> str:
        return self._compounds.head(lemma)

    def inflect(self, lemma: Lemma) -> list[Entry]:
        text, markers = fold.latin(lemma.text), lemma.markers
        simple = lemma.class_name in self._paradigms and not (" " in text and lemma.class_name in self._compounds)
        if simple and lemma.notes:
            raise LexiconError(f"{lemma.class_name} is a class of simple words: leave out the brackets")
        if simple:
            forms = self._paradigms.inflect(text, lemma.class_name + "+NProp" * ("NProp" in markers))
        else:
            forms = self._compounds.inflect(lemma)
        if "Comp" not in markers and (" " in text or (not simple and "-" in text)):
            markers = ("Comp", *markers)
        pos = _pos(lemma)
        return [Entry(form, text, pos, markers, (), msds) for form, msds in _by_form(forms).items()]


class UnitexInflection:
    """Inflection by a folder of Unitex graphs, which gives DELA codes."""

    def __init__(self, folder: StrPath, encoding: str):
        self.folder = InflectionGraphs(folder, encoding)
        self._graphs: dict[str, SimpleGraph | CompoundGraph] = {}

    def inflect(self, lemma: Lemma) -> list[Entry]:
        graph, pos = self._graph(lemma.class_name), _pos(lemma)
        if not pos:
            raise LexiconError(f"{lemma.class_name} starts with no part of speech: write it as N({lemma.class_name})")
        if isinstance(graph, CompoundGraph):
            # As in a DELAF, = in a form stands for both a space and a hyphen.
            pairs = graph.inflect(self._units(lemma))
            forms = _by_form((form.replace("=", joint), code) for form, code in pairs for joint in " -")
            entries = [Entry(form, lemma.text, pos, lemma.markers, codes) for form, codes in forms.items()]
        elif lemma.notes:
            raise LexiconError(f"{lemma.class_name} is a graph for simple words: leave out the brackets")
        else:
            entries = [
                Entry(form.text, lemma.text, pos, tuple(dict.fromkeys(lemma.markers + form.markers)), form.codes)
                for form in graph.inflect(lemma.text)
            ]
        if not entries:
            raise LexiconError(f"the graph {lemma.class_name} gives '{lemma.text}' no form: check the class and codes")
        return entries

    @cached_property
    def _morphology(self) -> FeatureSystem:
        return FeatureSystem(self.folder.folder, self.folder.encoding)

    def _graph(self, name: str) -> SimpleGraph | CompoundGraph:
        if name not in self._graphs:
            paths = self.folder.paths(name)
            compound = is_compound_graph(paths)
            self._graphs[name] = CompoundGraph(paths, self._morphology) if compound else SimpleGraph(paths)
        return self._graphs[name]

    def _units(self, lemma: Lemma) -> list[Unit]:
        """The tokens of a compound. A note ends one, even inside a word: `Biały(...)stok(...)`."""
        units, start = [], 0
        for end in [*lemma.notes, len(lemma.text)]:
            units += [Unit(token, {}, []) for token in _UNIT.findall(lemma.text[start:end])]
            if end > start and end in lemma.notes:
                units[-1] = self._inflecting(units[-1].text, lemma.notes[end])
            start = end
        return units

    def _inflecting(self, word: str, note: Note) -> Unit:
        if note.class_name not in self.folder:
            raise _unknown_class(note.class_name, None, self.folder.folder)
        graph = self._graph(note.class_name)
        if not isinstance(graph, SimpleGraph) or not note.code:
            raise LexiconError(f"write '{word}' with its lemma, a simple word's graph and its code: (lemma.graph:code)")
        features = self._morphology.features
        forms = [(form.text, features(code)) for form in graph.inflect(note.lemma or word) for code in form.codes]
        return Unit(word, features(note.code), forms)
