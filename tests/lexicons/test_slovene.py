"""The Slovene paradigms and the dictionary sources that use them."""

import pytest

from hybridtag.core.resources import LEXICONS
from hybridtag.inflection.delas import DelasReader
from hybridtag.inflection.delas_syntax import content_lines, parse_lemma
from hybridtag.inflection.paradigms import Paradigms
from hybridtag.tagsets.msd import is_valid

pytest.importorskip("pynini")

FOLDER = LEXICONS / "sl"

# Lemma, class, then cells with all their forms.
CELLS = """
korak Nm Ncmsan=korak Ncmsi=korakom Ncmdn=koraka Ncmdi=korakoma Ncmpg=korakov
stric Nm-anim Ncmsay=strica Ncmsan= Ncmsi=stricem Ncmpg=stricev
pes Nm-anim-fleet Ncmsn=pes Ncmsay=psa Ncmpn=psi
direktor Nm-anim-j Ncmsg=direktorja Ncmsi=direktorjem
grad Nm-ov-u Ncmsg=grada,gradu Ncmpn=gradovi Ncmpg=gradov
človek Nmčlovek Ncmdn=človeka Ncmpn=ljudje Ncmpi=ljudmi
otrok Nmotrok Ncmpn=otroci Ncmpg=otrok Ncmpi=otroki
vodja Nma Ncmsg=vodja,vodje
Tone Nm-anim-t-sg+NProp Npmsg=Toneta Npmpn=
sestra Nf Ncfdn=sestri Ncfpg=sester
ladja Nf Ncfpg=ladij
zemlja Nf Ncfpg=zemelj
barva Nf Ncfpg=barv
cerkev Nfev Ncfsg=cerkve Ncfsa=cerkev Ncfsi=cerkvijo
misel Nfmisel Ncfsi=mislijo Ncfpi=mislimi
stvar Nfstvar Ncfpl=stvareh
raven Nfraven Ncfsi=ravnijo,ravnjo Ncfpl=ravnih,ravneh
Karlovac Nm-fleet-sg+NProp Npmsl=Karlovcu
Malmö Nm-j-sg+NProp Npmsl=Malmöju
Jesenice Nf-pl+NProp Npfpl=Jesenicah Npfsn=
okno Nn Ncnpg=oken Ncndn=okni
okolje Nn Ncnsi=okoljem Ncnpg=okolij
polje Nn Ncnpg=polj
uho Nnes Ncnsg=ušesa
nov A-ejši Agpmsnn=nov Agpmsny=novi Agpmsa=novega Agcfsn=novejša Agsmsny=najnovejši
dober A-fleet-ši Agpfsn=dobra Agcmsny=boljši
drag A-ši Agcmsny=dražji
močen A-fleet-an Agpmsnn=močen,močan
tekoč Apart Appnsn=tekoče
očetov Apos Aspmsnn=očetov Aspfdi=očetovima
hitro ADV-eje Rgc=hitreje,hitrejše
dobro ADV-irregular Rgs=najbolje,najboljše
delati Vam Vmpu=delat Vmpr1d=delava Vmpm2p=delajte Vmpp-df=delali
kupiti Vim-pf Vmen=kupiti Vmer3p=kupijo Vmpn=
svetovati Vujem-bi Vmbr1s=svetujem
iskati Višem Vmpr3s=išče
vzeti Vem-pf Vmer1s=vzamem Vmem2s=vzemi
krasti Vsti Vmpr1s=kradem Vmpp-sm=kradel
reči Vči-pf Vmer1s=rečem Vmem2s=reci Vmep-sm=rekel Vmep-sf=rekla
umreti Vrem-pf Vmep-sm=umrl
najti Vnajti-pf Vmer1s=najdem Vmep-sm=našel
iti Vgrem-bi Vmbr2p=greste Vmbp-sf=šla
imeti Vimeti Vmpr1s-n=imam Vmpr1s-y=nimam Vmpr1s=
biti Vbiti Va-f2d-n=bosta Va-r3s-y=ni
ti PROti Pp2-si=teboj,tabo Pp2mdn=vidva
skozme PROzame Pp3msa--b=skozenj
nihče PROkdor-negative Pz-msd=nikomur
njen PROnjen Ps3fddsf=njenima
dva NUMdva Mlcfdn=dve Mlcmdi=dvema
sedem NUMpet Mlc-pg=sedmih
"""


