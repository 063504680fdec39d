import itertools
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hybridtag
from hybridtag import formats
from hybridtag.core.resources import MODELS
from hybridtag.errors import InputError, ModelError


def test_tokens_and_spans(sr):
    doc = sr("Red vožnje u Novom Sadu važi od 5. maja.")
    token = doc.tokens[1]
    assert (token.text, token.lemma, token.msd, token.upos) == ("vožnje", "vožnja", "Ncfsg", "NOUN")
    assert (token.start, token.end, token.feats) == (4, 10, "Case=Gen|Gender=Fem|Number=Sing")
    assert "genitive" in doc.explain(token)
    assert [(e.text, e.type, e.subtype, e.lemma) for e in doc.entities] == [
        ("Novom Sadu", "LOC", "city", "Novi Sad"),
        ("5. maja", "TIME", "date", "5. maja"),
    ]
    assert [(c.text, c.type, c.lemma) for c in doc.compounds] == [("Red vožnje", "N", "red vožnje")]
    assert [unit.type for unit in doc.units] == ["N", "PREP", "LOC", "V", "PREP", "TIME", "PONCT"]
    (sentence,) = conllu.parse(doc.to_conllu())
    assert [(word["form"], word["lemma"], word["xpos"]) for word in sentence] == [token[:3] for token in doc]


def test_entities_nest_as_in_the_paper(sr):
    def written(span):
        return span.type, span.text, *map(written, span.children)

    doc = sr("To je prvi premijer Savezne vlade Milan Panić.")
    role = ("role", "prvi premijer Savezne vlade", ("ORG", "Savezne vlade"))
    assert list(map(written, doc.entity_tree)) == [("pers", doc.text[6:-1], role, ("PER", "Milan Panić"))]
    assert [entity.type for entity in doc.entities] == ["ORG", "PER"]


@pytest.mark.parametrize(
    ("text", "span", "kind", "base_form"),
    [
        ("Stigao je u {}.", "osam časova i četrdeset i dva minuta", "TIME", None),
        ("Dobio je {} za to.", "dve hiljade dolara", "AMOUNT", None),
        ("Nema novog {}.", "reda vožnje", "N", "red vožnje"),
        ("Ради у {}.", "Новом Саду", "LOC", "Нови Сад"),
        ("Došao je iz {}.", "Bosne i Hercegovine", "LOC", "Bosna i Hercegovina"),
        ("Govorio je u {}.", "Ujedinjenim nacijama", "ORG", "Ujedinjene nacije"),
        ("To je premijer {} Milan Panić.", "Savezne vlade", "ORG", "Savezna vlada"),
        ("Razgovarao je sa {}.", "Milanom Panićem", "PER", "Milan Panić"),
    ],
)
def test_units_and_their_base_forms(sr, text, span, kind, base_form):
    assert (span, kind, base_form or span) in [(u.text, u.type, u.lemma) for u in sr(text.format(span)).units]


def test_a_guessed_lemma_is_told_from_a_known_one(sr):
    tokens = sr("Razgovara sa šmrgljavim ženama.").tokens[2:4]
    assert [(token.lemma, token.lemma_known) for token in tokens] == [("šmrgljav", False), ("žena", True)]
    assert {lemma for lemma, _, _ in sr.guess("kućama")} == {"kuća"}


def test_offsets_hold_across_blocks_and_batches(sr, texts):
    long = "😀 Živi u Novom Sadu.\r\nNema reda vožnje.\n\n" * 4000
    docs = list(sr.pipe([texts[0], long, texts[3]]))
    for doc in docs:
        for item in (*doc.tokens, *doc.sentences, *doc.entities, *doc.compounds):
            assert doc.text[item.start : item.end] == item.text
        assert "".join(token.text for token in doc) == "".join(doc.text.split())
    assert [entity.lemma for entity in docs[1].entities] == ["Novi Sad"] * 4000
    assert [compound.lemma for compound in docs[1].compounds] == ["red vožnje"] * 4000


@given(st.lists(st.sampled_from(["Ana", "Novi Sad", "premijer", "5.", "maja", "red vožnje", "\n\n"]) | st.text()))
def test_sentences_and_units_each_hold_every_token_once(sr, pieces):
    doc = sr(" ".join(pieces))
    for layer in (doc.sentences, doc.units):
        assert [token for span in layer for token in span] == doc.tokens
    assert all(token.lemma and doc.text[token.start : token.end] == token.text for token in doc)


