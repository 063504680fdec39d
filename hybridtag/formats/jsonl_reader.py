"""JSON lines in: one document a line, under the key `text`."""

import json
import re
from collections.abc import Iterator

from hybridtag.batch import Block
from hybridtag.errors import InputError
from hybridtag.files import BadLine, StrPath, read_lines
from hybridtag.formats.jsonl import OUR_KEYS
from hybridtag.formats.passages import Reading, Record, document_name, failing, passages
from hybridtag.text.blocks import blocks_of

_SURROGATE = re.compile("[\ud800-\udfff]")


def read(path: StrPath, reading: Reading) -> Iterator[Record]:
    name = document_name(path)
    for number, line in enumerate(read_lines(path, reading.encoding, reading.on_read, go_on=True), 1):
        if isinstance(line, BadLine):
            yield failing(line.error)
        elif line := line.strip().lstrip("\ufeff"):
            yield _document(line, path, name, number)


def _document(line: str, path: StrPath, name: str, number: int) -> Record:
    """The first passage's source is the input's object, still open for more keys."""
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = "nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
        raise InputError(f"not valid JSON ({cause}): write one whole object a line", path, number) from error
    if not isinstance(fields, dict) or not isinstance(text := fields.get("text"), str):
        raise InputError('expected an object with a string under "text": add or rename that key', path, number)
    if "\\u" in line:
        text = _SURROGATE.sub("\ufffd", text)  # half an emoji, as in a truncated tweet
    if not fields.keys().isdisjoint(OUR_KEYS):
        kept = {key: value for key, value in fields.items() if key not in OUR_KEYS}
        line = json.dumps(kept, ensure_ascii=False, separators=(",", ":"))
    head = line[:-1].encode("utf-8", "backslashreplace")
    given = fields.get("id")
    name = str(given) if isinstance(given, str | int) else f"{name}.{number}"
    first, *others = blocks_of(text)
    blocks = [(Block(first), head, len(head))]
    yield from passages(name, blocks + [(Block(other), b"", 0) for other in others])
