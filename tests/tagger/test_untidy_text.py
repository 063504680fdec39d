"""Text as it is pasted from a PDF, a dictionary or a badly decoded file gives the clean text's analysis."""

import pytest


def analysis(doc):
    return [(token.lemma, token.msd) for sentence in doc.sentences for token in sentence]


@pytest.mark.parametrize(
    ("lang", "frame", "form", "clean"),
    [
        ("sr", "Živi u {}.", "Za-\ngrebu", "Zagrebu"),
        ("sr", "Živi u {}.", "Za\u00ad\ngrebu", "Zagrebu"),
        ("sr", "Živi u {}.", "Za¬ \r\n  grebu", "Zagrebu"),
        ("sr", "VESTI IZ {}", "BEO-\nGRADA", "BEOGRADA"),
        ("sr", "Gleda {} film.", "crno-\nbeli", "crno-beli"),
        ("sr", "Gleda {} film.", "crno-\ngorski", "crnogorski"),
        ("sr", "Gleda {} film.", "srpsko-\nmađarski", "srpsko-mađarski"),
        ("sr", "Radi u {}.", "NATO-\nu", "NATO-u"),
        ("sr", "Posle {} plovidbe", "18-\ndnevne", "18-dnevne"),
        ("sr", "Боли га {}.", "ин-\nјекција", "инјекција"),
        ("sl", "Živi v {}.", "Ljub-\nljani", "Ljubljani"),
        ("sr", "Bojim se {}.", "vȍdē", "vode"),
        ("sr", "Bojim se {}.", "vo\u030fde\u0304", "vode"),
        ("sr", "{} je hladna.", "Vòda", "Voda"),
        ("sr", "Boli ga {}.", "pȑst", "prst"),
        ("sr", "Gori {}.", "kȕća", "kuća"),
        ("sr", "Дошао је из {}.", "сѐла", "села"),
        ("sr", "Došao je iz {}.", "sèla", "sela"),
        ("sl", "Mi {} šli.", "bómo", "bomo"),
        ("sl", "{} laja.", "Pəs", "Pes"),
        ("sr", "Živi u {}.", "kuæi", "kući"),
        ("sr", "Vratio se {}.", "juèe", "juče"),
        ("sr", "Zove se {}.", "Ðorðe", "Đorđe"),
        ("sr", "Pita {}.", "Žvrkaèeviæa", "Žvrkačevića"),
    ],
)
def test_a_form_is_kept_and_analysed_as_the_clean_word(request, lang, frame, form, clean):
    tagger = request.getfixturevalue(lang)
    doc = tagger(frame.format(form))
    assert form in [token.text for token in doc.sentences[0]]
    assert analysis(doc) == analysis(tagger(frame.format(clean)))


@pytest.mark.parametrize("name", ["Müller", "José", "Molière", "Pelé", "Orbán", "Solskjær", "Андрей"])
def test_a_foreign_name_keeps_its_letters(sr, name):
    assert analysis(sr(f"Juče je stigao {name}."))[3][0] == name


def test_names_on_single_lines_are_apart(sr):
    assert [entity.text for entity in sr("Milan Panić\nPetar Petrović").entities] == ["Milan Panić", "Petar Petrović"]


@pytest.mark.parametrize("word", ["P R E S U D U", "R E Š E NJ E", "П Р Е С У Д У"])
def test_spaced_capitals_are_no_entity(sr, word):
    assert not sr(word).entities
    assert [entity.text for entity in sr(f"Sudija Petar Ilić donosi {word}").entities] == ["Petar Ilić"]