def test_pipe_gives_what_single_calls_give_and_streams(sr, texts, annotation):
    assert list(map(annotation, sr.pipe(texts))) == [annotation(sr(text)) for text in texts]
    assert next(sr.pipe(itertools.cycle(texts))).text == texts[0]
    assert list(sr.pipe([])) == []


def test_confidence(sr, texts):
    for doc in hybridtag.load("sr", confidence=True).pipe(texts):
        assert [token[:9] for token in doc] == [token[:9] for token in sr(doc.text)]
        for token in doc:
            others = [reading.probability for reading in token.alternatives]
            assert token.confidence > 0 and token.confidence + sum(others) < 1.0001
            assert others == sorted(others, reverse=True)
            assert token.msd not in [reading.msd for reading in token.alternatives]
    assert sr("Da.").tokens[0].confidence is None


@pytest.mark.parametrize("confidence", [False, True])
def test_taggers_and_documents_can_be_pickled(texts, annotation, confidence):
    tagger = hybridtag.load("hr", lemma_script="cyrillic", confidence=confidence)
    twin = pickle.loads(pickle.dumps(tagger))
    for doc in tagger.pipe(texts):
        copy = pickle.loads(pickle.dumps(doc))
        assert annotation(copy) == annotation(doc) == annotation(twin(doc.text))
        assert all(copy.render(to) == doc.render(to) for to in formats.OUTPUTS)
        assert len(pickle.dumps(copy)) < 10_000


def test_threads_share_a_tagger(sr, texts):
    tagger, varied = hybridtag.load("sr"), [f"{text} Zorblak{n}u i Niš." for n in range(40) for text in texts]

    def written(doc):
        return doc.to_conllu(), doc.render("jsonl")

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda text: written(tagger(text)), varied))
    finally:
        sys.setswitchinterval(interval)
    assert results == list(map(written, sr.pipe(varied)))


@pytest.mark.parametrize(
    ("lang", "options", "expected"),
    [
        ("sr", {}, ["mlijeko", "hteti", "стићи"]),
        ("hr", {}, ["mlijeko", "htjeti", "стићи"]),
        ("sr", {"dialect": "ijekavian", "lemma_script": "latin"}, ["mlijeko", "htjeti", "stići"]),
        ("hr", {"dialect": "ekavian", "lemma_script": "cyrillic"}, ["млијеко", "хтети", "стићи"]),
    ],
)
def test_lemma_script_and_dialect(lang, options, expected):
    assert [token.lemma for token in hybridtag.load(lang, **options)("Mlijeko će стићи")] == expected


def test_cyrillic_lemmas_spare_digraphs_at_seams_and_foreign_words():
    lemmas = [token.lemma for token in hybridtag.load(lemma_script="cyrillic")("Nadživeo je injekciju i Windows")]
    assert lemmas == ["надживети", "бити", "инјекција", "и", "Windows"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"lang": "mk"}, InputError, "sr, hr, bs, me, sl"),
        ({"lang": "sr", "model": MODELS / "sl"}, InputError, "choose from sl"),
        ({"dialect": "ikavian"}, InputError, "ekavian, ijekavian"),
        ({"lemma_script": "greek"}, InputError, "latin, cyrillic"),
        ({"model": "nowhere"}, ModelError, "nowhere: not a model"),
        ({"lexicons": ["nowhere.dic"]}, InputError, "nowhere.dic: cannot read"),
        ({"grammars": "nowhere.grf"}, InputError, "nowhere.grf: cannot read"),
    ],
)
def test_bad_options(options, error, message):
    assert issubclass(error, hybridtag.HybridtagError)
    with pytest.raises(error, match=message):
        hybridtag.load(**options)


def test_bad_texts(sr):
    for call in (lambda: sr(None), lambda: sr(b"Da."), lambda: list(sr.pipe("Da.")), lambda: sr("Da.").render("pdf")):
        with pytest.raises(InputError):
            call()


@pytest.mark.parametrize("to", formats.OUTPUTS)
def test_documents_tagged_together_give_the_output_of_each_alone(auto, texts, to):
    ends = ["# sent_id = ", "</doc>\n</TEI>\n</section>\n", "Ivo\r\nAndrić {S}\n\nNiš \ud83d", ["a\n\nb", " c"]]
    others = [
        "Vozni red v Novem mestu velja od 5. maja.",
        "Tko je ovaj tjedan bio u Rijeci?",
        "This is not our language.",
    ]
    mixed = ["", *texts, "Bez razmaka", "na kraju.", " ", *others, "Da. " * 3 + " " * 60_000 + "Ne.", *ends, ""]
    assert [doc.render(to) for doc in auto.pipe(mixed)] == [auto(text).render(to) for text in mixed]
