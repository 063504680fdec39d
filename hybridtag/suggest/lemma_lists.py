"""The lines of DELAS files, as examples for the classifier and as claims to check against a corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from hybridtag.core.files import StrPath
from hybridtag.core.resources import LEXICONS
from hybridtag.errors import LexiconError
from hybridtag.inflection.delas import OwnInflection
from hybridtag.inflection.delas_syntax import Lemma, content_lines, parse_lemma
from hybridtag.inflection.listed_nouns import ListedNouns
from hybridtag.inflection.paradigms import Paradigms, part_of_speech
from hybridtag.lexicon.entry import Entry
from hybridtag.suggest.classifier import Hypothesis

DIALECTS = ("Ek", "Ijk")
OPEN_CLASSES = ("N", "A", "V", "ADV")
_PRODUCTIVE = 5  # lemmas that a class must have to be proposed


def read_lines(paths: Iterable[StrPath], encoding: str = "utf-8") -> list[Lemma]:
    return [parse_lemma(line) for path in paths for _, line in content_lines(path, encoding)]


def bundled_lines(family: str) -> list[Lemma]:
    return read_lines(sorted((LEXICONS / family).glob("*.delas")))


def written(lemma: Lemma) -> str:
    return "+".join([f"{lemma.text},{lemma.class_name}", *lemma.markers])


def dialects(lines: Iterable[Lemma]) -> dict[str, str]:
    """The marker of each lemma that belongs to one dialect in all its lines."""
    found = defaultdict(set)
    for line in lines:
        found[line.text].add(next((marker for marker in line.markers if marker in DIALECTS), ""))
    return {lemma: marker for lemma, (marker, *others) in found.items() if marker and not others}


def is_open(line: Lemma, paradigms: Paradigms) -> bool:
    return part_of_speech(line.class_name) in OPEN_CLASSES and line.class_name in paradigms and " " not in line.text


def productive(lines: Iterable[Lemma]) -> list[Hypothesis]:
    examples = [(line.text, line.class_name) for line in lines]
    sizes = Counter(class_name for _, class_name in examples)
    return [(lemma, class_name) for lemma, class_name in examples if sizes[class_name] >= _PRODUCTIVE]


def try_build(line: str, family: str) -> list[Entry]:
    """The entries of a line, or none if `build-lex` would refuse it."""
    try:
        return _inflection(family).inflect(parse_lemma(line))
    except LexiconError:
        return []


@cache
def _inflection(family: str) -> OwnInflection:
    bundled = min((LEXICONS / family).glob("*.delas"))
    return OwnInflection(family, ListedNouns(family, "utf-8").for_file(bundled))
