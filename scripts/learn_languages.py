"""Make the table by which `-l auto` tells languages apart. It needs the extra `train`, for wordfreq.

    python scripts/learn_languages.py DATA

Our languages' frequencies come from the model-labelled text in DATA/silver, and the others' from wordfreq. The
dictionaries say which words a family has although that text lacks them, and which are ekavian or ijekavian.
"""

import sys
import unicodedata
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import wordfreq

from hybridtag.core.archive import Archive
from hybridtag.core.files import read_lines
from hybridtag.languages import UNKNOWN, bundled_lexicon
from hybridtag.languages import identifier as table
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Match
from hybridtag.lexicon.store import Lexicon
from hybridtag.text import fold

# Each column's language, its handicap in nats, and its sources.
# A handicap is how much evidence it takes to leave Serbian, the default.
HBS = [
    ("sr", 0, ["sr-news", "sr-legal", "sr-novels"]),
    ("sr", 0, ["sr-tweets"]),
    ("hr", 3, ["hr-news", "hr-legal", "hr-novels"]),
    ("hr", 3, ["hr-tweets"]),
    ("bs", 18, ["bs-news"]),
]
IJEKAVIAN_SERBIAN = ("sr", 3, [])  # made from the first column and the Bosnian one
SLOVENE = [("sl", 3, ["sl-news", "sl-official", "sl-novels"]), ("sl", 3, ["sl-tweets"])]
FOREIGN = [
    (UNKNOWN, 9, ["en"]),
    (UNKNOWN, 14, ["de", "fr", "it", "es", "pt", "nl", "sv", "fi", "hu", "ro", "tr", "lt", "id", "el"]),
    (UNKNOWN, 14, ["cs", "sk", "pl"]),
    (UNKNOWN, 14, ["ru", "uk", "bg", "mk"]),
]
COLUMNS = [*HBS, IJEKAVIAN_SERBIAN, *SLOVENE, *FOREIGN]
# What a word costs each column, in nats, for being in Latin script and for being in Cyrillic.
SCRIPTS = [[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2], [0, 0, 4, 4, 2, 0, 4, 4, 4, 4, 4, 0]]

SLOTS, WORDS, ENDINGS = 1 << 17, 85_000, 7_000
STEPS = 8  # to a nat
FOREIGN_WORDS = 20_000  # of each language
BORROWED = 0.02  # the share of foreign words that a text in one of our languages may have
TOPIC = 0.5  # so many nats of a difference between a family's columns are put down to their topics


def letter_table():
    letters = np.zeros((1 << 16, 3), np.uint16)
    for point in range(len(letters)):
        character = chr(point)
        name = unicodedata.name(character, "")
        if character.isalpha() and name.startswith(("LATIN", "CYRILLIC")):
            kind = table.CAPITAL if character.isupper() else table.SMALL
            small = [min(ord(letter), 0xFFFF) for letter in fold.latin(character.lower())[:2]]
            letters[point] = [kind + table.CYRILLIC * name.startswith("CYRILLIC"), *small, 0, 0][:3]
        elif character.isalpha() and not name.startswith(("MODIFIER", "FEMININE", "MASCULINE", "MICRO")):
            letters[point] = table.ALIEN, ord("α"), 0
        elif unicodedata.category(character) in ("Mn", "Cf"):
            letters[point, 0] = table.IGNORED
        else:
            letters[point, 0] = table.ADDRESS if character in "@#/_" else character in '.?!:\n…"“„»«'
    return letters


LETTERS = letter_table()


def silver_counts(data, names):
    """The words in small letters, without names. A twentieth are also counted as typed without diacritics."""
    counts = Counter()
    for name in names:
        kept, document = [], -1
        for line in read_lines(data / "silver" / f"{name}.conllu.xz"):
            document += line.startswith("# newdoc")
            if line[:1].isdigit() and document % 10:  # a tenth is held back
                _, form, _, _, msd, _ = line.split("\t", 5)
                if form.isalpha() and not msd.startswith(("Np", "X")):
                    kept.append(form)
        for form, count in Counter(kept).items():
            counts[form.lower()] += 0.95 * count
            counts[fold.bare(form.lower())] += 0.05 * count
    return counts


def foreign_counts(lang):
    """The commonest words, as in a text of a million."""
    common = islice(wordfreq.get_frequency_dict(lang, "small").items(), FOREIGN_WORDS)
    counts = Counter()
    for word, share in common:
        if word.isalpha():
            counts[fold.latin(word)] += 1e6 * share
    return counts


