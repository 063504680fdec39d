"""Kinds of input that break other taggers. The expected values are model-labelled."""

import random
import unicodedata

import conllu
import pytest

from hybridtag.text import fold

# Each expectation is `form/lemma/tag`; a tag may be cut short, and `|` parts lemmas that are both right.
WORDS = [
    ("sr", "Stigosmo kasno, a oni odmah zaspaše.", "Stigosmo/stići|stignuti/Vma1p zaspaše/zaspati/Vma3p"),
    ("sr", "Dođoh, videh i pobedih.", "Dođoh/doći/Vma1s videh/videti/Vma1s pobedih/pobediti/Vma1s"),
    ("sr", "Oni pevahu celu noć.", "pevahu/pevati/Vme3p"),
    ("sr", "Poći ću s tobom.", "tobom/ti/Pp2-si"),
    ("sr", "Razgovarao je sa mnom o vama.", "mnom/ja/Pp1-si vama/vi/Pp2-pl"),
    ("sr", "Živi u Lazarevcu. VESTI IZ LAZAREVCA", "Lazarevcu/Lazarevac/Npmsl LAZAREVCA/Lazarevac/Npmsg"),
    ("sr", "POPLAVE U KRAGUJEVCU", "POPLAVE/poplava/Ncf KRAGUJEVCU/Kragujevac/Npmsl"),
    ("sr", "Posle 18-dnevne plovidbe", "18-dnevne/18-dnevni/Agpfsgy"),
    ("sr", "Sa 731-godišnjim hrastom", "731-godišnjim/731-godišnji/Agpmsiy"),
    ("sl", "po 300-metrskem mostu", "300/300/Mdc -/-/Z metrskem/metrski/Agpmsl"),
    ("sr", "Stigli su Pəs i Müller.", "Pəs/Pəs/ Müller/Müller/Np"),
    ("sr", "Vidim kon\u0458a.", "kon\u0458a/konj/Ncms"),
    ("sr", "ЉУБАВ", "ЉУБАВ/љубав/Ncfsn"),
    ("sr", "Надживео је инјекције.", "Надживео/надживети/Vmp инјекције/инјекција/Ncf"),
    ("sr", "Zivim u Cacku", "Zivim/živeti/Vmr1s Cacku/Čačak/Npmsl"),
    ("sr", "Mlijeko je lijepo", "Mlijeko/mlijeko/Ncnsn lijepo/lijep/Agpnsn"),
    ("sr", "Ал’ не може.", "Ал’/али/Cc"),
    ("sr", "Il' si tu il' nisi, rek'o sam.", "il'/ili/Cc rek'o/reći/Vmp-sm"),
    ("sr", "Stiže 9. maja. Rođen je 1990. Zatim ode.", "9./9./Mdo 1990./1990./Mdo"),
]


@pytest.mark.parametrize(("lang", "text", "expected"), WORDS)
def test_lemmas_and_tags(request, lang, text, expected):
    tokens = {token.text: token for token in request.getfixturevalue(lang)(text)}
    for form, lemmas, tag in (word.split("/") for word in expected.split()):
        assert tokens[form].lemma in lemmas.split("|") and tokens[form].msd.startswith(tag), tokens[form]


@pytest.mark.parametrize("name", ["Kos", "Zajc", "Medved"])
def test_a_name_that_is_also_a_word(sl, name):
    doc = sl(f"{name} je odstopil. Minister {name} molči.")
    assert [(entity.text, entity.type) for entity in doc.entities] == [(name, "PER")] * 2


def test_a_mention_helps_in_its_own_document_only(sl):
    def is_found(doc):
        return any((entity.start, entity.type) == (0, "PER") for entity in doc.entities)

    names = ["Kos", "Vrabec", "Sova", "Jelen", "Golob", "Volk", "Hrast", "Potok", "Oblak", "Mraz", "Kamen", "Veter"]
    first, second = [f"{name} je odšel." for name in names], [f"Govorili smo z g. Janezom {n}om." for n in names]
    alone = [is_found(sl(text)) for text in first]
    assert sum(is_found(sl(f"{a} {b}")) for a, b in zip(first, second, strict=True)) > sum(alone)
    assert list(map(is_found, sl.pipe(first + second)))[: len(names)] == alone


@pytest.mark.parametrize("lang", ["sr", "sl"])
@pytest.mark.parametrize("marks", ["» ! «", "‹ ‽ ›", "„ … “", "⟨ ‒ ⟩", "「 。 」"])
def test_unusual_punctuation(request, lang, marks):
    doc = request.getfixturevalue(lang)("{} Stoj {} {}".format(*marks.split()))
    assert [token.msd for token in doc if token.text != "Stoj"] == ["Z"] * 3


def test_unusual_punctuation_in_tokenised_input(run):
    result = run("tag", "--from", "vertical", "--to", "conllu", stdin="<s>\n»\nStoj\n!\n«\n</s>\n")
    assert [word["xpos"] == "Z" for word in conllu.parse(result.stdout)[0]] == [True, False, True, True]


@pytest.mark.parametrize(
    "respell",
    [
        fold.cyrillic,
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("ograd", "o\u00adgrad").replace("ziv", "z\u200biv").replace("ča", "č\u2060a"),
        lambda text: text.replace("j", "\u0458").replace("N\u0458", "Nj"),
        lambda text: text.replace(" ", "\n"),
        lambda text: text.replace(" ", "\x1f"),
    ],
    ids=["cyrillic", "decomposed", "invisible", "mixed scripts", "hard-wrapped", "control characters"],
)
def test_another_spelling_is_analysed_as_the_clean_one(sr, respell):
    def analysis(doc):
        return [
            [(fold.latin(token.lemma), token.msd) for token in doc],
            [(len(span), span.type) for span in doc.sentences + doc.units],
        ]

    text = "Njiva kod Čačka je uzorana. Ljudi iz Beograda pozivaju Milana Panića na čaj zbog reda vožnje."
    doc = sr(respell(text))
    assert doc.text != text and analysis(doc) == analysis(sr(text))
    assert [token.text for token in doc] == [doc.text[token.start : token.end] for token in doc]


def test_sentences_and_offsets_after_the_first_line(sr):
    assert [len(sentence) for sentence in sr("Stiže 9. maja. Rođen je 1990. Zatim ode.").sentences] == [4, 3, 3]
    assert [len(sentence) for sentence in sr("Pas\nspava\n\nu kući").sentences] == [2, 2]
    assert [(t.start, t.end) for t in sr("Pas spava.\nIvo radi.") if t.text == "Ivo"] == [(11, 14)]


def test_runs_of_unknown_words_keep_iob_valid(sr):
    draw = random.Random(1)
    words = ["".join(draw.choices("QXZTRWK", k=5)) for _ in range(1000)]
    mixed = draw.choices([*words[:9], "Novi", "Sad", "5.", "maja", "dolara", "red", "vožnje", ".", "\n\n"], k=3000)
    doc = sr(" ".join(words + mixed))
    assert [token.text for token in doc.tokens[:1000]] == words
    for sentence in conllu.parse(doc.to_conllu()):
        for key in ("NER", "MWE"):
            labels = ["O", *(word["misc"].get(key, "O") for word in sentence)]
            assert all(labels[at - 1][2:] == label[2:] for at, label in enumerate(labels) if label[0] == "I")
