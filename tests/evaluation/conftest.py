import pytest

from hybridtag.formats.corpus import Sentence, spans_of


@pytest.fixture(scope="session")
def text():
    """Sentences from lines of `form/MSD/NER/MWE/lemma`. A sentence has the layers that its first word has."""

    def sentence(line):
        rows = [word.split("/") for word in line.split()]
        forms, msds, ner, mwe, lemmas = ([(row + [""] * 5)[column] for row in rows] for column in range(5))
        layers = [spans_of(labels) if labels[0] else None for labels in (ner, mwe)]
        lemmas, msds = ([value or "_" for value in column] for column in (lemmas, msds))
        return Sentence(forms, lemmas, ["_"] * len(rows), msds, ["_"] * len(rows), [{} for _ in rows], *layers)

    return lambda *lines: [sentence(line) for line in lines]
