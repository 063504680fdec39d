"""Dictionary FSTs: entries for words that no list can hold, such as `18-dnevnu` and `NATO-a`.

A deterministic automaton reads a word. Its last state lists readings, each with the ending to replace for the lemma.
`open_compiler` builds it from `*.open` sources.
"""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array, code_points
from hybridtag.core.kernels import kernel
from hybridtag.lexicon.entry import Entry
from hybridtag.text import fold

DEAD, START = 0, 1
MAX_PHRASE = 24  # tokens
_SEPARATOR = 10  # a newline


@kernel
def _walk(text: Array, symbols: Array, targets: Array, accepts: Array, states: Array, accepted: Array) -> int:
    """Read each line of `text` as written, and in lower case if that is not accepted.

    symbols [2, characters]: the column in `targets` [states, columns] of a character and of its lower case.
    accepts [states]. Fills states [lines] with the last state, negated where the line was read in lower case.
    Lists the lines that are `accepted`, and returns their number.
    """
    count, line, exact, lowered = 0, 0, START, START
    for character in text:
        if character == _SEPARATOR:
            states[line] = exact if accepts[exact] or lowered == DEAD else -lowered
            accepted[count] = line
            count += accepts[abs(states[line])] != 0
            line, exact, lowered = line + 1, START, START
        elif exact != DEAD or lowered != DEAD:
            known = character if character < symbols.shape[1] else 0
            exact = targets[exact, symbols[0, known]]
            lowered = targets[lowered, symbols[1, known]]
    return count


class OpenClasses:
    def __init__(self, archive: Archive, family: str | None = None):
        self._arrays = archive.arrays
        self._readings = archive.meta["readings"]

    def analyse(self, words: Sequence[str]) -> list[tuple[int, Entry]]:
        """The entries of words in Latin script, each with its word's index. A word may hold spaces."""
        states, accepted = self._states(words)
        return [(index, entry) for index in accepted for entry in self._entries(words[index], states.item(index))]

    def grammars(self) -> list[Entry]:
        """Every reading that a word can get, as an entry without its word."""
        distinct = {(pos, tuple(markers), tuple(msds)) for each in self._readings for _, _, pos, markers, msds in each}
        return [
            Entry("", "", pos, _marked(list(markers), form), (), msds)
            for pos, markers, msds in distinct
            for form in ("", " ")
        ]

    def phrases(self, words: Sequence[str]) -> list[tuple[int, int, Entry]]:
        """The (start, end, entry) of every run of two or more tokens that is an entry."""
        found = []
        starts, texts = list(range(len(words))), list(words)
        for length in range(2, MAX_PHRASE + 1):
            alive = [at for at in np.flatnonzero(self._states(texts)[0]).tolist() if starts[at] + length <= len(words)]
            texts = [_joined(texts[at], words[starts[at] + length - 1]) for at in alive]
            starts = [starts[at] for at in alive]
            found += [(starts[at], starts[at] + length, entry) for at, entry in self.analyse(texts)]
        return sorted(found)

    def _states(self, words: Sequence[str]) -> tuple[Array, list[int]]:
        """Each word's last state, and the indices of the accepted words."""
        states, accepted, arrays = np.empty(len(words), np.int32), np.empty(len(words), np.int32), self._arrays
        text = code_points(fold.lines(words))
        count = _walk(text, arrays["symbols"], arrays["targets"], arrays["accepts"], states, accepted)
        return states, accepted[:count].tolist()

    def _entries(self, word: str, state: int) -> list[Entry]:
        form = word if state > 0 else word.lower()
        return [
            Entry(form, form[: len(form) - cut] + ending, pos, _marked(markers, form), (), tuple(msds))
            for cut, ending, pos, markers, msds in self._readings[self._arrays["accepts"][abs(state)]]
        ]


def _marked(markers: list[str], form: str) -> tuple[str, ...]:
    return (*markers, "Comp") if " " in form else tuple(markers)


def _joined(text: str, word: str) -> str:
    return text + word if word == "-" or text.endswith("-") else f"{text} {word}"
