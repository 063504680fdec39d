"""The lemmas, tags and entities that an input already has, from passages that were read with `keeps_tags`."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hybridtag.core.arrays import bounds
from hybridtag.core.batch import Block, Tokens
from hybridtag.core.spans import LabelledRun
from hybridtag.errors import InputError
from hybridtag.formats.conllu import line_syntax as conllu
from hybridtag.formats.corpus import UNIT_POS, spans_of
from hybridtag.formats.passages import Passage
from hybridtag.formats.vertical.writer import VerticalSource
from hybridtag.formats.writing.markup import Markup
from hybridtag.tagsets.msd import is_known
from hybridtag.text.escaping import unescape

_UPOS = {*UNIT_POS, "ADV", "DET", "NUM", "X"}
_SAMPLE = 200  # rows that show what a column holds
_ENTITY = re.compile(r"(?:^|\|)NER=([^|]*)")
_IOB = re.compile("O|[BI]-.+")
_ATTRIBUTE = re.compile(r' (lemma|msd|ana|pos|type)="([^"]*)"')
_IN_ATTRIBUTE = re.compile(r"[^\s:#=|]+")
_NAME_TAG = re.compile(r"<(/?)(?:[\w.-]+:)?name(?=[\s>])([^>]*)(?<!/)>")


class GivenTags(NamedTuple):
    tokens: Tokens
    lemmas: Sequence[str]
    tags: Sequence[str]  # an MSD, or else Belgrade's name for a part of speech, or nothing
    entities: list[LabelledRun]


def given_tags(passage: Passage) -> GivenTags | None:
    """None unless the words have lemmas, and MSDs or UD's parts of speech."""
    source, tokens = passage.source, passage.block.tokens
    found: GivenTags | None
    if isinstance(source, dict):
        found = _of_jsonl(source, passage)
    elif tokens is None:
        return None
    elif isinstance(source, VerticalSource):
        found = _of_vertical(source.rows, tokens)
    elif isinstance(source, Markup):
        found = _of_tei(source, passage.block, tokens)
    else:
        found = _of_conllu(source, tokens)
    return found if found and any(found.tags) and set(found.lemmas) - {"", "_"} else None


def _tag(*cells: str) -> str:
    """The first MSD among these, or else the first part of speech."""
    for cell in cells:
        if is_known(cell):
            return cell
    return next((UNIT_POS.get(cell, "PRO" if cell == "DET" else cell) for cell in cells if cell in _UPOS), "")


def _tags(*columns: Sequence[str]) -> list[str]:
    rows = list(zip(*columns, strict=True))
    return list(map({row: _tag(*row) for row in set(rows)}.__getitem__, rows))


def _entities(labels: Sequence[str]) -> list[LabelledRun]:
    """Corpora also write `B-per`, and `B-deriv-per` for a possessive."""
    return [(start, end, label.upper().removeprefix("DERIV-")) for start, end, label in spans_of(labels)]


def _of_conllu(sentences: Sequence[tuple[str, str]], tokens: Tokens) -> GivenTags | None:
    rows = (row.split("\t") for _, text in sentences for row in text.split("\n"))
    columns = list(zip(*(cells for cells in rows if cells[conllu.ID].isdecimal()), strict=False))
    if not columns:
        return None
    labels = [found[1] if (found := _ENTITY.search(misc)) else "O" for misc in columns[conllu.MISC]]
    return GivenTags(
        tokens, columns[conllu.LEMMA], _tags(columns[conllu.XPOS], columns[conllu.UPOS]), _entities(labels)
    )


