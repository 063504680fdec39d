import gzip
import lzma
import unicodedata

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ufal import udpipe

from hybridtag import formats
from hybridtag.core.batch import Block
from hybridtag.formats.corpus import read_corpus
from hybridtag.formats.passages import given_block

TEXT = "Red vožnje u Novom Sadu važi od 5. maja.\n\nIvo radi u Čačku, 100% sigurno.\n"
PARSED = """\
# newdoc id = first
# sent_id = a-1
# text = Neću doći.
# note = kept, 100%
1-2\tNeću\t_\t_\t_\t_\t_\t_\t_\tGloss=both
1\tNe\tWRONG\tX\tXf\tForeign=Yes\t3\tadvmod\t3:advmod\tNER=B-PER|CorrectForm=ne
2\tću\t_\t_\t_\t_\t3\taux\t_\t_
3\tdoći\t_\t_\t_\t_\t0\troot\t_\tSpaceAfter=No|MWE=B-N
3.1\tja\t_\t_\t_\t_\t_\t_\t3:nsubj\t_
4\t.\t_\t_\t_\t_\t3\tpunct\t_\t_

# newdoc id = second
1\t»\t_\t_\t_\t_\t_\t_\t_\t_
2\t10 000\t_\t_\t_\t_\t_\t_\t_\t_
3\t«\t_\t_\t_\t_\t_\t_\t_\t_

"""


def tokens(output):
    return [token for sentence in conllu.parse(output) for token in sentence]


def test_text_gives_numbered_sentences_with_tags(tag):
    output = tag(TEXT)
    assert "# newpar\n# sent_id = 1\n# text = Red vožnje u Novom Sadu važi od 5. maja.\n1\tRed\t" in output
    assert "\n3\tu\tu\tADP\tSl\tCase=Loc\t_\t_\t_\tNER=O\n" in output
    assert "\n\n# newpar\n# sent_id = 2\n# text = Ivo radi u Čačku, 100% sigurno.\n" in output
    misc = {token["form"]: token["misc"] for token in tokens(output)}
    assert (misc["Novom"]["NER"], misc["Sadu"]["NER"], misc["maja"]["SpaceAfter"]) == ("B-LOC", "I-LOC", "No")


@pytest.mark.parametrize(("content", "name"), [(TEXT + "Dobar\x1fdan \x85 # _ x", "in.txt"), (PARSED, "in.conllu")])
def test_udpipe_reads_the_output(tag, content, name):
    output = tag(content, "--offsets", name=name)
    reader, sentence, error = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentence(), udpipe.ProcessingError()
    reader.setText(output)
    forms = []
    while reader.nextSentence(sentence, error):
        forms += [word.form for word in sentence.words][1:]
    assert not error.occurred(), error.message
    assert forms == [token["form"] for token in tokens(output) if isinstance(token["id"], int)]


def test_offsets_count_from_the_start_of_the_document(tag):
    assert tokens(tag("Pas spava.\nIvo radi.", "--offsets"))[3]["misc"]["TokenRange"] == "11:14"
    assert tokens(tag("Pas spava.\r\nIvo radi.", "--offsets"))[3]["misc"]["TokenRange"] == "12:15"


@given(st.text(st.one_of(st.characters(codec="utf-8", exclude_characters="\ufeff"), st.sampled_from("Ab č.\n\t,#_|"))))
def test_offsets_give_the_forms_and_nothing_visible_is_lost(tag, text):
    rows = [line.split("\t") for line in tag(text, "--offsets").split("\n") if line[:1].isdigit()]
    rest = list(text)
    for row in rows:
        start, end = map(int, row[9].rpartition("TokenRange=")[2].split(":"))
        assert len(row) == 10 and all(row)
        assert text[start:end] == row[1] or set(text[start:end]) & {"\ufffe", "\uffff"}
        rest[start:end] = " " * (end - start)
    assert all(unicodedata.category(character)[0] in "ZC" or character.isspace() for character in rest)


def test_conllu_keeps_all_but_its_tags(tag):
    output = tag(PARSED, name="in.conllu")
    assert output.startswith(PARSED[: PARSED.index("1\tNe\t")])
    assert "\n3.1\tja\t_\t_\t_\t_\t_\t_\t3:nsubj\t_\n" in output
    rows = [line.split("\t") for line in output.split("\n") if line.partition("\t")[0].isdigit()]
    assert rows[0][2:5] == ["ne", "PART", "Qz"]
    assert rows[0][6:] == ["3", "advmod", "3:advmod", "NER=O|CorrectForm=ne"]
    assert rows[2][6:] == ["0", "root", "_", "NER=O|SpaceAfter=No"]
    assert "# newdoc id = second\n# sent_id = 1\n# text = » 10 000 «\n" in output
    assert [row[4] for row in rows[4::2]] == ["Z", "Z"]
    assert tag(output, name="in.conllu") == output


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("utf-16"),
        lambda text: "\n\n" + text.replace("\n\n", "\n \t\n\n").rstrip(),
    ],
)
@pytest.mark.parametrize(("content", "name"), [(TEXT, "in.txt"), (PARSED, "in.conllu")])
def test_files_as_people_save_them_give_the_clean_result(tag, saved, content, name):
    assert tag(saved(content), name=name) == tag(content, name=name)


