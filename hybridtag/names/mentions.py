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
from hybridtag.names.declension import NOMINATIVE, NameEndings
from hybridtag.names.evidence import NameEvidence
from hybridtag.names.frequencies import ORGANISATION, SURNAME, NameFrequencies
from hybridtag.names.nominatives import MARGIN, SEPARATORS, Guess, Nominatives, case_of, setting_of
from hybridtag.names.watch_list import Watched
from hybridtag.names.words import NameWords
from hybridtag.text import fold
from hybridtag.units.labels import MEASURES

_MAX_REMEMBERED = 20_000
_LONGEST_NAME = 16  # tokens; a longer span is no name whose words could be weighed
_SHORTEST_WORD = 5  # letters; a shorter name in capitals is an acronym
_FAMOUS = -9.5  # a log probability
_ONE_NAME = re.compile("Np.s")
_MEMBER = ("an", "ec", "ac", "ist")  # how the nouns for members of peoples and parties end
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
            else:
                before = "N---" + before[4:5] if before[:2] == "Nc" else ""  # Only its case matters.
            keys.append(key := (run[2].partition(".")[0], text[start:end], word[run[0] : run[1]].tobytes(), before))
            if key not in known and key not in new:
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
        made, plain, weighed = {}, [], []
        nominatives = self._nominatives = self._nominatives or self._open_nominatives()
        for key, run in new.items():
            rows = batch.word[run[0] : run[1]].tolist()
            is_name = key[0] not in MEASURES and len(rows) <= _LONGEST_NAME and key[1].lower() != key[1].upper()
            if not (nominatives and is_name) or (len(rows) > 1 and entry_lemmas(batch.compounds, run[0], run[1])):
                plain.append(key)
            elif self._is_nominative(nominatives.words.declension, key, rows, latin[key]):
                gender = self._gender(rows[0]) if key[0] == "PER" and len(rows) > 1 else ""
                made[key] = self._sure(key, latin[key], _one_line(key[1]), latin[key], gender)
            elif lemma := self._famous(nominatives.words.frequencies, key, rows):
                made[key] = self._sure(key, latin[key], lemma, fold.latin(lemma), self._gender(rows[0]))
            else:
                (plain if self._is_settled_by_lemma(key, rows) else weighed).append(key)
        if plain:
            spans = packed([(*new[key][:2], key[0]) for key in plain])
            lemmas = self.base_forms(batch.text, batch.tokens, batch.word, batch.compounds, spans)
            plain.sort(key=lambda key: new[key][0])
            for key, lemma, own in zip(plain, lemmas, fold.each(fold.latin, lemmas), strict=True):
                made[key] = self._sure(key, latin[key], lemma, own)
        if nominatives and weighed:
            nominatives.words.learn([word for key in weighed for word in _words_to_weigh(latin[key], key[0])])
            made |= {key: self._weigh(nominatives, batch, key, new[key], latin[key]) for key in weighed}
        return made

    def _open_nominatives(self) -> Nominatives | None:
        return Nominatives(NameWords(self._dictionaries, self._family)) if self._family else None

    def _is_nominative(self, declension: NameEndings, key: _MentionKey, rows: list[int], latin: str) -> bool:
        """Whether a name is plainly its own base form, as most are. This only spares the weighing."""
        table, words = self._table, latin.split()
        if self._script or len(words) != len(rows) or not all(map(str.isalpha, words)) or words[0].islower():
            return False
        if latin.isupper():
            return len(latin) < _SHORTEST_WORD and key[0] == "ORG"
        for place, (row, word) in enumerate(zip(rows, words, strict=True)):
            msd, is_known = table.tags[table.tag[row]].msd, table.lemma_known[row]
            if word.isupper() and key[0] == "PER":
                return False
            if is_known and msd[0] == "N" and table.lemma[row].lower() != table.form[row].lower():
                return False
            is_tagged_so = case_of(msd) == NOMINATIVE and key[3][:1] != "S"
            if key[0] == "PER" and len(rows) == 1 and word[-1] == "a":
                return False  # `Ivana` is a woman's nominative and a man's genitive.
            if not (is_tagged_so and is_known and msd[:2] != "As" and (place or msd[0] in "NA")):
                is_bare_plural = self._family == "sl" and not is_tagged_so and key[0] != "PER"  # `iz Jesenic`
                if is_bare_plural or declension.may_be_declined(word):
                    return False
        return True

    def _famous(self, frequencies: NameFrequencies, key: _MentionKey, rows: list[int]) -> str:
        """A declined name's lemmas, if they make a name that is common in the news. This too spares the weighing."""
        table, kind = self._table, key[0]
        if kind not in ("PER", "ORG") or len(rows) > 1 + (kind == "PER") or not key[1].istitle():
            return ""
        if not all(table.lemma_known[row] and _ONE_NAME.match(table.tags[table.tag[row]].msd) for row in rows):
            return ""
        lemma = " ".join([table.lemma[row] for row in rows])
        name = fold.latin(lemma).lower()
        if len(rows) > 1:
            return lemma if frequencies.count(name) > 1 else ""
        # One word must hold all of its lemma, since `Marka` may be from `Marko` or `Mark`.
        is_regular = key[1].startswith(lemma) and key[1] != lemma
        role = SURNAME if kind == "PER" else ORGANISATION
        return lemma if is_regular and frequencies.log_probability(role, name) > _FAMOUS else ""

    def _gender(self, row: int) -> str:
        msd = self._table.tags[self._table.tag[row]].msd
        return msd[2] if self._table.lemma_known[row] and msd[:3] in ("Npm", "Npf") else ""

    def _is_settled_by_lemma(self, key: _MentionKey, rows: list[int]) -> bool:
        """Whether the dictionary and the tags leave nothing to weigh."""
        table, kind, row = self._table, key[0], rows[-1]
        msd = table.tags[table.tag[row]].msd
        is_plural = msd[0] == "N" and msd[3:4] == "p"
        if is_plural and kind != "LOC" and len(rows) == 1 and fold.latin(table.lemma[row]).endswith(_MEMBER):
            return True
        if not table.lemma_known[row] or msd[0] != "N":
            return False
        if (msd[:2] == "Nc" or len(rows) == 1) and key[1].islower():
            return True
        if len(rows) > 1:
            return False
        if kind == "LOC":  # But `na Hrvaškem` is in `Hrvaška`.
            return msd[:2] == "Np" and key[1].istitle() and key[1].isalpha() and not key[1].endswith("kem")
        # These are mostly peoples and parties, which stay plurals.
        return kind == "MISC" or (is_plural and (kind == "PER" or msd[1:2] == "c"))

    def _sure(self, key: _MentionKey, text: str, lemma: str, latin: str, gender: str = "") -> Mention:
        return self._mention(key, text, (_certain(lemma, latin, key[0], gender),))

    def _mention(self, key: _MentionKey, text: str, base_forms: tuple[BaseForm, ...]) -> Mention:
        kind, latin = key[0], base_forms[0].latin
        if "’" in key[1]:
            base_forms = tuple(each._replace(lemma=each.lemma.replace("'", "’")) for each in base_forms)
        is_typed = (
            kind != "PER"
            and " " not in latin
            and bool(latin and self._nominatives and self._nominatives.words.frequencies.is_impersonal(latin.lower()))
        )
        return Mention(kind, text, base_forms, is_typed, kind == "LOC" and key[3][-1:] == "!")

    def _weigh(
        self, nominatives: Nominatives, batch: TaggedText, key: _MentionKey, run: LabelledRun, latin: str
    ) -> Mention:
        (kind, text, _, before), table, rows = key, self._table, batch.word[run[0] : run[1]].tolist()
        tags, forms = [table.tags[table.tag[row]] for row in rows], [table.form[row] for row in rows]
        setting, gaps = setting_of(tags, before), [""] * len(rows)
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
        return self._mention(key, latin, tuple(base_forms))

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

    def mentions(self, spans: Spans) -> list[Mention]:
        """`spans` are some of the entities."""
        if spans is self._batch.entities:
            return list(self._mentions)
        return [self._mentions[index] for index in self._batch.entities.starts.searchsorted(spans.starts).tolist()]

    def base_forms(self, spans: Spans) -> list[str]:
        """Of any spans. That of an entity is weighed against the other names of its block."""
        batch, runs = self._batch, listed(spans)
        lemmas = [self._lemmas[run[:2]] if self._is_name(run) else "" for run in runs]
        rest, ends = [index for index, lemma in enumerate(lemmas) if not lemma], spans.ends.copy()
        for index in rest:
            first, last, label = runs[index]
            # The name after a role declines with it: `premijera Milana Panića`.
            names = (at for at in range(first + 1, last) if self._is_name((at, last, "PER")))
            if label == "pers" and (start := next(names, 0)):
                lemmas[index], ends[index] = " " + self._lemmas[start, last], start
        if rest:
            others = Spans(spans.starts[rest], ends[rest], spans.labels[rest], spans.names)
            found = self._maker.base_forms(batch.text, batch.tokens, batch.word, batch.compounds, others)
            for index, lemma in zip(rest, found, strict=True):
                lemmas[index] = lemma + lemmas[index]
        return lemmas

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
            chosen = NameEvidence().choose(mentions, is_last=True)
            lemmas += [chosen[id(each)].lemma for each in mentions]
        return dict(zip(self._types, lemmas, strict=True))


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
