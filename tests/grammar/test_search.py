"""`locate` on tagged text and whole corpora."""

import json

import pytest

from hybridtag.jobs import search

TEXT = "Milan Panić je rekao da će dati novac. Dao je knjigu u Novom Sadu.\n\nKaže da kuće grade brzo.\n"
# Tags that no tagger would give, so a search that finds them has not tagged again.
CONLLU = """# newdoc id = odd
1\tMačka\tpas\tNOUN\tNcmsg\t_\t_\t_\t_\tNER=B-PER
2\tje de\tpiti\tVERB\t_\t_\t_\t_\t_\tNER=O

"""


@pytest.fixture
def locate(run):
    def lines(*args, stdin=None):
        result = run("locate", "-l", "sr", *args, stdin=stdin)
        assert result.exit_code == 0, result.stderr
        return result.stdout.splitlines()

    return lines


@pytest.fixture
def found(locate):
    return lambda *args, stdin=None: [row.split("\t")[2] for row in locate(*args, "--to", "tsv", stdin=stdin)[1:]]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("<dati.V>", ["dati", "Dao"]),
        ("@PER je <V>", ["Milan Panić je rekao"]),
        ("u @LOC", ["u Novom Sadu"]),
        ("<Novi Sad.N>", ["Novom Sadu"]),
        ("<A:7> <N>", ["Novom Sadu"]),
        ("{S} <V>", ["Dao", "Kaže"]),
        ("(?= @PER) <TOKEN>", ["Milan"]),
    ],
)
def test_masks_see_the_chosen_reading_and_entities(found, pattern, expected):
    assert [each.strip() for each in found("-e", pattern, stdin=TEXT)] == expected


def test_untagged_sees_every_reading(found, write):
    assert found("-e", "<dati.V>", "--untagged", stdin=TEXT) == ["da", "dati", "Dao", "da"]
    grammar = write("give.grammar", "stage s = <dati.V>")
    assert (len(found(grammar, stdin=TEXT)), len(found(grammar, "--tagged", stdin=TEXT))) == (4, 2)


@pytest.mark.parametrize("name", ["a.conllu", "a.vert", "a.jsonl", "a.xml", "a.snt"])
def test_our_own_output_is_not_tagged_again(run, locate, tmp_path, name):
    assert run("tag", "-l", "sr", "-o", tmp_path / name, stdin=TEXT).exit_code == 0
    (tmp_path / name).write_text((tmp_path / name).read_text("utf-8").replace("knjiga", "sveska"), "utf-8")
    counts = locate("-e", "<dati.V> | <sveska.N:4> | @PER", tmp_path / name, "--to", "counts")
    assert counts == ["2\tdati", "1\tMilan Panić", "1\tsveska"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("odd.conllu", CONLLU),
        ("odd.vert", "<doc>\n<s>\nMačka\tmačkar\tNcmsg\tB-PER\nje de\tjediti\tVmn\tO\n</s>\n</doc>\n"),
        (
            "odd.xml",
            '<TEI><text><p><s><persName><w lemma="pas" ana="mte:Ncmsg">Mačka</w></persName> '
            '<w lemma="piti" pos="VERB">je de</w></s></p></text></TEI>',
        ),
    ],
)
def test_other_peoples_tokens_and_tags_stand(found, write, name, text):
    assert found("-e", "(?= @PER) <N:ms2> <V>", write(name, text)) == ["Mačka je de"]
    assert found("-e", "<TOKEN>", "--untagged", write(name, text)) == ["Mačka", "je de"]


def test_cut_words_without_tags_are_tagged(locate, write):
    assert locate("-e", "<N>", write("bare.vert", "<s>\nVidim\nkuće\n</s>\n"), "--to", "counts") == ["1\tkuća"]


def test_counts_join_forms_and_scripts(locate, tmp_path):
    text = "Kuća je lepa. Кућа и kuće."
    assert locate("-e", "<MOT>", "--to", "counts", stdin=text) == ["3\tkuća", "1\tbiti", "1\tи", "1\tlep"]
    for _ in range(2):
        locate("-e", "<MOT>", "--to", "counts", "-o", tmp_path / "list", stdin=text)


def test_sorting_follows_the_alphabet(locate):
    text = "Vidi čaj i zid. Vidi dan i cvet. Vidi cvet i čaj."

    def sides(order):
        rows = [row.split("\t") for row in locate("-e", "i", "--sort", order, stdin=text)]
        return [(before.split()[-1], after.split(".")[0].strip()) for before, _, after in rows]

    assert sides("left") == [("cvet", "čaj"), ("čaj", "zid"), ("dan", "cvet")]
    assert sides("right") == [("dan", "cvet"), ("cvet", "čaj"), ("čaj", "zid")]


def test_a_cascade_keeps_the_readings_that_earlier_stages_left(locate, write):
    grammar = write("two.grammar", "stage a = u [PLACE @LOC] | [GIVE <dati.V>]\nstage b = [ALL <N:4> <PREP> @PLACE]")
    text = locate(grammar, "--tagged", "--to", "text", stdin=TEXT)[0]
    assert "da će {dati,.GIVE} novac. {Dao,.GIVE} je {knjigu u \\{Novom Sadu\\,\\.PLACE\\},.ALL}." in text


@pytest.mark.parametrize("mode", ["--tagged", "--untagged"])
def test_workers_give_the_same_hits_with_their_documents(locate, write, monkeypatch, mode):
    monkeypatch.setattr(search, "BATCH_SIZE", 300)
    lines = [json.dumps({"id": f"d{number}", "text": TEXT * (number % 3)}) for number in range(9)]
    args = ["-e", "knjigu", mode, write("many.jsonl", "\n".join(lines)), write("one.txt", TEXT), "--to", "tsv"]
    rows = locate(*args)
    assert [row.split("\t")[-1] for row in rows[1:]] == ["d1", "d2", "d2", "d4", "d5", "d5", "d7", "d8", "d8", "one"]
    assert locate(*args, "-j", 2) == rows


def test_blocks_keep_their_offsets_and_context(locate):
    text = "Ana vidi kuću.\n\n" * 4000
    rows = [row.split("\t") for row in locate("-e", "Ana", "--width", 7, stdin=text)]
    assert len(rows) == 4000
    assert {tuple(row) for row in rows[1:]} == {("kuću.  ", "Ana", " vidi k")}
    assert [int(row.split("\t")[0]) for row in locate("-e", "Ana", "--to", "tsv", stdin=text)[1:]] == [
        *range(0, 64000, 16)
    ]


def test_rules_reach_the_tagger(found, write):
    rules = write("burn.grammar", "disambiguate r = [gore = <goreti.V>]")
    assert found("-e", "<goreti.V>", "--grammar", rules, stdin="Ide gore.") == ["gore"]


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        ([], 2, "give a pattern"),
        (["-e", " "], 1, "empty"),
        (["-e", "(<N>"], 1, "-e: ( is never closed"),
        (["-e", "@PER", "--untagged"], 1, "--tagged"),
        (["-e", "<N>", "--sort", "left", "--to", "text"], 2, "--sort"),
        (["-e", "<NOUN>"], 0, "no entry of the dictionaries fits <NOUN>"),
        (["-e", "@PERS"], 0, "none of the tagger's entities"),
    ],
)
def test_mistakes_are_named(run, caplog, args, status, message):
    result = run("locate", *args, stdin=TEXT)
    assert result.exit_code == status
    assert message in result.stderr + caplog.text
