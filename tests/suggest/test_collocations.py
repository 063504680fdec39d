import numpy as np
import pytest

from hybridtag.core.arrays import bounds
from hybridtag.core.batch import NO_SENSE, Batch, Senses, Spans, Tag, Tokens, Words
from hybridtag.core.strings import Strings
from hybridtag.suggest import collocations
from hybridtag.suggest.collocations import Collocations

BENCH = "Solarna/solaran/Agpfsny klupa/klupa/Ncfsn radi/raditi/Vmr3s"
OBLIQUE = "na/na/Sl соларној/соларан/Agpfsly клупи/клупа/Ncfsl"
TAX = "porez/porez/Ncmsn na/na/Sa sunce/sunce/Ncnsa"
NOMINATIVES = {"соларној клупи": "соларна клупа"}


def tagged(*sentences, entity=None):
    """A batch of `form/lemma/MSD` sentences."""
    rows = [[token.split("/") for token in sentence.split()] for sentence in sentences]
    forms, lemmas, msds = map(list, zip(*(token for row in rows for token in row), strict=True))
    edges, each = bounds([len(form) + 1 for form in forms]), np.arange(len(forms), dtype=np.int32)
    words = Words(
        Strings.of(forms), Strings.of(lemmas), [True] * len(forms), tags=[Tag(msd, "", "", "") for msd in msds]
    )
    words.tag_numbers.extend(each)
    return Batch(
        text=" ".join(forms),
        block_offsets=edges[[0, -1]],
        block_sentences=bounds([len(rows)]),
        tokens=Tokens(edges[:-1], edges[1:] - 1, bounds([len(row) for row in rows])),
        word=each,
        words=words,
        entities=Spans(*np.array([[entity[0]], [entity[1]], [0]]), ["ORG"]) if entity else Spans.empty(),
        compounds=Spans.empty(),
        nested=Spans.empty,
        base_forms=lambda spans: [NOMINATIVES[" ".join(forms[a:b])] for a, b in zip(*spans[:2], strict=True)],
        word_senses=lambda: Senses(0 * each, [NO_SENSE]),
        span_senses=lambda spans: [NO_SENSE] * len(spans.starts),
        family="hbs",
    )


def suggested(*batches):
    counter = Collocations("hbs")
    for batch in batches:
        counter.add(batch)
    return [(each.line, each.count) for each in counter.ranked()]


def test_cases_and_scripts_add_up_across_batches():
    found = suggested(tagged(OBLIQUE, TAX), tagged(BENCH, TAX, BENCH))
    assert sorted(found) == [("porez na sunce,NC_NX", 2), ("solarna klupa,NC_AN", 3)]


def test_a_phrase_never_seen_in_the_nominative_is_put_into_it():
    assert suggested(tagged(OBLIQUE, OBLIQUE)) == [("solarna klupa,NC_AN", 2)]


def test_a_phrase_seen_only_in_the_plural_stays_plural():
    assert suggested(tagged(*["otpadne/otpadni/Agpfpny vode/voda/Ncfpn"] * 2)) == [("otpadne vode,NC_AN-pl", 2)]


def test_names_disagreement_and_sentence_ends_break_a_phrase():
    assert suggested(tagged(BENCH, BENCH, entity=(0, 2))) == []
    assert suggested(tagged(*["nov/nov/Agpmsnn klupa/klupa/Ncfsn"] * 2)) == []
    assert suggested(tagged(*["nova/nov/Agpfsny", "klupa/klupa/Ncfsn"] * 2)) == []


def test_words_that_keep_to_each_other_rank_above_a_word_that_goes_with_anything():
    free = [f"nova/nov/Agpfsny {noun}/{noun}/Ncfsn" for noun in ("kuća", "knjiga", "škola")]
    found = suggested(tagged(*free * 2, BENCH, BENCH))
    assert found[0] == ("solarna klupa,NC_AN", 2) and len(found) == 4


def test_the_rarest_candidates_are_forgotten_at_the_limit(monkeypatch):
    monkeypatch.setattr(collocations, "MAX_CANDIDATES", 2)
    assert suggested(tagged(TAX, BENCH, BENCH, "red/red/Ncmsn reči/reč/Ncfpg"), tagged(TAX)) == [
        ("solarna klupa,NC_AN", 2)
    ]


def test_a_phrase_that_would_not_build_is_left_out():
    pytest.importorskip("pynini")
    assert suggested(tagged(*["ukočena/ukočen/Agpnsny oko/oko/Ncnsn"] * 2)) == []
