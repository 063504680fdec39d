"""CPU time of opening a compiled lexicon, looking up word types and finding compounds.

python benchmarks/dictionary_speed.py LEXICON TEXT
"""

import sys
import time
from collections.abc import Callable
from itertools import islice

import numpy as np

from hybridtag.core.files import read_chunks
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.lexicon.store import Lexicon
from hybridtag.text import fold
from hybridtag.text.tokenizer import Tokenizer

TOKENS = 1_000_000


def microseconds(work: Callable[[], object]) -> float:
    """The best of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1e6 * min(times)


def main(lexicon_path: str, text_path: str) -> None:
    lexicon = Lexicon.open(lexicon_path)
    dictionaries = Dictionaries(lexicon, [], lexicon.family)
    text = fold.latin("".join(islice(read_chunks(text_path), 2048))[: 5 * TOKENS])
    starts, ends, sentences = Tokenizer(lexicon.family).cut(text)
    numbers: dict[str, int] = {}
    types = np.array([numbers.setdefault(text[a:b], len(numbers)) for a, b in zip(starts, ends, strict=True)], np.int32)
    words, glued = list(numbers), np.append(False, starts[1:] == ends[:-1])
    keys = dictionaries.compound_keys(words)

    opening = microseconds(lambda: Dictionaries(Lexicon.open(lexicon_path), [], lexicon.family))
    batch = microseconds(lambda: dictionaries.lookup(words))
    small = microseconds(lambda: [dictionaries.lookup(words[at : at + 3]) for at in range(0, 3000, 3)])
    compounds = microseconds(lambda: dictionaries.compounds(keys, types, glued, sentences))
    print(f"{len(types):,} tokens, {len(words):,} types")
    print(f"open: {opening / 1000:.1f} ms")
    print(f"look-up: {batch / len(words):.2f} µs a type; {small / 1000:.0f} µs a batch of three")
    print(f"compounds: {compounds / len(types):.3f} µs a token")


if __name__ == "__main__":
    main(*sys.argv[1:])
