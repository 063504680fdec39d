"""JSON lines in: one document a line, with its text under one key and its metadata under the others."""

import json
import re
from collections.abc import Iterator
from typing import Any

from hybridtag.core.batch import Block
from hybridtag.core.files import BadLine, StrPath, read_lines
from hybridtag.errors import InputError
from hybridtag.formats.jsonl.writer import OUR_KEYS, JsonlSource, set_aside
from hybridtag.formats.passages import ReadOptions, Record, document_name, failing, passages, whole_passage
from hybridtag.text.blocks import MAX_BLOCK, blocks_of

_SURROGATE = re.compile("[\ud800-\udfff]")
_BETWEEN = re.compile(r"[:,\s]*")  # what stands before a key or a value
_SPAN_LISTS = [key for key in OUR_KEYS if key != "sentences"]
_SENTENCE_KEYS = {"start", "end", "tokens"}
_TOKEN_KEYS = {"start", "end", "text", "lemma", "msd", "upos"}
_SPAN_KEYS = {"start", "end", "text", "type", "lemma"}


class _Decimal(bytes):
    """A number with a fraction or an exponent, as it was written: a float would make `1.10` into `1.1`."""


_DECODER = json.JSONDecoder(parse_float=lambda written: _Decimal(written, "ascii"))


def read(path: StrPath, reading: ReadOptions) -> Iterator[Record]:
    name = document_name(path)
    for number, line in enumerate(read_lines(path, reading.encoding, reading.on_read, go_on=True), 1):
        if isinstance(line, BadLine):
            yield failing(line.error)
        elif line := line.strip().lstrip("\ufeff"):
            yield _document(line, path, name, number, reading.text_key, reading.keeps_tags)


def _document(line: str, path: StrPath, name: str, number: int, text_key: str, keeps_tags: bool) -> Record:
    try:
        fields = _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        cause = "nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
        raise InputError(f"not valid JSON ({cause}): write one whole object a line", path, number) from error
    if not isinstance(fields, dict) or not isinstance(text := fields.get(text_key), str):
        message = f'expected an object with a string under "{text_key}": add one, or name another key with --text-key'
        raise InputError(message, path, number)
    if "\\u" in line:
        text = _SURROGATE.sub("\ufffd", text)  # half an emoji, as in a truncated tweet
    head = line[:-1] if fields.keys().isdisjoint(OUR_KEYS) else _without_our_keys(line, fields)
    source: JsonlSource = (head.encode("utf-8", "backslashreplace"), "lang" in fields)
    del fields[text_key]
    own_id = _scalar(fields.pop("id", None))
    name = f"{name}.{number}" if own_id is None else own_id
    meta = [(key, written) for key, value in fields.items() if (written := _scalar(value)) is not None]
    if keeps_tags and "sentences" in _our_lists(fields):
        yield whole_passage(name, Block(text), fields, len(line), meta)
        return
    if len(text) <= MAX_BLOCK:
        yield whole_passage(name, Block(text), source, len(head), meta)
        return
    first, *others = blocks_of(text)
    blocks = [(Block(first), source, len(head)), *[(Block(other), None, 0) for other in others]]
    yield from passages(name, blocks, meta)


def _scalar(value: Any) -> str | None:
    """A string, number or truth value as text."""
    if isinstance(value, str):
        return value
    if isinstance(value, _Decimal):
        return value.decode()
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value) if isinstance(value, int) else None


def _without_our_keys(line: str, fields: dict[str, Any]) -> str:
    """The object, still open, with what we wrote earlier left out and a user's keys of the same names set aside.

    Every value stays as it was written.
    """
    ours = _our_lists(fields)
    members, waiting, end = [], fields.keys() - ours, 1
    while waiting:
        key, end, _ = _next_value(line, end)
        _, end, written = _next_value(line, end)
        waiting.discard(key)
        if key not in ours:
            key = set_aside(key, fields) if key in OUR_KEYS else key
            members.append(f"{json.dumps(key, ensure_ascii=False)}:{written}")
    return "{" + ",".join(members)


def _next_value(line: str, position: int) -> tuple[Any, int, str]:
    """The next key or value of a valid object, where it ends, and how it is written."""
    start = next(_BETWEEN.finditer(line, position)).end()
    value, end = _DECODER.raw_decode(line, start)
    return value, end, line[start:end]


def _our_lists(fields: dict[str, Any]) -> set[str]:
    """The keys that hold our own earlier output: lists of our items, in an object that we have tagged."""
    ours = {key for key in _SPAN_LISTS if _is_list_of(fields.get(key), _SPAN_KEYS)}
    sentences = fields.get("sentences")
    has_our_sentences = _is_list_of(sentences, _SENTENCE_KEYS) and all(
        _is_list_of(each["tokens"], _TOKEN_KEYS, 1) for each in sentences or ()
    )
    if not (has_our_sentences and sentences) and len(ours) < len(_SPAN_LISTS):
        return set()
    return ours | {"sentences"} if has_our_sentences else ours


def _is_list_of(items: Any, keys: set[str], checked: int | None = None) -> bool:
    if not isinstance(items, list):
        return False
    return not [item for item in items[:checked] if not (isinstance(item, dict) and item.keys() >= keys)]
