"""A batch's entities as mentions: the base forms that each may have, before its document decides between them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hybridtag.core.arrays import Array
from hybridtag.core.batch import BaseForm, Mention, Spans, Tokens, Words
from hybridtag.core.spans import LabelledRun, listed, packed
from hybridtag.lemmas.base_forms import BaseForms, entry_lemmas
from hybridtag.lemmas.script import in_script
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import CompoundHits
from hybridtag.names.evidence import NameEvidence
from hybridtag.names.nominatives import MARGIN, SEPARATORS, Guess, Nominatives, setting_of
from hybridtag.names.shortcuts import MentionKey, Shortcuts
from hybridtag.names.watch_list import Watched
from hybridtag.names.words import NameWords
from hybridtag.text import fold
from hybridtag.units.labels import MEASURES

_MAX_REMEMBERED = 20_000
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
        self._known: dict[MentionKey, Mention] = {}
        self._weighed: dict[tuple[object, ...], tuple[BaseForm, ...]] = {}  # by all that they depend on
        self._nominatives: Nominatives | None = None

    def __call__(self, batch: TaggedText, spans: Spans) -> list[Mention]:
        if len(self._known) > _MAX_REMEMBERED:
            self._known, self._weighed, self._nominatives = {}, {}, None
        known, table, text, word = self._known, self._table, batch.text, batch.word
        runs, keys, new = listed(spans), list[MentionKey](), dict[MentionKey, LabelledRun]()
        starts, ends = batch.tokens.starts[spans.starts].tolist(), batch.tokens.ends[spans.ends - 1].tolist()
        sentences = batch.tokens.sentences
        opening = (sentences[sentences.searchsorted(spans.starts)] == spans.starts).tolist()
        rows_before = word[spans.starts - 1].tolist()
        for run, start, end, opens, row in zip(runs, starts, ends, opening, rows_before, strict=True):
            before = "" if opens else table.tags[table.tag[row]].msd
            if before[:1] == "S":
                before += "!" * (table.form[row].lower() in _PLACE_PREPOSITIONS)
            else:
                before = "N---" + before[4:5] if before[:2] == "Nc" else ""  # Only its case matters.
            keys.append(
                key := MentionKey(run[2].partition(".")[0], text[start:end], word[run[0] : run[1]].tobytes(), before)
            )
            if key not in known and key not in new:
                new[key] = run
        if new:
            known.update(self._make(batch, new))
        mentions = [known[key] for key in keys]
        for index, run in enumerate(runs):
            if mentions[index].text.endswith(_WOMANS_SURNAME):
                is_last = run[1] == sentences.item(bisect_left(sentences.data, run[1]))
                if is_last or table.tags[table.tag[word.item(run[1])]].pos not in ("N", "A"):
                    mentions[index] = _as_woman(mentions[index])
            if batch.watched and (entry := batch.watched.get(run[:2])):
                mentions[index] = self._watched(entry, keys[index].text, keys[index].type)
            elif index and text[ends[index] : ends[index] + 1] == ")" and not opening[index]:
                in_brackets = bool(_BRACKET.fullmatch(text, ends[index - 1], starts[index]))
                mentions[index] = mentions[index]._replace(in_brackets=in_brackets)
        return mentions

    def _make(self, batch: TaggedText, new: dict[MentionKey, LabelledRun]) -> dict[MentionKey, Mention]:
        latin = dict(zip(new, fold.each(fold.latin, [_one_line(key.text) for key in new]), strict=True))
        made, plain, weighed = {}, list[MentionKey](), list[MentionKey]()
        nominatives = self._nominatives = self._nominatives or self._open_nominatives()
        shortcuts = Shortcuts(self._table, self._family) if self._family else None
        for key, run in new.items():
            rows = batch.word[run[0] : run[1]].tolist()
            is_name = key.type not in MEASURES and len(rows) <= _LONGEST_NAME and key.text.lower() != key.text.upper()
            if not (shortcuts and is_name) or (len(rows) > 1 and entry_lemmas(batch.compounds, run[0], run[1])):
                plain.append(key)
            elif shortcuts.is_nominative(key, rows, latin[key]):
                gender = shortcuts.gender(rows[0]) if key.type == "PER" and len(rows) > 1 else ""
                lemma = _one_line(key.text)
                lemma = in_script([latin[key]], [lemma], self._script)[0] if self._script else lemma
                made[key] = self._sure(key, latin[key], lemma, latin[key], gender)
            elif lemma := shortcuts.famous(key, rows):
                made[key] = self._sure(key, latin[key], lemma, fold.latin(lemma), shortcuts.gender(rows[0]))
            else:
                (plain if shortcuts.is_settled_by_lemma(key, rows) else weighed).append(key)
        if plain:
            spans = packed([(*new[key][:2], key.type) for key in plain])
            lemmas = self.base_forms(batch.text, batch.tokens, batch.word, batch.compounds, spans)
            plain.sort(key=lambda key: new[key][0])
            for key, lemma, own in zip(plain, lemmas, fold.each(fold.latin, lemmas), strict=True):
                made[key] = self._sure(key, latin[key], lemma, own)
        if nominatives and weighed:
            nominatives.words.learn([word for key in weighed for word in _words_to_weigh(latin[key], key.type)])
            made |= {key: self._weigh(nominatives, batch, key, new[key], latin[key]) for key in weighed}
        return made

    def _open_nominatives(self) -> Nominatives | None:
        return Nominatives(NameWords(self._dictionaries, self._family)) if self._family else None

    def _sure(self, key: MentionKey, text: str, lemma: str, latin: str, gender: str = "") -> Mention:
        return self._mention(key, text, (_certain(lemma, latin, key.type, gender),))

    def _mention(self, key: MentionKey, text: str, base_forms: tuple[BaseForm, ...]) -> Mention:
        kind, latin = key.type, base_forms[0].latin
        if "’" in key.text:
            base_forms = tuple(each._replace(lemma=each.lemma.replace("'", "’")) for each in base_forms)
        is_typed = (
            kind != "PER"
            and " " not in latin
            and bool(latin and self._nominatives and self._nominatives.words.frequencies.is_impersonal(latin.lower()))
        )
        return Mention(kind, text, base_forms, is_typed, kind == "LOC" and key.before[-1:] == "!")

    def _weigh(
        self, nominatives: Nominatives, batch: TaggedText, key: MentionKey, run: LabelledRun, latin: str
    ) -> Mention:
        (kind, text, _, before), table, rows = key, self._table, batch.word[run[0] : run[1]].tolist()
        tags, forms = [table.tags[table.tag[row]] for row in rows], [table.form[row] for row in rows]
        setting, gaps = setting_of(tags, before), [""] * len(rows)
        alike = (kind, text, setting, kind != "PER" and len(rows) > 1 and key.rows)
        if alike in self._weighed:
            return self._mention(key, latin, self._weighed[alike])
        if kind == "PER":
            name = nominatives.words.declension.without_hyphenated_ending(latin)
            guesses = nominatives.of_person(name, setting)
            forms = SEPARATORS.split(_one_line(text))
            forms = (forms + forms[-1:] * len(latin))[: len(guesses[0].pieces)]
            gaps = [""] * len(forms)
        elif len(rows) == 1:
            guesses = nominatives.of_word(latin, kind, setting)
        else:
            words = fold.each(fold.latin, forms)
            lemmas, known = fold.each(fold.latin, [table.lemma[r] for r in rows]), [table.lemma_known[r] for r in rows]

            def declined(start: int) -> list[str]:
                return self.base_forms.pieces(words[start:], lemmas[start:], tags[start:], kind)

            guesses = nominatives.of_phrase(words, tags, known, kind, setting, declined)
            starts, ends = (each[run[0] : run[1]].tolist() for each in batch.tokens[:2])
            gaps[1:] = [" " * (start > end) for start, end in zip(starts[1:], ends, strict=False)]
        guesses.sort(reverse=True)
        is_latin = not self._script and latin == text
        base_forms = [
            self._written(each, () if is_latin else forms, gaps, guesses[0].score)
            for each in guesses
            if each.score > guesses[0].score - MARGIN
        ]
        return self._mention(key, latin, self._weighed.setdefault(alike, tuple(base_forms)))

    def _written(self, guess: Guess, forms: Sequence[str], gaps: list[str], best: float) -> BaseForm:
        lemma = latin = "".join(map(str.__add__, gaps, guess.pieces))
        if forms:
            lemma = "".join(map(str.__add__, gaps, in_script(guess.pieces, forms, self._script)))
        return BaseForm(lemma, latin, guess.score - best, guess.clues, guess.gender)

    def _watched(self, entry: Watched, text: str, kind: str) -> Mention:
        (lemma,) = in_script([entry.latin], [text], self._script)
        return Mention(kind, fold.latin(text), (_certain(lemma, entry.latin, kind),), is_typed=True, id=entry.id)


class BatchNames:
    """The base forms and mentions of one batch, worked out when first asked for."""

    def __init__(self, maker: MentionMaker, batch: TaggedText) -> None:
        self._maker, self._batch = maker, batch
        self._mentions: list[Mention] | None = None
        self._types: dict[tuple[int, int], str] = {}  # of each entity, by its first token and its end
        self._lemmas: dict[int, str] = {}  # by its first token

    def mentions(self, spans: Spans) -> list[Mention]:
        """`spans` are some of the entities."""
        if spans is self._batch.entities:
            return list(self._all_mentions())
        mentions = self._all_mentions()
        return [mentions[index] for index in self._batch.entities.starts.searchsorted(spans.starts).tolist()]

    def base_forms(self, spans: Spans) -> list[str]:
        """Of any spans. That of an entity is weighed against the other names of its block."""
        if not len(spans.starts):
            return []
        batch, runs = self._batch, listed(spans)
        self._types = self._types or {(first, last): kind for first, last, kind in listed(batch.entities)}
        lemmas = [self._lemma(run[0]) if self._is_name(run) else "" for run in runs]
        rest, ends = [index for index, lemma in enumerate(lemmas) if not lemma], spans.ends.copy()
        for index in rest:
            first, last, label = runs[index]
            # The name after a role declines with it: `premijera Milana Panića`.
            inside = range(first + 1, last) if label == "pers" else ()
            for start in [at for at in inside if self._is_name((at, last, "PER"))]:
                lemmas[index], ends[index] = " " + self._lemma(start), start
        if rest:
            others = Spans(spans.starts[rest], ends[rest], spans.labels[rest], spans.names)
            found = self._maker.base_forms(batch.text, batch.tokens, batch.word, batch.compounds, others)
            for index, lemma in zip(rest, found, strict=True):
                lemmas[index] = lemma + lemmas[index]
        return lemmas

    def _is_name(self, run: LabelledRun) -> bool:
        return self._types.get(run[:2]) == run[2].partition(".")[0]

    def _all_mentions(self) -> list[Mention]:
        if self._mentions is None:
            self._mentions = self._maker(self._batch, self._batch.entities)
        return self._mentions

    def _lemma(self, first: int) -> str:
        if first not in self._lemmas:
            starts, blocks = self._batch.entities.starts.data, self._batch.blocks.data
            block = bisect_right(blocks, first)
            own = slice(bisect_left(starts, blocks[block - 1]), bisect_left(starts, blocks[block]))
            mentions = self._all_mentions()[own]
            chosen = NameEvidence().choose(mentions, is_last=True)
            self._lemmas.update(zip(starts[own], [chosen[id(each)].lemma for each in mentions], strict=True))
        return self._lemmas[first]


def _certain(lemma: str, latin: str, kind: str, gender: str = "") -> BaseForm:
    if kind in MEASURES:
        return BaseForm(lemma, "", 0, ())
    clues = SEPARATORS.split(latin.lower())[::2] if kind == "PER" else [latin.lower()]
    return BaseForm(lemma, latin, 0, tuple([(clue, 0.0) for clue in clues]), gender)


def _as_woman(mention: Mention) -> Mention:
    """A possessive with no noun after it is a woman's surname: `Petrovićeva`."""
    base_forms = [
        each if each.gender or each.latin[-2:] in ("ov", "ev") else each._replace(gender="f")
        for each in mention.base_forms
    ]
    return mention._replace(base_forms=tuple(base_forms)) if mention.type == "PER" else mention


def _one_line(text: str) -> str:
    return text if text.isalpha() else " ".join(fold.unbroken(text).split())


def _words_to_weigh(name: str, kind: str) -> list[str]:
    return SEPARATORS.split(name)[::2] if kind == "PER" else name.split()[-1:]
