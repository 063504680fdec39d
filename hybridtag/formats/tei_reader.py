"""TEI in: parser events become passages, each holding a stretch of the file and its running text."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, dropwhile
from typing import Any, NamedTuple

from lxml import etree

from hybridtag.errors import InputError
from hybridtag.files import StrPath, read_bytes
from hybridtag.formats.passages import (
    BLOCK_SIZE,
    MAX_BLOCK_SIZE,
    PARAGRAPH_BREAK,
    Passage,
    Reading,
    Record,
    document_name,
)
from hybridtag.formats.tei import DECLARATION, NAMESPACE, OURS, app_info
from hybridtag.formats.tei_elements import NOT_CHOSEN, ROLES, XML, Namespaces, Role, qualified, write_start_tag
from hybridtag.formats.tei_text import Flow, GivenWord, running_text
from hybridtag.formats.weaving import CLOSES, OPAQUE, OPENS, Markup, stand_ins

MAX_DEPTH = 250
MAX_STRETCH = 2_000_000  # characters of markup held at once

_BLANK_BYTES = b" \t\r\n\0\xef\xbb\xbf\xfe\xff"  # spaces and byte order marks
_CUTS = (re.compile(r"(?s).*[.?!…]\s+"), re.compile(r"(?s).*\s"))


class _Element(NamedTuple):
    name: str  # local; empty in a foreign namespace
    written: str  # with its prefix
    role: Role
    namespaces: Namespaces
    goes_on: bool  # `part` says that more of it follows


def read(path: StrPath, reading: Reading) -> Iterator[Record]:
    chunks = dropwhile(lambda chunk: not chunk.strip(_BLANK_BYTES), read_bytes(path, reading.on_read))
    if first := next(chunks, None):
        yield _parse(path, reading, first, chunks)


def _parse(path: StrPath, reading: Reading, first: bytes, chunks: Iterator[bytes]) -> Record:
    """The file's declaration or byte order mark names its encoding, unless `--encoding` does."""
    encoding = None if reading.encoding.lower() in ("utf-8", "utf8") else reading.encoding
    try:
        target: Any = _Target(path, reading, _prolog(first, encoding))
        parser = etree.XMLParser(target=target, encoding=encoding, resolve_entities="internal", no_network=True)
        for chunk in chain([first], chunks):
            parser.feed(chunk)
            # The parser goes on after some errors, such as an undefined entity, and would drop their text.
            for entry in parser.feed_error_log.filter_from_errors():
                raise _malformed(path, entry.message, entry.line)
            yield from target.take()
        parser.close()
    except etree.XMLSyntaxError as error:
        raise _malformed(path, error.msg, error.lineno) from error
    except LookupError as error:
        raise InputError(f"XML cannot be read as '{encoding}': give --encoding another name", path) from error
    target.cut(last=True)
    yield from target.take()


def _prolog(chunk: bytes, encoding: str | None) -> str:
    """All before the root element, if that has a DOCTYPE: parser events do not give its declarations."""
    parser = etree.XMLPullParser(["start"], encoding=encoding, resolve_entities=False, no_network=True, recover=True)
    parser.feed(chunk)
    _, root = next(parser.read_events(), (None, None))
    if root is None or not root.getroottree().docinfo.doctype:
        return ""
    root.clear()
    root.text = OURS
    tree = root.getroottree()
    prolog = etree.tostring(tree, encoding=str).partition(etree.tostring(root, encoding=str))[0]
    return prolog if "<!DOCTYPE" in prolog else prolog + tree.docinfo.doctype  # lxml omits that of a prefixed root


def _malformed(path: StrPath, cause: str, line: int | None) -> InputError:
    remedy = "correct the file"
    if "ntity" in cause:
        remedy = "write the text itself or define the entity in this file, as other files are never loaded"
    elif "ncoding" in cause:
        remedy = "name the file's encoding with --encoding, such as windows-1250"
    return InputError(f"not well-formed XML ({' '.join(cause.split())}): {remedy}", path, line)


