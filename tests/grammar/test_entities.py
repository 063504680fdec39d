"""The bundled cascades, run with the bundled dictionary lines that the examples need."""

import re

import numpy as np
import pytest

from hybridtag.build.sources import compile_sources
from hybridtag.core.resources import GRAMMARS, LEXICONS
from hybridtag.grammar.compile.compiler import compile_grammars
from hybridtag.grammar.match.recognizer import Recognizer
from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.text import fold
from hybridtag.text.tokenizer import Tokenizer

pytest.importorskip("pynini")

EXAMPLES = {
    "hbs": [
        "Stigao je u [TIME.hour osam časova i četrdeset i dva minuta] .",
        "Platio je [AMOUNT.money dve hiljade dolara] i [AMOUNT.money 2,52 milijarde evra] .",
        "Kazna je [AMOUNT.money 5.000 ( pet hiljada ) dinara] ili [AMOUNT.money dvije tisuće kuna] .",
        "U iznosu od [AMOUNT.money 5.000] , ukupno [AMOUNT.money 151.250,00] ili [AMOUNT.money EUR 300] .",
        "Rast od [AMOUNT.percent 3,5 odsto] na [AMOUNT.measure 120 kvadratnih metara] .",
        "Važi od [TIME.date 5. maja 2019. godine] , a ne od [TIME.date 14. veljače] .",
        "Важи од [TIME.date 27.04.2018.] у року од [TIME.duration петнаест дана] .",
        "Rat [TIME.period 1991 - 1995. godine] i kraj [TIME.period XIX veka] .",
        "Vidi član 15. i tačku 6.1. ovog ugovora .",
        "Došla je [PER.name Maja] u [TIME.date ponedjeljak] .",
        "To je [pers [role prvi premijer [ORG Savezne vlade]] [PER.name Milan Panić]] .",
        "Kaže [pers [role ministar] [PER.name Zorblaks Kvirt]] .",
        "Radi u [ORG Vrhovnom sudu [LOC.country Srbije]] .",
        "Piše [ORG Agencija za zaštitu prirode] i [ORG Zorblaks d.o.o.] danas .",
        "Od [LOC.city Novog Sada] do [LOC.water Dunava] i [LOC.mountain Kopaonika] kroz [LOC.region Vojvodinu] .",
        "Nada je sve što imamo .",
        "Sleteo je sa kolovoza , jer je na kolovozu led , a kolovoz ima rupe u kolovozu .",
        "Došao je u [TIME.date kolovozu] , a ide krajem [TIME.date studenoga] ili [TIME.date 5. kolovoza] .",
        "Radi od [TIME.period lipnja do kolovoza] i kupa se u studenom moru .",
    ],
    "sl": [
        "Bilo je [TIME.date 13. marca 1930] ob [TIME.hour 8. uri] .",
        "Že [TIME.date leta 2008] je stal [AMOUNT.money 43,3 milijarde evrov] .",
        "Po [TIME.duration desetih letih] ima [AMOUNT.percent petindvajset odstotkov] .",
        "Pravi [pers [role direktor] [PER.name Zorblaks Kvirt]] .",
        "Dela na [ORG ministrstvu za okolje in prostor] .",
    ],
}


def plain(example):
    return re.sub(r"\[\S+ |\]", "", example)


@pytest.fixture(scope="module")
def annotate(tmp_path_factory):
    engines = {}
    for family, examples in EXAMPLES.items():
        words = fold.latin(" ".join(map(plain, examples))).lower().split()
        stems = {word[:length] for word in words for length in range(max(1, len(word) - 4), len(word) + 1)}
        lines = [
            line
            for path in sorted((LEXICONS / family).glob("*.dela[sc]"))
            for line in path.read_text("utf-8").splitlines()
            if path.stem == "closed"
            or any(re.split("[ ,]", line.lower())[0][: -cut or None] in stems for cut in (0, 1, 2, 3))
        ]
        source = tmp_path_factory.mktemp(family) / "needed.delas"
        source.write_text("\n".join(lines), "utf-8")
        dictionaries = Dictionaries(compile_sources([source, GRAMMARS / family / "words.open"], family), (), family)
        engines[family] = dictionaries, Recognizer(compile_grammars([GRAMMARS / family])["grammars"], dictionaries)

    def annotate(family, text):
        dictionaries, recognizer = engines[family]
        tokens = Tokenizer(family).cut(text)
        forms = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
        words, ids = fold.each(fold.latin, forms), np.arange(len(forms), dtype=np.int32)
        glued = np.append(False, tokens.starts[1:] == tokens.ends[:-1])
        compounds = dictionaries.compounds(dictionaries.compound_keys(words), ids, glued, tokens.sentences)
        rows = recognizer.describe(words, dictionaries.lookup(words))
        spans = recognizer.find(rows, ids, glued, tokens.sentences, compounds, words)
        for start, end, label in reversed(list(zip(*spans[:3], strict=True))):
            forms[start] = f"[{spans.names[label]} {forms[start]}"
            forms[end - 1] += "]"
        return " ".join(forms)

    return annotate


@pytest.mark.parametrize(("family", "example"), [(family, text) for family in EXAMPLES for text in EXAMPLES[family]])
def test_cascade_finds_the_marked_spans(annotate, family, example):
    assert annotate(family, plain(example)) == example
