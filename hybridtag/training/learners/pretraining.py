"""Words with their tags, on which the JSI tagger's character encoder is pretrained."""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hybridtag.core.files import read_chunks, suffix_of
from hybridtag.errors import InputError
from hybridtag.formats.corpus import read_corpus
from hybridtag.languages import FAMILY
from hybridtag.lexicon.store import Lexicon
from hybridtag.neural.jsi.settings import Pretraining
from hybridtag.tagger import load
from hybridtag.text import fold
from hybridtag.text.blocks import cut_blocks
from hybridtag.training.data.corpora import UNKNOWN
from hybridtag.training.recipe import Recipe


def tagged_words(recipe: Recipe, options: Pretraining, lexicon: Lexicon | None, data: Path) -> list[tuple[str, str]]:
    """A dictionary gives all its readings. Text gives each word's commonest tag alone, which drops most errors."""
    pairs: list[tuple[str, str]] = []
    if options.source == "dictionary":
        if lexicon is None:
            raise InputError("pretraining on a dictionary needs one: name it in the recipe's `lexicon`")
        pairs = [(e.form, msd) for e in lexicon.entries() if " " not in e.form for msd in e.msds or (e.pos,)]
    elif options.source == "text":
        counts = Counter(pair for text in options.texts for pair in _tokens(recipe, data / text))
        pairs = list(dict(pair for pair, count in counts.most_common()[::-1] if count >= options.min_count).items())
    return random.Random(recipe.seed).sample(pairs, min(len(pairs), options.max_words))


def _tokens(recipe: Recipe, path: Path) -> Iterator[tuple[str, str]]:
    if suffix_of(path) in (".conllu", ".cupt"):
        for sentence in read_corpus(path):
            tags = [upos if msd == UNKNOWN else msd for msd, upos in zip(sentence.msds, sentence.upos, strict=True)]
            yield from zip(fold.each(fold.latin, sentence.forms), tags, strict=True)
        return
    languages = [lang for lang in (*recipe.varieties, *FAMILY) if lang in FAMILY and FAMILY[lang] == recipe.family]
    if not languages:
        raise InputError("no bundled model has this recipe's tags: tag the text, and give it as CoNLL-U", path)
    for doc in load(languages[0]).pipe(cut_blocks(read_chunks(path))):
        forms, msds = [token.text for token in doc.tokens], [token.msd for token in doc.tokens]
        yield from zip(fold.each(fold.latin, forms), msds, strict=True)
