"""Who is mentioned most in a folder of news: python examples/mentions.py examples/articles (model-written)."""

import sys
from collections import Counter
from pathlib import Path

import hybridtag

texts = (path.read_text("utf-8") for path in sorted(Path(sys.argv[1]).glob("*.txt")))
mentions: Counter[str] = Counter()
for doc in hybridtag.load("auto", lemma_script="latin").pipe(texts):
    # `entity` is the fullest name of the referent in its document: `Ivo Andrić` for `Andriću` too.
    mentions.update(entity.entity for entity in doc.entities if entity.type == "PER")

for name, count in mentions.most_common(10):
    print(count, name, sep="\t")
