"""Compile lexicons/ and grammars/ into the bundled models, without training them again."""

from dataclasses import replace

from hybridtag.build.sources import compile_sources
from hybridtag.core.resources import GRAMMARS, LEXICONS, MODELS
from hybridtag.languages import FAMILY
from hybridtag.model import Model

for family in dict.fromkeys(FAMILY.values()):
    lexicon = compile_sources([LEXICONS / family, GRAMMARS / family], family)
    replace(Model.load(MODELS / family, network=True), lexicon=lexicon).save(MODELS / family)
    print(f"{family}: {len(lexicon):,} entries")
