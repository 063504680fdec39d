"""Whether an existing file is what a command wrote, so that repeating the command may replace it."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from hybridtag import formats
from hybridtag.core.files import STDIN, peek
from hybridtag.core.stamps import has_stamp
from hybridtag.errors import InputError
from hybridtag.formats import detection

IsOwn = Callable[[Path], bool]

_START_BYTES = 1 << 16
_HEADER_BYTES = 1 << 22  # our mark in a TEI file comes after the editors' part of its header
_WORD = re.compile(r"[^\W\d]+")
_FIELD = r"(?:[^,./\\\t\n]|\\.)"


def starts_with(pattern: str, size: int = _START_BYTES) -> IsOwn:
    return lambda path: re.match(pattern, _start(path, size)) is not None


def has_lines(pattern: str) -> IsOwn:
    def is_own(path: Path) -> bool:
        lines = _start(path).split("\n")
        return all(re.fullmatch(pattern, line) for line in lines[:-1] or lines)

    return is_own


def any_of(*tests: IsOwn) -> IsOwn:
    return lambda path: any(test(path) for test in tests)


def _archive(kind: str) -> IsOwn:
    return starts_with(rf'(?s).HYBTAG\n.{{0,8}}\{{"kind":"{kind}"')


def _detected(kind: str) -> IsOwn:
    return lambda path: detection.detect(_start(path)) == kind


LEXICON = _archive("lexicon")
EMBEDDINGS = any_of(_archive("set of embeddings"), starts_with(r"\d+ \d+\n(?:\S+ -?\d|$)"))
CLUSTERS = has_lines(r"[01]+\t[^\t]+\t\d+")
DELAF = has_lines(rf"/ (?:priority: \w+|dlf|dlc|err)|/[^ /].*|{_FIELD}+,(?! ){_FIELD}*\.\w(?:[^/\\\t]|\\.)*")
SUGGESTIONS = has_lines(r"/ (Unknown words|Likely compounds|Names of several words|Doubts)|.* / \d+: .*")
READINGS = has_lines(r"(?:[^\t]*\t){3}(?:bundled|guessed|not found|[^\t]*[./])[^\t]*\t[^\t]*\t(?:_|[^\t]*,[^\t]*)")
SCORES = starts_with(r'\{\n  "(?:tokens|sentences|accuracy)":|== .*\n\n[A-Z].*\n  ')
REPORT_PAGE = starts_with(r"(?is)<!DOCTYPE html>.{0,5000}\.matrix thead th")
_MATCHES = any_of(
    starts_with(r"start\tend\ttext\toutput\b"),
    starts_with(r"(?s)<!DOCTYPE html>.{0,2000}<th>Before</th><th>Match</th>"),
    starts_with(r"<matches>|(?![^\n]*xmlns)(?s:.*)<csc><form>"),
)
_TAGGED = any_of(
    _detected("conllu"),
    starts_with(r"(?:<[^\n]*\n|\n)*+[^\t\n]+(?:\t[^\t\n]*){4}(?:\t(?:O|[BI]-[^\t\n]+)){2}"),  # vertical
    starts_with(r'\{.*"sentences":\[(?:\]|\{"start":)', _HEADER_BYTES),
    starts_with(r'(?s)<!DOCTYPE html>.{0,500}<div class="hybridtag">'),
    starts_with(r'(?s)\s*<.*?(?:ident="hybridtag"|resp="#hybridtag"| pos="\w+" msd="[^"=]+")', _HEADER_BYTES),
    starts_with(r'\{"id":"(?:[^"\\]|\\.)*+",(?:"lang":"\w+",)?"text":"(?:[^"\\]|\\.)*+\\?$', _HEADER_BYTES),
    starts_with(r"(?:[^\s{]*\s?\{(?:[^{}\\]|\\.)+\}[^\w{]*)+?\{S\}\n"),
    starts_with("doc,start,end,text,type,lemma,entity,value\n"),
    has_lines(r"\S+/[^\s/]+(?: \S+/[^\s/]+)*"),
)


def tagged(source: str, encoding: str, to: str) -> IsOwn:
    """The output of `tag`, in any format, where `source` is the first input."""

    def is_respelled(path: Path) -> bool:
        return _bare(_start(path, _HEADER_BYTES)) == _bare(_start(source, _HEADER_BYTES, encoding))

    return any_of(is_respelled, _TAGGED) if to == "text" else _TAGGED


def _bare(text: str) -> str:
    """The start of a text without its diacritics. Replacing a text that differs only in these loses no word."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("đ", "d").replace("dj", "d"))
    return re.sub("[\u0300-\u036f]", "", letters)[: _HEADER_BYTES // 4]


def matches(to: str, source: str, encoding: str) -> IsOwn:
    """The output of `locate`. A rewritten text is known by the words that it shares with its source."""

    def is_rewritten(path: Path) -> bool:
        words = set(_WORD.findall(_start(source, 2000, encoding)))
        return 2 * len(words.intersection(_WORD.findall(_start(path)))) > len(words)

    concordance = has_lines(r"(?:[^\t]*\t)?[^\t]*\t[^\t]+\t[^\t]*")

    def is_concordance(path: Path) -> bool:
        # A table of words has three columns too, but no context of several words.
        return concordance(path) and bool(re.match(r"(?:[^\t\n]*\t)?[^\t\n]* [^\t\n]*\t|\t", _start(path)))

    return any_of(_MATCHES, is_rewritten if to in ("text", "xml") else is_concordance)


def is_unedited(path: Path) -> bool:
    """Corrections by hand must not be lost. A compiled file can have none."""
    return has_stamp(path) or _archive('[^"]+')(path)


def is_no_source(path: Path) -> bool:
    """An empty file, or a few bare words under the name of a marked-up format, holds nothing that we could read."""
    start = _start(path)
    is_marked_up = formats.output_format(path) not in (None, "vertical", "unitex", "entities")
    return not start or (is_marked_up and re.fullmatch(r"[\w .]{1,80}\n?", start) is not None)


def _start(path: Path | str, size: int = _START_BYTES, encoding: str = "utf-8") -> str:
    try:
        return peek(path if path == STDIN else Path(path), encoding, size).replace("\r\n", "\n")
    except InputError:
        return "\0"
