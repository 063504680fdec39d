import textwrap
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hybridtag.core.batch import join_tokens
from hybridtag.errors import GrammarError
from hybridtag.languages.language import Language
from hybridtag.text import fold
from hybridtag.text.sentences import MAX_SENTENCE
from hybridtag.text.tokenizer import Tokenizer

TOKENIZERS = {"sr": ("hbs", "sr"), "hr": ("hbs", "hr"), "sl": ("sl", "sl"), "any": (None, None)}
TOKENIZERS |= {"bs": ("hbs", "bs"), "me": ("hbs", "me")}


def cut(text, lang="sr"):
    """Tokens between spaces, and sentences between bars."""
    starts, ends, sentences = Tokenizer(*TOKENIZERS[lang]).cut(text)
    forms = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    return " | ".join(" ".join(forms[first:last]) for first, last in pairwise(sentences))


SERBIAN = [
    ("Stiže 9. maja. Rođen je 1990. Zatim ode.", "Stiže 9. maja . | Rođen je 1990. | Zatim ode ."),
    ("Otvoren je 21. Salon knjige.", "Otvoren je 21. Salon knjige ."),
    ("Ima ih 47. Vetar duva.", "Ima ih 47 . | Vetar duva ."),
    ("Ide autoputem 9. Januar do kuće.", "Ide autoputem 9. Januar do kuće ."),
    ("Imamo plan B. Marko je došao.", "Imamo plan B . | Marko je došao ."),
    ("Saslušali su okrivljenog D. Miloša.", "Saslušali su okrivljenog D. Miloša ."),
    ("Došao je iz Novog\nSada i ostao.", "Došao je iz Novog Sada i ostao ."),
    ("Vesti iz Novog Sada\nDanas je otvoren most.", "Vesti iz Novog Sada | Danas je otvoren most ."),
    ("Ima ih 47. To je malo.", "Ima ih 47 . | To je malo ."),
    ("Po članu 371. Zakona, od 2. 12. 2009. važi.", "Po članu 371. Zakona , od 2. 12. 2009. važi ."),
    ("Rok teče. 6.3. Kupac plaća 35.000,00.", "Rok teče . | 6.3. Kupac plaća 35.000,00 ."),
    ("Posle 18-dnevne plovidbe NATO-a, u 22:50.", "Posle 18-dnevne plovidbe NATO-a , u 22:50 ."),
    ("Došli su prof. dr. Ilić i Lj. M. Đurić.", "Došli su prof. dr. Ilić i Lj. M. Đurić ."),
    ("Voće, povrće itd. Sve je tu, tj. skoro sve.", "Voće , povrće itd. | Sve je tu , tj. skoro sve ."),
    ("Firma Lipa d.o.o. Niš, čl. 5, radi.", "Firma Lipa d.o.o. Niš , čl. 5 , radi ."),
    ("Voli med. Sestra ne, a med. sestra da.", "Voli med . | Sestra ne , a med. sestra da ."),
    ("» Stoj ! «", "» Stoj ! «"),
    ("„Idi.“ On ode. „Kuda?“ upita ona.", "„ Idi . “ | On ode . | „ Kuda ? “ upita ona ."),
    ("— Ko je? — upita on. — Ja sam!", "— Ko je ? — upita on . | — Ja sam !"),
    ("On reče:\n— Dobro.", "On reče : | — Dobro ."),
    ("Ah! to je... ne znam... Dobro?!", "Ah ! to je ... ne znam ... | Dobro ?!"),
    ("Al’ ne može, ’oće k’o i on.", "Al’ ne može , ’oće k’o i on ."),
    ("Kaže 'dobar dan' i ode.", "Kaže ' dobar dan ' i ode ."),
    ("Rečenica je\nprelomljena u\nBeogradu\n \nNova", "Rečenica je prelomljena u Beogradu | Nova"),
    ("Spisak\n• hleb\n• so", "Spisak | • hleb | • so"),
    ("Otvorena nova škola\nMinistar je juče posetio selo.", "Otvorena nova škola | Ministar je juče posetio selo ."),
    ("Milan Panić\nPetar Petrović", "Milan Panić | Petar Petrović"),
    ("Predsednik je juče posetio\nNovi Sad i Beograd.", "Predsednik je juče posetio Novi Sad i Beograd ."),
    ("Kraj strane\fdruga strana", "Kraj strane | druga strana"),
    ("Treba:\n- hleb,\n- so", "Treba : | - hleb , | - so"),
    ("Dnevni red\n1. Izbor\n2. Razno\nSednica je javna.", "Dnevni red | 1. Izbor | 2. Razno | Sednica je javna ."),
    ("Sobe su dvo-\ni trokrevetne.", "Sobe su dvo - i trokrevetne ."),
    ("Prihod je 5 mil. EUR godišnje.", "Prihod je 5 mil. EUR godišnje ."),
    ("Dug je 5 mil. Banka čeka.", "Dug je 5 mil. | Banka čeka ."),
    ("Okr. Marković ćuti. Tuž. Petrović govori.", "Okr. Marković ćuti . | Tuž. Petrović govori ."),
    ("Saslušan je okriv. Jovanović.", "Saslušan je okriv. Jovanović ."),
    ("Po čl. 153. ZPP i st. 2. ZOO sud odlučuje.", "Po čl. 153. ZPP i st. 2. ZOO sud odlučuje ."),
    ("Temperatura je 20 °C. Vetar je slab.", "Temperatura je 20 ° C . | Vetar je slab ."),
    ("Uzmite vitamin C. Lekar to savetuje.", "Uzmite vitamin C . | Lekar to savetuje ."),
    ("Dir. Ilić ćuti.\n\nA. Razdoblje rada", "Dir. Ilić ćuti . | A. Razdoblje rada"),
    ("Rekao je M. Golub i J. Zec.", "Rekao je M. Golub i J. Zec ."),
    ("Dobar\x1fdan.", "Dobar dan ."),
    (" \n\t\x00", ""),
]


