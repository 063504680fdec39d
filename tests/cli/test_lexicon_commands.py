import gzip
import lzma
import os
import subprocess
import sys

import pytest

from hybridtag.build.sources import compile_sources
from hybridtag.core.files import read_lines
from hybridtag.core.resources import GRAMMARS as GRAMMAR_SOURCES
from hybridtag.languages import bundled_lexicon
from hybridtag.lexicon.dictionaries import GRAMMARS, Dictionaries
from hybridtag.lexicon.store import Lexicon

DELAF = [
    "Novog Sada,Novi Sad.N+NProp+Top:ms2q",
    "kuće,kuća.N+Conc:fs2q:fp1q",
    "kuće,kuća.N+Conc:fp4q",
    "инјекције,инјекција.N:fs2q",
    "је,јесам.V+Aux:Pzsi",
]


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, *lines, encoding="utf-8", newline="\n"):
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    with open(name, "w", encoding=encoding, newline=newline) as stream:
        stream.writelines(line + "\n" for line in lines)
    return name


def exported(run, *args):
    result = run("export-lex", *args)
    assert result.exit_code == 0, result.stderr
    return result.stdout.splitlines()


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r"), ("utf-16", "\r\n")])
def test_a_delaf_comes_back_as_it_went_in(run, encoding, newline):
    write("a.dic", "/ comment", *DELAF, encoding=encoding, newline=newline)
    assert run("build-lex", "a.dic", "-o", "a.lex").exit_code == 0
    assert sorted(exported(run, "a.lex")) == sorted(DELAF)


def test_export_for_unitex(run, tmp_path):
    run("export-lex", write("a.dic", DELAF[1]), "--utf16", "-o", "b.dic.gz")
    assert gzip.decompress((tmp_path / "b.dic.gz").read_bytes()) == f"\ufeff{DELAF[1]}\r\n".encode("utf-16-le")


def test_a_table_goes_out_in_belgrade_codes_and_keeps_its_msds(run, tmp_path):
    rows = "kući\tkuća\tNcfsd\t5\nkući\tkuća\tNcfsl\t9\nје\tбити\tVar3s\t1\nx\tx\tNpmsf\t0\n"
    (tmp_path / "srLex_v1.3.xz").write_bytes(lzma.compress(rows.encode()))
    assert "Npmsf" in run("build-lex", "srLex_v1.3.xz", "-o", "a.lex").stderr
    lines = exported(run, "a.lex")
    assert lines == ["је,јесам.V+Aux:Pzsi", "kući,kuća.N:fs3q:fs7q", "x,.N+MSD=Npmsf"]
    hits = Dictionaries(compile_sources([write("b.dic", *lines)], "hbs"), [], "hbs").lookup(["je", "kući", "x"])
    assert [hits.descriptions[n].msds for n in hits.description] == [("Var3s",), ("Ncfsd", "Ncfsl"), ("Npmsf",)]


def test_bad_lines_fail_the_build_unless_skipped(run):
    write("a.dic", DELAF[0], "kuće kuća.N", DELAF[1], "x,.N:")
    result = run("build-lex", "a.dic", "-o", "a.lex")
    assert (result.exit_code, os.path.exists("a.lex")) == (1, False)
    assert [line[:8] for line in result.stderr.splitlines()] == ["a.dic:2:", "a.dic:4:", "Error: n"]
    assert run("build-lex", "a.dic", "-o", "a.lex", "--skip-invalid").exit_code == 0
    assert sorted(exported(run, "a.lex")) == DELAF[:2]


@pytest.mark.parametrize("command", ["build-lex", "export-lex"])
def test_a_source_is_never_overwritten(run, command):
    assert run(command, write("a.dic", *DELAF), "-o", "a.dic").exit_code == 1
    assert list(read_lines("a.dic")) == DELAF


@pytest.mark.parametrize(
    ("name", "cause"), [("none.dic", "cannot read"), ("a.inf", "name its .bin"), ("d", "holds no")]
)
def test_what_is_no_source_is_refused(run, name, cause):
    write("a.inf", "0000000000")
    write("d/notes.txt", "nothing")
    result = run("build-lex", name, "-o", "a.lex")
    assert result.exit_code == 1
    assert cause in result.stderr


def test_ascii_spelling(run):
    run("build-lex", write("a.dic", "cyasxe,cyasxa.N+Sx:fs2q"), "-o", "a.lex", "--ascii-spelling")
    assert exported(run, "a.lex") == ["čaše,čaša.N+Sx:fs2q"]


def test_priorities_survive_building_and_export(run):
    for name, line in {
        "d/a-.dic": "sam,biti.V",
        "d/b.dic": "sam,.A",
        "d/deep/c+.dic": "sam,.X",
        "d/.e.dic": "?",
    }.items():
        write(name, line)
    for _ in range(2):
        assert run("build-lex", "d", "-o", "d/all.lex").exit_code == 0
    run("export-lex", "d/all.lex", "-o", "out/")
    assert {name: list(read_lines(f"out/{name}")) for name in os.listdir("out")} == {
        "all-.dic": ["sam,biti.V"],
        "all.dic": ["sam,.A"],
        "all+.dic": ["sam,.X"],
    }
    whole = exported(run, "d/all.lex")
    for sources in (["out"], [write("one.dic", *whole)], ["d/all.lex", "d/b.dic"]):
        assert exported(run, *sources) == whole
        assert Dictionaries(None, [compile_sources(sources, "hbs")], "hbs").lookup(["sam"]).lemmas == ["biti"]


