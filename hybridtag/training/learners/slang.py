"""Learning the standard forms of slang from words that the corpora pair with theirs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from hybridtag.lemmas.fitting import SAME_TAG
from hybridtag.lemmas.lemmatiser import word_class
from hybridtag.lemmas.respelling import unstretched
from hybridtag.lemmas.suffix_rules import SuffixRules
from hybridtag.lexicon.keys import key_of
from hybridtag.spelling.slang import LONGEST_SOURCE, Rewrite

_OTHER_VARIETY = 0.3  # the vote of a token from another variety's corpus
_LISTED, _UNLISTED = 1.5, 0.2  # the votes for leaving a word alone, by whether the dictionary has it with its tag
_BACK_OFF = 1.0  # the weight, in tokens, of a word's class beside its tag, and of all its tags beside its class
_RAREST_REWRITE = 0.01


class Respelling(NamedTuple):
    """A token of informal text, in lower case. `standard` is empty if the word needs diacritics at most."""

    word: str
    msd: str
    standard: str
    variety: str


def learn_words(
    tokens: Mapping[Respelling, int], grades: Mapping[tuple[str, str], int], edited: Mapping[tuple[str, str], int]
) -> list[str]:
    """The keys of `Slang`'s trie. `edited` counts each word with each word class in the corpora of edited text."""
    by_word: defaultdict[str, dict[Respelling, int]] = defaultdict(dict)
    for token, count in tokens.items():
        by_word[token.word][token] = count
    varieties, keys = sorted({token.variety for token in tokens}), []
    for word, own in by_word.items():
        if not any(token.standard for token in own):
            if sum(own.values()) > 1 and any(grades[word, token.msd] < SAME_TAG for token in own):
                keys += [f"{word}\t{variety} \t0" for variety in ("", *varieties)]  # no rewrite is to change it
            continue
        verdicts = {variety: _verdicts(word, own, variety, grades) for variety in varieties}
        # A variety without a corpus takes what all the others agree on.
        first, *others = verdicts.values()
        verdicts[""] = {tag: each if all(o[tag] == each for o in others) else "" for tag, each in first.items()}
        changes = sum(count for token, count in own.items() if token.standard)
        classes = {word_class(token.msd) for token in own if token.standard}
        doubt = 4 * sum(edited.get((word, each), 0) for each in classes)
        doubt += 3 * any(grades[word, token.msd] or token.standard.endswith(".") for token in own)
        anywhere = int(changes > doubt)
        for variety, standards in verdicts.items():
            for tag, standard in standards.items():
                is_needed = standard and (tag[:1] == "X" or grades.get((word, tag), 0) >= SAME_TAG)
                if not tag or is_needed or standard != standards[_above(tag)]:
                    keys.append(f"{word}\t{variety} {tag}\t{anywhere}{standard}")
    return keys


def _above(tag: str) -> str:
    return "" if tag == word_class(tag) else word_class(tag)


def _verdicts(
    word: str, own: Mapping[Respelling, int], variety: str, grades: Mapping[tuple[str, str], int]
) -> dict[str, str]:
    """The standard form with each of the word's tags, with each of their classes, and with any tag."""
    votes: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for token, count in own.items():
        for tag in {"", word_class(token.msd), token.msd}:
            vote = count if token.variety == variety else _OTHER_VARIETY * min(count, 5)
            votes[tag][token.standard] = votes[tag].get(token.standard, 0) + vote
    verdicts = {}
    for tag in sorted(votes, key=len):
        if tag:
            above = votes[_above(tag)]
            votes[tag] = {
                each: votes[tag].get(each, 0) + _BACK_OFF * n / sum(above.values()) for each, n in above.items()
            }
        stay = votes[tag].get("", 0) + (_LISTED + _BACK_OFF if grades.get((word, tag), 0) >= SAME_TAG else _UNLISTED)
        ballot = votes[tag] | {"": stay}
        verdicts[tag] = max(ballot, key=ballot.__getitem__)
    return verdicts


def learn_rewrites(pairs: Iterable[tuple[str, str]]) -> dict[str, list[Rewrite]]:
    """From distinct unlisted words, each with its standard form or with itself."""
    occurrences: Counter[str] = Counter()
    changes: Counter[tuple[str, int, int, str]] = Counter()
    for word, standard in pairs:
        before, after = f"^{key_of(unstretched(word))}$", f"^{key_of(standard)}$"
        lengths = range(2, LONGEST_SOURCE + 1)
        occurrences.update(before[at : at + n] for n in lengths for at in range(len(before) - n + 1))
        if before != after and standard.isalpha():
            changes.update(_changes(before, after))
    rewrites = defaultdict(list)
    for (run, start, end, letters), count in sorted(changes.items()):
        if count > 1 and (share := (count - 0.5) / (occurrences[run] + 1)) >= _RAREST_REWRITE:
            rewrites[run].append(Rewrite(round(-math.log(share), 1), start, end, letters))
    return dict(rewrites)


def _changes(before: str, after: str) -> Iterator[tuple[str, int, int, str]]:
    """Each difference, with the contexts on its left, on its right and on both sides."""
    differences = [each for each in SequenceMatcher(None, before, after).get_opcodes() if each[0] != "equal"]
    for _, start, end, first, last in differences if len(differences) <= 3 else ():
        if max(end - start, last - first) <= 3 and start and end < len(before):
            for left, right in ((1, 0), (0, 1), (1, 1), (2, 1)):
                run = before[max(start - left, 0) : end + right]
                if left <= start and 2 <= len(run) <= LONGEST_SOURCE:
                    yield run, left, left + end - start, after[first:last]


def learn_endings(tokens: Sequence[Respelling]) -> SuffixRules:
    """How the words with a tag end in the standard language, as `-t` does in `-ti`."""
    examples = {(each.msd, key_of(each.word), key_of(each.standard or each.word)) for each in tokens}
    at_end = [(msd, word, to) for msd, word, to in examples if to.isalpha() and word[:-2] == to[: len(word[:-2])]]
    return SuffixRules.learn(sorted(at_end))
