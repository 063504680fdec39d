import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridtag.tagsets.codes import CHARACTERS, SUBTYPES
from hybridtag.tagsets.dela import codes_need_word, msds_need_word, to_codes, to_msds
from hybridtag.tagsets.msd import FAMILIES, inventory, is_valid


def read(line, family="hbs"):
    form, rest = line.split(",")
    lemma, grammar = rest.split(".")
    head, *codes = grammar.split(":")
    pos, *markers = head.split("+")
    lemma, msds = to_msds(form, lemma or form, pos, markers, codes, family)
    return " ".join([lemma, *sorted(msds)])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("kuće,kuća.N+Conc:fs2q:p1qf", "kuća Ncfpn Ncfsg"),
        ("Zorblaksu,Zorblaks.N+NProp+Top:ms7q", "Zorblaks Npmsl"),
        ("psa,pas.N:ms4v", "pas Ncmsay"),
        ("grada,grad.N:mw4q", "grad Ncmsg"),
        ("nova,nov.A:aemw2g:aefw4g", "nov Agpfsgy Agpmsgn"),
        ("nov,.A:akms1g:akms4q", "nov Agpmsann Agpmsnn"),
        ("novi,nov.A:adms1g:aemp1g", "nov Agpmpny Agpmsny"),
        ("novu,nov.A:akfs4g", "nov Agpfsay"),
        ("Markov,.A+Pos:aems1g", "Markov Aspmsnn"),
        ("petu,peti.A+Ord:aefs4g", "peti Mlofsa"),
        ("18-dnevnu,18-dnevni.A:aefs4q", "18-dnevni Agpfsay"),
        ("nisu,jesam.V+Imperf+Aux:Pzprh", "biti Var3p"),
        ("ću,hteti.V+Aux:Pxsi", "hteti Var1s"),
        ("hteo,hteti.V+Aux:Gsm", "hteti Vmp-sm"),
        ("dan,dati.V+Perf:Tms", "dati Appmsnn"),
        ("dane,dati.V+Perf:Tfp", "dati Appfpny"),
        ("davši,dati.V:X", "dati Rr"),
        ("je,ona.PRO+PrsJG:fsz4i", "on Pp3fsa"),
        ("ih,one.PRO+PrsMG:fpz2i", "oni Pp3-pg"),
        ("se,sebe.PRO+Prs+Ref:4i", "sebe Px--sa"),
        ("se,.PAR", "sebe Px--sa"),
        ("svog,svoj.PRO+ProA+Pos:ms4v", "svoj Px-msay"),
        ("tvoju,tvoj.PRO+ProA+Pos:fs4g", "tvoj Ps2fsa"),
        ("čim,šta.PRO+Int+Rel:s6q", "šta Pi3n-i Pq3n-i"),
        ("niko,.PRO+Neg+ProN:s1v", "niko Pi3m-n"),
        ("ista,isti.PRO+ProA+Demon:fs1g", "isti Agpfsny"),
        ("dve,dva.NUM+v2:fp1g", "dva Mlc Mlcf-n"),
        ("pet,.NUM+v5", "pet Mlc"),
        ("25,.NUM", "25 Mdc"),
        ("IV,.RN+Val=4", "IV Mrc"),
        ("brže,brzo.ADV+Comp", "brzo Rgc"),
        ("ovih dana,.ADV+Comp", "ovih dana Rgp"),
        ("prema,.PREP+p7+p3", "prema Sd Sl"),
        ("ali,.CONJ", "ali Cc"),
        ("jer,.CONJ", "jer Cs"),
        ("li,.PAR", "li Qq"),
        ("baš,.PAR", "baš Qo"),
        # Underspecified entries.
        ("psa,pas.N:ms4", "pas Ncmsan Ncmsay"),
        ("lepa,lep.A:fs1", "lep Agcfsny Agpfsny Agsfsny"),
        ("rade,raditi.V:Pp", "raditi Vmr1p Vmr2p Vmr3p"),
        ("u smislu,.PREP+Comp", "u smislu Sa Sd Sg Si Sl"),
        ("ma što,.CONJ+Comp", "ma što Cc Cs"),
        # Other languages, and typos.
        ("mange,manger.V+z1:P1s:P3s:S1s:Y2s", "manger"),
        ("Hauses,Haus.N:geN", "Haus"),
        ("le,.DET+Ddef:ms", "le"),
        ("x,.N:mp2vu:mfs1", "x"),
    ],
)
def test_belgrade_entries(line, expected):
    assert read(line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("hiši,hiša.N:fu1q", "hiša Ncfdn"),
        ("spat,spati.V+Imperf:U", "spati Vmpu"),
        ("videl,videti.V:Gsm", "videti Vmbp-sm Vmep-sm Vmpp-sm"),
        ("ni,biti.V+Aux:Pzsh", "biti Va-r3s-y"),
        ("Sodeč,soditi.V:S", "sodeč Rr"),
        ("ne,.PAR+Neg", "ne Q"),
    ],
)
def test_slovene_entries(line, expected):
    assert read(line, "sl") == expected


