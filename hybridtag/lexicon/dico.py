"""The entries found in a text, and its unknown words: what Unitex's Dico writes to `dlf`, `dlc` and `err`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array, bounds
from hybridtag.lexicon import compound_filter
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Entry, Match, Priority
from hybridtag.lexicon.keys import key_of
from hybridtag.lexicon.store import Query
from hybridtag.text import fold
from hybridtag.text.alphabets import TAG, Alphabet
from hybridtag.text.tokenizer import Tokenizer


class TextDictionary(NamedTuple):
    """Each entry comes with the words of the text that it was found for."""

    simple: list[tuple[Entry, str]]
    compound: list[tuple[Entry, str]]
    unknown: set[str]


@dataclass
class _Seen:
    """What a text holds."""

    words: set[str] = field(default_factory=set)
    runs: dict[str, set[str]] = field(default_factory=dict)  # possible compounds, with their tokens

    def add_run(self, tokens: list[str], glued: Array) -> None:
        text = "".join([token if at == 0 or glued[at] else " " + token for at, token in enumerate(tokens)])
        self.runs.setdefault(text, set()).update(tokens)


def apply_dictionaries(
    blocks: Iterable[str], dictionaries: Dictionaries, cutter: Tokenizer | Alphabet
) -> TextDictionary:
    """With an alphabet, tokens and matches are exactly Unitex's. Else either script matches, and the FSTs apply."""
    seen = _Seen()
    for block in blocks:
        _scan(block, dictionaries, cutter, seen)
    words, runs = sorted(seen.words), sorted(seen.runs)
    if isinstance(cutter, Alphabet):
        words = [word for word in words if not TAG.fullmatch(word)]
        found = _by_alphabet(words + runs, dictionaries, cutter)
        unknown = set(filter(cutter.is_word, words))
    else:
        readings = dictionaries.readings(fold.each(fold.latin, words + runs))
        found = [[r.entry for r in word if not r.match & (Match.CASE | Match.DIACRITICS)] for word in readings]
        unknown = {word for word in words if any(map(str.isalpha, word))}
    simple, compound = found[: len(words)], found[len(words) :]
    unknown -= {word for word, entries in zip(words, simple, strict=True) if entries}
    unknown -= {token for run, entries in zip(runs, compound, strict=True) if entries for token in seen.runs[run]}
    return TextDictionary(_paired(simple, words), _paired(compound, runs), unknown)


def _paired(entries: list[list[Entry]], words: list[str]) -> list[tuple[Entry, str]]:
    return [(entry, word) for own, word in zip(entries, words, strict=True) for entry in own]


def _scan(text: str, dictionaries: Dictionaries, cutter: Tokenizer | Alphabet, seen: _Seen) -> None:
    if isinstance(cutter, Alphabet):
        starts, ends = cutter.cut(text)
        sentences = bounds([len(starts)])
    else:
        starts, ends, sentences = cutter.cut(text)
    tokens = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    if not tokens:
        return
    numbers = {word: number for number, word in enumerate(dict.fromkeys(tokens))}
    seen.words.update(numbers)
    words, types = fold.each(fold.latin, list(numbers)), np.fromiter(map(numbers.get, tokens), np.int32, len(tokens))
    keys, glued = dictionaries.compound_keys(words), np.append(False, starts[1:] == ends[:-1])
    spans = compound_filter.candidates(dictionaries.compound_filter, keys, types, glued, sentences)[0].T.tolist()
    if isinstance(cutter, Alphabet):
        spans += _cut_words(tokens, glued)
    else:
        latin = [words[number] for number in types.tolist()]
        spans += [found[:2] for _, classes in dictionaries.open_classes for found in classes.phrases(latin)]
    for start, end in spans:
        seen.add_run(tokens[start:end], glued[start:end])


def _cut_words(tokens: list[str], glued: Array) -> Iterator[tuple[int, int]]:
    """The runs inside words that the alphabet cut, for lack of a letter. To the lexicon these are simple words."""
    alphabetic = np.fromiter(map(str.isalpha, tokens), bool, len(tokens))
    continues = glued & alphabetic & np.roll(alphabetic, 1)
    for last in np.flatnonzero(continues).tolist():
        start = last
        while continues[start] and last - start < compound_filter.MAX_GLUED:
            start -= 1
            yield start, last + 1


def _by_alphabet(words: list[str], dictionaries: Dictionaries, alphabet: Alphabet) -> list[list[Entry]]:
    """The entries of the highest priority that matches each word. A word's key finds all its spellings."""
    query = Query.of(fold.each(lambda text: key_of(fold.latin(text)), words), respell=False)
    found: list[dict[Priority, list[Entry]]] = [{} for _ in words]
    for lexicon in dictionaries.lexicons:
        for word, _, priority, entry in lexicon.find_entries(query):
            if alphabet.matches(entry.form, words[word]):
                found[word].setdefault(priority, []).append(entry)
    return [levels[max(levels)] if levels else [] for levels in found]
