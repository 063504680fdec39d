"""Where a word that a user's dictionary lists as a name stands as one."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hybridtag.core.batch import Spans, Tag
from hybridtag.core.spans import LabelledRun
from hybridtag.features.segmentation import Observation, name_type
from hybridtag.lexicon.entry import Match, best_fitting
from hybridtag.templates.columns import Attribute
from hybridtag.words.spelling import ALL_CAPITALS, CAPITALISED, LOWER_CASE
from hybridtag.words.word_types import WordTypes

# After other marks, such as a quote or a colon, any word may have a capital.
_NEVER_OPEN_A_SENTENCE = frozenset(",;)/&%")


class UserNames:
    """Serves one `WordTypes`."""

    def __init__(self, types: WordTypes, tags: Sequence[Tag]) -> None:
        self._types, self._tags, self.dictionaries = types, tags, types.analyser.dictionaries
        self._entry = lru_cache(1 << 15)(self._look_up)

    def find(self, observation: Observation, found: Spans) -> list[LabelledRun]:
        """The names of one word. `found` has the model's entities."""
        types = observation.context.types[:-1]
        capitals, decided = observation.context.attributes[types, Attribute.capital], self._types.decided.view[types]
        tokens = np.flatnonzero(decided | (capitals == CAPITALISED) | (capitals == ALL_CAPITALS))
        entries = zip(tokens.tolist(), map(self._entry, types[tokens].tolist()), strict=True)
        named = [(token, kind, is_alone) for token, (kind, is_alone) in entries if kind]
        if not named:
            return []
        firsts, starts, names = set(observation.sentences.tolist()), set(found.starts.tolist()), []
        for token, kind, is_alone in named:
            before = None if token in firsts else types.item(token - 1)
            after = None if token + 1 in firsts else types.item(token + 1)
            word = types.item(token)
            if (
                (decided[token] and is_alone)
                or token in starts
                or self._capital_tells(before, word, after)
                or (is_alone and self._acts_as_name(word, after))
            ):
                names.append((token, token + 1, kind))
        return names

    def _look_up(self, word_type: int) -> tuple[str | None, bool]:
        """The one type that users' entries give the word, and whether they know it as nothing else."""
        theirs = best_fitting([each for each in self._types.hits.readings(word_type) if each[2] & Match.USER])
        kinds = {name_type(description) for _, description in theirs}
        named = kinds - {None}
        return named.pop() if len(named) == 1 and "MISC" not in named else None, None not in kinds

    def _capital_tells(self, before: int | None, word: int, after: int | None) -> bool:
        """Whether a common word would have had small letters here."""
        words, capitals = self._types.words, self._types.attributes.view[:, Attribute.capital]
        if capitals[word] == ALL_CAPITALS and len(words[word]) > 1:
            return any(each is not None and capitals[each] == LOWER_CASE for each in (before, after))
        return before is not None and (words[before][:1].isalpha() or words[before] in _NEVER_OPEN_A_SENTENCE)

    def _acts_as_name(self, word: int, after: int | None) -> bool:
        """Where the capital says nothing, a noun is the name unless a genitive follows: `Meta napada je most`."""
        if self._likeliest(word).pos != "N":
            return False
        following = self._likeliest(after) if after is not None else None
        return following is None or following.pos == "PREP" or "Case=Gen" not in following.feats

    def _likeliest(self, word_type: int) -> Tag:
        return self._tags[self._types.guesses(word_type)[0][0]]
