"""Learn `hybridtag/languages/FAMILY/tokens.weights` from running text, and print the abbreviations that it holds.

python scripts/learn_token_weights.py ../shared/data

As in Kiss and Strunk's Punkt, no sentence end at a dot is taken from the corpora: only their text counts.
`hybridtag/text/word_lists.py` describes the tables.
"""

import gzip
import lzma
import math
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from hybridtag.languages import BUNDLED, FOLDER
from hybridtag.languages.language import TOKEN_WEIGHTS
from hybridtag.text import characters, conventions
from hybridtag.text import word_lists as words

LANGUAGES = {"hbs": ("sr", "hr", "bs"), "sl": ("sl",)}
TRAINING = ("news", "news-2", "legal")

LETTERS = r"[^\W\d_]+"
# A word and its sign. `Counts` writes `.>` for a dot before a small letter or a comma, and `.#` before a digit.
WORD = re.compile(rf"[\s(„\"]({LETTERS})(\.[>#]|\.(?![.\w])|-[a-zčćđšž]{{2,3}}|(?![\w.-]))")
CAPITALISED = r"[A-ZČĆĐŠŽ][^\W\d_]*"
SURE_START = re.compile(rf"(?:\n|[a-zčćđšž]{{5}}[aeiou]\. )(?=({CAPITALISED}))")
SURE_INSIDE = re.compile(rf"\w,? (?=({CAPITALISED}))")
OPEN_DOT = re.compile(rf" (?=({LETTERS})(?: ([A-ZČĆĐŠŽ]|\d{{4}}))?\. ({CAPITALISED})(?!\w|\.))")
NUMBER = re.compile(rf" ({LETTERS}) \d\d?(\.>| |, )")
NAME_START = re.compile(rf" [a-zčćđšž]+,? (?=({CAPITALISED}) [A-ZČĆĐŠŽ])")
NAME_GOES_ON = re.compile(rf" [A-ZČĆĐŠŽ](?:\.|{LETTERS})(?= ({CAPITALISED}))")
BARE_LETTER = re.compile(rf" ({LETTERS})(?= [A-Z][ ,)](?![A-ZČĆĐŠŽ]))")


def running_text(path):
    """A CoNLL-U file's text. A line ends only where the corpus ends a sentence without a dot, or a document."""
    pieces = ["\n"]
    with (lzma if path.suffix == ".xz" else gzip).open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            if line[0].isdigit():
                number, form, rest = line.split("\t", 2)
                if number.isdigit():
                    pieces.append(form if "SpaceAfter=No" in rest else form + " ")
            elif line.startswith("# newdoc") or (line == "\n" and not pieces[-1].rstrip().endswith(".")):
                pieces.append("\n")
    return re.sub(r" (?=[.,;:)\n])", "", "".join(pieces))


class Counts:
    """By the word as it is written."""

    def __init__(self, paths):
        self.bare, self.dotted, self.goes_on, self.before_digit, self.hyphenated = (Counter() for _ in range(5))
        self.casual, self.starts, self.inside, self.before_letter, self.open_dots = (Counter() for _ in range(5))
        self.before_cardinal, self.before_ordinal, self.name_starts, self.name_parts = (Counter() for _ in range(4))
        for path in paths:
            text = running_text(path)
            if "tweets" in path.name:  # their dots and capitals tell little
                self.casual.update(re.findall(rf" ({LETTERS})(?= )", text))
                continue
            text = re.sub(r"\.(?:(?=[,;:])| (?=[a-zčćđšž]))", ".> ", text)
            text = re.sub(r"\. (?=\d)", ".# ", text)
            for (word, sign), count in Counter(WORD.findall(text)).items():
                if sign.startswith("."):
                    self.dotted[word] += count
                if sign.startswith("-"):
                    self.hyphenated[word.lower(), sign[1:]] += count
                kind = {"": self.bare, ".>": self.goes_on, ".#": self.before_digit}.get(sign)
                if kind is not None:
                    kind[word] += count
            self.starts.update(SURE_START.findall(text))
            self.inside.update(SURE_INSIDE.findall(text))
            self.name_starts.update(NAME_START.findall(text))
            self.name_parts.update(NAME_GOES_ON.findall(text))
            self.before_letter.update(BARE_LETTER.findall(text))
            for word, sign in NUMBER.findall(text):
                (self.before_ordinal if sign == ".>" else self.before_cardinal)[word] += 1
            self.open_dots.update(OPEN_DOT.findall(text))


class Tables:
    """Counts and values under the tokenizer's keys, which ignore diacritics."""

    def __init__(self):
        self.values, self._plain = {}, {}

    def key(self, table, word):
        if word not in self._plain:
            self._plain[word] = np.frombuffer(characters.plain_bytes(word), np.uint8).copy()
        return words.key_of(table, table < words.OPENING_WORD and word[0].isupper(), self._plain[word], 0, len(word))

    def pooled(self, table, counts, wanted=str):
        pooled = Counter()
        for word, count in counts.items():
            if wanted(word):
                pooled[self.key(table, word)] += count
        return pooled

    def opening(self, word):
        if is_acronym(word):
            return self.values.get(self.key(words.OPENING_ACRONYM, word), words.ACRONYM_WEIGHT)
        by_stem = self.values.get(self.key(words.OPENING_STEM, word), words.NAME_WEIGHT)
        return self.values.get(self.key(words.OPENING_WORD, word), by_stem)

    def save(self, path):
        entries = [key << words.VALUE_BITS | value + words.ZERO for key, value in self.values.items()]
        np.array(sorted(entries), "<u4").tofile(path)


