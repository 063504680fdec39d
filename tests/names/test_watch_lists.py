import pickle
import subprocess
import sys

import pytest

import hybridtag
from hybridtag.errors import InputError
from hybridtag.jobs.journal import Journal
from hybridtag.names.referents import resolve
from hybridtag.names.watch_list import Watched, read_watch_lists

LIST = """name,type,id
Žvrk,ORG,c1
Zelena dolina,CLIENT,c2
Petar Brmković,PER,p1
Ivana Brmković,PER,p2
Мрнџа Трејд,ORG,
"Brm, Žvrk i sinovi",ORG,c3
Sloga,ORG,c4
ŽTP,ORG,c5
Donja Žvrka,LOC,l1
Jean-Luc Brmeau,PER,p3
Brmtex d.o.o.,ORG,c6
"Žvrkić, Mila",PER,p4
"""


@pytest.fixture(scope="module")
def watch_list(tmp_path_factory):
    path = tmp_path_factory.mktemp("names") / "watch.csv"
    path.write_text(LIST, "utf-8")
    return path


@pytest.fixture(scope="module")
def watched(watch_list):
    tagger = pickle.loads(pickle.dumps(hybridtag.load("auto", names=watch_list)))
    ids = {each.id for each in read_watch_lists([watch_list], "utf-8")}

    def find(lang, text):
        batch = tagger.tag([hybridtag.core.batch.Block(text, lang=lang)])
        return [tuple(each) for each in resolve(batch.mentions(batch.entities)) if each.entity in ids]

    return find


@pytest.mark.parametrize(
    ("lang", "text", "found"),
    [
        ("sr", "Radi u Žvrku.", ("ORG", "Žvrk", "c1")),
        ("sr", "Ради са Жврком.", ("ORG", "Жврк", "c1")),
        ("sr", "To je Žvrkov direktor.", ("ORG", "Žvrk", "c1")),
        ("sr", "Radi u Zvrku.", ("ORG", "Žvrk", "c1")),
        ("sr", "Piše o Zelenoj dolini.", ("CLIENT", "Zelena dolina", "c2")),
        ("sr", "UGOVOR SA ZELENOM DOLINOM", ("CLIENT", "Zelena dolina", "c2")),
        ("sr", "Piše Petru\nBrmkoviću.", ("PER", "Petar Brmković", "p1")),
        ("sr", "Piše Ivani Brmković.", ("PER", "Ivana Brmković", "p2")),
        ("sr", "Radi u Mrndža Trejdu.", ("ORG", "Mrndža Trejd", "Мрнџа Трејд")),
        ("sr", "Firma Brm, Žvrk i sinovi raste.", ("ORG", "Brm, Žvrk i sinovi", "c3")),
        ("sr", "Radi u Slozi.", ("ORG", "Sloga", "c4")),
        ("hr", "Radi u Brmtexu.", ("ORG", "Brmtex", "c6")),
        ("hr", "Radi u Brmtexu d.o.o. od lani.", ("ORG", "Brmtex d.o.o.", "c6")),
        ("hr", "Radi s Milom Žvrkić.", ("PER", "Mila Žvrkić", "p4")),
        ("sr", "Sloga je objavila rezultate.", ("ORG", "Sloga", "c4")),
        ("hr", "Radi u ŽTP-u.", ("ORG", "ŽTP", "c5")),
        ("hr", "Živi u Donjoj Žvrci.", ("LOC", "Donja Žvrka", "l1")),
        ("hr", "Piše Jean-Lucu Brmeauu.", ("PER", "Jean-Luc Brmeau", "p3")),
        ("sl", "Piše Jean-Lucu Brmeauju.", ("PER", "Jean-Luc Brmeau", "p3")),
        ("sl", "Sodeluje z Zeleno dolino.", ("CLIENT", "Zelena dolina", "c2")),
    ],
)
def test_a_listed_name_is_found_in_any_case_and_script(watched, lang, text, found):
    assert watched(lang, text) == [found]


@pytest.mark.parametrize(
    "text",
    [
        "Potrebna nam je sloga.",
        "Sloga naroda je važna.",
        "Pred nama je zelena dolina.",
        "Nema Ivana Brmkovića.",
        "Zelena. Dolina je tu.",
    ],
)
def test_look_alikes_are_left_alone(watched, text):
    assert watched("sr", text) == []


def test_a_surname_gets_the_id_of_its_full_name(watched):
    found = watched("sr", "Stigao je Petar Brmković. Novinari su pitali Brmkovića za plan.")
    assert [entity for _, _, entity in found] == ["p1", "p1"]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffname;type;id\r\nŽvrk  Trejd;org;7\r\n;;\r\n",
        'sep=,\nKlijenti,,\n\n"Type"," Name ","ID",note\nORG,"Žvrk\u00a0Trejd",7,"two\nlines"\n',
        "id\tname\ttype\n7\tŽvrk Trejd \tOrganization\n7\tŽvrk Trejd\tORG",
    ],
)
def test_a_list_is_read_as_spreadsheets_save_it(tmp_path, saved):
    (tmp_path / "a.csv").write_text(saved, "utf-8", newline="")
    assert read_watch_lists([tmp_path / "a.csv"], "utf-8") == [Watched("Žvrk Trejd", "ORG", "7")]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("Žvrk,ORG\n", "a.csv:1: .*header"),
        ("name,type\nŽvrk,\n", "a.csv:2: .*needs a type"),
        ("name,type\n\n,ORG\n", "a.csv:3: .*needs a name"),
        ("name,type\nŽvrk, d.o.o.,ORG\n", "a.csv:2: .*in quotes"),
        ('name,type\n"Žvrk,ORG\nBrm,ORG\n', "a.csv:2: .*never closed"),
        ("name,type\nŽvrk,ORG\nЖврк,PER\n", "a.csv:3: .*another type or id at .*a.csv:2"),
        ("name,type,id\nŽvrk,ORG,1\nBrm,PER,1\n", "a.csv:3: .*one type"),
    ],
)
def test_a_bad_list_is_refused_with_its_line(tmp_path, saved, message):
    (tmp_path / "a.csv").write_text(saved, "utf-8")
    with pytest.raises(InputError, match=message):
        hybridtag.load("sr", names=tmp_path / "a.csv")


def test_no_output_replaces_the_list(run, watch_list):
    result = run("tag", "--names", watch_list, "-o", watch_list, "--force", stdin="Radi u Žvrku.")
    assert result.exit_code and watch_list.read_text("utf-8") == LIST


def test_a_changed_list_is_not_resumed(run, tmp_path, monkeypatch):
    names, text = tmp_path / "watch.csv", tmp_path / "a.txt"
    names.write_text(LIST, "utf-8")
    text.write_text("Radi u Žvrku.\n\n" * 20_000, "utf-8")
    command = ("tag", "-l", "sr", "--names", names, text, "-o", tmp_path / "a.conllu")
    save = Journal.save

    def stop(journal, state):
        save(journal, state)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("hybridtag.jobs.run.CHECKPOINT_SECONDS", 0)
        patch.setattr(Journal, "save", stop)
        assert run(*command).exit_code
    names.write_text(LIST + "Brm,ORG,\n", "utf-8")
    assert "has changed since the stopped run" in run(*command, "--resume").stderr


def test_a_list_needs_no_pynini(watch_list):
    program = (
        "import sys; sys.modules['pynini'] = None; import hybridtag;"
        "print([each.type for each in hybridtag.load('sr', names=sys.argv[1])('O Zelenoj dolini.').entities])"
    )
    assert subprocess.check_output([sys.executable, "-c", program, watch_list], text=True).strip() == "['CLIENT']"