class _Target:
    """Receives lxml's events and writes them out again, so that no tree is built."""

    def __init__(self, path: StrPath, reading: Reading, prolog: str) -> None:
        self._path, self._reading, self._in_given_prolog = path, reading, bool(prolog)
        self._replaced = {"lemma", "pos", "msd", *(["cert"] if reading.confidence else [])}  # on given words
        self._passages: list[Passage] = []
        self._document, self._documents, self._offset, self._first = document_name(path), 0, 0, True
        self._open = [_Element("", "", Role.BLOCK, {"xml": XML}, False)]
        self._prefix, self._lacks_app_info = "", True
        self._parts, self._size, self._text_size = [DECLARATION, prolog], len(DECLARATION + prolog), 0
        self._tags: list[tuple[int, int, int]] = []
        self._flows = [Flow()]  # the main text, and the notes that are open
        self._notes: list[Flow] = []
        self._pending: list[str] = []
        self._pending_size = 0
        self._skipping = self._dropping = 0  # the depth of the element that is not running text, or not kept
        self._skipped_from = 0
        self._just_opened = self._after_seg = False

    def take(self) -> list[Passage]:
        passages, self._passages = self._passages, []
        return passages

    def cut(self, last: bool = False) -> None:
        """End the passage here."""
        markup = Markup("".join(self._parts), (), self._tags, prefix=self._prefix)
        block, markup = running_text([*self._flows, *self._notes], markup, self._reading.cut)
        self._passages.append(
            Passage(block, self._document, self._offset, self._first, last, False, markup, self._size)
        )
        self._offset, self._first = 0 if last else self._offset + len(block.text), last
        self._parts, self._tags, self._notes = [], [], []
        self._size = self._text_size = self._skipped_from = 0
        self._just_opened = False

    def start(self, tag: str, attributes: dict[str, str], declared: Namespaces) -> None:
        self._settle()
        attributes, declared = attributes or {}, declared or {}  # lxml's empty mappings are slow
        if len(self._open) > MAX_DEPTH:
            raise InputError(f"elements are nested more than {MAX_DEPTH} deep: flatten them", self._path)
        parent, flow = self._open[-1], self._flows[-1]
        namespaces = parent.namespaces
        if declared:
            namespaces = {**namespaces, **{prefix or None: uri for prefix, uri in declared.items()}}
        uri, _, name = tag[1:].rpartition("}") if tag[0] == "{" else ("", "", tag)
        written = qualified(tag, namespaces, is_element=True)
        if len(self._open) == 1:
            if uri not in ("", NAMESPACE):
                raise InputError(f"<{name}> is in the namespace {uri}, not TEI's: convert the file", self._path)
            self._prefix, self._in_given_prolog = written.removesuffix(name), False
        name = name if uri in ("", NAMESPACE) else ""
        role, part = self._role(name, attributes), attributes.get("part", "N")
        if name == "appInfo" and attributes.get("resp") == OURS:
            self._dropping = self._dropping or len(self._open)
        elif name == "revisionDesc" and parent.name == "teiHeader":
            self._add_app_info(wrapped=True)
        elif name in ("TEI", "TEI.2") and not self._skipping:
            if self._documents and not self._open_words():
                self.cut(last=True)
            self._documents += 1
            unnamed = document_name(self._path, self._documents if len(self._open) > 1 else None)
            self._document = attributes.get(f"{{{XML}}}id", unnamed)
        self._open.append(_Element(name, written, role, namespaces, part in ("I", "M")))
        if role is Role.UNWRAPPED:
            return
        if role is Role.WORD:
            attributes = {key: value for key, value in attributes.items() if key not in self._replaced}
        start_tag = write_start_tag(written, attributes, declared, namespaces)
        if not self._skipping:
            self._enter(role, flow, attributes, start_tag)
        self._write(start_tag, OPENS)
        self._just_opened, self._after_seg = True, False

    def _role(self, name: str, attributes: Mapping[str, str]) -> Role:
        parent = self._open[-1].name
        if self._skipping:
            return Role.INLINE
        if not name:
            return Role.SPACE
        if attributes.get("resp") == OURS:
            return Role.UNWRAPPED
        if parent == "choice" and name in NOT_CHOSEN:
            return Role.SKIPPED
        if name == "seg" and parent == "u":
            return Role.BLOCK
        if name == "seg" and self._after_seg:
            self._flows[-1].add_space(PARAGRAPH_BREAK, breaks=True)
        role = ROLES.get(name, Role.INLINE)
        return Role.INLINE if self._flows[-1].word and role in (Role.WORD, Role.SENTENCE) else role

    def _enter(self, role: Role, flow: Flow, attributes: Mapping[str, str], start_tag: str) -> None:
        continues = attributes.get("part") in ("M", "F")
        if attributes.get("break") == "no":
            flow.join_word()
        elif role is Role.SPACE or attributes.get("break") == "yes":
            flow.add_space()
        if role is Role.BLOCK:
            flow.add_space(PARAGRAPH_BREAK, breaks=True)
        elif role is Role.NOTE:
            self._flows.append(Flow())
        elif role in (Role.SKIPPED, Role.SPACE):
            self._skipping, self._skipped_from = len(self._open), self._size
        elif role is Role.SENTENCE:
            if not continues:
                flow.add_space(breaks=True)
            flow.open_sentences += 1
        elif role is Role.WORD:
            flow.word = GivenWord(self._size, self._size + len(start_tag) - 1, continues)

    def end(self, tag: str) -> None:
        self._settle()
        name, written, role, _, goes_on = self._open[-1]
        if name in ("encodingDesc", "teiHeader"):
            self._add_app_info(wrapped=name == "teiHeader")
        if role is not Role.UNWRAPPED:
            self._write_end_tag(written)
        if self._skipping == len(self._open):
            self._skipping = 0
            self._tags.append((self._skipped_from, self._size, OPAQUE))
        self._open.pop()
        if self._dropping == len(self._open):
            self._dropping = 0
        self._after_seg = name == "seg"
        flow = self._flows[-1]
        if role is Role.NOTE:
            self._notes.append(self._flows.pop())
        elif role is Role.WORD and flow.word:
            flow.word.end, flow.word = self._size, None
        elif role is Role.SENTENCE:
            flow.open_sentences -= 1
            if not goes_on:
                flow.add_space(breaks=True)
        elif role is Role.BLOCK:
            flow.add_space(PARAGRAPH_BREAK, breaks=True)
        at_break = len(self._flows) == 1 and flow.segments and flow.segments[-1].breaks and role is not Role.NOTE
        if at_break and (self._text_size > BLOCK_SIZE or self._size > MAX_STRETCH // 2):
            self.cut()
        if len(self._open) == 1:
            self._write("\n")

    def data(self, text: str) -> None:
        self._pending.append(text)
        self._pending_size += len(text)
        if self._pending_size > MAX_BLOCK_SIZE:
            self._settle()

    def comment(self, text: str) -> None:
        self._write_aside(f"<!--{text}-->")

    def pi(self, target: str, data: str | None) -> None:
        self._write_aside(f"<?{target} {data}?>" if data else f"<?{target}?>")

    def close(self) -> None:
        pass

    def _settle(self) -> None:
        """Take in the text since the last markup, and cut a passage that has no better place to end."""
        if self._pending:
            text, self._pending, self._pending_size = "".join(self._pending), [], 0
            too_long = self._text_size + len(text) > MAX_BLOCK_SIZE and not self._open_words()
            if too_long and (found := _CUTS[0].match(text) or _CUTS[1].match(text)):
                self._write_text(found[0])
                self.cut()
                text = text[found.end() :]
            self._write_text(text)
        if self._size > MAX_STRETCH:
            if not (words := self._open_words()):
                self.cut()
            elif self._size - words[0].start > MAX_STRETCH // 2:
                raise InputError(f"a <w> or <pc> is longer than {MAX_STRETCH // 2:,} characters: split it", self._path)

    def _open_words(self) -> list[GivenWord]:
        return [flow.word for flow in self._flows if flow.word]

    def _write_text(self, text: str) -> None:
        if not self._skipping:
            self._flows[-1].add_text(text, self._size)
            self._text_size += len(text)
            self._after_seg = self._after_seg and text.isspace()
        self._write(stand_ins(text))

    def _write_aside(self, markup: str) -> None:
        self._settle()
        if not self._in_given_prolog:
            self._write(markup if len(self._open) > 1 else markup + "\n", OPAQUE)

    def _write_end_tag(self, written: str) -> None:
        if not self._just_opened or self._dropping:
            self._write(f"</{written}>", CLOSES)
            return
        start_tag = self._parts.pop()
        self._size -= len(start_tag)
        if not self._skipping:
            self._tags.pop()
        self._write(start_tag[:-1] + "/>", OPAQUE)

    def _write(self, markup: str, kind: int | None = None) -> None:
        if self._dropping:
            return
        if kind is not None and not self._skipping:
            self._tags.append((self._size, self._size + len(markup), kind))
        self._parts.append(markup)
        self._size += len(markup)
        self._just_opened = False

    def _add_app_info(self, wrapped: bool) -> None:
        """The first header gets it, which in a corpus speaks for every text."""
        if self._lacks_app_info:
            info, name = app_info(self._reading.model, self._prefix), f"{self._prefix}encodingDesc"
            self._write(f"<{name}>{info}</{name}>" if wrapped else info)
            self._lacks_app_info = False
