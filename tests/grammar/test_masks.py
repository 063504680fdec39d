"""What `lookup` prints can be searched for, and a mask that cannot match is reported."""

from itertools import islice

import pytest

from hybridtag.errors import GrammarError
from hybridtag.grammar.compile.dead_masks import check_grammars
from hybridtag.grammar.masks import Syntax, read_mask
from hybridtag.grammar.patterns import Patterns
from hybridtag.grammar.symbols import Place
from hybridtag.languages import bundled_lexicon
from hybridtag.lexicon.descriptions import coded_entries_of, describe
from hybridtag.lexicon.formats.dela import format_entry
from hybridtag.lexicon.store import Lexicon, Query

TEXT = "On je tu. Ona je bila prva i vidi je, rekavši da je skup održan uz kuću."


@pytest.fixture
def found(run, write):
    def search(mask, *options, text=TEXT):
        result = run("locate", write("m.grammar", f"stage s = {mask}"), "--to", "tsv", *options, stdin=text.encode())
        return result.stderr if result.exit_code else {row.split("\t")[2] for row in result.stdout.splitlines()[1:]}

    return search


@pytest.mark.parametrize(
    ("mask", "words"),
    [
        ("<Ncfsa>", {"kuću"}),
        ("<kuća.Ncf>", {"kuću"}),
        ("<kuća.N~Ncfsn>", {"kuću"}),
        ("<jesam.V>", {"je"}),
        ("<biti.Va>", {"je", "bila"}),
        ("<je,jesam.V+Aux:Pzsi>", {"je"}),
        ("<ona.PRO:fs4>", {"je"}),
        ("<A+Ord>", {"prva"}),
        ("<V:X>", {"rekavši"}),
        ("<V:Tms>", {"održan"}),
        ("<održati.V>", {"održan"}),
    ],
)
def test_both_notations_match(found, mask, words):
    assert found(mask) == words


@pytest.mark.parametrize("lang", ["sr", "sl"])
def test_each_line_and_msd_of_a_word_is_a_mask_for_it(lang):
    lexicon = Lexicon.open(bundled_lexicon(lang))
    words = "je nije jesam budem ću ga njih one se sebi ko ništa prvog XX dva rečen radeći boljeg zame bi bom nisem ki"
    named = [entry for *_, entry in lexicon.find_entries(Query.of(words.split()))]
    for entry in [*named, *islice(lexicon.entries(), 0, 6000, 7)]:
        lemma, description = describe(entry, lexicon.family)
        for msd in description.msds:
            lines = coded_entries_of(msd, entry, lexicon.family)
            for text in [msd, lemma.replace(".", "\\.") + f".{msd}", *map(format_entry, lines)]:
                patterns = Patterns()
                patterns.add(read_mask(text, Place(lang), Syntax()), 2)
                assert patterns.of_reading(description, lemma) & 2, (text, description)


@pytest.mark.parametrize("mask", ["<NOUN>", "<Ncfsx>", "<N+Humm>", "<N:sp>", "<kuću.N>", "<kuća.V:q>", "<žvrkuća>"])
def test_a_mask_that_no_entry_fits_is_an_error(found, mask):
    assert f"m.grammar:1: no entry of the dictionaries fits {mask}" in found(f"uz {mask}")


def test_a_contradiction_is_an_error(found):
    assert "demands and forbids Hum" in found("<N+Hum~Hum>")


def test_a_dead_alternative_gets_a_warning(found, caplog):
    assert found("<NOUN> | <kuća.N>") == {"kuću"}
    assert "fits <NOUN>:" in caplog.text


def test_other_sources_of_readings_keep_a_mask_alive(found, write, caplog):
    assert found("<žvrk.DRUG>", "--lexicon", write("drugs.dic", "kuću,žvrk.DRUG")) == {"kuću"}
    assert found("<FOO>", text="uz {kuću,.FOO}") == {"{kuću,.FOO}"}
    assert found("[FOO uz]\nstage t = <FOO> kuću") == {"uz kuću"}
    assert found("<NUM+Digit>", text="uz 5 kuća") == {"5"}
    assert "no entry" not in caplog.text


def test_grammars_for_tagging_are_checked(write, dictionaries):
    with pytest.raises(GrammarError, match=r"t\.grammar:2: .* <N\+Humm>"):
        check_grammars([write("t.grammar", "\nstage s = <N+Humm>")], "utf-8", dictionaries, strict=True)