def keys_of(words):
    """The key of each word, and that of its ending."""
    found = table.word_keys(words, LETTERS)
    return found.words[found.bounds[:-1]], found.endings[found.bounds[:-1]]


def vocabulary(sources):
    """The commonest words, then the commonest endings of the other words."""
    shares = Counter()
    for counts, weight in sources:
        total = counts.total() / weight
        for word, count in counts.items():
            shares[word] += count / total
    words = [word for word, _ in shares.most_common()]
    keys, endings = keys_of(words)
    common = [key for key, _ in Counter(endings[WORDS:].tolist()).most_common(ENDINGS)]
    rows = dict.fromkeys([*keys[:WORDS].tolist(), *common, table.OTHER_WORD], "")
    return rows | dict(zip(keys[:WORDS].tolist(), words, strict=False))


def row_counts(counts, rows):
    keys, endings = keys_of(list(counts))
    other, pairs = rows[table.OTHER_WORD], zip(keys.tolist(), endings.tolist(), strict=True)
    found = [rows.get(key, rows.get(ending, other)) for key, ending in pairs]
    return np.bincount(found, list(counts.values()), len(rows))


def dialect_markers(lang, words):
    """For each word, the dialect markers of each of its exact readings in the bundled dictionary."""
    hits = Dictionaries(lexicon := Lexicon.open(bundled_lexicon(lang)), [], lexicon.family).lookup(words)
    exact = ([each for _, each, match in hits.readings(at) if not match & Match.DIACRITICS] for at in range(len(words)))
    return [[{"Ek", "Ijk"} & set(each.markers) for each in readings] for readings in exact]


def family_shares(counts, markers):
    """[columns, rows]: the family's share of each row, scaled by how much more or less each column has of it."""
    sizes = counts.sum(axis=1, keepdims=True)
    pooled = (counts / sizes).mean(axis=0) + np.where([bool(each) for each in markers], 0.7, 0.03) / sizes.sum()
    return pooled * (counts + 1) / (pooled * sizes + 1)


def without_topics(shares):
    return np.minimum(shares * np.exp(TOPIC), shares.max(axis=0))


def main(data):
    ours = [silver_counts(data, names) for _, _, names in HBS + SLOVENE]
    theirs = [[foreign_counts(lang) for lang in langs] for _, _, langs in FOREIGN]
    listed = vocabulary([(each, 1) for each in ours] + [(each, 0.1) for group in theirs for each in group])
    rows, words = {key: row for row, key in enumerate(listed)}, [word or "?" for word in listed.values()]

    counts, markers = np.array([row_counts(each, rows) for each in ours]), dialect_markers("sr", words)
    hbs = family_shares(counts[: len(HBS)], markers)
    ekavian, ijekavian = (
        np.array([bool(m) and all(each == {d} for each in m) for m in markers]) for d in ("Ek", "Ijk")
    )
    slovene = family_shares(counts[len(HBS) :], dialect_markers("sl", words))
    foreign = []
    for group in theirs:
        each = np.array([row_counts(counts, rows) for counts in group]) + 0.02
        foreign.append((each / each.sum(axis=1, keepdims=True)).max(axis=0))
    hbs = np.array([*hbs, np.where(ekavian, hbs[0] / 20, np.where(ijekavian, hbs[-1], hbs[0]))])
    shares = np.array([*without_topics(hbs), *without_topics(slovene)])
    shares = np.array([*(shares + BORROWED * (foreign[0] + foreign[1] / 3)), *foreign])
    costs = np.log(shares / shares.max(axis=0)).clip(-10)

    keys, scores = np.zeros(SLOTS, np.uint32), np.zeros((SLOTS, table.COLUMNS), np.int8)
    for key, row in rows.items():
        slot = table.slot_of(keys, np.uint32(key))
        keys[slot], scores[slot] = key, np.rint(STEPS * costs[:, row])
    arrays = {
        "letters": LETTERS,
        "keys": keys,
        "scores": scores,
        "scripts": -STEPS * np.array(SCRIPTS, np.int32),
        "priors": -STEPS * np.array([handicap for _, handicap, _ in COLUMNS], np.int32),
    }
    Archive({"languages": [lang for lang, _, _ in COLUMNS]}, arrays).save(table.TABLE, table.KIND, table.VERSION)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
