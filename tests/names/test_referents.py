import json
import pickle
import random

import pytest

from hybridtag.core.batch import BaseForm, Mention
from hybridtag.names import referents
from hybridtag.names.referents import Referents, resolve


@pytest.mark.parametrize(
    ("lang", "text", "entity"),
    [
        ("sr", "[PER Andrić] piše. Čitam [PER Andrićev] roman, pišem [PER Ivi Andriću]. [PER I. Andrić]", "Ivo Andrić"),
        ("sr", "[PER Иво Андрић] пише. Читам о [PER Andriću] i o [PER ANDRIĆU].", "Иво Андрић"),
        ("sr", "Vlada [ORG Srpska napredna stranka]. On je u [ORG SNS-u].", "Srpska napredna stranka"),
        ("sr", "To kaže [ORG Svetska banka] ([ORG WB]). [ORG WB] ćuti.", "Svetska banka"),
        ("sr", "Igra [ORG Crvena zvezda]. Navija za [ORG Zvezdu].", "Crvena zvezda"),
        ("bs", "[LOC BiH] čeka. Živi u [LOC Bosni i Hercegovini].", "Bosna i Hercegovina"),
        ("sl", "[PER Janez Janša] govori. [PER Janševa] stranka posluša [PER Janšo].", "Janez Janša"),
    ],
)  # fmt: skip
def test_the_mentions_of_one_referent_share_its_fullest_name(resolved, lang, text, entity):
    assert {each.entity for each in resolved(lang, text)} == {entity}


def test_two_people_with_one_surname_stay_apart(resolved):
    text = (
        "Stigli su [PER Marko Petrović] i [PER Jelena Petrović]. Pitali su [PER Petrovića], a [PER Petrovićeva] je "
        "otišla. Onda je došao [PER Nikola Petrović]. [PER Petrović] je ćutao. [PER M. Petrović] nije."
    )
    firsts = [each.entity.split()[0] for each in resolved("sr", text)]
    assert firsts == ["Marko", "Jelena", "Marko", "Jelena", "Nikola", "Nikola", "Marko"]


def test_a_name_inside_another_is_not_always_short_for_it(resolved):
    text = "[ORG Vlada Srbije] i [LOC Srbija]; [LOC Novi Beograd] i [LOC Beograd]; [ORG HDZ BiH] i [ORG HDZ]."
    assert len({each.entity for each in resolved("sr", text)}) == 6


def test_a_referent_has_one_type(resolved):
    text = "Igra [PER Petar Žvrnjak]. [LOC Žvrnjak] je brz. [ORG Brmtex] raste, [ORG Brmtex] ulaže, [PER Brmtex] gradi."
    assert [each.type for each in resolved("sr", text)] == ["PER", "PER", "ORG", "ORG", "ORG"]


def test_a_town_is_not_its_club(resolved):
    text = "[ORG Osijek] je pobijedio. [ORG Osijek] slavi u [LOC Osijeku]."
    assert [each.type for each in resolved("hr", text)] == ["ORG", "ORG", "LOC"]


def test_answers_do_not_depend_on_how_mentions_are_fed(marked, monkeypatch):
    monkeypatch.setattr(referents, "WINDOW", 5)
    monkeypatch.setattr(referents, "_MAX_NAMES", 4)
    text = (
        "[PER Ana Žvrk], [PER Petar Žvrnjko], o [PER Žvrnjku], [PER Petar Žvrk], bez [PER Žvrka], [LOC Žvrk], "
        "[ORG Nova banka], [ORG NB], [TIME 5. maja]"
    )
    stock, rng = marked("sr", text), random.Random(1)
    for _ in range(60):
        mentions, one, answers, done = rng.choices(stock, k=rng.randrange(60)), Referents(), [], 0
        while done < len(mentions):
            step = rng.randrange(12)
            answers += one.feed([pickle.loads(pickle.dumps(each)) for each in mentions[done : done + step]])
            done += step
        assert answers + one.close() == resolve(mentions)
        assert len(resolve(mentions)) == len(mentions)


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(referents, "WINDOW", 10)
    monkeypatch.setattr(referents, "_MAX_NAMES", 50)
    one, sizes = Referents(), []
    for number in range(2000):
        name = f"Ana Prezime{number}"
        one.feed([Mention("PER", name, (BaseForm(name, name, 0, ()),))])
        sizes += [len(pickle.dumps(one))] if number % 500 == 499 else []
    assert max(sizes) < 2.5 * min(sizes)


def test_a_full_name_reaches_across_batches_in_the_command_and_the_api(run, tagger_of, tmp_path):
    text = "Pisac Ivo Andrić je rođen u Travniku.\n\n" + "Kiša je padala celog dana i niko nije izlazio.\n\n" * 5000
    text += "Kasnije je Andrić dobio nagradu."
    (tmp_path / "a.txt").write_text(text, "utf-8")
    written = json.loads(run("tag", "-l", "sr", tmp_path / "a.txt", "--to", "jsonl").stdout)["entities"]
    assert written[-1]["entity"] == tagger_of("sr")(text).entities[-1].entity == "Ivo Andrić"