def test_an_entry_without_codes_allows_its_whole_category():
    assert set(to_msds("X", "X", "N", ["NProp"], [], "hbs")[1]) == {m for m in inventory("hbs") if m[:2] == "Np"}
    assert to_msds("maison", "maison", "N", [], ["fs"], None) == ("maison", ())


@pytest.mark.parametrize(
    ("form", "lemma", "msds", "expected"),
    [
        ("kuće", "kuća", "Ncfsg Ncfpn", ("kuća", "N", (), ("fs2q", "fw2q", "fw4q", "fp1q"))),
        ("nije", "biti", "Var3s", ("jesam", "V", ("Aux",), ("Pzsh",))),
        ("budem", "biti", "Var1s", ("biti", "V", ("Aux",), ("Pxs",))),
        ("održan", "održati", "Appmsnn", ("održati", "V", (), ("Tms",))),
        ("rekavši", "reći", "Rr", ("reći", "V", (), ("X",))),
        ("novu", "nov", "Agpfsay Agpmsdn", ("nov", "A", (), ("aefs4g", "akms3g"))),
        ("joj", "on", "Pp3fsd", ("ona", "PRO", ("Prs",), ("fsz3",))),
        ("nikoga", "niko", "Pi3m-g", ("niko", "PRO", ("Neg", "ProN"), ("s2v",))),
    ],
)
def test_export_follows_belgrade(form, lemma, msds, expected):
    assert to_codes(form, lemma, msds.split(), "hbs") == [expected]
    assert to_msds(form, *expected, "hbs") == (lemma, tuple(msds.split()))


def test_markers_are_kept_and_tell_animacy():
    assert to_codes("Ana", "Ana", ["Npfsn"], "hbs", ["NProp", "Hum"]) == [("Ana", "N", ("NProp", "Hum"), ("fs1v",))]


def test_no_line_has_a_code_that_is_part_of_another():
    entries = to_codes("dva", "dva", ["Mlc", "Mlcm-n", "Mlcmpn"], "hbs")
    assert [entry.codes for entry in entries] == [(), ("m1g",), ("mp1g",)]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("lemma", ["reč", "biti"])
def test_every_msd_round_trips(family, lemma):
    for msd in inventory(family):
        (entry,) = to_codes(lemma, lemma, [msd], family)
        assert to_msds(lemma, *entry, family) == (lemma, (msd,))
        assert codes_need_word(msd, family) or to_codes("x", "y", [msd], family) == [("y", *entry[1:])]


@given(
    st.sampled_from(sorted({text.split()[0] for text in SUBTYPES.values()})),
    st.lists(st.sampled_from(sorted({*" ".join(SUBTYPES.values()).split(), "v2", "Perf"})), max_size=3),
    st.lists(st.text(sorted(CHARACTERS), max_size=4), max_size=2),
    st.sampled_from(["se", "jesam", "ona", "3", "a b", "svoj"]),
    st.sampled_from(FAMILIES),
)
def test_any_entry_gives_valid_tags_and_ignores_the_word_when_it_says_so(pos, markers, codes, word, family):
    lemma, msds = to_msds(word, word, pos, markers, codes, family)
    assert all(is_valid(msd, family) for msd in msds)
    if not msds_need_word(pos, markers, codes, family):
        assert (lemma, msds) == (word, to_msds("x", "y", pos, markers, codes, family)[1])


def test_belgrades_own_dictionary_is_understood(shared):
    with gzip.open(shared / "unitex/oracle/a-uncompress-sr-kandid-simple/expected.dic.gz", "rt", encoding="utf-8") as f:
        lines = f.read().splitlines()
    without_msds = [line for line in lines if " " not in read(line)]
    assert len(without_msds) < 0.005 * len(lines), without_msds