@pytest.mark.parametrize("has_header", [True, False])
def test_a_cupt_keeps_its_column(tag, has_header, tmp_path):
    header = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE\n" * has_header

    def with_column(text):
        cells = {"1\tN": "1:VID", "2\tć": "1"}
        return header + "\n".join(
            f"{row}\t{cells.get(row[:3], '*')}" if "\t" in row else row for row in text.split("\n")
        )

    output = tag(with_column(PARSED), "--offsets", name="in.cupt")
    assert output == with_column(tag(PARSED, "--offsets", name="in.conllu"))
    assert tag(output, "--offsets", name="in.conllu") == output
    for name, content in (("gold.cupt", with_column(PARSED)), ("ours.cupt", output)):
        (tmp_path / name).write_text(content, "utf-8")
    assert read_corpus(tmp_path / "gold.cupt")[0].compounds == [(0, 2, "X")]
    assert not read_corpus(tmp_path / "ours.cupt")[0].compounds


def test_conllu_plus_may_have_any_columns_in_any_order(tag):
    header, *_, row = tag("# global.columns = ID SEM FORM HEAD\n1\tyes\tDa\t0\n", name="in.conllu").strip().split("\n")
    named = dict(zip(header.split()[3:], row.split("\t"), strict=True))
    assert [named[name] for name in ("FORM", "LEMMA", "HEAD", "SEM")] == ["Da", "da", "0", "yes"]


def test_an_added_text_comment_shows_multiword_tokens(tag):
    rows = ["1-2\tZanj", "1\tZa", "2\tnjega", "3\tje", "4-5\tnanj", "4\tna", "5\tnjega", "6\t."]
    given = "".join(row + "\t_" * 7 + ("\tSpaceAfter=No\n" if row[:2] == "4-" else "\t_\n") for row in rows)
    assert "# text = Zanj je nanj.\n" in tag(given, name="in.conllu")


@pytest.mark.parametrize("gap", ["\n\n", "\r\n \r\n", "\u2029"])
def test_each_paragraph_is_marked_once_across_blocks_and_batches(tag, gap):
    sentences = conllu.parse(tag(f"Pas spava. Ona radi u velikoj kući.{gap}" * 4000 + " " * 60_000))
    assert ["newpar" in sentence.metadata for sentence in sentences] == [True, False] * 4000


@pytest.mark.parametrize("to", ["conllu", "vertical", "units", "unitex"])
def test_a_word_broken_at_a_line_end_stays_on_one_line(tagger, to):
    batch = tagger.tag([given_block(["Živi", "u", "Za-\r\n  grebu"], {}, [0]), Block("")])
    output = formats.render([(batch, range(2))], to)
    assert output.count("Za-grebu") >= 1 + (to == "conllu") and " grebu" not in output


def test_decomposed_text_keeps_its_forms_and_gets_the_same_tags(tag):
    decomposed = tokens(tag(unicodedata.normalize("NFD", TEXT)))
    assert decomposed[1]["form"] == "voz\u030cnje"
    assert [(t["xpos"], t["misc"]) for t in decomposed] == [(t["xpos"], t["misc"]) for t in tokens(tag(TEXT))]


def test_compressed_and_legacy_files(tag):
    assert tag(gzip.compress(TEXT.encode()), name="in.txt.gz") == tag(TEXT)
    assert tag(lzma.compress(PARSED.encode()), name="in.conllu.xz") == tag(PARSED, name="in.conllu")
    assert tag(TEXT.encode("cp1250"), "--encoding", "windows-1250") == tag(TEXT)
    assert "--encoding" in tag(TEXT.encode("cp1250"), exit_code=1).stderr


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("2 ću _ _ _ _ 3 aux _ _", "expected 10 columns"),
        ("7\tću\t_\t_\t_\t_\t3\taux\t_\t_", "expected word number 2"),
        ("2\t\t_\t_\t_\t_\t3\taux\t_\t_", "the FORM column is empty"),
    ],
)
def test_a_bad_line_costs_only_its_document(tag, bad, message):
    result = tag(PARSED.replace("2\tću\t_\t_\t_\t_\t3\taux\t_\t_", bad), name="in.conllu", exit_code=1)
    assert f"in.conllu:7: {message}" in result.stderr
    assert result.stdout.startswith("# newdoc id = second\n")


def test_confidence_gives_falling_probabilities(tag):
    misc = [token["misc"] for token in tokens(tag("Gore gore gore gore.", "--confidence"))]
    assert all(0 <= float(keys["Confidence"]) <= 1 for keys in misc)
    runner_up = next(keys for keys in misc if "Alternatives" in keys)
    probabilities = [float(item.split(":")[1]) for item in runner_up["Alternatives"].split(",")]
    assert probabilities == sorted(probabilities, reverse=True)
    assert float(runner_up["Confidence"]) + sum(probabilities) <= 1.002


def test_text_without_sentence_ends_or_spaces(tag):
    assert tag("12 " * 50_000).count("\t12\t12\t") == 50_000
    assert "\t" + "a" * 400_000 + "\t" in tag("a" * 400_000)
    glued = tag("ab+" * 30_000)
    assert glued.count("SpaceAfter=No") == glued.count("NER=") - 1


def test_rows_and_comments_around_the_words_stay_in_place(tag):
    rest = "\t_" * 7
    given = (
        f"# alone\n\n# text = Da\n1\tDa{rest}\tA=č\t \n1.1\tx{rest}\t_ \t\n\n# sent_id = b\n1\tne{rest}\t_\n\n# end\n"
    )
    lines = [line.split("\t") for line in tag(given, name="in.conllu").split("\n")]
    assert [" ".join(line[:2] + line[9:]) for line in lines] == [
        *("# alone", "# text = Da", "# sent_id = 1", "1 Da NER=O|A=č", "1.1 x _", ""),
        *("# sent_id = b", "# text = ne", "1 ne NER=O", ""),
        *("# end", ""),
    ]
