import gzip
from collections import Counter

import pytest

from hybridtag.tagsets.msd import FAMILIES, attributes, inventory, is_valid, spell_out, unit_pos
from hybridtag.tagsets.ud import to_ud, ud_needs_word


def test_a_tag_is_spelt_out():
    assert spell_out("Ncmsan", "hbs") == "Noun common masculine singular accusative -Animate"
    assert attributes("Vmep-dm", "sl")["Number"] == "dual"
    assert spell_out("det", "hbs") == "det"
    assert [unit_pos(msd) for msd in ("Sl", "Z", "Pp1-sn", "", "?")] == ["PREP", "PONCT", "PRO", "X", "X"]


@pytest.mark.parametrize("msd", ["", "_", "N", "Ncmsa", "Ncfsan", "Ncmdn", "Vmep-sm", "Q", "ncmsn"])
def test_invalid_tags_are_refused_and_still_get_a_upos(msd):
    assert not is_valid(msd, "hbs")
    assert to_ud(msd, "reč", "hbs")[0] in ("X", "NOUN", "VERB", "PART")


@pytest.mark.parametrize("family", FAMILIES)
def test_every_published_tag_has_its_published_meaning(shared, family):
    for line in (shared / f"data/tagsets/msd-human-{family}.tbl").read_text("utf-8").splitlines():
        _, msd, words, pairs = line.split("\t")[:4]
        category, *rest = pairs.split()
        assert is_valid(msd, family)
        assert attributes(msd, family) == {"Category": category} | dict(pair.split("=") for pair in rest)
        assert spell_out(msd, family) == words.strip()


@pytest.mark.parametrize(
    ("form", "lemma", "msd", "family", "upos", "feats"),
    [
        ("Novom", "nov", "Agpmsly", "hbs", "ADJ", "Case=Loc|Definite=Def|Degree=Pos|Gender=Masc|Number=Sing"),
        ("Није", "бити", "Var3s", "hbs", "AUX", "Mood=Ind|Number=Sing|Person=3|Polarity=Neg|Tense=Pres|VerbForm=Fin"),
        ("rekavši", "reći", "Rr", "hbs", "ADV", "Tense=Past|VerbForm=Conv"),
        ("ničim", "ništa", "Pi3n-i", "hbs", "PRON", "Case=Ins|Gender=Neut|PronType=Neg"),
        ("dve", "dva", "Mlcf-n", "hbs", "NUM", "Case=Nom|Gender=Fem|Number=Plur|NumType=Card"),
        ("se", "se", "Px------y", "sl", "PRON", "PronType=Prs|Reflex=Yes|Variant=Short"),
        ("več", "več", "Rgc", "sl", "DET", "PronType=Ind"),
    ],
)
def test_ud_columns(form, lemma, msd, family, upos, feats):
    assert to_ud(msd, lemma, family, form) == (upos, feats)


def test_open_classes_do_not_depend_on_the_word():
    assert ud_needs_word("Var3s", "hbs")
    for family in FAMILIES:
        assert not any(ud_needs_word(msd, family) for msd in inventory(family) if msd.startswith(("N", "A", "Vm")))


def test_open_classes_agree_with_the_published_mapping(shared):
    for line in (shared / "data/tagsets/mte5-udv2.mapping").read_text("utf-8").splitlines():
        msd, upos, _, feats = line.split("\t")
        if msd.startswith(("N", "A", "Vm", "S", "C")):
            assert to_ud(msd, "", "hbs") == (upos, feats), msd


@pytest.mark.parametrize(
    ("corpus", "family", "upos", "feats"),
    [("sr-news", "hbs", 0.998, 0.997), ("hr-news", "hbs", 0.996, 0.992), ("sl-news", "sl", 0.994, 0.9999)],
)
def test_agreement_with_the_treebanks(shared, corpus, family, upos, feats):
    with gzip.open(shared / f"data/corpora/{corpus}/train.conllu.gz", "rt", encoding="utf-8") as lines:
        words = Counter(tuple(line.split("\t")[1:6]) for line in lines if line.partition("\t")[0].isdigit())
    right = Counter()
    for (form, lemma, gold_upos, msd, gold_feats), count in words.items():
        assert is_valid(msd, family)
        our_upos, our_feats = to_ud(msd, lemma, family, form)
        right["upos"] += count * (our_upos == gold_upos)
        right["feats"] += count * (set(our_feats.split("|")) == set(gold_feats.split("|")))
    assert right["upos"] / words.total() >= upos
    assert right["feats"] / words.total() >= feats