def _of_vertical(rows: Sequence[str], tokens: Tokens) -> GivenTags | None:
    """Columns come in any order. A lemma mostly starts as its word does, and is often the word itself."""
    table = [row.split("\t") for row in rows]
    width = max(map(len, table[:_SAMPLE]), default=0)
    if width < 3:
        return None
    forms, *columns = zip(*((cells + [""] * width)[:width] for cells in table), strict=True)
    sample = [form.lower() for form in forms[:_SAMPLE]]

    def likeness(column: Sequence[str]) -> tuple[bool, bool, int]:
        pairs = [(form, cell.lower()) for form, cell in zip(sample, column, strict=False)]
        alike = sum(form[:1] == cell[:1] for form, cell in pairs)
        changed = sum(form[:2] == cell[:2] and form != cell for form, cell in pairs)
        return 2 * alike > len(pairs), 0 < changed < 0.9 * alike, alike

    tagging = [each for each in columns if 2 * sum(map(bool, map(_tag, each[:_SAMPLE]))) > len(sample)]
    others = [each for each in columns if not any(each is other for other in tagging)]
    if not (tagging and others):
        return None
    labels = next((each for each in others if all(map(_IOB.fullmatch, each[:_SAMPLE]))), ())
    return GivenTags(tokens, list(map(unescape, max(others, key=likeness))), _tags(*tagging), _entities(labels))


def _of_tei(markup: Markup, block: Block, tokens: Tokens) -> GivenTags:
    """A word's MSD may be in `msd`, `pos`, `type` or `ana`, as in `ana="mte:Ncfsn"`."""
    lemmas, tags, known = [""] * len(tokens.starts), [""] * len(tokens.starts), dict[str, tuple[str, str]]()
    for token, start, end, _ in markup.words[::-1].tolist():
        if (written := markup.xml[start:end]) not in known:
            attributes = dict(_ATTRIBUTE.findall(written))
            values = [attributes.get(name, "") for name in ("msd", "ana", "pos", "type")]
            # `msd` may hold UD's features instead, and `ana` our markers. These have values that look like tags.
            values[0] = values[0].partition("|")[0] if "=" not in values[0] or values[0].startswith("UPos") else ""
            values[1] = " ".join(each for each in values[1].split() if not each.startswith(("marker:", "norm:")))
            known[written] = unescape(attributes.get("lemma", "")), _tag(*_IN_ATTRIBUTE.findall(" ".join(values)))
        lemmas[token], tags[token] = known[written]
    entities = _covering(tokens, [name for name in block.names if name[2]])
    places, opened = markup.places[tokens.starts], list[tuple[int, str]]()
    for tag in _NAME_TAG.finditer(markup.xml):
        if not tag[1]:
            opened.append((tag.end(), dict(_ATTRIBUTE.findall(tag[2])).get("type", "")))
        elif opened and (name := opened.pop())[1].isupper() and not opened:
            inside = np.flatnonzero((places >= name[0]) & (places < tag.start())).tolist()
            entities += [(inside[0], inside[-1] + 1, name[1])] if inside else []
    return GivenTags(tokens, lemmas, tags, sorted(set(entities)))


def _of_jsonl(fields: dict[str, Any], passage: Passage) -> GivenTags:
    text, sentences = passage.block.text, [each["tokens"] for each in fields["sentences"] if each["tokens"]]
    words = [word for sentence in sentences for word in sentence]
    try:
        starts, ends = np.array([(word["start"], word["end"]) for word in words], np.int32).reshape(-1, 2).T.copy()
        if any(text[word["start"] : word["end"]] != word["text"] or not word["text"] for word in words):
            raise ValueError
        if (starts < np.append(0, ends[:-1])).any() or (ends > len(text)).any() or (ends <= starts).any():
            raise ValueError
        tokens = Tokens(starts, ends, bounds(list(map(len, sentences))))
        names = [(int(each["start"]), int(each["end"]), str(each["type"])) for each in fields.get("entities", ())]
        tags = _tags(*([str(word[key]) for word in words] for key in ("msd", "upos")))
        return GivenTags(tokens, [str(word["lemma"]) for word in words], tags, _covering(tokens, names))
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        message = f"the tokens of document {passage.document} do not fit its text: tag it again"
        raise InputError(message) from error


def _covering(tokens: Tokens, runs: Sequence[tuple[int, int, str]]) -> list[LabelledRun]:
    """The tokens that each run of code points touches."""
    firsts = tokens.ends.searchsorted([run[0] for run in runs], "right").tolist()
    ends = tokens.starts.searchsorted([run[1] for run in runs]).tolist()
    return [(first, end, run[2]) for first, end, run in zip(firsts, ends, runs, strict=True) if first < end]
