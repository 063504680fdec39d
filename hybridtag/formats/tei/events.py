"""Parser events become passages, each holding a stretch of a TEI file and its running text."""

import re
from array import array
from collections.abc import Mapping
from functools import partial
from operator import attrgetter

from hybridtag.core.files import StrPath
from hybridtag.errors import InputError
from hybridtag.formats.passages import BLOCK_SIZE, MAX_BLOCK_SIZE, PARAGRAPH_BREAK, Passage, ReadOptions, document_name
from hybridtag.formats.tei.content_models import IN_WORD
from hybridtag.formats.tei.elements import (
    ALTERNATIVES,
    NOT_CHOSEN,
    XML,
    Element,
    ElementRole,
    Namespaces,
    Scope,
    WordTags,
)
from hybridtag.formats.tei.header import DECLARATION, NAMESPACE, OURS, Header, app_info
from hybridtag.formats.tei.open_elements import XML_LANG, OpenElement
from hybridtag.formats.tei.profiles import profile_named
from hybridtag.formats.tei.running_text import EDGE, INTO_ELEMENT, TEXT, Flow, out_of_phrase, running_text
from hybridtag.formats.tei.trees import ID_PREFIX, TREE_TYPE
from hybridtag.formats.writing.markup import CLOSED, CLOSES, KIND, LOOSE, OPAQUE, OPENS, stand_ins
from hybridtag.languages import declared as language

MAX_DEPTH = 250
MAX_STRETCH = 2_000_000  # characters of markup held at once

_CUTS = (re.compile(r"(?s).*[.?!…]\s+"), re.compile(r"(?s).*\s"))
_XML_ID = f"{{{XML}}}id"
_LANDMARKS = {"TEI", "TEI.2", "text", "teiHeader", "appInfo", "revisionDesc", "linkGrp", "div"}
_STEERING = {"resp", "part", "break", "force", "join", XML_LANG}  # attributes that change what an element means
_KINDS = attrgetter("kinds")
_IN_TEXT = ("inline", "phrase", "inset")


