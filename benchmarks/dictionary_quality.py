"""How much of the news corpora the bundled dictionaries cover, and how well they agree with LanguageTool's.

python benchmarks/dictionary_quality.py DATA_FOLDER [--lang sr] [--lexicon PATH] [--split train] [--examples 20]
"""

import argparse
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from hybridtag.formats.corpus import read_corpus, stream_corpus
from hybridtag.languages import FAMILY, bundled_lexicon
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.entry import Match
from hybridtag.lexicon.formats.msd_tables import read_table
from hybridtag.lexicon.store import Lexicon
from hybridtag.text import fold

Cell = tuple[str, str]  # form, MSD
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LENGTH_MARK = re.compile("[\u0302\u0304]")
_KINDS = {
    "V.a": "aorist",
    "V.e": "imperfect",
    "V.f": "fused future",
    "V.n": "infinitive",
    "V": "other verb form",
    "Ap": "passive participle",
    "Rr": "gerund",
    "[AR]g[cs]": "comparative or superlative",
    "A": "adjective",
    "N": "noun",
    "": "closed class or adverb",
}


def coverage(lexicon: Lexicon, family: str, corpus: Path, examples: int) -> None:
    """Words are the tokens with a letter, without names (Np) and foreign words (Xf)."""
    words = Counter(
        (fold.latin(form), fold.latin(lemma), msd)
        for sentence in read_corpus(corpus)
        for form, lemma, msd in zip(sentence.forms, sentence.lemmas, sentence.msds, strict=True)
        if any(map(str.isalpha, form)) and not msd.startswith(("Np", "Xf"))
    )
    hits = Dictionaries(lexicon, [], family).lookup([form for form, _, _ in words])
    misses: dict[str, Counter[str]] = defaultdict(Counter)
    for index, ((form, lemma, msd), count) in enumerate(words.items()):
        rows = [row for row in range(*hits.bounds[index : index + 2]) if not hits.match[row] & Match.DIACRITICS]
        msds = [m for row in rows if hits.lemmas[row] == lemma for m in hits.descriptions[hits.description[row]].msds]
        if msd not in msds:
            kind = "other MSD" if msds else "other lemma" if rows else "unknown form"
            misses[kind][f"{form}/{lemma}/{msd}"] += count
    right = words.total() - sum(counts.total() for counts in misses.values())
    print(f"{corpus.parent.name}: right lemma and MSD for {right / words.total():.2%} of {words.total():,} words")
    _print_kinds(misses, words.total(), examples)


def held_back(lexicon: Lexicon, family: str, corpus: Path, examples: int) -> None:
    """The share of known words in every tenth document, which scripts/mine_lexicon.py leaves out.

    Words are the tokens of letters and inner hyphens. One is known if it has a reading with its diacritics.
    """
    words: Counter[str] = Counter()
    document = -1
    for sentence in stream_corpus(corpus):
        document += sentence.starts_document
        if document % 10 == 0:
            words.update(filter(_WORD.fullmatch, fold.each(fold.latin, sentence.forms)))
    hits = Dictionaries(lexicon, [], family).lookup(list(words))
    inexact = Match.CASE | Match.DIACRITICS
    known = {word for at, word in enumerate(words) if any(not match & inexact for _, _, match in hits.readings(at))}
    for kind, has_case in (("lower-case", str.islower), ("capitalised", str.isupper)):
        counts = Counter({word: count for word, count in words.items() if has_case(word[0])})
        unknown = Counter({word: count for word, count in counts.items() if word not in known})
        share = 1 - unknown.total() / counts.total()
        print(f"{corpus.name}: {share:.2%} of {counts.total():,} held-back {kind} words are known")
        _print_kinds({"unknown": unknown} if examples else {}, counts.total(), examples)


def agreement(lexicon: Lexicon, table: Path, examples: int) -> None:
    """A lemma is shared if both have it as the same category: a verb with its participles, a name, a noun..."""
    ours: dict[tuple[str, str], set[Cell]] = defaultdict(set)
    for entry in lexicon.entries():
        if " " not in entry.form:
            for msd in entry.msds:
                ours[entry.lemma, _category(msd)].add((entry.form, msd))
    theirs: dict[tuple[str, str], set[Cell]] = defaultdict(set)
    for form, lemma, msd in _rows(table):
        if (key := (lemma, _category(msd))) in ours:
            theirs[key].add((form, msd))
    misses: dict[str, Counter[str]] = defaultdict(Counter)
    for key, cells in theirs.items():
        forms, msds = {form for form, _ in cells}, {msd for _, msd in cells}
        for form, msd in sorted(ours[key] - cells):
            part = next(name for pattern, name in _KINDS.items() if re.match(pattern, msd))
            cause = "another form" if msd in msds else "the form, as another MSD" if form in forms else "no such cell"
            misses[f"{part}: they have {cause}"][f"{form}/{key[0]}/{msd}"] += 1
    total = sum(len(ours[key]) for key in theirs)
    right = total - sum(map(len, misses.values()))
    print(f"{table.name}: {right / total:.2%} of our {total:,} forms of {len(theirs):,} shared lemmas agree")
    _print_kinds(misses, total, examples)


def _category(msd: str) -> str:
    return "V" if msd.startswith(("Ap", "Rr")) else msd[:2] if msd[0] == "N" else msd[0]


def _rows(table: Path) -> Iterator[tuple[str, str, str]]:
    """The table's lines, without the marks of vowel length (gradovâ)."""
    for forms, lemmas, msds in read_table(table):
        plain = _LENGTH_MARK.sub("", unicodedata.normalize("NFD", "\n".join(forms)))
        yield from zip(unicodedata.normalize("NFC", plain).split("\n"), lemmas, msds, strict=True)


def _print_kinds(misses: dict[str, Counter[str]], total: int, examples: int) -> None:
    for kind, counts in sorted(misses.items(), key=lambda item: -item[1].total()):
        shown = [f"{example}:{count}" for example, count in counts.most_common(examples)]
        print(f"  {counts.total() / total:6.2%}  {kind}", *shown)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds corpora/, silver/ and lexicons/")
    parser.add_argument("--lang", choices=list(FAMILY), action="append", help="default: all")
    parser.add_argument("--lexicon", type=Path, help="a compiled lexicon instead of the bundled one")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--only", choices=["coverage", "held-back", "agreement"])
    parser.add_argument("--examples", type=int, default=0, help="how many misses of each kind to show")
    args = parser.parse_args()
    for lang in args.lang or FAMILY:
        lexicon = Lexicon.open(args.lexicon or bundled_lexicon(lang))
        if args.only in (None, "coverage"):
            corpus = args.data / "corpora" / f"{lang}-news" / f"{args.split}.conllu.gz"
            coverage(lexicon, FAMILY[lang], corpus, args.examples)
        if args.only in (None, "held-back"):
            for name in [lang, "bs"] if lang == "hr" else [lang]:
                held_back(lexicon, FAMILY[lang], args.data / "silver" / f"{name}-news.conllu.xz", args.examples)
        if args.only in (None, "agreement") and lang == "sr":
            agreement(lexicon, args.data / "lexicons" / "sr-languagetool.tsv.xz", args.examples)


if __name__ == "__main__":
    main()
