"""A dictionary as people save it gives the clean file's entries, or a message."""

import pytest

import hybridtag
from hybridtag.build.sources import compile_sources
from hybridtag.errors import LexiconError
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.tagsets.msd import standard_spelling


@pytest.fixture
def read(tmp_path):
    """The lexicon of a file with this text, and the warnings."""

    def compiled(text, name="my.dic", family="hbs"):
        (tmp_path / name).write_text(text, "utf-8")
        warnings = []
        return compile_sources([tmp_path / name], family, warn=warnings.append), warnings

    return compiled


def readings(lexicon, word):
    hits = Dictionaries(None, [lexicon], lexicon.family).lookup([word])
    return [(lemma, description.msds) for lemma, description, _ in hits.readings(0)]


@pytest.mark.parametrize("name", ["my.dic", "my.csv", "my.tsv", "my.txt"])
@pytest.mark.parametrize(
    "text",
    [
        "žvrkuću, žvrkuća.N:fs4q",
        "žvrkuću ,žvrkuća . N + Conc : fs4q",
        "žvrkuću\t,žvrkuća.N+Conc\t:fs4q",
        "žvrkuću,\tžvrkuća.N:\tfs4q\t/ a, b",
        '"žvrkuću,žvrkuća.N:fs4q"',
        '"žvrkuću,žvrkuća.N:fs4q/ a ""note""";;\n;;\n""',
        '"žvrkuću","žvrkuća.N:fs4q",""\n"","",""',
        '"žvrkuću";"žvrkuća.N:fs4q"',
        'žvrkuću,"žvrkuća.N:fs4q/ a, b",,',
        "sep=;\nžvrkuću;žvrkuća.N:fs4q",
        "žvrkuću\tžvrkuća.N:fs4q",
        "žvrkuću,žvrkuća.Ncfsa",
        "žvrkuću,žvrkuća,Ncfsa,0.5",
        "žvrkuću, žvrkuća, Ncfsa",
        "sep=;\nžvrkuću;žvrkuća;Ncfsa;0,5\n;;;",
        '"žvrkuću","žvrkuća","Ncfsa","a, b"',
        '"žvrkuću,žvrkuća,Ncfsa"',
        '"žvrkuću\tžvrkuća\tNcfsa"',
        "lemma\tform\tmsd\nžvrkuća\tžvrkuću\tNcfsa",
        "# lemma\tform\tmsd\nžvrkuća\tžvrkuću\tNcfsa",
        "Moje reči;;;\n;;;\nBroj;MSD;Лема;Oblik reči\n1;Ncfsa;žvrkuća;žvrkuću",
        "POS,Word form,XPOS,Lemma\nNOUN,žvrkuću,Ncfsa,žvrkuća",
        "form,lemma,msd\nžvrkuću,žvrkuća,Ncfsa\nmsd,lemma,form\nNcfsa,žvrkuća,žvrkuću",
        "žvrkuću\tNcfsa\tžvrkuća",
        "1\tžvrkuću\tžvrkuća\tNcfsa",
        "\tžvrkuću\tžvrkuća\tNcfsa",
        "žvrkuću\u202f\tžvrkuća\tncfsa",
    ],
)
def test_a_saved_line_gives_the_clean_reading(read, text, name):
    lexicon, warnings = read(text, name)
    assert (readings(lexicon, "žvrkuću"), len(lexicon), warnings) == ([("žvrkuća", ("Ncfsa",))], 1, [])


@pytest.mark.parametrize("space", ["\u00a0", "  ", "\u2009", " \u200b "])
@pytest.mark.parametrize("line", ["žutu_žvrkuću,žuta_žvrkuća.N:fs4q", "žutu_žvrkuću\tžuta_žvrkuća\tNcfsa"])
def test_any_space_in_a_compound_is_one_space(read, line, space):
    assert readings(read(line.replace("_", space))[0], "žutu žvrkuću") == [("žuta žvrkuća", ("Ncfsa",))]


