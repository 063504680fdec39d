"""A batch's entities as mentions: the base forms that each may have, before its document decides between them."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise, starmap
from operator import add
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, bounds, pick, ranges
from hybridtag.core.batch import BaseForm, Mention, Spans, Tokens, Words
from hybridtag.core.span_columns import flat_places, some, span_rows, span_texts
from hybridtag.core.trimming import trimmed
from hybridtag.lemmas.base_forms import BaseForms, entry_rows
from hybridtag.lemmas.script import in_script
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import CompoundHits
from hybridtag.names.evidence import best_base_forms
from hybridtag.names.nominatives import MARGIN, Nominatives, person_pieces, setting_of
from hybridtag.names.shortcuts import Shortcuts, TaggedName
from hybridtag.names.watch_list import Watched
from hybridtag.names.words import NameWords
from hybridtag.text import fold
from hybridtag.units.labels import MEASURES

_MAX_REMEMBERED = 20_000
# About how much memory a remembered mention takes, with its share of the analysed words and the base forms; and what
# else comes with mentions: the frequencies of names, a long document's referents, and values.
_MENTION_BYTES, _FURTHER_BYTES = 2_000, 50 << 20
_LONGEST_NAME = 16  # tokens; a longer span is no name whose words could be weighed
_BRACKET = re.compile(r"[\s\"“”«»']*\(\s*")
_PLACE_PREPOSITIONS = frozenset(("u", "v", "iz", "у", "из"))
_WOMANS_SURNAME = tuple(suffix + ending for suffix in ("ov", "ev") for ending in ("a", "e", "i", "o", "u", "oj", "om"))


class TaggedText(NamedTuple):
    """What base forms need of a batch."""

    text: str
    tokens: Tokens
    blocks: Array  # int32 [blocks + 1] token bounds
    word: Array
    entities: Spans
    compounds: CompoundHits
    watched: Mapping[tuple[int, int], Watched]  # by first token and end


class MentionMaker:
    """Serves the rows of one `Words`, and remembers the mentions that it has made."""

    def __init__(
        self, table: Words, base_forms: BaseForms, dictionaries: Dictionaries, script: str | None, family: str | None
    ) -> None:
        self.base_forms, self._table, self._dictionaries = base_forms, table, dictionaries
        self._script, self._family = script, family
        # By all that a mention depends on: its type, its text, its rows of `Words`, and the word before it.
        self._known: dict[tuple[str, str, bytes, str], Mention] = {}
        self._before: dict[int, str] = {-1: ""}  # what `TaggedName.before` says of a row

    @property
    def nbytes(self) -> int:
        return _MENTION_BYTES * len(self._known) + _FURTHER_BYTES if self._known else 0

    @cached_property
    def _nominatives(self) -> Nominatives:
        return Nominatives(NameWords(self._dictionaries, self._family or ""))

    def __call__(self, batch: TaggedText) -> list[Mention]:
        """Those of the batch's entities."""
        if len(self._known) > _MAX_REMEMBERED:
            self._known, self._before = trimmed(self._known, _MAX_REMEMBERED), {-1: ""}
        known, spans, sentences = self._known, batch.entities, batch.tokens.sentences
        opening = sentences[sentences.searchsorted(spans.starts)] == spans.starts
        rows_before, before = np.where(opening, -1, batch.word[spans.starts - 1]).tolist(), self._before
        before.update({row: self._as_before(row) for row in rows_before if row not in before})
        texts, rows = span_texts(batch.text, batch.tokens, spans), span_rows(batch.word, spans)
        keys = list(
            zip(pick(spans.names, spans.labels), texts, rows, map(before.__getitem__, rows_before), strict=True)
        )
        if new := {key: index for index, key in enumerate(keys) if key not in known}:
            known.update(zip(new, self._make(batch, list(new), some(spans, list(new.values()))), strict=True))
        mentions = [*map(known.__getitem__, keys)]
        self._place(batch, mentions, opening)
        return mentions

    def _as_before(self, row: int) -> str:
        msd = self._table.tags[self._table.tag[row]].msd
        if msd[:1] == "S":
            return msd + "!" * (self._table.form[row].lower() in _PLACE_PREPOSITIONS)
        return "N---" + msd[4:5] if msd[:2] == "Nc" else ""  # Only its case matters.

    def _place(self, batch: TaggedText, mentions: list[Mention], opening: Array) -> None:
        """Change the few mentions that depend on what follows them, or on a watch-list."""
        table, text, (firsts, lasts, _, _), (starts, ends, sentences) = (
            self._table,
            batch.text,
            batch.entities,
            batch.tokens,
        )
        for index in [
            at for at, each in enumerate(mentions) if each.type == "PER" and each.text.endswith(_WOMANS_SURNAME)
        ]:
            is_last = (last := lasts.item(index)) == sentences.item(bisect_left(sentences.data, last))
            if is_last or table.tags[table.tag[batch.word.item(last)]].pos not in ("N", "A"):
                mentions[index] = _as_woman(mentions[index])
        if ")" in text:
            text_ends = ends[lasts - 1].tolist()
            for index in [
                at for at, end in enumerate(text_ends) if text[end : end + 1] == ")" and at and not opening[at]
            ]:
                if _BRACKET.fullmatch(text, text_ends[index - 1], starts.item(firsts.item(index))):
                    mentions[index] = mentions[index]._replace(in_brackets=True)
        for index, run in enumerate(zip(firsts.tolist(), lasts.tolist(), strict=True) if batch.watched else ()):
            if entry := batch.watched.get(run):
                own = text[starts.item(run[0]) : ends.item(run[1] - 1)]
                mentions[index] = self._watched(entry, own, mentions[index].type)

    def _make(self, batch: TaggedText, keys: list[tuple[str, str, bytes, str]], spans: Spans) -> list[Mention]:
        """The mentions of these spans, which have these keys."""
        table, rows = self._table, batch.word.take(ranges(spans.starts, spans.ends))
        forms, lemmas, known = table.form.pick(rows), table.lemma.pick(rows), pick(table.lemma_known, rows)
        tags = pick(table.tags, table.tag_numbers.view.take(rows))
        lines = [text if text.isprintable() and "  " not in text else _one_line(text) for _, text, _, _ in keys]
        runs = starmap(slice, pairwise(bounds(spans.ends - spans.starts).tolist()))
        columns = fold.each(fold.latin, lines), spans.starts.tolist(), runs
        names = [
            TaggedName(kind, text, latin, before, first, forms[run], lemmas[run], known[run], tags[run])
            for (kind, text, _, before), latin, first, run in zip(keys, *columns, strict=True)
        ]
        made, plain, weighed = dict[int, tuple[BaseForm, ...]](), list[int](), list[int]()
        shortcuts = Shortcuts(self._family) if self._family else None
        for index, (name, entries) in enumerate(zip(names, entry_rows(batch.compounds, spans), strict=True)):
            is_name = name.type not in MEASURES and len(name.tags) <= _LONGEST_NAME
            if entries or not (shortcuts and is_name) or name.text.lower() == name.text.upper():
                plain.append(index)
            elif shortcuts.is_nominative(name):
                gender = shortcuts.gender(name) if name.type == "PER" and len(name.tags) > 1 else ""
                lemma = in_script([name.latin], [lines[index]], self._script)[0] if self._script else lines[index]
                made[index] = _certain(lemma, name.latin, name.type, gender)
            elif lemma := shortcuts.famous(name):
                made[index] = _certain(lemma, fold.latin(lemma), name.type, shortcuts.gender(name))
            else:
                (plain if shortcuts.is_settled_by_lemma(name) else weighed).append(index)
        if plain:
            lemmas = self.base_forms.found(batch.text, batch.tokens, batch.word, batch.compounds, some(spans, plain))
            for index, lemma, latin in zip(plain, lemmas, fold.each(fold.latin, lemmas), strict=True):
                made[index] = _certain(lemma, latin, names[index].type)
        if weighed:
            self._nominatives.words.learn([word for index in weighed for word in _words_to_weigh(names[index])])
            made |= {index: self._weigh(names[index], batch.tokens) for index in weighed}
        return [self._mention(name, made[index]) for index, name in enumerate(names)]

    def _mention(self, name: TaggedName, base_forms: tuple[BaseForm, ...]) -> Mention:
        kind, latin = name.type, base_forms[0].latin
        if "’" in name.text:
            base_forms = tuple(each._replace(lemma=each.lemma.replace("'", "’")) for each in base_forms)
        may_be_typed = kind != "PER" and " " not in latin and bool(latin and self._family)
        is_typed = may_be_typed and self._nominatives.words.frequencies.is_impersonal(latin.lower())
        return Mention(kind, name.latin, base_forms, is_typed, kind == "LOC" and name.before[-1:] == "!")

    def _weigh(self, name: TaggedName, tokens: Tokens) -> tuple[BaseForm, ...]:
        nominatives, kind, forms, tags = self._nominatives, name.type, name.forms, name.tags
        setting, is_latin = setting_of(tags, name.before), name.latin == name.text
        gaps: Sequence[str] = ()  # before each piece
        if kind == "PER":
            guesses = nominatives.of_person(nominatives.words.declension.without_hyphenated_ending(name.latin), setting)
            forms = [] if is_latin and not self._script else person_pieces(_one_line(name.text))
            forms = (forms + forms[-1:] * len(name.latin))[: len(guesses[0][1])]
        elif len(tags) == 1:
            guesses = nominatives.of_word(name.latin, kind, setting)
        else:
            folded = fold.each(fold.latin, forms + name.lemmas)
            words, lemmas = folded[: len(tags)], folded[len(tags) :]

            def declined(start: int) -> list[str]:
                return self.base_forms.pieces(words[start:], lemmas[start:], tags[start:], kind)

            guesses = nominatives.of_phrase(words, tags, name.known, kind, setting, declined)
            starts, ends = tokens.starts.data, tokens.ends.data
            gaps = ["", *[" " * (starts[at] > ends[at - 1]) for at in range(name.first + 1, name.first + len(tags))]]
        guesses.sort(reverse=True)
        base_forms, best = [], guesses[0][0]
        for score, pieces, clues, gender in guesses:
            if score > best - MARGIN:
                lemma = latin = _joined(pieces, gaps)
                if self._script or not is_latin:
                    lemma = _joined(in_script(pieces, forms, self._script), gaps)
                base_forms.append(BaseForm(lemma, latin, score - best, clues, gender))
        return tuple(base_forms)

    def _watched(self, entry: Watched, text: str, kind: str) -> Mention:
        (lemma,) = in_script([entry.latin], [text], self._script)
        return Mention(kind, fold.latin(text), _certain(lemma, entry.latin, kind), is_typed=True, id=entry.id)


