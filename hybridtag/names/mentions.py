"""A batch's entities as mentions: the base forms that each may have, before its document decides between them."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from hybridtag.core.arrays import Array
from hybridtag.core.batch import BaseForm, Mention, Spans, Tokens, Words
from hybridtag.core.spans import LabelledRun, listed, packed
from hybridtag.lemmas.base_forms import BaseForms, entry_lemmas
from hybridtag.lemmas.script import in_script
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import CompoundHits
from hybridtag.names.evidence import Evidence
from hybridtag.names.frequencies import ORGANISATION, PLACE
from hybridtag.names.nominatives import MARGIN, SEPARATORS, Guess, Nominatives, setting_of
from hybridtag.names.watch_list import Watched
from hybridtag.names.words import NameWords
from hybridtag.text import fold
from hybridtag.units.labels import MEASURES

_MAX_REMEMBERED = 20_000
_LONGEST_NAME = 16  # tokens; a longer span is no name whose words could be weighed
_BRACKET = re.compile(r"[\s\"“”«»']*\(\s*")
_PLACE_PREPOSITIONS = frozenset(("u", "v", "iz", "у", "из"))
_WOMANS_SURNAME = tuple(suffix + ending for suffix in ("ov", "ev") for ending in ("a", "e", "i", "o", "u", "oj", "om"))
_MentionKey = tuple[str, str, bytes, str]  # type, text, rows of `Words`, and the MSD of the word before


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
        self._known: dict[_MentionKey, Mention] = {}
        self._nominatives: Nominatives | None = None

    def __call__(self, batch: TaggedText, spans: Spans) -> list[Mention]:
        if len(self._known) > _MAX_REMEMBERED:
            self._known, self._nominatives = {}, None
        known, table, text, word = self._known, self._table, batch.text, batch.word
        runs, keys, new = listed(spans), list[_MentionKey](), dict[_MentionKey, LabelledRun]()
        starts, ends = batch.tokens.starts[spans.starts].tolist(), batch.tokens.ends[spans.ends - 1].tolist()
        sentences = batch.tokens.sentences
        opening = (sentences[sentences.searchsorted(spans.starts)] == spans.starts).tolist()
        rows_before = word[spans.starts - 1].tolist()
        for run, start, end, opens, row in zip(runs, starts, ends, opening, rows_before, strict=True):
            before = "" if opens else table.tags[table.tag[row]].msd
            if before[:1] == "S":
                before += "!" * (table.form[row].lower() in _PLACE_PREPOSITIONS)
            elif before[:2] != "Nc":
                before = ""
            keys.append(key := (run[2].partition(".")[0], text[start:end], word[run[0] : run[1]].tobytes(), before))
            if key not in known:
                new[key] = run
        if new:
            known.update(self._make(batch, new))
        mentions = [known[key] for key in keys]
        for index, run in enumerate(runs):
            if mentions[index].text.endswith(_WOMANS_SURNAME):
                is_last = run[1] == sentences[sentences.searchsorted(run[1])]
                if is_last or table.tags[table.tag[word.item(run[1])]].pos not in ("N", "A"):
                    mentions[index] = _as_woman(mentions[index])
            if batch.watched and (entry := batch.watched.get(run[:2])):
                mentions[index] = self._watched(entry, keys[index][1], keys[index][0])
            elif index and text[ends[index] : ends[index] + 1] == ")" and not opening[index]:
                in_brackets = bool(_BRACKET.fullmatch(text, ends[index - 1], starts[index]))
                mentions[index] = mentions[index]._replace(in_brackets=in_brackets)
        return mentions

    def _make(self, batch: TaggedText, new: dict[_MentionKey, LabelledRun]) -> dict[_MentionKey, Mention]:
        latin = dict(zip(new, fold.each(fold.latin, [_one_line(key[1]) for key in new]), strict=True))
        plain = {key: run for key, run in new.items() if self._is_plain(batch, key, run)}
        made = {}
        if plain:
            ordered = sorted(plain, key=lambda key: (plain[key][0], -plain[key][1]))
            spans = packed([(*plain[key][:2], key[0]) for key in ordered])
            lemmas = self.base_forms(batch.text, batch.tokens, batch.word, batch.compounds, spans)
            for key, lemma in zip(ordered, lemmas, strict=True):
                made[key] = Mention(key[0], latin[key], (_certain(lemma, key[0]),), is_typed=True)
        if len(made) < len(new):
            assert self._family
            nominatives = self._nominatives or Nominatives(NameWords(self._dictionaries, self._family))
            self._nominatives, weighed = nominatives, [key for key in new if key not in made]
            nominatives.words.learn([word for key in weighed for word in _words_to_weigh(latin[key], key[0])])
            made |= {key: self._weigh(nominatives, batch, key, new[key], latin[key]) for key in weighed}
        return made

    def _is_plain(self, batch: TaggedText, key: _MentionKey, run: LabelledRun) -> bool:
        """Whether the dictionary and the tags leave nothing to weigh."""
        (first, last, _), kind, table = run, key[0], self._table
        if not self._family or kind in MEASURES or last - first > _LONGEST_NAME or not any(map(str.isalpha, key[1])):
            return True
        row = batch.word.item(last - 1)
        msd, is_known = table.tags[table.tag[row]].msd, table.lemma_known[row]
        if is_known and msd[:2] == "Nc" and key[1].islower():
            return True
        if last - first > 1:
            return bool(entry_lemmas(batch.compounds, first, last))
        # These are mostly peoples and parties, which stay plurals.
        is_group = msd[3:4] == "p" and (kind == "PER" or msd[1:2] == "c") and kind != "LOC"
        return is_known and msd[0] == "N" and (kind == "MISC" or is_group)

    def _weigh(
        self, nominatives: Nominatives, batch: TaggedText, key: _MentionKey, run: LabelledRun, latin: str
    ) -> Mention:
        (kind, text, _, before), table, rows = key, self._table, batch.word[run[0] : run[1]].tolist()
        tags, forms = [table.tags[table.tag[row]] for row in rows], [table.form[row] for row in rows]
        setting, gaps, is_typed = setting_of(tags, before), [""] * len(rows), False
        if kind == "PER":
            name = nominatives.words.declension.without_hyphenated_ending(latin)
            guesses = nominatives.of_person(name, setting)
            forms = SEPARATORS.split(_one_line(text))
            forms = (forms + forms[-1:] * len(latin))[: len(guesses[0].pieces)]
            gaps = [""] * len(forms)
        elif len(rows) == 1:
            guesses = nominatives.of_word(latin, kind, setting)
            word, lemma = nominatives.words[latin], guesses[0].clues[0][0]
            is_typed = word.is_listed(lemma, PLACE) or word.is_listed(lemma, ORGANISATION)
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
        is_place = kind == "LOC" and before[-1:] == "!"
        return Mention(kind, latin, tuple(base_forms), is_typed, is_place)

    def _written(self, guess: Guess, forms: Sequence[str], gaps: list[str], best: float) -> BaseForm:
        lemma = latin = "".join(map(str.__add__, gaps, guess.pieces))
        if forms:
            lemma = "".join(map(str.__add__, gaps, in_script(guess.pieces, forms, self._script)))
        return BaseForm(lemma, latin, guess.score - best, guess.clues, guess.gender)

    def _watched(self, entry: Watched, text: str, kind: str) -> Mention:
        (lemma,) = in_script([entry.latin], [text], self._script)
        base_form = _certain(lemma, kind)._replace(latin=entry.latin)
        return Mention(kind, fold.latin(text), (base_form,), is_typed=True, id=entry.id)


class BatchNames:
    """The base forms and mentions of one batch, worked out when first asked for."""

    def __init__(self, maker: MentionMaker, batch: TaggedText) -> None:
        self._maker, self._batch = maker, batch

    def mentions(self, spans: Spans) -> list[Mention]:
        """`spans` are some of the entities."""
        if spans is self._batch.entities:
            return list(self._mentions)
        return [self._mentions[index] for index in self._batch.entities.starts.searchsorted(spans.starts).tolist()]

    def base_forms(self, spans: Spans) -> list[str]:
        """Of any spans. That of an entity is weighed against the other names of its block."""
        batch, runs = self._batch, listed(spans)
        found = [self._lemmas.get(run[:2]) if run[2][0].isupper() and self._is_name(run) else None for run in runs]
        if None not in found:
            return found  # type: ignore[return-value]
        rest = [index for index, lemma in enumerate(found) if lemma is None]
        others = Spans(spans.starts[rest], spans.ends[rest], spans.labels[rest], spans.names)
        lemmas = iter(self._maker.base_forms(batch.text, batch.tokens, batch.word, batch.compounds, others))
        return [next(lemmas) if lemma is None else lemma for lemma in found]

    def _is_name(self, run: LabelledRun) -> bool:
        return self._types.get(run[:2]) == run[2].partition(".")[0]

    @cached_property
    def _types(self) -> dict[tuple[int, int], str]:
        return {(first, last): kind for first, last, kind in listed(self._batch.entities)}

    @cached_property
    def _mentions(self) -> list[Mention]:
        return self._maker(self._batch, self._batch.entities)

    @cached_property
    def _lemmas(self) -> dict[tuple[int, int], str]:
        lemmas = []
        for first, last in pairwise(self._batch.entities.starts.searchsorted(self._batch.blocks).tolist()):
            mentions = self._mentions[first:last]
            chosen = Evidence().choose(mentions)
            lemmas += [chosen[id(each)].lemma for each in mentions]
        return dict(zip(self._types, lemmas, strict=True))


def _certain(lemma: str, kind: str) -> BaseForm:
    if kind in MEASURES:
        return BaseForm(lemma, "", 0, ())
    latin = fold.latin(lemma)
    clues = SEPARATORS.split(latin.lower())[::2] if kind == "PER" else [latin.lower()]
    return BaseForm(lemma, latin, 0, tuple([(clue, 0.0) for clue in clues]))


def _as_woman(mention: Mention) -> Mention:
    """A possessive with no noun after it is a woman's surname: `Petrovićeva`."""
    base_forms = [each if each.gender else each._replace(gender="f") for each in mention.base_forms]
    return mention._replace(base_forms=tuple(base_forms)) if mention.type == "PER" else mention


def _one_line(text: str) -> str:
    return text if text.isalpha() else " ".join(fold.unbroken(text).split())


def _words_to_weigh(name: str, kind: str) -> list[str]:
    return SEPARATORS.split(name)[::2] if kind == "PER" else name.split()[-1:]