def is_acronym(word):
    return len(word) > 1 and word[-1].isupper()


def is_clipped(word):
    """Whether a word looks cut short: it ends in a consonant, and is short or has another before that."""
    return word[-1] not in "aeiouy" and (len(word) <= 5 or word[-2] not in "aeiouy")


def weight(odds):
    return max(-words.MAX_WEIGHT, min(words.MAX_WEIGHT, round(2 * math.log(odds))))


def learn_openings(counts, tables):
    """How much likelier a capitalised word is at a sentence's start than inside one.

    Each use in small letters stands for a little of both, so a common word that no sentence began with still counts.
    """
    scale = counts.inside.total() / counts.starts.total()
    for table in (words.OPENING_ACRONYM, words.OPENING_STEM, words.OPENING_WORD):
        acronyms = table == words.OPENING_ACRONYM
        starts, inside = (
            tables.pooled(table, each, lambda word, acronyms=acronyms: is_acronym(word) == acronyms)
            for each in (counts.starts, counts.inside)
        )
        small = Counter() if acronyms else tables.pooled(table, counts.bare, str.islower)
        spellings = {
            tables.key(table, word): word for word in (*counts.bare, *counts.starts) if is_acronym(word) == acronyms
        }
        found = {}
        for key, word in spellings.items():
            if starts[key] + inside[key] + small[key] >= 5:
                default = tables.opening(word)
                prior = 1 / (1 + math.exp(-default / 2))
                for_start = scale * starts[key] + 0.15 * small[key] + prior
                value = weight(for_start / (inside[key] + 0.001 * small[key] + 1 - prior))
                if abs(value - default) >= 2:
                    found[key] = value
        tables.values |= found


def learn_usage(counts, tables):
    """An abbreviation's dot is often followed by a small letter, or the word is hardly seen without it."""
    found = {}
    bare, dotted, goes_on, before_digit, casual = (
        tables.pooled(words.USAGE, each)
        for each in (counts.bare, counts.dotted, counts.goes_on, counts.before_digit, counts.casual)
    )
    for word in sorted({*counts.bare, *counts.dotted, *counts.casual}, key=lambda word: (-counts.dotted[word], word)):
        key = tables.key(words.USAGE, word)
        if key in tables.values or not 1 < len(word) <= words.LONGEST_ABBREVIATION:
            continue
        clipped = is_clipped(word)
        share = dotted[key] / (dotted[key] + bare[key] + 1)
        continued = goes_on[key] + (before_digit[key] if share > 0.6 else 0)
        # Writers sometimes forget a capital, so a common word needs more such dots.
        needed = (2 if clipped else 5) + (0 if share > 0.2 else 2)
        is_abbreviation = continued >= max(needed, (0.25 if share > 0.2 else 0.4) * dotted[key])
        is_abbreviation |= clipped and len(word) <= 4 and (share >= 0.8 or (share > 0.45 and goes_on[key] > 0))
        if is_abbreviation and not is_acronym(word):
            found[word] = tables.values[key] = words.ABBREVIATION if share >= 0.6 else words.WORD_OR_ABBREVIATION

    def uses(word):
        key = tables.key(words.USAGE, word)
        return bare[key] + casual[key] / 2

    beginnings = Counter()
    for word, count in counts.bare.items():
        for end in range(2, min(len(word) - 2, words.LONGEST_ABBREVIATION + 1)) if word.islower() else ():
            beginnings[word[:end]] += count
    for word, count in beginnings.items():
        if count >= 30 and is_clipped(word) and uses(word) < 2 + count / 500:
            tables.values.setdefault(tables.key(words.USAGE, word), words.BEGINNING)
        elif count >= 30 and len(word) <= 4 and is_clipped(word) and uses(word) + uses(word.title()) < count / 30:
            # A rare word is seldom a whole sentence, so with a capital it counts as a beginning: `Dir. Ilić`.
            tables.values.setdefault(tables.key(words.USAGE, word.title()), words.BEGINNING)
    for word in filter(str.istitle, counts.bare):  # names that are spelled like these: `Jan`
        if tables.key(words.USAGE, word.lower()) in tables.values and uses(word) >= 2:
            tables.values.setdefault(tables.key(words.USAGE, word), words.WORD)
    return found


def end_weight(openings, default, more_ends=0.0):
    """The share of sentence ends that best explains the words after a dot, by expectation maximisation."""
    ratios, prior = np.exp(np.array(openings) / 2), 1 / (1 + math.exp(-default / 2))
    prior, share = min(max(prior, 0.03), 0.97), 0.5
    for _ in range(30):
        ends = (share * ratios / (share * ratios + 1 - share)).sum()
        share = (ends + more_ends + 2 * prior) / (len(ratios) + more_ends + 2)
    return weight(share / (1 - share))