@pytest.mark.parametrize(("text", "expected"), SERBIAN)
def test_serbian_is_cut_alike_in_every_spelling_and_layout(text, expected):
    assert cut(text) == expected
    for respell in (fold.cyrillic, fold.bare, lambda text: unicodedata.normalize("NFD", text)):
        if respell is not fold.bare or "Đ" not in text:
            assert cut(respell(text)) == respell(expected)
    assert cut("\ufeff" + text.replace("\n", "\r\n").replace(" ", "\u00a0 ")) == expected
    assert cut(text.replace("\n", "\r")) == expected
    assert cut(text.replace("o", "o\u00ad").replace("e", "e\u200b")).translate({0xAD: "", 0x200B: ""}) == expected


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("sr", "Dobili su 10-6, tj. 2/3.", "Dobili su 10-6 , tj. 2/3 ."),
        ("hr", "Dobili su 10-6 (50%).", "Dobili su 10 - 6 ( 50 % ) ."),
        ("hr", "U XV. st. vlada Petar II. On je kralj.", "U XV. st. vlada Petar II. | On je kralj ."),
        ("sl", "po 300-metrskem mostu EU-ja", "po 300 - metrskem mostu EU-ja"),
        ("sl", "Pride 9. maja. Rojen leta 1990. Nato gre.", "Pride 9. maja . | Rojen leta 1990 . | Nato gre ."),
        ("sl", "Vidi ga. Jan je t. i. vodja oz. šef.", "Vidi ga . | Jan je t. i. vodja oz. šef ."),
        ("sl", "To je Jan. Meri 84 km².", "To je Jan . | Meri 84 km² ."),
        ("sl", "Leta 300 pr. Kr. ob reki. Stane 5 mio. EUR.", "Leta 300 pr. Kr. ob reki . | Stane 5 mio. EUR ."),
        ("sl", "gospodarsko-\nsocialni pred-\nsednik", "gospodarsko - socialni pred-\nsednik"),
        ("bs", "Dobili su 10-6.", "Dobili su 10 - 6 ."),
        ("me", "Dobili su 10-6.", "Dobili su 10-6 ."),
        ("sr", "Види пример.срб и пошта@пример.срб.", "Види пример.срб и пошта@пример.срб ."),
        ("sr", "ne 🙂\u200d↔\ufe0f i 1\ufe0f\u20e3", "ne 🙂\u200d↔\ufe0f i 1\ufe0f\u20e3"),
        ("sr", "Za-\n\ngrebu Za -\ngrebu Za-\fgrebu", "Za - | grebu Za - grebu Za - | grebu"),
        ("any", "Dr. Who isn't here. He left.", "Dr. Who isn't here . | He left ."),
        ("sr", "@a_b:vidi #Niš2027, ok", "@a_b : vidi #Niš2027 , ok"),
        ("sr", "(http://example.org/a_(b)?c=1&d=2).", "( http://example.org/a_(b)?c=1&d=2 ) ."),
        (
            "sr",
            "Na www.primer.rs, primer.com/a ili a.b@primer.me.",
            "Na www.primer.rs , primer.com/a ili a.b@primer.me .",
        ),
        ("sr", "super:))) Idemo :-P <3 -.- (a:b)", "super :))) | Idemo :-P <3 -.- ( a : b )"),
        ("sr", "ma daj! neću. ajde", "ma daj ! | neću . | ajde"),
        ("sr", "Bravo! 😂😂 Idemo", "Bravo ! 😂😂 | Idemo"),
        ("sr", "ja👨\u200d👩\u200d👧 i 🇷🇸 i 👍🏽 i ❤\ufe0f", "ja 👨\u200d👩\u200d👧 i 🇷🇸 i 👍🏽 i ❤\ufe0f"),
        ("sr", "Pəs Müller konјa", "Pəs Müller konјa"),
    ],
)
def test_conventions_and_tweets(lang, text, expected):
    assert cut(text, lang) == expected


