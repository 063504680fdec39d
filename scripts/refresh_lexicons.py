"""Compile lexicons/ and grammars/ into the bundled models, without training them again."""

from dataclasses import replace

from hybridtag.lexicon.sources import compile_sources
from hybridtag.model import Model
from hybridtag.resources import FAMILY, GRAMMARS, LEXICONS, MODELS

for family in dict.fromkeys(FAMILY.values()):
    lexicon = compile_sources([LEXICONS / family, GRAMMARS / family], family)
    replace(Model.load(MODELS / family, network=True), lexicon=lexicon).save(MODELS / family)
    print(f"{family}: {len(lexicon):,} entries")
