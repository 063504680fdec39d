"""Learning which spelling a word without diacritics stands for, from how often the training text has each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from hybridtag.lemmas.fitting import SAME_CLASS
from hybridtag.lemmas.lemmatiser import word_class
from hybridtag.spelling.diacritics import AS_TYPED, CERTAIN, LIKELY, WINDOWS, contexts, pattern_of
from hybridtag.text import fold

Graded = Mapping[tuple[str, str], tuple[int, int]]  # for each word in lower case and its tag: its count and its grade

_RAREST_LETTER = 0.002  # the share of the words that has a letter of the language's own
_LEAK = 0.15  # a word is typed without its diacritics in about this share of the text
_LISTED = 4  # a spelling that the dictionary has counts so many times
_FAR_MORE = 5
_CAUTION = 2  # a letter of an unknown word gets a diacritic only at such odds
_BACK_OFF = 0.5  # the weight, in tokens, of a word's class beside its tag, and of all its tags beside its class


def own_letters(words: Graded) -> str:
    """The letters with diacritics that the language spells with."""
    counts = Counter(letter for word, _ in words if not word.isascii() for letter in set(word))
    usual = (letter for letter, count in counts.items() if count >= _RAREST_LETTER * len(words) and letter.isalpha())
    return "".join(sorted(letter for letter in usual if not letter.isascii() and fold.bare(letter).isascii()))


def learn_diacritics(words: Graded, letters: str) -> tuple[list[str], dict[str, str]]:
    """The keys of the words' trie, and the letters by window, as `Diacritics` takes them."""
    is_ours = re.compile(f"[a-z0-9{letters}][a-z0-9{letters}.'-]*").fullmatch
    slots = re.compile(f"[{fold.bare(letters).replace('dj', 'd')}]")
    spellings: defaultdict[str, dict[tuple[str, str], tuple[int, int]]] = defaultdict(dict)
    pairs = [pair for pair in words if is_ours(pair[0])]
    for pair, bare in zip(pairs, fold.each(fold.bare, [word for word, _ in pairs]), strict=True):
        if slots.search(bare):
            spellings[bare][pair] = words[pair]
            if "đ" in pair[0]:
                spellings[fold.bare(pair[0].replace("đ", "d"))][pair] = words[pair]
    keys = []
    examples: list[tuple[str, str, bool]] = []
    for typed, own in spellings.items():
        if all(word == typed for word, _ in own):
            # Such a word is stored only to keep a guess, or a rare word of the dictionary, from changing it.
            is_listed = any(grade for _, grade in own.values())
            if not is_listed and sum(count for count, _ in own.values()) > 1:
                keys.append(f"{typed}\t\t{AS_TYPED}")
            best = {msd: typed for (_, msd), (count, grade) in own.items() if grade or msd[:2] == "Np"}
        else:
            verdicts = dict(_verdicts(typed, own))
            keys += [f"{typed}\t{tag}\t{level}{pattern_of(word)}" for tag, (level, word) in verdicts.items()]
            best = {msd: verdicts.get(word_class(msd), verdicts[""])[1] for _, msd in own}
        examples += {(typed, word, msd[:2] == "Np") for msd, word in best.items() if msd[0] not in "XY"}
    return keys, _letters(examples, slots)


def _verdicts(typed: str, own: Graded) -> Iterator[tuple[str, tuple[int, str]]]:
    """The certainty and the spelling for all tags, and for the classes and tags that differ from what is above them."""
    counts: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for (word, msd), (count, grade) in own.items():
        leaked = _LEAK * sum(n for (w, t), (n, _) in own.items() if t == msd and w != typed) if word == typed else 0
        evidence = max(count - leaked, count / 9)
        for tag in {"", word_class(msd), msd}:
            counts[tag][word] = counts[tag].get(word, 0) + evidence * (_LISTED if grade >= SAME_CLASS else 1)
    verdicts: dict[str, tuple[int, str]] = {}
    for tag in sorted(counts, key=len):
        above = "" if not tag or tag == word_class(tag) else word_class(tag)
        if tag:
            total = sum(counts[above].values())
            counts[tag] = {word: counts[tag].get(word, 0) + _BACK_OFF * n / total for word, n in counts[above].items()}
        best = max(counts[tag], key=counts[tag].__getitem__)
        is_certain = counts[tag][best] > _FAR_MORE * (counts[tag].get(typed, 0) + 0.3)
        verdicts[tag] = AS_TYPED if best == typed else CERTAIN if is_certain else LIKELY, best
        if not tag or verdicts[tag] != verdicts[above]:
            yield tag, verdicts[tag]


def _letters(examples: list[tuple[str, str, bool]], slots: re.Pattern[str]) -> dict[str, str]:
    """From typed words, their spellings, and whether they are names. A window is kept if it beats the narrower ones."""
    rows = []
    for typed, word, is_name in examples:
        spelled = word.replace("đ", "đj") if len(word) < len(typed) else word
        if len(spelled) == len(typed) and ("đ" not in word or len(word) < len(typed)):
            for at, windows in contexts(typed, is_name, slots):
                rows.append((windows, "." if spelled[at] == typed[at] else spelled[at]))
    letters, guesses = dict[str, str](), ["."] * len(rows)
    for size in range(len(WINDOWS)):
        votes = Counter((windows[size], letter) for windows, letter in rows)
        right = Counter(
            windows[size] for (windows, letter), guess in zip(rows, guesses, strict=True) if guess == letter
        )
        for (window, letter), count in sorted(votes.items(), key=lambda item: item[1]):
            if count > right[window] * (1 if letter == "." else _CAUTION) + 1:
                letters[window] = letter
        guesses = [letters.get(windows[size], guess) for (windows, _), guess in zip(rows, guesses, strict=True)]
    return letters