def test_a_dic_of_lemmas_is_inflected(run):
    pytest.importorskip("pynini")
    assert "kućama,kuća.N+Conc:fp3q:fp6q:fp7q" in exported(run, write("a.dic", "kuća,Nf+Conc/a note. With dots."))


def test_grammars_and_dictionary_fsts_travel_with_the_entries(run):
    pytest.importorskip("pynini")
    graph = write("g.grf", "#Unigraph", "#", "3", '"<E>" 0 0 1 2', '"" 0 0 0', '"kuće" 0 0 1 1')
    run("build-lex", graph, GRAMMAR_SOURCES / "hbs" / "words.open", "-o", "a.lex")
    run("build-lex", "a.lex", graph, write("a.dic", *DELAF, "NATO-u,pakt.N:ms3q"), "-o", "b.lex")
    lexicon = Lexicon.open("b.lex")
    assert len(lexicon.archives(GRAMMARS)) == 2
    hits = Dictionaries(lexicon, [], "hbs").lookup(["18-dnevnu", "kuće", "NATO-u", "qqq"])
    lemmas = [set(hits.lemmas[start:end]) for start, end in zip(hits.bounds, hits.bounds[1:], strict=False)]
    assert lemmas == [{"18-dnevni"}, {"kuća"}, {"pakt"}, set()]
    assert "dictionary FST" in run("lookup", "--no-bundled", "--lexicon", "b.lex", "18-dnevnu").stdout


def test_the_same_sources_give_the_same_bytes_without_pynini(tmp_path):
    write("d/a.dic", *DELAF)
    write("d/b.tsv", "kući\tkuća\tNcfsd", "kući\tkućiti\tVmr3s", "kući\tkuća\tNcfsl")
    program = "import sys; sys.modules['pynini'] = None; from hybridtag.cli import main; main()"
    for seed in "12":
        command = [sys.executable, "-c", program, "build-lex", "d", "-o", seed]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, check=True, capture_output=True)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_the_entries_of_a_text(run):
    write("text.txt", "Куће иза Novog Sada nema,", "a Sada je.")
    lines = exported(run, write("a.dic", *DELAF, "Nema,.N"), "--text", "text.txt")
    dlf = ["je,jesam.V+Aux:Pzsi", "куће,кућа.N+Conc:fp4q", "куће,кућа.N+Conc:fs2q:fp1q"]
    assert lines == ["/ dlf", *dlf, "/ dlc", DELAF[0], "/ err", "/a", "/nema", "/иза"]


def test_an_alphabet_decides_letters_and_case(run):
    write("Alphabet.txt", "Aa", "Ee", "Eé", "Tt")
    write("text.txt", "Eté {tata,.N} tač ta")
    lines = exported(
        run, write("a.dic", "été,.N", "tač,.N", "TA,.N"), "--text", "text.txt", "--alphabet", "Alphabet.txt"
    )
    assert lines == ["/ dlf", "été,.N", "/ dlc", "tač,.N", "/ err"]


def test_lookup_shows_readings_and_sources(run):
    result = run("lookup", "--no-bundled", "--lexicon", write("a-.dic", *DELAF), "novog  Sada", "je", "zzz")
    assert [line.split("\t") for line in result.stdout.splitlines()] == [
        [
            "novog Sada",
            "Novi Sad",
            "Npmsg",
            "a-.dic, high priority, other case",
            "Noun proper masculine singular genitive",
            DELAF[0],
        ],
        ["je", "бити", "Var3s", "a-.dic, high priority", "Verb auxiliary present third singular", DELAF[4]],
        ["zzz", "_", "_", "not found", "_", "_"],
    ]


@pytest.mark.skipif(not bundled_lexicon("sr").exists(), reason="needs the bundled model")
def test_lookup_falls_back_on_the_guesser(run):
    rows = [line.split("\t") for line in run("lookup", "reda voznje", "blorkovima").stdout.splitlines()]
    assert rows[0][:4] == ["reda voznje", "red vožnje", "Ncmsg", "bundled, with diacritics"]
    assert {row[3].split(",")[0] for row in rows if row[0] == "blorkovima"} == {"guessed"}


def test_a_paradigm_has_every_form_in_the_order_of_a_table(run):
    mine = write("mine.dic", "zorb,.N:ms1q", "ljudozorbi,zorb.N:mp1q", "zorba,zorb.N:ms2q", "zorba,.N:fs1q", "Čep,.INT")
    result = run("lookup", "--paradigm", "зорб", "cep", "nema", "--lexicon", mine, "--no-bundled")
    assert [line.split("\t")[:3] for line in result.stdout.splitlines()] == [
        ["зорб", "зорб", "Ncmsn"],
        ["зорба", "зорб", "Ncmsg"],
        ["људозорби", "зорб", "Ncmpn"],
        ["Čep", "Čep", "I"],
        ["nema", "_", "_"],
    ]


def test_export_in_one_script(run):
    mine = write("mine.dic", "injekciju,injekcija.N:fs4q", "kuća,.N:fs1q", "кућа,.N:fs1q", "II,.RN", "web,.N:ms1q")
    cyrillic = {"инјекцију,инјекција.N:fs4q", "кућа,.N:fs1q", "II,.RN", "web,.N:ms1q"}
    assert sorted(exported(run, mine, "--script", "cyrillic")) == sorted(cyrillic)
    assert exported(run, mine, "--script", "latin").count("kuća,.N:fs1q") == 1
    text = write("text.txt", "Инјекцију, kuća.")
    assert exported(run, mine, "--text", text)[1:3] == ["kuća,.N:fs1q", "инјекцију,инјекција.N:fs4q"]
    assert "injekciju,injekcija.N:fs4q" in exported(run, mine, "--text", text, "--script", "latin")
