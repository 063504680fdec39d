"""Which mentions of a document name the same person, place or organisation.

A short name belongs to a fuller one that holds it: `Andrić` to `Ivo Andrić`, `Zvezda` to `Crvena zvezda`, and `SNS` to
`Srpska napredna stranka`. Where several fit, it belongs to the one mentioned last, or else to the first to come.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

from hybridtag.core.batch import BaseForm, Mention
from hybridtag.names.evidence import NameEvidence
from hybridtag.templates.columns import NAME_TYPES
from hybridtag.text import fold

WINDOW = 2_000  # A mention sees at least so many of those after it.
_MAX_NAMES = 20_000  # Past this, the half that was mentioned longest ago is forgotten.
_MAX_RIVALS = 16  # fuller names kept for one short name
_WORD = re.compile(r"\w+")
_GENERATION = re.compile(r"jr|sr|ml|st|mladji|mlajsi|stariji|starejsi|junior|senior|[ivx]{2,}")
_STATE_FORMS = ("republika", "grad")
_PARTIES = frozenset(("stranka", "partija"))
_MENTIONED = attrgetter("mentioned")
_ACRONYM = re.compile(r"(?:[^\W\d_]?[A-ZČĆĐŠŽ]){2,7}")


class Resolved(NamedTuple):
    """A mention in the light of its document."""

    type: str
    lemma: str  # its own base form
    entity: str  # the fullest base form of its referent, or a watch-list's id; "" for a time or an amount


_resolved = partial(tuple.__new__, Resolved)  # `Resolved()` would spend most of its time on its arguments


@dataclass(eq=False, slots=True)
class _NameGroup:
    """The mentions that have one base form, whatever their script, capitals and diacritics."""

    words: tuple[str, ...]
    base_form: BaseForm
    votes: dict[str, int]  # for its type
    id: str = ""
    is_typed: bool = False
    gender: str = ""
    type: str = ""  # once it has been given out, it stays
    stands_for: "_NameGroup | None" = None  # the name after which it stood in brackets
    mentioned: int = 0  # where it was last, or minus where it will first be

    def likeliest_type(self) -> str:
        votes = self.votes
        return self.type or (max(votes, key=votes.__getitem__) if len(votes) > 1 else next(iter(votes)))


class Referents:
    """Serves one document. Each mention gets one answer, in order, however the mentions are cut into feeds."""

    def __init__(self) -> None:
        self._waiting: list[Mention] = []
        self._answered = self._learned = 0  # mentions
        self._evidence = NameEvidence()
        # By its `id()`, each mention that was last in view, with the base form and the name that it then had.
        self._seen: dict[int, tuple[Mention, BaseForm, _NameGroup | None]] = {}
        self._names: dict[tuple[str, ...], _NameGroup] = {}
        self._fuller: dict[tuple[str, ...], list[_NameGroup]] = {}  # by a short name that they hold

    def feed(self, mentions: Iterable[Mention]) -> list[Resolved]:
        """The answers for the earliest waiting mentions, as far as later text can no longer change them."""
        self._waiting += mentions
        answers, start = [], 0
        while len(self._waiting) - start >= 2 * WINDOW:
            answers += self._answer(self._waiting[start : start + 2 * WINDOW], WINDOW)
            start += WINDOW
        del self._waiting[:start]
        return answers

    def close(self) -> list[Resolved]:
        """The remaining answers, at the document's end."""
        waiting, self._waiting = self._waiting, []
        return self._answer(waiting, len(waiting))

    def _answer(self, view: list[Mention], count: int) -> list[Resolved]:
        """Learn from the mentions in view, and answer the first `count`."""
        seen = self._see(view)
        in_view = [*map(seen.__getitem__, map(id, view))]
        for at in range(self._learned - self._answered, len(view)):
            mention, _, name = in_view[at]
            if name:
                self._learn(name, mention, self._answered + at, in_view[at - 1][2] if at else None)
        self._learned = self._answered + len(view)
        for mention, _, name in seen.values():
            if name and not name.votes:  # Later evidence has changed a waiting mention's base form.
                self._learn(name, mention, self._learned, None)

        answers, fullest = [], dict[_NameGroup, list[_NameGroup]]()
        for place, (mention, base_form, name) in enumerate(in_view[:count], self._answered + 1):
            if name is None:
                answers.append((mention.type, base_form.lemma, ""))
                continue
            rivals = fullest[name] if name in fullest else self._fullest(name, fullest)
            referent = (rivals and _nearest(rivals, base_form.gender)) or name
            name.mentioned = referent.mentioned = place
            kind = referent.type = referent.type or referent.likeliest_type()
            if mention.id:
                answers.append((mention.type, base_form.lemma, mention.id))
            elif mention.is_place and kind != "LOC" and (mention.is_typed or kind == "ORG"):
                answers.append(("LOC", base_form.lemma, name.base_form.lemma))  # the town, and not its club
            else:
                answers.append((kind, base_form.lemma, referent.id or referent.base_form.lemma))
        self._answered += count
        return [*map(_resolved, answers)]

    def _see(self, view: list[Mention]) -> dict[int, tuple[Mention, BaseForm, _NameGroup | None]]:
        """The new `_seen`. It only spares work: equal mentions get the same, whether or not they are one object."""
        if len(self._names) > _MAX_NAMES:
            self._forget()
        before = {} if self._evidence.make_room() else self._seen
        distinct = dict(zip(map(id, view), view, strict=True))
        self._evidence.learn([mention for key, mention in distinct.items() if key not in before])
        self._seen = seen = {}
        for key, mention in distinct.items():
            base_form = self._evidence.best(mention) if len(mention.base_forms) > 1 else mention.base_forms[0]
            if not (known := before.get(key)) or known[1] is not base_form:
                known = mention, base_form, self._name(mention, base_form)
            seen[key] = known
        return seen

    def _name(self, mention: Mention, base_form: BaseForm) -> _NameGroup | None:
        if not base_form.latin:
            return None
        # A user's own types stay apart from ours.
        words = _words(base_form.latin)
        key = words if mention.type in NAME_TYPES or mention.id else (mention.type, *words)
        if len(base_form.latin) < 4 and base_form.latin.isupper():
            key = ("acronym", *key)  # `NIS` is not `Niš`.
        name = self._names.get(key)
        if name is None:
            name = self._names[key] = _NameGroup(words, base_form, {})
        elif name.base_form.latin != base_form.latin and not name.type and _care(base_form) > _care(name.base_form):
            name.base_form = base_form
        name.gender = name.gender or base_form.gender
        return name

    def _learn(self, name: _NameGroup, mention: Mention, place: int, previous: _NameGroup | None) -> None:
        if mention.id and not name.id:
            name.id, name.type = mention.id, mention.type
        name.is_typed |= mention.is_typed
        name.mentioned = name.mentioned or -place - 1
        name.votes[mention.type] = votes = name.votes.get(mention.type, 0) + 1
        if votes == 1 and len(name.words) > 1:
            for short in _short_names(name.base_form.latin, mention.type, bool(name.id)):
                if name not in (fuller := self._fuller.setdefault(short, [])):
                    fuller.append(name)
                    if len(fuller) > _MAX_RIVALS:
                        places = [*map(abs, map(_MENTIONED, fuller))]
                        del fuller[places.index(min(places))]
        is_acronym = mention.in_brackets and mention.type != "LOC" and _ACRONYM.fullmatch(name.base_form.latin)
        if is_acronym and previous and len(previous.words) > 1 and previous.likeliest_type() in ("ORG", "MISC"):
            name.stands_for = previous

    def _fullest(self, name: _NameGroup, known: dict[_NameGroup, list[_NameGroup]]) -> list[_NameGroup]:
        """The names that this one may be short for, and that are not themselves short for another."""
        if name not in known:
            if tops := self._fuller_than(name):
                tops = list({top: None for each in tops for top in self._fullest(each, known) or [each]})
            known[name] = tops
        return known[name]

    def _fuller_than(self, name: _NameGroup) -> list[_NameGroup]:
        if name.id or (kind := name.likeliest_type()) not in NAME_TYPES:
            return []
        if name.stands_for:
            return [name.stands_for]
        words = name.words
        is_acronym = len(words) == 1 and _ACRONYM.fullmatch(name.base_form.latin)
        fuller = self._fuller.get(("acronym", *words)) if is_acronym else None
        if not fuller and kind != "PER":
            fuller = self._fuller.get((kind, *words))
        if not fuller and (kind == "PER" or (len(words) == 1 and not name.is_typed and not is_acronym)):
            people = self._fuller.get(("PER", words[-1]), [])
            if len(words) > 1:
                people = [each for each in people if each is not name and _is_short_for(words, each.words)]
            fuller = people and ([each for each in people if each.words[0] != words[-1]] or people * (kind == "PER"))
        if not fuller:
            return []
        rank = _rank(name)
        return [each for each in fuller if len(each.words) > len(words) or _rank(each) > rank]

    def _forget(self) -> None:
        kept = sorted(self._names.items(), key=lambda item: abs(item[1].mentioned))[-_MAX_NAMES // 2 :]
        self._names, self._seen, alive = dict(kept), {}, {name for _, name in kept}
        fuller = {short: [name for name in names if name in alive] for short, names in self._fuller.items()}
        self._fuller = {short: names for short, names in fuller.items() if names}


def resolve(mentions: Iterable[Mention]) -> list[Resolved]:
    """The answers for all the mentions of a document."""
    mentions = list(mentions)
    if len(mentions) < 2:
        return [
            _resolved((each.type, best.lemma, each.id or (best.latin and best.lemma)))
            for each in mentions
            for best in each.base_forms[:1]
        ]
    referents = Referents()
    return referents.feed(mentions) + referents.close()


@lru_cache(1 << 14)
def _words(name: str) -> tuple[str, ...]:
    """In small letters and without diacritics."""
    return tuple(_WORD.findall(fold.bare(name).lower())) or (name,)


def _care(base_form: BaseForm) -> tuple[bool, bool]:
    """Of two spellings of a name, the one with small letters and diacritics is shown."""
    return base_form.latin[0].isupper() and not base_form.latin.isupper(), not base_form.latin.isascii()


def _rank(name: _NameGroup) -> tuple[bool, int, int, int]:
    """A name can only be short for one of a higher rank. Of two orders of the same words, one is higher."""
    return bool(name.id), len(name.words), sum(map(len, name.words)), name.words[0] < name.words[-1]


@lru_cache(1 << 13)
def _short_names(name: str, kind: str, is_watched: bool) -> tuple[tuple[str, ...], ...]:
    """The keys under which shorter names look for this one."""
    return tuple(dict.fromkeys(_shorten(name, kind, is_watched)))


def _shorten(name: str, kind: str, is_watched: bool) -> Iterator[tuple[str, ...]]:
    words = _words(name)
    if kind not in NAME_TYPES[1:]:
        yield from [("PER", word) for word in words if len(word) > 1 and (kind == "PER" or is_watched)]
        if kind == "PER":
            return
    spelled = _WORD.findall(name)
    if len(spelled) != len(words):
        return
    # An acronym may skip the small words, and the place at a name's end: `MUP` for `Ministarstvo ... poslova Srbije`.
    ends = [len(words), *([len(words) - 1] if len(words) > 3 and spelled[-1][0].isupper() else [])]
    for end in ends:
        for shortest in (1, 3):
            yield "acronym", "".join([word[0] for word in words[:end] if len(word) >= shortest])
    if kind == "LOC" and words[0] in _STATE_FORMS:
        yield kind, *words[1:]
    elif kind == "ORG" or kind not in NAME_TYPES:
        # A party with a country added to its name is another party.
        for cut in range(1, min(len(words), 8)) if _PARTIES.isdisjoint(words) else ():
            if spelled[cut][0].isupper() or words[cut:] in (("d", "o", "o"), ("d", "d"), ("a", "d"), ("doo",)):
                yield from [("ORG", *words[:cut])] if cut > 1 or not spelled[0].isupper() else []
        if len(words) == 2 or spelled[0].isupper():
            yield from [("ORG", *words[1:])] if not spelled[-1].isupper() else []


def _is_short_for(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """Whether each word of a person's name is in the other, in any order and perhaps as an initial."""
    if short[0] not in full and len(short[0]) > 1:
        return False
    rest = list(full)
    for word in sorted(short, key=len, reverse=True):
        same = next((each for each in rest if each == word or (len(word) == 1 and each[0] == word)), None)
        if same is None:
            return False
        rest.remove(same)
    return not any(map(_GENERATION.fullmatch, rest))


def _nearest(rivals: list[_NameGroup], gender: str) -> _NameGroup | None:
    """Of those whose gender fits, the one mentioned last, or else the first to come."""
    if gender:
        rivals = [each for each in rivals if each.gender in ("", gender)]
    return max(rivals, key=_MENTIONED, default=None)