class BatchNames:
    """The base forms and mentions of one batch, worked out when first asked for."""

    def __init__(self, maker: MentionMaker, batch: TaggedText) -> None:
        self._maker, self._batch = maker, batch

    def mentions(self, spans: Spans) -> list[Mention]:
        """`spans` are some of the entities."""
        if not len(spans.starts):
            return []
        return pick(self._mentions, self._batch.entities.starts.searchsorted(spans.starts))

    def base_forms(self, spans: Spans) -> list[str]:
        """Of any spans. That of an entity is weighed against the other names of its block."""
        if not len(spans.starts):
            return []
        batch, entities = self._batch, self._batch.entities
        places, ends = flat_places(entities, spans), spans.ends
        rest = (places < 0).nonzero()[0]
        if "pers" in spans.names and "PER" in entities.names and len(entities.starts):
            # The name after a role declines with it: `premijera Milana Panića`.
            roles = rest[spans.labels[rest] == spans.names.index("pers")]
            last = entities.ends.searchsorted(ends[roles]).clip(max=len(entities.ends) - 1)
            is_named = (entities.ends[last] == ends[roles]) & (entities.starts[last] > spans.starts[roles])
            is_named &= entities.labels[last] == entities.names.index("PER")
            roles, last, ends = roles[is_named], last[is_named], ends.copy()
            places[roles], ends[roles] = last, entities.starts[last]
        lemmas = [self._lemmas[at] if at >= 0 else "" for at in places.tolist()]
        if len(rest):
            others = Spans(spans.starts[rest], ends[rest], spans.labels[rest], spans.names)
            found = self._maker.base_forms(batch.text, batch.tokens, batch.word, batch.compounds, others)
            for index, lemma in zip(rest.tolist(), found, strict=True):
                lemmas[index] = f"{lemma} {lemmas[index]}" if lemmas[index] else lemma
        return lemmas

    @cached_property
    def _mentions(self) -> list[Mention]:
        return self._maker(self._batch)

    @cached_property
    def _lemmas(self) -> list[str]:
        """Of each entity."""
        edges = pairwise(self._batch.entities.starts.searchsorted(self._batch.blocks).tolist())
        return [
            each.lemma for first, end in edges if first < end for each in best_base_forms(self._mentions[first:end])
        ]


def _joined(pieces: Sequence[str], gaps: Sequence[str]) -> str:
    return "".join(map(add, gaps, pieces) if gaps else pieces)


def _certain(lemma: str, latin: str, kind: str, gender: str = "") -> tuple[BaseForm]:
    if kind in MEASURES:
        return (BaseForm(lemma, "", 0, ()),)
    if kind != "PER":
        return (BaseForm(lemma, latin, 0, ((latin.lower(), 0.0),), gender),)
    return (BaseForm(lemma, latin, 0, tuple([(word, 0.0) for word in person_pieces(latin.lower())[::2]]), gender),)


def _as_woman(mention: Mention) -> Mention:
    """A possessive with no noun after it is a woman's surname: `Petrovićeva`."""
    base_forms = [
        each if each.gender or each.latin[-2:] in ("ov", "ev") else each._replace(gender="f")
        for each in mention.base_forms
    ]
    return mention._replace(base_forms=tuple(base_forms))


def _one_line(text: str) -> str:
    return " ".join(fold.unbroken(text).split())


def _words_to_weigh(name: TaggedName) -> list[str]:
    return person_pieces(name.latin)[::2] if name.type == "PER" else name.latin.split()[-1:]
