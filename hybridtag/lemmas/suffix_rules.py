"""Rewriting a word's ending as the known words with the same tag and the longest common suffix do."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from os.path import commonprefix

import marisa_trie
import numpy as np

from hybridtag.core.arrays import Array

_CONTEXT = 4  # letters looked at before those that a rule removes
_LONGEST_CUT = 7


class SuffixRules:
    """A trie of `tag + space + reversed suffix`, each with the number of an edit: letters to cut, text to add."""

    def __init__(self, trie: Array, choices: Array, edits: list[tuple[int, str]]) -> None:
        self.trie, self.choices, self.edits = trie, choices, edits
        self._keys = marisa_trie.Trie().frombytes(trie.tobytes())
        self._choices = choices.tolist()

    @classmethod
    def learn(cls, examples: Iterable[tuple[str, str, str]]) -> "SuffixRules":
        """From (tag, word, result), all in lower case."""
        votes: defaultdict[str, Counter[tuple[int, str]]] = defaultdict(Counter)
        for tag, word, result in examples:
            kept = len(commonprefix((word, result)))  # noqa: RUF071
            cut = len(word) - kept
            if kept and cut <= _LONGEST_CUT:
                backwards = word[::-1]
                for length in range(cut, min(cut + _CONTEXT, len(word)) + 1):
                    votes[f"{tag} {backwards[:length]}"][cut, result[kept:]] += 1
        rules: dict[str, tuple[int, str]] = {}
        for key in sorted(votes, key=len):
            inherited = next((rules[key[:end]] for end in range(len(key) - 1, 0, -1) if key[:end] in rules), (0, ""))
            edit, count = votes[key].most_common(1)[0]
            if count > votes[key][inherited] + 1:
                rules[key] = edit
        edits = sorted(set(rules.values()))
        numbers = {edit: number for number, edit in enumerate(edits)}
        trie = marisa_trie.Trie(rules)
        choices = np.array([numbers[rules[trie.restore_key(index)]] for index in range(len(rules))], np.int32)
        return cls(np.frombuffer(trie.tobytes(), np.uint8), choices, edits)

    def apply(self, tag: str, word: str) -> str:
        """Capitals stay where the word's own letters do."""
        for key in reversed(self._keys.prefixes(f"{tag} {word[:-13:-1].lower()}")):
            cut, ending = self.edits[self._choices[self._keys[key]]]
            if cut < len(word):
                return word[: len(word) - cut] + ending  # type: ignore[no-any-return]
        return word
