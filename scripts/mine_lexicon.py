"""Mine the model-labelled corpora for the words and names that the bundled lists lack, and check the lists.

python scripts/mine_lexicon.py DATA_FOLDER WORK_FOLDER [--family hbs] [--min-count 3] [--only count]

Each corpus of DATA_FOLDER/silver is counted once into WORK_FOLDER. Every tenth document of the news is held back, for
benchmarks/dictionary_quality.py. The results are lines to review: words.delas, names.delas, names.delac and doubts.tsv.
A word is known if the compiled lexicon has it, so run scripts/refresh_lexicons.py after editing the lists.
"""

import argparse
import gc
import pickle
from collections.abc import Iterable, Iterator
from pathlib import Path

from hybridtag.core.resources import MODELS
from hybridtag.formats.corpus import Sentence, stream_corpus
from hybridtag.languages import FAMILY
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.store import Lexicon
from hybridtag.suggest.attestations import CorpusEvidence
from hybridtag.suggest.lemma_lists import bundled_lines, dialects
from hybridtag.suggest.long_names import long_names
from hybridtag.suggest.mining import Miner
from hybridtag.suggest.unknown_words import Suggestion

PREFIXES = {"hbs": ("sr", "hr", "bs"), "sl": ("sl",)}


def mined_sentences(path: Path) -> Iterator[Sentence]:
    document = -1
    for sentence in stream_corpus(path):
        document += sentence.starts_document
        if "-news" not in path.name or document % 10:
            yield sentence


def count(data: Path, work: Path, family: str) -> CorpusEvidence:
    total, markers = CorpusEvidence(), dialects(bundled_lines(family))
    for path in sorted((data / "silver").glob("*.conllu*")):
        if path.name.startswith(PREFIXES[family]):
            table = work / f"{path.name.partition('.')[0]}.pickle"
            if not table.exists():
                evidence = CorpusEvidence()
                evidence.add(mined_sentences(path), markers)
                table.write_bytes(pickle.dumps(evidence))
            total.update(pickle.loads(table.read_bytes()))
    return total


def write(path: Path, found: Iterable[Suggestion]) -> None:
    lines = [f"{each.line} / {each.frequency}: {', '.join(each.forms[:8])}\n" for each in found]
    path.write_text("".join(lines), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds silver/")
    parser.add_argument("work", type=Path, help="the folder for the counts and the results")
    parser.add_argument("--family", choices=sorted(set(FAMILY.values())), default="hbs")
    parser.add_argument("--min-count", type=int, default=3)
    parser.add_argument("--only", choices=["count", "words", "doubts"])
    args = parser.parse_args()
    gc.disable()  # the tables are millions of small objects without cycles
    args.work.mkdir(parents=True, exist_ok=True)
    evidence = count(args.data, args.work, args.family)
    if args.only == "count":
        return
    miner = Miner(args.family, evidence, lines := bundled_lines(args.family))
    if args.only != "doubts":
        dictionaries = Dictionaries(Lexicon.open(MODELS / args.family / "lexicon.lex"), [], args.family)
        found = miner.words(dictionaries, args.min_count)
        write(args.work / "words.delas", (each for each in found if "+NProp" not in each.line))
        write(args.work / "names.delas", (each for each in found if "+NProp" in each.line))
        write(args.work / "names.delac", long_names(args.family, evidence, dictionaries, args.min_count))
    if args.only != "words":
        rows = ["\t".join(map(str, doubt)) + "\n" for doubt in miner.doubts(lines)]
        (args.work / "doubts.tsv").write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    main()
