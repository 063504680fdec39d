import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridtag.build.sources import compile_sources
from hybridtag.core.files import read_lines
from hybridtag.errors import HybridtagError, LexiconError
from hybridtag.lexicon.entry import Entry
from hybridtag.lexicon.formats.dela import format_entry, from_ascii, parse_line, parse_lines
from hybridtag.lexicon.formats.msd_tables import read_table
from hybridtag.lexicon.formats.spreadsheets import tidy
from hybridtag.lexicon.store import Lexicon

texts = st.text("aČжЉ1 ,.+:/\\=-#;\u00a0😀", min_size=1, max_size=6)
codes = st.lists(st.sampled_from("mfs12:/\\+"), min_size=1, max_size=4, unique=True).map("".join)
entries = st.builds(
    Entry,
    texts.map(tidy).filter(bool),
    texts.map(tidy).filter(bool),
    texts.map(str.strip).filter(bool),
    st.lists(texts.map(str.strip).filter(bool), max_size=3, unique=True).map(tuple),
    st.lists(codes, max_size=3, unique=True).map(tuple),
    st.just(()),
)


@given(st.lists(entries, max_size=8))
def test_a_written_entry_is_read_back(written):
    assert [entry for line in map(format_entry, written) for entry in parse_line(line)] == written


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("kuća,.N", ["kuća,.N"]),
        ("kuće,kuća.N+Conc+Conc:fs2q:fs2q  // note, with.marks", ["kuće,kuća.N+Conc:fs2q"]),
        ("  t.j.,to jest.ABB \t", ["t\\.j\\.,to jest.ABB"]),
        ("žiro=račun,.N+Val=1", ["žiro račun,.N+Val=1", "žiro-račun,.N+Val=1"]),
        ("E\\=mc2,.X", ["E\\=mc2,.X"]),
        ("#,.PONCT", ["#,.PONCT"]),
        ("/ a,b.N", []),
        ("# names, version 1.2", []),
        ("   ", []),
    ],
)
def test_lines_as_people_write_them(line, expected):
    assert [format_entry(entry) for entry in parse_line(line)] == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("kuća", "comma or the dot"),
        ("kuće,kuća", "comma or the dot"),
        (",kuća.N", "empty"),
        ("kuća,.", "no part of speech"),
        ("kuća,.N++Conc", "empty"),
        ("kuća,.N:", "empty"),
        ("doneti,.V:AysAzs", "repeats"),
        ("SAD,S.A.D..ABB", "holds a dot"),
        ("kuća,.N\\", "backslash"),
        ("ku\0ća,.N", "U\\+0000"),
        ("a" * 1001 + ",.N", "longer"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    path = tmp_path / "my.dic"
    path.write_text(f"dan,.N\n{line}\nnoć,.N\n", "utf-8")
    with pytest.raises(LexiconError, match=f"my.dic:2: .*{cause}"):
        compile_sources([path], None)
    errors = []
    assert {entry.form for entry in compile_sources([path], None, on_error=errors.append).entries()} == {"dan", "noć"}
    assert len(errors) == 1


def test_ascii_spellings():
    assert from_ascii("Sxecxer cyasxa DYEP LXUBAV nxiva Dxak zxaba") == "Šećer čaša DŽEP LJUBAV njiva Đak žaba"


def _rows(path):
    return [row for columns in read_table(path) for row in zip(*columns, strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        'kuće\tkuća\tNcfsg\n"\t"\tZ\n',
        'kuće\tkuća\tNcfsg\tType=common Gender=feminine\t12\n"\t"\tZ\t\t0',
        'Form\tLemma\tMSD\r\nkuće\tkuća\tNcfsg\r\n"\t"\tZ\r\n',
        '# my words\n\n kuće \tkuća\tNcfsg\t1\n\t\t\n""""\t""""\t"Z"\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "t.tsv").write_bytes(text.encode())
    assert _rows(tmp_path / "t.tsv") == [("kuće", "kuća", "Ncfsg"), ('"', '"', "Z")]


@pytest.mark.parametrize("bad", ["a\tb", "a;b;Ncmsn", "a\t\tNcmsn", "a\tb\tNcmsn Ncmsa", "a\tb\nc\td\te\tf"])
def test_a_bad_row_far_down_has_its_line_number(tmp_path, bad):
    (tmp_path / "t.tsv").write_text("a\tb\tNcmsn\n" * 5000 + bad)
    with pytest.raises(LexiconError, match=r"t\.tsv:5001: "):
        _rows(tmp_path / "t.tsv")


def test_damaged_files_give_entries_or_clean_errors(tmp_path):
    chance, path = random.Random(1), tmp_path / "fuzz.dic"
    sample = "kuće,kuća.N+Conc:fs2q:fp1q/x\nžiro=računa,žiro=račun.N+Comp:ms2q\n3\\,14,pi.NUM\nје,јесам.V+Aux:Pzsi\n"
    read, refused = set(), 0
    for _ in range(800):
        data = bytearray(sample.encode(chance.choice(["utf-8", "utf-16"])))
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(data))
            data[at : at + chance.randint(0, 2)] = chance.choice([b"", chance.randbytes(1), b"\\", b",", b".", b":"])
        path.write_bytes(data)
        try:
            read.update(parse_lines(enumerate(read_lines(path)), parse_line, path, lambda _: None))
        except HybridtagError:
            refused += 1
    assert refused > 100
    assert len(read) > 100
    assert set(Lexicon.build(read, "hbs").entries()) == read
    assert all(parse_line(format_entry(entry)) == [entry] for entry in read)