class EventHandler:
    """Receives lxml's events and writes them out again, so that no tree is built.

    A tokenised file has four events a word. So the tags of plain words only join the pending text, each between two
    `EDGE`s, and a whole row of such words is taken in at once.
    """

    def __init__(self, path: StrPath, reading: ReadOptions, prolog: str) -> None:
        self._path, self._reading, self._in_given_prolog = path, reading, bool(prolog)
        self._profile = profile = profile_named(reading.tei_profile)
        replaced, self._replaced_pointers = profile.replaced(reading.normalise)
        self._replaced = {*replaced, *["cert"] * reading.confidence}  # on given words
        if reading.keeps_tags:
            self._replaced, self._replaced_pointers = set(), ()
        self._replaces_ids = reading.parse or profile.has_ids
        self._passages: list[Passage] = []
        self._document, self._documents, self._offset, self._first = document_name(path), 0, 0, True
        self._cuts, self._prefix, self._lacks_app_info = 0, "", profile.has_app_info
        # Each open element, its role, its attributes, and the flags of the places inside it.
        self._open: list[tuple[Element, ElementRole, Mapping[str, str], int]]
        self._open = [(Scope({"xml": XML}, profile.barred_from)["file"], "block", {}, 0)]
        self._contexts = [OpenElement()]  # one more for each open element that changes it
        self._marked = 0  # numbers those elements
        self._chosen: set[int] = set()  # the depths of the open `choice`s that have had their reading
        self._lang: str | None = None  # the document's
        self._block_lang: str | None = None  # the passage's, as the markup has it
        self._header: Header | None = None  # the document's, until its first passage ends
        self._in_header: Header | None = None  # the same, while it is being read
        self._has_id = self._opens_paragraph = False
        self._skips_words = not reading.skip.isdisjoint(("w", "pc"))
        self._skipping = self._dropping = 0  # the depth of the element that is not running text, or not kept
        self._after_seg = False
        # The stretch of markup since the last cut, as `running_text` takes it.
        self._parts, self._kinds = [DECLARATION + prolog], array("i", [OPAQUE])
        self._size, self._text_size = len(self._parts[0]), 0
        self._flows = [Flow()]  # the main text, and the notes that are open
        self._notes: list[Flow] = []
        self._run: list[str] = []  # texts that are written, but not yet in their flow
        self._pending: list[str] = []  # text since the last markup
        self._row: list[WordTags] = []  # the words in the pending text
        self._row_tags: dict[str, WordTags] = {}  # the elements that may lengthen the row
        self._in_word: dict[str, str] | None = None  # the attributes of its last word, while that is open
        self.data = self._pending.append  # the event for text

    def take(self) -> list[Passage]:
        """The passages that have ended."""
        self._end_row()
        self._settle_long_text()
        passages, self._passages = self._passages, []
        return passages

    def cut(self, last: bool = False) -> None:
        """End the passage here."""
        self._flow()  # takes the last text
        own = self._block_lang if language(self._block_lang) not in (None, language(self._lang)) else None
        cut = partial(cut_in, declared=self._lang, own=own) if (cut_in := self._reading.cut_in) else self._reading.cut
        block, markup = running_text(self._parts, self._kinds, [*self._flows, *self._notes], cut)
        self._cuts += 1
        markup = markup._replace(prefix=self._prefix, number=self._cuts)
        if block.text and own:
            block = block._replace(lang=own)
        meta, own_lang = self._metadata()
        place = (self._document, self._offset, self._first, last, False)
        self._passages.append(
            Passage(block, *place, markup, self._size, self._lang, meta, own_lang, self._opens_paragraph)
        )
        self._opens_paragraph = not last and block.text.endswith(PARAGRAPH_BREAK)
        self._offset, self._first = 0 if last else self._offset + len(block.text), last
        self._parts, self._kinds, self._notes = [""], array("i", [OPAQUE | self._open[-1][3]]), []
        self._size = self._text_size = 0
        for flow in self._flows:
            flow.segments, flow.words = [], []

    def _metadata(self) -> tuple[list[tuple[str, str]], str | None]:
        """What the header says, for a document's first passage, and the language as the document states it."""
        header, self._header, self._in_header = self._header, None, None
        if not header:
            return [], self._lang or None
        if not self._has_id and (name := header.document()) is not None:
            self._document = name
        meta = header.meta()
        return [pair for pair in meta if pair[0] != "lang"], dict(meta).get("lang", self._lang) or None

    def start(self, tag: str, attributes: dict[str, str], declared: Namespaces) -> None:
        tags = self._row_tags.get(tag) if self._in_word is None else None
        if (
            declared
            or (attributes and not _STEERING.isdisjoint(attributes))
            or not (tags := tags or self._start_row(tag))
        ):
            self._settle()
            scope = self._open[-1][0].scope
            # lxml's empty mapping is slow.
            self._start((scope.with_declared(declared) if declared else scope)[tag], attributes or {}, declared)
            return
        if attributes:
            start = tags.element.start_tag(self._without_ours(attributes), declared, self._replaced)
            self._pending.append(f"{EDGE}{start}{EDGE}")
        else:
            self._pending.append(tags.start)
        self._row.append(tags)
        self._in_word = attributes

    def _start_row(self, tag: str) -> WordTags | None:
        """If this element is a word, and nothing around it changes what that means."""
        if self._open[-1][0].scope[tag].role != "word" or self._in_word is not None:
            return None
        self._settle()
        parent, _, _, room = self._open[-1]
        is_plain = not (self._skipping or self._skips_words or parent.name in ALTERNATIVES)
        if not is_plain or self._flows[-1].open_word is not None or not 1 < len(self._open) <= MAX_DEPTH:
            return None
        self._row_tags = parent.scope.word_tags.setdefault(room, {})
        if tag not in self._row_tags:
            element = parent.scope[tag]
            kinds = array("i", [TEXT, OPENS | CLOSED | element.flags, TEXT, CLOSES | element.flags | room]).tobytes()
            start, end = (f"{EDGE}{each}{EDGE}" for each in (element.start_tag({}, {}), element.end_tag))
            self._row_tags[tag] = WordTags(element, start, end, kinds)
        return self._row_tags[tag]

    def _end_row(self) -> None:
        """Take in the row's words. One that is still open starts as any other element does."""
        if not (row := self._row):
            return
        written, _, rest = "".join(self._pending).rpartition(EDGE)
        attributes, self._row, self._row_tags, self._in_word = self._in_word, [], {}, None
        self._pending[:] = [rest] if rest else []
        if last := attributes is not None and row.pop():
            written = written.rpartition(EDGE)[0]
        if row:
            self._flows[-1].words += (len(self._kinds) + 1, 0, len(row), len(self._kinds) + 3)
        self._parts.append(written)
        self._kinds.frombytes(b"".join(map(_KINDS, row)))
        if last:
            self._kinds.append(TEXT)
        parts = written.split(EDGE)
        if text := "".join(parts[::2]):
            self._run.append(text)
        self._size += len(written) + 1 - len(parts)
        self._text_size += len(text)
        self._after_seg = False
        if last:
            self._start(last.element, attributes or {}, {})

    def _start(self, element: Element, attributes: dict[str, str], declared: Namespaces) -> None:
        parent, _, _, room = self._open[-1]
        flow, role = self._flows[-1], self._enter(element, parent, attributes)
        if role in ("word", "sentence"):
            attributes = self._without_ours(attributes)
        if role == "word":
            self._open.append((element, role, attributes, CLOSED))
            flow.open_word, flow.word_offset = self._size, self._text_size
            flow.words += (len(self._kinds), attributes.get("part") in ("M", "F"), 1)
            self._write(element.start_tag(attributes, declared, self._replaced), OPENS | element.flags)
        elif role == "unwrapped":
            self._open.append((element, role, attributes, room))
            return
        else:
            # What an element cannot hold, the elements inside it do not get either, unless they are read apart.
            self._open.append((element, role, attributes, element.room | (0 if role == "note" else room & CLOSED)))
            self._write(element.start_tag(attributes, declared), OPENS | element.flags)
        self._after_seg = False

    def end(self, tag: str) -> None:
        if self._in_word is not None and self._pending[-1][-1:] > EDGE:  # it has some text
            self._pending.append(self._row[-1].end)
            self._in_word = None
            return
        self._settle()
        element, role, attributes, _ = self._open.pop()
        if element.name in ("encodingDesc", "teiHeader"):
            self._add_app_info(wrapped=element.name == "teiHeader")
        if role == "unwrapped" or self._dropping:
            self._dropping = 0 if self._dropping == len(self._open) else self._dropping
        elif self._kinds[-1] & KIND == OPENS:
            self._parts[-1] = self._parts[-1][:-1] + "/>"
            self._kinds[-1] = OPAQUE | element.flags | self._open[-1][3]
            self._size += 1
        else:
            self._write(element.end_tag, CLOSES | element.flags)
        if role == "word":
            self._leave_word(attributes)
        else:
            self._leave(element, role, attributes)
        if role != "unwrapped":
            self._after_seg = element.name == "seg"
        if self._contexts[-1].depth == len(self._open):
            self._flow()
            self._contexts.pop()
            self._set_language(self._contexts[-1].block_lang)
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

    def _without_ours(self, attributes: dict[str, str]) -> dict[str, str]:
        """Without the id and the pointers that the writer gives anew. What is left of `ana` comes last."""
        if self._replaces_ids and attributes.get(_XML_ID, "").startswith(ID_PREFIX):
            del attributes[_XML_ID]
        if "ana" in attributes and (
            kept := [each for each in attributes.pop("ana").split() if not each.startswith(self._replaced_pointers)]
        ):
            attributes["ana"] = " ".join(kept)
        return attributes

    def _enter(self, element: Element, parent: Element, attributes: Mapping[str, str]) -> ElementRole:
        """Do what an element's start means for the running text, and tell its role here."""
        if len(self._open) > MAX_DEPTH:
            raise InputError(f"elements are nested more than {MAX_DEPTH} deep: flatten them", self._path)
        if len(self._open) == 1:
            self._start_root(element)
        role = self._role(element, parent, attributes)
        if self._in_header:
            self._in_header.start(element.name, attributes)
        if element.name in _LANDMARKS:
            self._start_landmark(element, parent, attributes)
        if self._skipping or role == "unwrapped":
            return role
        if role == "inline" and not attributes and not element.marks_text and element.name not in self._reading.skip:
            return role
        flow = self._flow()
        if attributes.get("break") == "no":
            flow.join_word()
        elif attributes.get("break") == "yes":
            flow.add_space()
        elif element.name in ("lb", "line") and role in ("space", "line"):
            flow.add_line_break()
        elif role in ("space", "line"):
            flow.add_space()
        if role == "block":
            flow.add_space(PARAGRAPH_BREAK, breaks=True)
        elif role == "word" and attributes.get("join") in ("left", "both"):
            flow.join()
        elif role in ("phrase", "inset"):
            flow.part_words(INTO_ELEMENT)
        elif role == "sentence" and attributes.get("part") not in ("M", "F"):
            flow.add_space(breaks=True)
        if element.name in self._reading.skip and role != "space":
            role = role if role in ("block", "line", "phrase", "inset") else "skipped"
            self._skipping = len(self._open)
        elif role in ("skipped", "space"):
            self._skipping = len(self._open)
        elif role in ("block", "note") or XML_LANG in attributes or element.marks_text:
            self._enter_context(element, parent, role, attributes)
        if role == "note":
            self._flows.append(Flow())
        elif role == "sentence":
            flow.open_sentences += 1
        return role

    def _enter_context(
        self, element: Element, parent: Element, role: ElementRole, attributes: Mapping[str, str]
    ) -> None:
        """A block in another language is a passage of its own, unless a sentence goes on around it."""
        outer, flow = self._contexts[-1], self._flows[-1]
        if role == "sentence":
            is_whole = XML_LANG in attributes and attributes.get("part", "N") == "N"
        else:
            is_whole = role == "block" or (role == "note" and parent.room == LOOSE and self._open[-1][1] == "block")
        stands_alone = is_whole and len(self._flows) == 1 and flow.open_word is None and not flow.open_sentences
        self._marked += 1
        inner = outer.inside(element, role, attributes, stands_alone, self._marked)
        if inner is not outer:
            self._contexts.append(inner._replace(depth=len(self._open)))
            self._set_language(inner.block_lang)

    def _set_language(self, lang: str | None) -> None:
        differs = (language(lang) or language(self._lang)) != (language(self._block_lang) or language(self._lang))
        if differs and any(flow.segments for flow in [self._flow(), *self._notes]):
            self.cut()
        self._block_lang = lang

    def _start_root(self, root: Element) -> None:
        name = root.written.rpartition(":")[2]
        if root.uri not in ("", NAMESPACE):
            raise InputError(f"<{name}> is in the namespace {root.uri}, not TEI's: convert the file", self._path)
        self._prefix, self._in_given_prolog = root.written.removesuffix(name), False

    def _start_landmark(self, element: Element, parent: Element, attributes: Mapping[str, str]) -> None:
        # Our trees go with the ids that they point to.
        is_ours, is_tree = (
            attributes.get("resp") == OURS,
            element.name == "linkGrp" and attributes.get("type") == TREE_TYPE,
        )
        is_old_tree = is_tree and (self._reading.parse or (is_ours and self._replaces_ids))
        if is_old_tree or (is_ours and element.name == "appInfo"):
            self._dropping, self._skipping = self._dropping or len(self._open), self._skipping or len(self._open)
        elif element.name == "div" and (untagged := self._profile.untagged_after(attributes)):
            self._reading = self._reading._replace(skip=self._reading.skip | untagged)
        elif element.name == "revisionDesc" and parent.name == "teiHeader":
            self._add_app_info(wrapped=True)
        elif element.name == "teiHeader" and parent.name in ("TEI", "TEI.2") and self._first and not self._skipping:
            self._header = self._in_header = Header()
        elif element.name == "text" and parent.name in ("TEI", "TEI.2"):
            self._lang = attributes.get(XML_LANG, self._lang)
        elif element.name in ("TEI", "TEI.2") and not self._skipping:
            # A corpus's header that filled a passage must not stand for the start of its first text.
            if (self._documents or not self._first) and not self._open_words():
                self.cut(last=True)
            self._documents += 1
            unnamed = document_name(self._path, self._documents if len(self._open) > 1 else None)
            self._document, self._has_id = attributes.get(_XML_ID, unnamed), _XML_ID in attributes
            self._lang = attributes.get(XML_LANG, self._contexts[-1].lang)

    def _role(self, element: Element, parent: Element, attributes: Mapping[str, str]) -> ElementRole:
        name, role = element.name, element.role
        if attributes.get("resp") == OURS and name not in ("", "appInfo", "linkGrp") and not self._dropping:
            return role if self._reading.keeps_tags else "unwrapped"
        if self._skipping:
            return "inline"
        if parent.name == "choice":
            if name in NOT_CHOSEN or len(self._open) in self._chosen:
                return "skipped"
            self._chosen.add(len(self._open))
        if name == "seg":
            if parent.name == "u":
                return "block"
            if self._after_seg:
                self._flow().add_space(PARAGRAPH_BREAK, breaks=True)
        if role in ("word", "sentence"):
            # Weak punctuation, such as a hyphen at a line's end, belongs to the word around it.
            return "inline" if self._flows[-1].open_word is not None or attributes.get("force") == "weak" else role
        if role == "line" and self._contexts[-1].changes_language(attributes):
            return "block"
        if role in _IN_TEXT and parent.room == LOOSE and parent.name not in ALTERNATIVES and name not in IN_WORD:
            # The fields of a record, such as a `biblStruct`, have no spaces between them.
            if self._open[-1][1] in ("block", "note") and not self._flows[-1].in_text():
                return "block"
            return "line" if parent.name in ("cit", "address") else role
        return role

    def _leave_word(self, attributes: Mapping[str, str]) -> None:
        flow = self._flow()
        flow.open_word = None
        flow.words.append(len(self._kinds) - 1)
        if attributes.get("join") in ("right", "both"):
            flow.join()
        elif flow.owes_space:
            flow.owes_space = False
            flow.add_space()

    def _leave(self, element: Element, role: ElementRole, attributes: Mapping[str, str]) -> None:
        if self._in_header:
            self._in_header.end()
            self._in_header = self._in_header if self._in_header.is_open else None
        if self._skipping == len(self._open):
            self._skipping = 0
        if role == "block":
            self._flow().add_space(PARAGRAPH_BREAK, breaks=True)
        elif role == "line":
            flow = self._flow()
            flow.add_line_break() if element.name == "line" else flow.add_space()
        elif role in ("phrase", "inset"):
            # An ending is no part of a word that can have no element.
            is_open = role == "phrase" and element.room != CLOSED
            self._flow().part_words(out_of_phrase if is_open else INTO_ELEMENT)
        elif role == "note":
            self._notes.append(self._flow())
            self._flows.pop().add_space(PARAGRAPH_BREAK, breaks=True)
        elif role == "sentence":
            flow = self._flow()
            flow.open_sentences -= 1
            if attributes.get("part") not in ("I", "M"):
                flow.add_space(breaks=True)
        elif element.name == "choice":
            self._chosen.discard(len(self._open) + 1)

    def _flow(self) -> Flow:
        """The flow that is being read, with all its text so far."""
        if self._run:
            offset = self._text_size - sum(map(len, self._run))
            self._flows[-1].add_texts(self._run, offset, self._contexts[-1].marks)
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
        if self._row:
            self._end_row()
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
        if self._skipping or (self._open[-1][3] & LOOSE and self._open[-1][0].name in ALTERNATIVES and text.isspace()):
            if self._in_header:
                self._in_header.text(text)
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
            self._kinds.append(kind | self._open[-1][3])
            self._size += len(markup)

    def _add_app_info(self, wrapped: bool) -> None:
        """The first header gets it, which in a corpus speaks for every text."""
        if self._lacks_app_info:
            info, name = app_info(self._reading.model, self._prefix), f"{self._prefix}encodingDesc"
            self._write(f"<{name}>{info}</{name}>" if wrapped else info, OPAQUE)
            self._lacks_app_info = False
