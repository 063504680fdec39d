"""The lines of DELAF and DELACF dictionaries: `form,lemma.POS+Marker:code:code/comment`."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from hybridtag.core.files import StrPath
from hybridtag.errors import LexiconError
from hybridtag.lexicon.entry import Entry
from hybridtag.lexicon.formats.spreadsheets import BLANKS, dela_line, strip_end, tidy

GrammaticalCodes = tuple[str, tuple[str, ...], tuple[str, ...]]  # part of speech, markers, codes
OnError = Callable[[LexiconError], None] | None

MAX_FORM = 1000  # characters in a form or lemma

_LINE = re.compile(r"([^,\\]*+(?:\\.[^,\\]*+)*+),([^.\\]*+(?:\\.[^.\\]*+)*+)\.(.*)")
_PLAIN_LINE = re.compile(r"(\w++(?:[ -]\w++)*+),(\w++(?:[ -]\w++)*+)?\.(.*\w)")  # as most are: it needs no cleaning
_BEFORE_COMMENT = re.compile(r"(?:[^/\\]|\\.)*+")
_FIELD = re.compile(r"([+:])((?:[^+:\\]|\\.)*+)")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPE_OR_JOINT = re.compile(r"\\(.)|=")
_WORD_SPECIAL = re.compile(rf"[\\,.=]|^[/{BLANKS}]|^#(?= )")
_GRAMMAR_SPECIAL = re.compile(r"[\\+:/,.]")
_NAME_SPECIAL = re.compile(r'[;"]|(?<!^)\s(?!$)')
_CONTROL = re.compile("[\0-\x1f\ud800-\udfff]")
_BLANKS_AT_SIGN = re.compile(rf"(\\.)|(?<![{BLANKS}])[{BLANKS}]*+([+:])[{BLANKS}]*+")
_NOT_IN_NAME = re.compile(r'[\s,;"]')

_ASCII_LETTERS = {"cx": "ć", "cy": "č", "sx": "š", "zx": "ž", "dx": "đ", "dy": "dž", "lx": "lj", "nx": "nj"}
_ASCII_LETTER = re.compile("|".join(_ASCII_LETTERS), re.IGNORECASE | re.ASCII)


def parse_lines(
    lines: Iterable[tuple[int, str]], parse: Callable[[str], list[Entry]], path: StrPath, on_error: OnError
) -> Iterator[Entry]:
    """Parse numbered lines, giving each error its place."""
    for number, line in lines:
        try:
            entries = parse(line)
        except LexiconError as cause:
            error = LexiconError(str(cause), path, number)
            if on_error is None:
                raise error from cause
            on_error(error)
        else:
            yield from entries


def parse_line(line: str) -> list[Entry]:
    """No entry for a comment or a blank line, two where `=` stands for a space or a hyphen, else one."""
    if len(line) <= MAX_FORM and (plain := _PLAIN_LINE.fullmatch(line)):
        return [Entry(plain[1], plain[2] or plain[1], *parse_grammar(plain[3]))]
    line = dela_line(line)
    fields = _LINE.fullmatch(line)
    if not line or line.startswith(("/", "# ")) or (line[0] == "#" and not fields):
        return []
    if not fields:
        raise LexiconError("expected form,lemma.POS:code, such as kuće,kuća.N:fs2q: a comma or the dot is missing")
    form, lemma = fields[1], fields[2] if fields[2].strip() else fields[1]
    if "," in lemma and "," in _ESCAPE.sub("", lemma) and not fields[3].lstrip()[:1].isalpha():
        raise LexiconError("this is a table's row among DELAF lines: write form,lemma.POS:code, or move it to a .csv")
    grammar = parse_grammar(fields[3])
    if "=" not in form and "=" not in lemma:
        form, lemma = checked_words(unescape(form), unescape(lemma))
        return [Entry(form, lemma, *grammar)]
    spellings = dict.fromkeys(checked_words(_join(form, joint), _join(lemma, joint)) for joint in " -")
    return [Entry(form, lemma, *grammar) for form, lemma in spellings]


def checked_words(form: str, lemma: str) -> tuple[str, str]:
    """The two without stray blanks."""
    if not (form + lemma).isalpha():
        form, lemma = tidy(form), tidy(lemma)
    if not form or not lemma:
        raise LexiconError("the form or lemma is empty, or holds only invisible characters: write it")
    if len(form) > MAX_FORM or len(lemma) > MAX_FORM:
        raise LexiconError(f"the form or lemma is longer than {MAX_FORM:,} characters: shorten it")
    if not (form.isprintable() and lemma.isprintable()) and (found := _CONTROL.search(form + lemma)):
        raise LexiconError(f"the form or lemma holds the control character U+{ord(found[0]):04X}: remove it")
    return form, lemma


def check_names(text: str) -> None:
    """Refuse a part of speech, class, marker or code that has swallowed a note or a further column."""
    for _, field in _FIELD.findall("+" + _ESCAPE.sub("_", text)):
        name = field.partition("=")[0].strip(BLANKS)
        if found := _NOT_IN_NAME.search(name):
            what = "a blank" if found[0].isspace() else f"'{found[0]}'"
            raise LexiconError(f"{name[:40]!r} holds {what}: put + before a marker, : before a code, / before a note")


@lru_cache(maxsize=1 << 16)
def parse_grammar(text: str) -> GrammaticalCodes:
    """`N+Conc:fs2q/comment`, checked. Repeated markers and codes count once."""
    end = _BEFORE_COMMENT.match(text).end()  # type: ignore[union-attr]
    if text[end:] == "\\":
        raise LexiconError("the line ends in a backslash: remove it, or write \\\\")
    bare = _BLANKS_AT_SIGN.sub(r"\1\2", strip_end(text[:end].lstrip(BLANKS), BLANKS))
    check_names(bare)
    if _CONTROL.search(bare):
        raise LexiconError("a tab or control character follows the dot: start a comment with /")
    pos, markers, codes = split_grammar(bare)
    if not pos.strip():
        raise LexiconError("no part of speech follows the dot: write one, such as .N")
    if "." in _ESCAPE.sub("", _FIELD.match("+" + bare)[2]):  # type: ignore[index]
        raise LexiconError("the part of speech holds a dot: write a lemma's own dots as \\.")
    if "" in markers or "" in codes:
        raise LexiconError("a marker or code is empty: remove the stray + or :")
    for code in codes:
        if len(set(code)) < len(code):
            raise LexiconError(f"the code {code} repeats a character: put a colon between two codes")
    return pos, tuple(dict.fromkeys(markers)), tuple(dict.fromkeys(codes))


@lru_cache(maxsize=4096)
def split_grammar(text: str) -> GrammaticalCodes:
    """`N+Conc:fs2q` as it stands, unchecked."""
    names: list[str] = []
    codes: list[str] = []
    for mark, field in _FIELD.findall("+" + text):
        if mark == ":":
            codes.append(unescape(field))
        elif codes:
            codes[-1] += mark + unescape(field)
        else:
            names.append(unescape(field))
    return names[0], tuple(names[1:]), tuple(codes)


def unescape(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def _join(text: str, joint: str) -> str:
    return _ESCAPE_OR_JOINT.sub(lambda found: found[1] or joint, text)


def format_entry(entry: Entry) -> str:
    """The DELAF line of an entry with a part of speech, as Unitex writes it."""
    lemma = "" if entry.lemma == entry.form else _escape(entry.lemma).replace("+", "\\+")
    return f"{_escape(entry.form)},{lemma}.{_format_grammar(entry.pos, entry.markers, entry.codes)}"


def _escape(word: str) -> str:
    return word if word.isalpha() else _WORD_SPECIAL.sub(r"\\\g<0>", word)


@lru_cache(maxsize=1 << 16)
def _format_grammar(pos: str, markers: tuple[str, ...], codes: tuple[str, ...]) -> str:
    fields = [_GRAMMAR_SPECIAL.sub(r"\\\g<0>", field) for field in (pos, *markers, *codes)]
    for at, field in enumerate(fields):
        # A blank needs no backslash around a name, or in a value such as `Val=New York`.
        name, sign, value = field.partition("=")
        fields[at] = _NAME_SPECIAL.sub(r"\\\g<0>", name) + sign + value
    text = ":".join(["+".join(fields[: 1 + len(markers)]), *fields[1 + len(markers) :]])
    return text if strip_end(text, BLANKS + ";") == text else f"{text[:-1]}\\{text[-1]}"


def from_ascii(word: str) -> str:
    """Read Belgrade's ASCII spellings: `sxecxer` is `šećer`."""

    def letter(found: re.Match[str]) -> str:
        small = _ASCII_LETTERS[found[0].lower()]
        return small.upper() if found[0].isupper() else small.capitalize() if found[0][0].isupper() else small

    return _ASCII_LETTER.sub(letter, word)