@pytest.mark.parametrize(
    "text",
    [
        '"žvrkuća,Nf+Conc"\n"žuta žvrkuća,NC_AN"',
        '"žvrkuća";"Nf+Conc"\n"žuta žvrkuća";"NC_AN"',
        "žvrkuća\tNf+Conc\t\nžuta\u00a0žvrkuća\tNC_AN\t",
        "žvrkuća , Nf + Conc,,\n,,,\nžuta \u200b žvrkuća,\tNC_AN;",
    ],
)
def test_saved_lemmas_inflect_as_clean_ones(read, text):
    pytest.importorskip("pynini")
    assert set(read(text)[0].entries()) == set(read("žvrkuća,Nf+Conc\nžuta žvrkuća,NC_AN")[0].entries())


def test_quotes_that_belong_to_a_word_stay(read):
    lexicon, _ = read('",.PONCT\n"Politika",.N+NProp/ a "paper"\n\\,,.PONCT\n;,.PONCT')
    assert {entry.form for entry in lexicon.entries()} == {'"', '"Politika"', ",", ";"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,.N\nb,.N\nžvrkuću,žvrkuća,Ncfsa,0.5", ":3: this is a table's row"),
        ("žvrkuću,žvrkuća.N:fs4q\tnote", ":1: .* holds a blank"),
        ("žvrkuću,žvrkuća.N+Hum;12", ":1: .* holds ';'"),
        ("žvrkuća,Nf+Hum note", ":1: .* holds a blank"),
        ("žvrkuću,žvrkuća,NOUN\nform,lemma,pos", ": no tag is a MULTEXT-East MSD .NOUN"),
        ("žvrkuću\tžvrkuća\tNOUN\tNcfsa", ": the MSDs are in column 4"),
        ("kuća\tkuća\tNcfsn\nkuća\tkuće\tNcfsg\nkuća\tkuću\tNcfsa", ": the lemmas seem to stand before"),
        ("lemma,msd,freq\nžvrkuća,Ncfsn,5", ": the header names no column 'form'"),
        ("žvrkuća,Ncfsn,5", ": the MSDs are in column 2"),
        ("žvrk\x1buća,Nf", ":1: .* control character"),
        ("žvrkuću,\u200b.N", ":1: .* invisible"),
        ("žvrkuću\t\u2060\tNcfsa", ":1: .* invisible"),
        ("\u200b,Nf", ":1: expected a lemma"),
        ("\\\u2060,Nf", ":1: .* invisible"),
    ],
)
def test_what_is_unclear_is_refused(read, text, cause):
    with pytest.raises(LexiconError, match="my.dic" + cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no entry"),
        ("/ a comment\n", "holds no entry"),
        ("form\tlemma\tmsd", "holds no entry"),
        ("žvrkuću,žvrkuća.NOUN", "give no tag in Serbian or Croatian text, and only a grammar's masks see them (NOUN)"),
        ("žvrkuću,žvrkuća.N:fs4q:fs9q", "(N:fs9q)"),
        ("kuću\tkuća\tNcfsa\nkuće\tkuća\tNcfsx", "(Ncfsx): correct them"),
        ("dela\tdelati\tGgnste", "they suit -l sl"),
    ],
)
def test_entries_that_give_no_tag_are_named(read, text, cause):
    (warning,) = read(text)[1]
    assert "my.dic: " in warning
    assert cause in warning


def test_the_tagger_logs_the_warning(tmp_path, caplog):
    (tmp_path / "my.dic").write_text("žvrkuću,žvrkuća.n", "utf-8")
    hybridtag.load("sr", lexicons=tmp_path / "my.dic")
    assert "give no tag" in caplog.text


def test_slovene_tags(read):
    lexicon, warnings = read("žvrkučo\tžvrkuča\tSozet\t3\n", family="sl")
    assert (readings(lexicon, "žvrkučo"), warnings) == ([("žvrkuča", ("Ncfsa",))], [])


def test_every_slovene_tag_of_multext_east_is_translated(shared):
    rows = [line.split("\t") for line in (shared / "data/tagsets/msd-human-sl.tbl").read_text("utf-8").splitlines()]
    assert {row[4] for row in rows if standard_spelling(row[4]) != row[1]} == set()
