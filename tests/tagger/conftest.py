import pytest

import hybridtag


@pytest.fixture(scope="session")
def sr():
    return hybridtag.load("sr")


@pytest.fixture(scope="session")
def sl():
    return hybridtag.load("sl")


@pytest.fixture(scope="session")
def auto():
    return hybridtag.load("auto")


@pytest.fixture(scope="session")
def texts():
    """Model-written documents with entities, compounds, both scripts, and nothing at all."""
    return [
        "Red vožnje u Novom Sadu važi od 5. maja.",
        "",
        "To je prvi premijer Savezne vlade Milan Panić. Platio je dve hiljade dolara kreditnom karticom.",
        "Њива је узорана.\n\nСутра идемо у Београд 😀",
        " \n",
        "@pera ma daj, nemoj da zezas :) #sneg",
    ]


@pytest.fixture(scope="session")
def annotation():
    """All that a document says."""

    def tree(span):
        return span, [tree(child) for child in span.children]

    return lambda doc: (doc.text, doc.tokens, doc.sentences, doc.units, [tree(span) for span in doc.entity_tree])
