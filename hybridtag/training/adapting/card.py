"""An adapted model's card: what changed, and then the base's own card with its credit and licence."""

import re
from pathlib import Path

from hybridtag.model import Model
from hybridtag.training.adapting.procedure import Adaptation
from hybridtag.training.card import scores_section


def write_adapted_card(model: Model, adaptation: Adaptation) -> str:
    base, recipe, lineage = adaptation.base, adaptation.recipe, adaptation.lineage
    tokens = sum(len(sentence) for passage in adaptation.passages for sentence in passage.sentences)
    corpora = ", ".join(corpus.name for corpus in recipe.corpus)
    lines = [
        f"# The model `{model.name}`",
        "",
        f"Languages: {', '.join(model.varieties)}. Adapted from `{base.name}` to {tokens:,} tokens of {corpora}. "
        f"Seed: {recipe.seed}. The licence of the base applies.",
    ]
    if model.entity_types:
        lines += ["", f"Entity types: {', '.join(model.entity_types)}."]
        lines += [f"The base's {old} is now {' or '.join(lineage.heirs(old))}." for old in sorted(lineage.replaced)]
    lines += scores_section(model, recipe, Path())
    return "\n".join([*lines, "", "## The base", "", re.sub("^#", "###", base.card, flags=re.MULTILINE)])
