"""Our results against those of Unitex's Compress, Uncompress, Normalize, Tokenize and Dico."""

import pytest

from hybridtag.build.export import lexicon_lines
from hybridtag.build.sources import compile_sources
from hybridtag.core.files import read_lines, read_text
from hybridtag.lexicon.formats.dela import format_entry
from hybridtag.lexicon.formats.unitex_bin import read_bin
from hybridtag.text.alphabets import Alphabet, normalize


@pytest.fixture(scope="module")
def oracle(shared):
    return shared / "unitex" / "oracle"


@pytest.fixture(scope="module")
def serbian(oracle, tmp_path_factory):
    names = ("kandid-simple", "compounds", "invariable")
    path = tmp_path_factory.mktemp("oracle") / "sr.lex"
    compile_sources([next(oracle.glob(f"a-uncompress-sr-{name}/*.bin")) for name in names], "hbs").save(path)
    return path


@pytest.mark.parametrize(
    "name", ["en", "fr-grammatical", "sr-compounds", "sr-filter", "sr-invariable", "sr-kandid-simple"]
)
def test_uncompress(oracle, name):
    case = oracle / f"a-uncompress-{name}"
    expected = {line.replace("  ", " ") for line in read_lines(case / "expected.dic.gz")}  # no text has two spaces
    assert set(map(format_entry, read_bin(next(case.glob("*.bin"))))) == expected


@pytest.mark.parametrize("name", ["input.dic", "classic.bin", "newer.bin", "bin2.bin"])
def test_compress(oracle, name):
    case = oracle / "a-compress-edge"
    assert set(lexicon_lines(compile_sources([case / name], "hbs"))) == set(read_lines(case / "expected.dic"))


def test_normalize_and_tokenize(oracle):
    text = normalize(read_text(oracle / "common" / "Kandid63-UnicodeLE.txt"))
    assert text == read_text(oracle / "common" / "kandid.snt")
    starts, ends = Alphabet.read(oracle / "common" / "Alphabet.txt").cut(text)
    tokens = dict.fromkeys(text[start:end] for start, end in zip(starts, ends, strict=True))
    assert list(tokens) == [token for token in read_lines(oracle / "b-dico-kandid" / "tokens.txt") if token != " "][1:]


@pytest.mark.parametrize("case", ["b-dico-kandid", "b-dico-kandid-priority"])
def test_dico(oracle, serbian, run, tmp_path, case):
    filters = list(oracle.glob("a-uncompress-sr-filter/*.bin")) if case.endswith("priority") else []
    text, alphabet = oracle / "common" / "Kandid63-UnicodeLE.txt", oracle / "common" / "Alphabet.txt"
    assert run("export-lex", serbian, *filters, "--text", text, "--alphabet", alphabet, "-o", tmp_path).exit_code == 0
    for name in ("dlf", "dlc", "err"):
        assert set(read_lines(tmp_path / name)) == set(read_lines(oracle / case / name))
