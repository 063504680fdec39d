import pytest

from hybridtag.core.resources import LEXICONS
from hybridtag.inflection.delas_syntax import content_lines, parse_lemma
from hybridtag.inflection.paradigms import Paradigms
from hybridtag.tagsets.msd import is_valid

pytest.importorskip("pynini")

# lemma, then forms that its bundled lines must give, and after ! some that they must not.
WORDS = """
zadatak zadatka/Ncmsg zadaci/Ncmpn zadataka/Ncmpg
zaključak zaključci/Ncmpn
posao posla/Ncmsg poslovima/Ncmpl
dio dijela/Ncmsg dijelovi/Ncmpn
čitalac čitaoca/Ncmsay čitalaca/Ncmpg
građanin građani/Ncmpn ! građanin/Ncmsan
čovek ljudi/Ncmpg čoveče/Ncmsv
put putem/Ncmsi putevi/Ncmpn
devojka devojci/Ncfsd devojaka/Ncfpg
mačka mački/Ncfsd ! mačci/Ncfsd
sudija sudiju/Ncmsay
riječ riječju/Ncfsi
misao mišlju/Ncfsi
pismo pisama/Ncnpg
poglavlje poglavlja/Ncnpg
vrijeme vremena/Ncnsg
oko očiju/Ncfpg
težak teška/Agpfsny teži/Agcmsny najtežeg/Agsmsgy
lijep ljepši/Agcmsny
širok šire/Agcnsny
opšti opšteg/Agpmsgy ! opštog/Agpmsgy
mnogo više/Rgc najviše/Rgs
stići stigosmo/Vma1p stigao/Vmp-sm stignem/Vmr1s
zaspati zaspaše/Vma3p
pisati pišem/Vmr1s pisaše/Vme3s pisaću/Vmf1s pišući/Rr pisan/Appmsnn ! pisavši/Rr
jesti ješćemo/Vmf1p jeo/Vmp-sm
pustiti pušten/Appmsnn
spustiti spušten/Appmsnn ! spušćen/Appmsnn
podriti podriven/Appmsnn ! podrijen/Appmsnn
tele teleta/Ncnsg ! teleta/Ncnpn
vidjeti vidio/Vmp-sm vidjela/Vmp-sf viđen/Appmsnn
doći došavši/Rr
biti nisam/Var1s bismo/Vaa1p bejaše/Vae3s
htjeti ću/Var1s
ti tobom/Pp2-si
koji kog/Pi-msg kojima/Pi-fpd
dva dveju/Mlcf-g
""".strip().splitlines()


@pytest.fixture(scope="module")
def classes():
    found = {}
    for path in (LEXICONS / "hbs").glob("*.delas"):
        for _, line in content_lines(path):
            lemma = parse_lemma(line)
            found.setdefault(lemma.text, set()).add(lemma.class_name)
    return found


@pytest.mark.parametrize("row", WORDS, ids=lambda row: row.split()[0])
def test_forms(classes, row):
    right, _, wrong = row.partition("!")
    lemma, *expected = right.split()
    forms = {"/".join(cell) for name in classes[lemma] for cell in Paradigms.load("hbs").inflect(lemma, name)}
    assert forms >= set(expected)
    assert forms.isdisjoint(wrong.split())


def test_every_class_in_use_gives_valid_msds(classes):
    paradigms = Paradigms.load("hbs")
    examples = {name: lemma for lemma, names in classes.items() for name in names if name in paradigms}
    msds = {msd for name, lemma in examples.items() for _, msd in paradigms.inflect(lemma, name)}
    assert sorted(msd for msd in msds if not is_valid(msd, "hbs")) == []
    assert len(classes) >= 40_000


def test_a_name_keeps_its_final_accented_vowel():
    assert ("Joséa", "Ncmsay") in Paradigms.load("hbs").inflect("José", "Nmv-anim-sg")