def learn_left_sides(counts, tables):
    """The weight of an abbreviation, and of the word before a letter or year with a dot."""
    openings = defaultdict(list)
    for (word, between, following), count in counts.open_dots.items():
        if not between:
            usage = tables.values.get(tables.key(words.USAGE, word), words.WORD)
            table, default = words.BEFORE_DOT, 0 if usage == words.ABBREVIATION else 4
            if usage <= words.BEGINNING:
                continue
        elif between.isalpha():
            table, default = words.BEFORE_LETTER, words.LETTER_WEIGHT
        else:
            table, default = words.BEFORE_YEAR, words.YEAR_WEIGHT
        openings[tables.key(table, word), default] += [tables.opening(following)] * count
    # A word that is followed by bare capitals (`vitamin C`) is followed by them at the end of a sentence too.
    labels = tables.pooled(words.BEFORE_LETTER, counts.before_letter, lambda word: len(word) > 3)
    for key in labels:
        openings.setdefault((key, words.LETTER_WEIGHT), [])
    for (key, default), following in openings.items():
        if len(following) + 1.5 * labels[key] >= 3:
            value = end_weight(following, default, 0.5 * labels[key])
            if default != words.YEAR_WEIGHT or value < -2:  # a year ends the sentence, unless it clearly does not
                tables.values[key] = value


def learn_numbers(counts, tables):
    """After a word that leads to cardinals and seldom to ordinals, the dot of `47.` is a full stop.

    The odds are lowered, since the name after an ordinal often starts with a common word: `21. Salon knjige`.
    """
    cardinals, ordinals = (
        tables.pooled(words.BEFORE_NUMBER, each) for each in (counts.before_cardinal, counts.before_ordinal)
    )
    for key, count in cardinals.items():
        if count >= 10 and count >= 5 * ordinals[key]:
            tables.values[key] = weight(count / (ordinals[key] + 1) / 100)


def learn_unfinished(counts, tables):
    bare, dotted = (tables.pooled(words.UNFINISHED, each, str.islower) for each in (counts.bare, counts.dotted))
    tables.values |= {key: 1 for key, count in bare.items() if count >= 100 and dotted[key] < 0.01 * count}


def learn_name_starts(counts, tables):
    """Given names, and adjectives such as `Evropska`. Some follow a capital too, as after a title or a firm's name."""
    starts, parts = (
        tables.pooled(words.STARTS_NAME, each, str.istitle) for each in (counts.name_starts, counts.name_parts)
    )
    tables.values |= {key: 1 for key, count in starts.items() if count >= 5 and count >= parts[key]}


def learn_hyphens(counts, tables, switches):
    """The seams that are written with a hyphen more often than without, and the words that mostly stand before one."""
    beginnings, longer, alone, heads = Counter(), Counter(), Counter(), Counter()
    for word, count in (counts.bare + counts.dotted).items():
        alone[word.lower()] += count
        for end in range(1, len(word) + 1):
            beginnings[word[:end].lower()] += count
            longer[word[:end].lower()] += count * (len(word) - end > words.SEAM)
    for (left, right), count in counts.hyphenated.items():
        if len(right) == words.SEAM or len(left) <= 2:
            heads[left] += count
            if count > beginnings[left + right]:
                tables.values[tables.key(words.HYPHENATED, left + right)] = 1
    if not switches & conventions.JOIN_HYPHENS:
        # Adjectives join such compounds in their form in -o.
        for word in {*heads, *(word for word in alone if word[-1] == "o" and len(word) > 5 and alone[word] > 1)}:
            if heads[word] + 0.5 > 0.5 * longer[word]:
                tables.values[tables.key(words.BEFORE_HYPHEN, word)] = 1


def learn(family, counts):
    tables, switches = Tables(), conventions.load(BUNDLED[family], None).switches
    learn_openings(counts, tables)
    abbreviations = learn_usage(counts, tables)
    learn_left_sides(counts, tables)
    if switches & conventions.ORDINALS_IN_NAMES:
        learn_numbers(counts, tables)
    learn_unfinished(counts, tables)
    learn_name_starts(counts, tables)
    learn_hyphens(counts, tables, switches)
    tables.save(FOLDER / family / TOKEN_WEIGHTS)
    print(f"{family}: {len(tables.values):,} entries")
    for usage, name in ((words.ABBREVIATION, "abbreviations"), (words.WORD_OR_ABBREVIATION, "also words")):
        print(f"{name}:", *(f"{word}." for word, own in abbreviations.items() if own == usage))


def sources(data, family):
    silver = [path for lang in LANGUAGES[family] for path in sorted(data.glob(f"silver/{lang}-*.conllu.xz"))]
    training = [
        data / "corpora" / f"{lang}-{name}" / "train.conllu.gz" for lang in LANGUAGES[family] for name in TRAINING
    ]
    return silver + [path for path in training if path.exists()]


if __name__ == "__main__":
    for family in LANGUAGES:
        learn(family, Counts(sources(Path(sys.argv[1]), family)))
