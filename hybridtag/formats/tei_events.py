"""Parser events become passages, each holding a stretch of a TEI file and its running text."""

import re
from collections.abc import Mapping

from hybridtag.errors import InputError
from hybridtag.files import StrPath
from hybridtag.formats.markup import CLOSES, OPAQUE, OPENS, stand_ins
from hybridtag.formats.passages import BLOCK_SIZE, MAX_BLOCK_SIZE, PARAGRAPH_BREAK, Passage, Reading, document_name
from hybridtag.formats.tei import DECLARATION, NAMESPACE, OURS, app_info
from hybridtag.formats.tei_elements import NOT_CHOSEN, XML, Element, Namespaces, Role, Scope
from hybridtag.formats.tei_text import TEXT, Flow, running_text

MAX_DEPTH = 250
MAX_STRETCH = 2_000_000  # characters of markup held at once

_CUTS = (re.compile(r"(?s).*[.?!…]\s+"), re.compile(r"(?s).*\s"))
_LANDMARKS = {"TEI", "TEI.2", "appInfo", "revisionDesc"}
_STEERING = {"resp", "part", "break"}  # attributes that change what an element means


class Target:
    """Receives lxml's events and writes them out again, so that no tree is built.

    A tokenised file has four events a word, so those do little: the flows get their text in whole runs.
    """

    def __init__(self, path: StrPath, reading: Reading, prolog: str) -> None:
        self._path, self._reading, self._in_given_prolog = path, reading, bool(prolog)
        self._replaced = {"lemma", "pos", "msd", *(["cert"] if reading.confidence else [])}  # on given words
        self._passages: list[Passage] = []
        self._document, self._documents, self._offset, self._first = document_name(path), 0, 0, True
        self._cuts, self._prefix, self._lacks_app_info = 0, "", True
        # Each open element, its role, and its `part`.
        self._open: list[tuple[Element, Role, str | None]] = [(Scope({"xml": XML})["file"], "block", None)]
        self._skipping = self._dropping = 0  # the depth of the element that is not running text, or not kept
        self._after_seg = False
        # The stretch of markup since the last cut.
        self._parts, self._kinds = [DECLARATION + prolog], [OPAQUE]
        self._size, self._text_size = len(self._parts[0]), 0
        self._flows = [Flow()]  # the main text, and the notes that are open
        self._notes: list[Flow] = []
        self._run: list[str] = []  # texts that are written, but not yet in their flow
        self._pending: list[str] = []  # text since the last markup
        self.data = self._pending.append  # the event for text

    def take(self) -> list[Passage]:
        """The passages that have ended."""
        self._settle_long_text()
        passages, self._passages = self._passages, []
        return passages

    def cut(self, last: bool = False) -> None:
        """End the passage here."""
        self._flow()  # takes the last text
        block, markup = running_text(self._parts, self._kinds, [*self._flows, *self._notes], self._reading.cut)
        self._cuts += 1
        markup = markup._replace(prefix=self._prefix, number=self._cuts)
        self._passages.append(
            Passage(block, self._document, self._offset, self._first, last, False, markup, self._size)
        )
        self._offset, self._first = 0 if last else self._offset + len(block.text), last
        self._parts, self._kinds, self._notes = [""], [TEXT], []
        self._size = self._text_size = 0
        for flow in self._flows:
            flow.segments, flow.words = [], []

    def start(self, tag: str, attributes: dict[str, str], declared: Namespaces) -> None:
        self._settle()
        attributes = attributes or {}  # lxml's empty mapping is slow
        parent = self._open[-1][0]
        element = (parent.scope.with_declared(declared) if declared else parent.scope)[tag]
        role, flow, part = element.role, self._flows[-1], None
        is_plain_word = role == "word" and _STEERING.isdisjoint(attributes) and flow.open_word is None
        if self._skipping or not is_plain_word or not 1 < len(self._open) <= MAX_DEPTH:
            role, part = self._enter(element, parent, attributes), attributes.get("part")
        self._open.append((element, role, part))
        if role == "word":
            flow.open_word = self._size
            flow.words += (len(self._parts), part in ("M", "F"))
            self._write(element.start_tag(attributes, declared, self._replaced), OPENS)
        elif role == "unwrapped":
            return
        else:
            self._write(element.start_tag(attributes, declared), OPENS)
        self._after_seg = False

    def end(self, tag: str) -> None:
        self._settle()
        element, role, part = self._open.pop()
        if element.name in ("encodingDesc", "teiHeader"):
            self._add_app_info(wrapped=element.name == "teiHeader")
        if role == "unwrapped" or self._dropping:
            self._dropping = 0 if self._dropping == len(self._open) else self._dropping
        elif self._kinds[-1] == OPENS:
            self._parts[-1], self._kinds[-1] = self._parts[-1][:-1] + "/>", OPAQUE
            self._size += 1
        else:
            self._write(element.end_tag, CLOSES)
        self._after_seg = element.name == "seg"
        if role == "word":
            flow = self._flows[-1]
            flow.open_word = None
            flow.words.append(len(self._parts) - 1)
        else:
            self._leave(role, goes_on=part in ("I", "M"))
        if (self._text_size > BLOCK_SIZE or self._size > MAX_STRETCH // 2) and role != "note" and self._at_break():
            self.cut()
        if len(self._open) == 1:
            self._write("\n", OPAQUE)

    def comment(self, text: str) -> None:
        self._write_aside(f"<!--{text}-->")

    def pi(self, target: str, data: str | None) -> None:
        self._write_aside(f"<?{target} {data}?>" if data else f"<?{target}?>")

    def close(self) -> None:
        pass

    def _enter(self, element: Element, parent: Element, attributes: Mapping[str, str]) -> Role:
        """Do what an element's start means for the running text, and tell its role here."""
        if len(self._open) > MAX_DEPTH:
            raise InputError(f"elements are nested more than {MAX_DEPTH} deep: flatten them", self._path)
        if len(self._open) == 1:
            self._start_root(element)
        role = self._role(element, parent, attributes)
        if element.name in _LANDMARKS:
            self._start_landmark(element, parent, attributes)
        if self._skipping or role == "unwrapped":
            return role
        if attributes.get("break") == "no":
            self._flow().join_word()
        elif role == "space" or attributes.get("break") == "yes":
            self._flow().add_space()
        if role == "block":
            self._flow().add_space(PARAGRAPH_BREAK, breaks=True)
        elif role == "note":
            self._flow()  # takes the text before the note
            self._flows.append(Flow())
        elif role == "sentence":
            flow = self._flow()
            if attributes.get("part") not in ("M", "F"):
                flow.add_space(breaks=True)
            flow.open_sentences += 1
        elif role in ("skipped", "space"):
            self._skipping = len(self._open)
        return role

    def _start_root(self, root: Element) -> None:
        name = root.written.rpartition(":")[2]
        if root.uri not in ("", NAMESPACE):
            raise InputError(f"<{name}> is in the namespace {root.uri}, not TEI's: convert the file", self._path)
        self._prefix, self._in_given_prolog = root.written.removesuffix(name), False

    def _start_landmark(self, element: Element, parent: Element, attributes: Mapping[str, str]) -> None:
        if element.name == "appInfo" and attributes.get("resp") == OURS:
            self._dropping, self._skipping = self._dropping or len(self._open), self._skipping or len(self._open)
        elif element.name == "revisionDesc" and parent.name == "teiHeader":
            self._add_app_info(wrapped=True)
        elif element.name in ("TEI", "TEI.2") and not self._skipping:
            if self._documents and not self._open_words():
                self.cut(last=True)
            self._documents += 1
            unnamed = document_name(self._path, self._documents if len(self._open) > 1 else None)
            self._document = attributes.get(f"{{{XML}}}id", unnamed)

    def _role(self, element: Element, parent: Element, attributes: Mapping[str, str]) -> Role:
        name, role = element.name, element.role
        if self._skipping:
            return "inline"
        if name and attributes.get("resp") == OURS:
            return "unwrapped"
        if parent.name == "choice" and name in NOT_CHOSEN:
            return "skipped"
        if name == "seg":
            if parent.name == "u":
                return "block"
            if self._after_seg:
                self._flow().add_space(PARAGRAPH_BREAK, breaks=True)
        return "inline" if self._flows[-1].open_word is not None and role in ("word", "sentence") else role

    def _leave(self, role: Role, goes_on: bool) -> None:
        if role == "block":
            self._flow().add_space(PARAGRAPH_BREAK, breaks=True)
        elif role == "note":
            self._notes.append(self._flow())
            self._flows.pop()
        elif role == "sentence":
            flow = self._flow()
            flow.open_sentences -= 1
            if not goes_on:
                flow.add_space(breaks=True)
        elif self._skipping == len(self._open):
            self._skipping = 0

    def _flow(self) -> Flow:
        """The flow that is being read, with all its text so far."""
        if self._run:
            self._flows[-1].add_texts(self._run, self._text_size - sum(map(len, self._run)))
            self._run = []
        return self._flows[-1]

    def _at_break(self) -> bool:
        flow = self._flow()
        return len(self._flows) == 1 and flow.open_word is None and bool(flow.segments) and flow.segments[-1].breaks

    def _open_words(self) -> list[int]:
        """Where they start in the markup."""
        return [flow.open_word for flow in self._flows if flow.open_word is not None]

    def _settle(self) -> None:
        """Take in the text since the last markup, and cut a passage that has no better place to end."""
        if self._pending:
            text = "".join(self._pending)
            if self._text_size + len(text) > MAX_BLOCK_SIZE:
                self._settle_long_text()
                text = self._cut_in("".join(self._pending))
            self._pending.clear()
            self._write_text(text)
        if self._size > MAX_STRETCH:
            self._cut_stretch()

    def _settle_long_text(self) -> None:
        """Take in text that no markup ends, a block at a time."""
        done = size = 0
        for count, piece in enumerate(self._pending, 1):
            if (size := size + len(piece)) > MAX_BLOCK_SIZE:
                self._write_text(self._cut_in("".join(self._pending[done:count])))
                done, size = count, 0
                if self._size > MAX_STRETCH:
                    self._cut_stretch()
        del self._pending[:done]

    def _cut_in(self, text: str) -> str:
        """If this text overfills the passage, end that at the text's last sentence or word. Return the rest."""
        too_long = self._text_size + len(text) > MAX_BLOCK_SIZE and not self._open_words()
        if not too_long or not (found := _CUTS[0].match(text) or _CUTS[1].match(text)):
            return text
        self._write_text(found[0])
        self.cut()
        return text[found.end() :]

    def _cut_stretch(self) -> None:
        if not (words := self._open_words()):
            self.cut()
        elif self._size - words[0] > MAX_STRETCH // 2:
            raise InputError(f"a <w> or <pc> is longer than {MAX_STRETCH // 2:,} characters: split it", self._path)

    def _write_text(self, text: str) -> None:
        if self._skipping:
            self._write(stand_ins(text), OPAQUE)
            return
        self._run.append(text)
        self._parts.append(text)
        self._kinds.append(TEXT)
        self._size += (size := len(text))
        self._text_size += size
        if self._after_seg:
            self._after_seg = text.isspace()

    def _write_aside(self, markup: str) -> None:
        self._settle()
        if not self._in_given_prolog:
            self._write(markup if len(self._open) > 1 else markup + "\n", OPAQUE)

    def _write(self, markup: str, kind: int) -> None:
        if not self._dropping:
            self._parts.append(markup)
            self._kinds.append(kind)
            self._size += len(markup)

    def _add_app_info(self, wrapped: bool) -> None:
        """The first header gets it, which in a corpus speaks for every text."""
        if self._lacks_app_info:
            info, name = app_info(self._reading.model, self._prefix), f"{self._prefix}encodingDesc"
            self._write(f"<{name}>{info}</{name}>" if wrapped else info, OPAQUE)
            self._lacks_app_info = False