@pytest.mark.parametrize("row", CELLS.strip().splitlines())
def test_cells(row: str) -> None:
    lemma, class_name, *cells = row.split()
    forms = Paradigms.load("sl").inflect(lemma, class_name)
    for msd, expected in (cell.split("=") for cell in cells):
        assert {form for form, tag in forms if tag == msd} == set(filter(None, expected.split(","))), msd


def test_every_lemma_fits_its_class_and_gets_valid_tags() -> None:
    paradigms = Paradigms.load("sl")
    lemmas = [parse_lemma(line) for path in FOLDER.glob("*.delas") for _, line in content_lines(path)]
    assert len({lemma.text for lemma in lemmas}) >= 25_000
    by_ending = {(lemma.text[-4:], lemma.class_name): lemma for lemma in lemmas}
    msds = {msd for lemma in by_ending.values() for _, msd in paradigms.inflect(lemma.text, lemma.class_name)}
    assert [msd for msd in msds if not is_valid(msd, "sl")] == []


def test_compounds_agree_with_their_heads() -> None:
    entries = [entry for path in FOLDER.glob("compounds-*.delac") for entry in DelasReader("sl").read(path)]
    assert len({entry.lemma for entry in entries}) >= 1_500
    readings = {(entry.form, entry.lemma, msd) for entry in entries for msd in entry.msds}
    assert ("delovnima mestoma", "delovno mesto", "Ncndi") in readings
    assert ("človekovih pravic", "človekove pravice", "Ncfpg") in readings
    assert ("predsednika vlade", "predsednik vlade", "Ncmsay") in readings
    assert ("v skladu z", "v skladu z", "Si") in readings


@pytest.fixture(scope="module")
def lines():
    return [parse_lemma(line) for path in FOLDER.glob("*.delas") for _, line in content_lines(path)]


def forms_of(line):
    return Paradigms.load("sl").inflect(line.text, line.class_name)


def test_masculine_names_of_people_are_animate(lines):
    people = [line for line in lines if "Hum" in line.markers and line.class_name.split("-")[0] == "Nm"]
    assert len(people) > 5_000
    assert [line.text for line in people if "anim" not in line.class_name] == []


def test_nouns_labelled_as_people_or_animals_have_an_animate_class(lines):
    labels = (parse_lemma(line) for _, line in content_lines(FOLDER / "nouns.markers"))
    living = {label.text for label in labels if {"Hum", "Zool"} & set(label.markers)}
    masculine = [line for line in lines if line.text in living and line.class_name.split("-")[0] == "Nm"]
    assert len(masculine) > 1_000
    assert {line.text for line in masculine} == {line.text for line in masculine if "anim" in line.class_name}


def test_no_place_is_listed_under_an_inflected_form(lines):
    places = [line for line in lines if "Top" in line.markers]
    masculine = [line for line in places if line.class_name.startswith("Nm")]
    inflected = {form for line in masculine for form, _ in forms_of(line) if form != line.text}
    # These three are places of their own, beside Krk, Miren and Trento.
    assert {line.text for line in places} & inflected == {"Krka", "Mirna", "Trenta"}


def test_every_possessive_comes_from_a_listed_name(lines):
    possessives = [line for line in lines if line.class_name == "Apos" and "NProp" in line.markers]
    names = [line for line in lines if line.class_name.startswith("N") and line.text[0].isupper()]
    stems = {form[:-2].replace("c", "č") for line in names for form, _ in forms_of(line)}
    stems |= {line.text[:-1].replace("c", "č") for line in names if line.text.endswith("a")}
    assert len(possessives) > 2_000
    assert [line.text for line in possessives if line.text[:-2].replace("c", "č") not in stems] == []


@pytest.mark.parametrize(
    ("lemma", "form", "msd"),
    [
        ("Mengeš", "Mengša", "Npmsg"),
        ("Biden", "Bidna", "Npmsay"),
        ("Kardelj", "Kardelja", "Npmsg"),
        ("Grosuplje", "Grosuplja", "Npnsg"),
        ("obrazec", "obrazec", "Ncmsan"),
        ("prevoznik", "prevoznika", "Ncmsay"),
        ("najeti", "najame", "Vmer3s"),
        ("ribariti", "ribari", "Vmpr3s"),
        ("koronavirus", "koronavirusom", "Ncmsi"),
    ],
)
def test_listed_classes(lines, lemma, form, msd):
    paradigms, found = Paradigms.load("sl"), set()
    for line in (line for line in lines if line.text == lemma):
        found.update(paradigms.inflect(lemma, line.class_name + "+NProp" * ("NProp" in line.markers)))
    assert (form, msd) in found
