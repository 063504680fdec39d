"""The stage that docs/architecture.md shows, run as it is written there."""

import re
from pathlib import Path

import pytest

import hybridtag
from hybridtag.errors import HybridtagError
from hybridtag.pipeline import Pipeline
from hybridtag.stages import Stages
from hybridtag.stages.tags import TagDecoding

PAGE = Path(__file__).parents[2] / "docs" / "architecture.md"


def test_the_pages_stage_finds_its_entities(monkeypatch):
    names = {"__name__": __name__}
    exec(re.search(r"```python\n(# hybridtag/stages/.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[1], names)
    listed = Pipeline._list_stages
    monkeypatch.setattr(Pipeline, "_list_stages", lambda self: [*listed(self), names["Hashtags"](self.types)])
    doc = hybridtag.load("sr")("Kiša #jesen pada u Novom Sadu.")
    assert [(entity.text, entity.type) for entity in doc.entities] == [("#jesen", "TOPIC"), ("Novom Sadu", "LOC")]


def test_a_stage_that_comes_too_early_is_named():
    with pytest.raises(HybridtagError, match="TagDecoding needs 'lattice'"):
        Stages([TagDecoding()])
