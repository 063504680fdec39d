"""A document's metadata, as the attributes of a vertical file's `<doc>` and as CoNLL-U's `# meta::` comments."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from hybridtag.formats.passages import Passage
from hybridtag.text.escaping import printable

Pairs = Sequence[tuple[str, str]]

_LETTERS = "A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u3001-\ud7ff"
# These two are slow to compile, so that waits until they are needed.
_NOT_IN_NAMES = f"[^{_LETTERS}0-9.\u0300-\u036f-]"  # in XML; a colon would mean a namespace
_NAME_START = f"[{_LETTERS}]"
_MAX_NAME = 200
_COMMENT = re.compile(r"#\s*meta::([^=]*)=(.*)")


def stated(passage: Passage) -> list[tuple[str, str]]:
    """What output says of a document besides its id: its own `lang` or else the one used, and its metadata."""
    lang = passage.own_lang or passage.lang
    return [("lang", lang), *passage.meta] if lang else list(passage.meta)


def as_attributes(pairs: Pairs) -> dict[str, str]:
    """Under XML names: `first seen` becomes `first_seen`, and `2nd` becomes `_2nd`."""
    return renamed(pairs, _attribute_name)


def as_comments(pairs: Pairs) -> str:
    named = renamed(pairs, _comment_name).items()
    return "".join([f"# meta::{key} = {_quoted(value)}\n" if value else f"# meta::{key} =\n" for key, value in named])


def from_comments(comments: Iterable[str]) -> list[tuple[str, str]]:
    return [(found[1].strip(), _unquoted(found[2].strip())) for found in map(_COMMENT.match, comments) if found]


def renamed(pairs: Pairs, name: Callable[[str], str]) -> dict[str, str]:
    """Each value under its key's `name`. Keys that need no change come first in the claim to a name, and the
    later claimants are numbered: `title_2`.
    """
    result = {name(key): value for key, value in pairs}
    if len(result) == len(pairs):
        return result
    named = [(key, name(key), value) for key, value in pairs]
    unchanged = {key for key, wanted, _ in named if key == wanted}
    result.clear()
    numbers: dict[str, int] = {}
    for key, wanted, value in named:
        free = wanted
        while free in result or (free != key and free in unchanged):
            numbers[wanted] = numbers.get(wanted, 1) + 1
            free = f"{wanted}_{numbers[wanted]}"
        result[free] = value
    return result


@lru_cache(1 << 10)
def _attribute_name(key: str) -> str:
    key = re.sub(_NOT_IN_NAMES, "_", key[:_MAX_NAME])
    return key if re.match(_NAME_START, key) and key != "xmlns" else f"_{key}"


@lru_cache(1 << 10)
def _comment_name(key: str) -> str:
    return printable([key])[0].strip().replace("=", "_") or "_"


def _quoted(value: str) -> str:
    """A value that a line cannot hold as it is, or that would be read as such a one, becomes a JSON string."""
    fits = (value.isprintable() or printable([value])[0] == value) and value == value.strip()
    if fits and (value[:1] != '"' or _unquoted(value) == value):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return "".join([each if each.isprintable() else json.dumps(each)[1:-1] for each in quoted])


def _unquoted(written: str) -> str:
    try:
        value: str = json.loads(written) if written.startswith('"') else written
    except ValueError:
        return written
    return value if value != written and _quoted(value) != value else written
