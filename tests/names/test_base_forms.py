import random

import pytest

from hybridtag.core.batch import Block
from hybridtag.names.declension import NameEndings
from hybridtag.names.referents import resolve


@pytest.mark.parametrize(
    ("lang", "text", "base_form"),
    [
        ("sr", "[PER Edin Džeko] je dao gol. Selektor je pohvalio [PER Edina Džeku].", "Edin Džeko"),
        ("hr", "Pozvao je [PER Marka Ruttea].", "Mark Rutte"),
        ("hr", "Pozvao je [PER Marka Žvrkića].", "Marko Žvrkić"),
        ("sr", "Pisao je [PER Ani Brnabić].", "Ana Brnabić"),
        ("sr", "Pisao je [PER Ivi Andriću].", "Ivo Andrić"),
        ("sr", "Došao je bez [PER Ivana Petrovića].", "Ivan Petrović"),
        ("sr", "Došla je [PER Ivana Petrović].", "Ivana Petrović"),
        ("hr", "Sastao se s [PER Ursulom von der Leyen].", "Ursula von der Leyen"),
        ("hr", "Pisao je [PER Kolindi Grabar-Kitarović].", "Kolinda Grabar-Kitarović"),
        ("sr", "Sastao se sa [PER Si Đinpingom].", "Si Đinping"),
        ("sr", "Pisao je [PER M. Paniću].", "M. Panić"),
        ("sr", "Састао се са [PER Сергејем Лавровом].", "Сергеј Лавров"),
        ("sr", "RAZGOVOR SA [PER MILANOM PANIĆEM]", "Milan Panić"),
        ("sr", "Nema [PER Andrićevog] romana.", "Andrić"),
        ("sr", "Živi u [LOC Gornjem Milanovcu].", "Gornji Milanovac"),
        ("hr", "Stiže iz [LOC Vinkovaca].", "Vinkovci"),
        ("hr", "Živi u [LOC New Yorku].", "New York"),
        ("sr", "Došao je iz [LOC Republike Srbije].", "Republika Srbija"),
        ("sr", "Došao je iz [ORG Vlade Srbije].", "Vlada Srbije"),
        ("hr", "Igra u [ORG Manchester Unitedu].", "Manchester United"),
        ("hr", "Radi u [ORG HNB-u].", "HNB"),
        ("sr", "Razgovara sa [MISC Albancima].", "Albanci"),
        ("sl", "Pisal je [PER Joeju Bidnu].", "Joe Biden"),
        ("sl", "Srečal se je z [PER Natašo Pirc Musar].", "Nataša Pirc Musar"),
        ("sl", "Pogovarjal se je z [PER Merklovo].", "Merkel"),
        ("sl", "Živi na [LOC Hrvaškem].", "Hrvaška"),
        ("sl", "Živi v [LOC Trbovljah].", "Trbovlje"),
    ],
)
def test_a_name_is_decided_as_a_whole(resolved, lang, text, base_form):
    assert resolved(lang, text)[-1].lemma == base_form


@pytest.mark.parametrize("nominative", ["Žvrnjko", "Žvrnjak", "Žvrnjka"])
def test_another_mention_is_evidence_wherever_it_stands(resolved, nominative):
    first, second = f"Stigao je [PER Petar {nominative}].", "Pohvalio je [PER Žvrnjku]."
    if nominative == "Žvrnjak":
        second = "Pisao je o [PER Žvrnjku]."
    assert resolved("sr", f"{first} {second}")[1].lemma == resolved("sr", f"{second} {first}")[0].lemma == nominative


def test_evidence_does_not_cross_documents(tagger_of):
    texts = ["Stigao je Petar Žvrnjko.", "Pisao je o Petru Žvrnjku.", "Stigao je Petar Žvrnjak."]
    together = [doc.render("vertical") for doc in tagger_of("sr").pipe(texts)]
    assert together == [tagger_of("sr")(text).render("vertical") for text in texts]


@pytest.mark.parametrize(
    ("text", "tag"), [("Pisao je Ani Brnabić.", "Npfsd"), ("Razgovara sa Jelenom Janković.", "Npfsi")]
)
def test_a_womans_surname_has_the_case_of_her_first_name(tagger_of, text, tag):
    assert [token.msd for token in tagger_of("sr")(text).tokens[-3:-1]] == [tag, tag]


def test_endings_alone_give_every_origin():
    lemmas = {lemma for lemma, *_ in NameEndings.of("hbs").origins("džeku")}
    assert {"džek", "džeko", "džeka"} <= lemmas
    assert "biden" in {lemma for lemma, *_ in NameEndings.of("sl").owners("bidnovega")}


def test_a_name_declines_with_its_role(tagger_of):
    (person,) = tagger_of("sr")("Razgovarao je sa ministrom Milanom Panićem.").entity_tree
    assert (person.type, person.lemma) == ("pers", "ministar Milan Panić")


@pytest.mark.parametrize("lang", ["sr", "sl"])
def test_any_span_gets_a_base_form_and_a_referent(tagger_of, lang):
    pieces = "Ani|Novom|Sadu|Жврку|von|M.|-|-a|(|)|SAD|i|u|5.|İ|ß|\u200b|O’Neala|Za-\ngrebu|ǅaku|a|😀|„|X|ov|,"
    rng, blocks = random.Random(1), []
    for _ in range(400):
        name = "".join(rng.choice(pieces.split("|")) + rng.choice([" ", " ", ""]) for _ in range(rng.randint(1, 5)))
        blocks.append(Block(f"o {name}", names=[(2, len(name) + 2, rng.choice(["PER", "LOC", "ORG", "MISC"]))]))
    batch = tagger_of(lang).tag(blocks)
    answers = resolve(batch.mentions(batch.entities))
    assert len(answers) == len(batch.base_forms(batch.entities)) > 350
    assert all(
        "\n" not in each.lemma and bool(each.entity) >= any(map(str.isalpha, each.lemma))
        for each in answers
        if each.type == "PER"
    )
