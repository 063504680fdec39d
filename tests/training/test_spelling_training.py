import pytest

import hybridtag

# Model-written. `dolaz` and `čekaa` are slang, and `Panic` is a name without its diacritic.
TWEETS = "Marko\tMarko\ndolaz\tdolazi\niz\tiz\nkuce\tkuće\n\nPas\tPas\nčekaa\tčeka\n5\t5\nmin\tminuta\n\n" * 3


@pytest.fixture(scope="module")
def tagger(train, data):
    (data / "tweets.tsv").write_text(TWEETS, "utf-8")
    return hybridtag.load(model=train("spelling", 'spelling = [{ train = "tweets.tsv" }]'), normalise=True)


def spelled(doc):
    return " ".join(token.norm or token.text for token in doc)


def test_slang_and_diacritics_are_learned_from_the_corpora(tagger):
    assert spelled(tagger("Ana Panic dolaz iz skole.")) == "Ana Panić dolazi iz škole ."
    assert spelled(tagger("Ana Panić dolazi iz škole.")) == "Ana Panić dolazi iz škole ."


def test_a_bad_spelling_corpus_is_explained(train, data):
    (data / "spaces.tsv").write_text("ces\tćeš\nkr kar\n", "utf-8")
    message = train("spaces", 'spelling = [{ train = "spaces.tsv" }]', exit_code=1)
    assert "spaces.tsv" in message and "2" in message and "a tab" in message
