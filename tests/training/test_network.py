import pytest

import hybridtag
from hybridtag.errors import ModelError

NETWORK = "network = { width = 16, hidden = 8, epochs = 6, rate = 0.02 }\n"


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="needs the 'train' extra")


def test_a_model_without_a_network_cannot_rescore(model):
    with pytest.raises(ModelError, match="no network"):
        hybridtag.load(model=model, rescore=True)


def test_a_network_rescores_and_teaches_repeatably(torch, train):
    texts = 'teacher = [{ path = "raw.txt" }, { path = "names.conllu", credit = "more names" }]'
    alone, taught, again = train("alone", NETWORK), train("taught", NETWORK + texts), train("again", NETWORK + texts)
    assert (taught / "model.json").read_bytes() == (again / "model.json").read_bytes()
    assert (taught / "morphology.bin").read_bytes() != (alone / "morphology.bin").read_bytes()
    assert "raw.txt; more names" in (taught / "CARD.md").read_text("utf-8")

    plain, rescored = (hybridtag.load(model=taught, rescore=on, confidence=True) for on in (False, True))
    docs = [tagger("Marko dolazi radi kuće.") for tagger in (plain, rescored)]
    for doc in docs:
        assert [token.msd for token in doc] == ["Npmsn", "Vmr3s", "Sg", "Ncfsg", "Z"]
        assert [entity.text for entity in doc.entities] == ["Marko"]
    assert docs[0].tokens[3].confidence != docs[1].tokens[3].confidence
    assert rescored("").tokens == []
