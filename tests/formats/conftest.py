from dataclasses import replace

import numpy as np
import pytest

import hybridtag
from hybridtag.core.batch import Trees
from hybridtag.pipeline import Pipeline
from hybridtag.text.fold import unbroken

NORMS = {"ces": "ćeš", "Zivi": "Živi", "Djordje": "Đorđe", "neznam": "ne znam", "kuci": "kući", "je": "j%e <#>"}


@pytest.fixture(scope="session")
def tagger():
    return hybridtag.load("sr")


@pytest.fixture(scope="session")
def tag(run, tagger, tmp_path_factory):
    """Tag one file with this content and name, by the command, with a tagger that is loaded once."""
    folder = tmp_path_factory.mktemp("inputs")
    load = hybridtag.load

    def tag(content, *options, name="in.txt", exit_code=0):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(hybridtag, "load", lambda **how: load(**how) if "--confidence" in options else tagger)
            result = run("tag", path, *options)
        assert result.exit_code == exit_code, result.stderr
        return result if exit_code else result.stdout_bytes.decode()

    return tag


@pytest.fixture
def both(monkeypatch):
    """A tagger whose words each depend on the one before, and have the spellings of `NORMS`."""
    run, tagger = Pipeline.run, hybridtag.load("sr")

    def annotated(*arguments):
        batch = run(*arguments)
        edges = batch.tokens.sentences
        heads = (np.arange(edges[-1]) - np.repeat(edges[:-1], np.diff(edges))).astype(np.int32)
        batch.words.norm[:] = [NORMS.get(unbroken(form), "") for form in batch.words.form]
        return replace(batch, trees=Trees(heads, heads.clip(0, 1), ("root", "flat:name")), normalised=True)

    monkeypatch.setattr(Pipeline, "run", annotated)
    monkeypatch.setattr(hybridtag, "load", lambda *_, **__: tagger)
    return tagger