PROSE = (
    "Predsednik Vlade Milan Panić posetio je juče Novi Sad i Sremsku Mitrovicu - prvi put od 5. maja - gde je s "
    "direktorom Instituta za ratarstvo Petrom Petrovićem razgovarao o 20 novih pogona. Ministarstvo poljoprivrede "
    "Republike Srbije najavilo je pomoć od 5 mil. EUR, a prof. Ilić iz Matice srpske „Zlatnu knjigu“ Vojvodine."
)


@pytest.mark.parametrize("width", range(28, 140, 3))
def test_wrapped_prose_stays_whole_under_its_heading(width):
    wrapped = textwrap.fill(PROSE, width)
    assert cut(wrapped) == cut(PROSE)
    assert cut(f"Nova ulaganja\n{wrapped}\nMarko Ilić\n{wrapped}") == cut(
        f"Nova ulaganja\n\n{PROSE}\n\nMarko Ilić\n\n{PROSE}"
    )


def test_headlines_on_single_lines_are_sentences():
    lines = [
        "Đoković u finalu turnira posle preokreta protiv Italijana",
        "Vučić sutra otvara novu deonicu puta kod Požege",
        "NATO šalje još vojnika na istok Evrope ove jeseni",
    ]
    assert cut("\n".join(lines)) == " | ".join(lines)


def test_offsets_count_code_points():
    starts, ends, _ = Tokenizer("hbs").cut("Pas spava.\nIvo 😂 radi.")
    assert list(zip(starts, ends, strict=True))[3:6] == [(11, 14), (15, 16), (17, 21)]


def test_text_without_a_sentence_end_gives_bounded_sentences():
    starts, _, sentences = Tokenizer("hbs").cut("12 " * 50_000)
    assert len(starts) == 50_000
    assert max(last - first for first, last in pairwise(sentences)) == MAX_SENTENCE


@pytest.mark.parametrize(
    "unit", ["a", "a-", "a.", "1.", "'", "' ", "'a ", "(", '."', ":", "a@", "http://", "\u0301", ". "]
)
def test_long_repetitions_lose_nothing(unit):
    text = unit * 400_000
    starts, ends, _ = Tokenizer("hbs").cut(text)
    assert (ends - starts).sum() == len(text.replace(" ", ""))


PIECES = [
    *" \n\r.,:-'’\"()@#/_!a1Ž😂\u0301\u200b\x00\u00ad¬\f",
    "a-\n",
    "dr",
    "www",
    "http://",
    "com",
    "itd",
    "1990",
    "U",
]


@settings(max_examples=400)
@given(
    st.text(st.characters(exclude_categories=())) | st.lists(st.sampled_from(PIECES)).map("".join),
    st.sampled_from(list(TOKENIZERS.values())),
)
def test_tokens_are_ordered_and_cover_all_that_is_visible(text, language):
    starts, ends, sentences = Tokenizer(*language).cut(text)
    edges = [0, *(edge for token in zip(starts, ends, strict=True) for edge in token), len(text)]
    assert edges == sorted(edges)
    for index, (start, end) in enumerate(pairwise(edges)):
        piece = fold.unbroken(text[start:end]) if index % 2 else text[start:end]
        categories = {unicodedata.category(character) for character in piece}
        if index % 2:
            assert categories and not categories & {"Zs", "Zl", "Zp", "Cc", "Cs"}
        else:
            assert categories <= {"Zs", "Zl", "Zp", "Cc", "Cs", "Cf", "Cn"}
    assert sentences[0] == 0 and sentences[-1] == len(starts)
    assert all(first < last for first, last in pairwise(sentences))


def test_a_misspelt_section_is_reported_with_its_line():
    with pytest.raises(GrammarError, match=r"tokens\.txt:2: expected"):
        Tokenizer(Language("Mine", "aeiou", token_rules="[abreviations]\nnpr.\n"))


@given(st.lists(st.text("aB5 -.,'\"\n\r:)@\u0301\u200b😀", max_size=12), max_size=5))
def test_texts_cut_together_are_cut_as_if_alone(texts):
    tokenizer = Tokenizer("hbs")
    together, sentences = tokenizer.cut_blocks(texts)
    alone, expected = join_tokens(texts, [tokenizer.cut(text) for text in texts])
    assert [each.tolist() for each in (*together, sentences)] == [each.tolist() for each in (*alone, expected)]
