import pytest

from hybridtag.errors import InputError
from hybridtag.text.alphabets import Alphabet, normalize


def test_normalisation_keeps_only_valid_tags():
    assert normalize("a \t b \r\n\n {S}{x} {kuće,kuća.N}\t{") == "a b\n{S}[x] {kuće,kuća.N} ["


def test_tokens_and_case(tmp_path):
    (tmp_path / "Alphabet.txt").write_text("Aa\nČč\n\n#xz\n", "utf-16")
    alphabet = Alphabet.read(tmp_path / "Alphabet.txt")
    text = "Čayé 12\n{a b,.N}{S}"
    tokens = [text[start:end] for start, end in zip(*alphabet.cut(text), strict=True)]
    assert tokens == ["Čay", "é", "1", "2", "{a b,.N}", "{S}"]
    assert alphabet.matches("ča", "Ča")
    assert not alphabet.matches("Ča", "ča")


def test_a_bad_alphabet_line_is_named(tmp_path):
    (tmp_path / "Alphabet.txt").write_text("Aa\nLjlj\n")
    with pytest.raises(InputError, match=r"Alphabet\.txt:2: "):
        Alphabet.read(tmp_path / "Alphabet.txt")
