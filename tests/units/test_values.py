"""The values of times and amounts, and addresses, with the bundled models and with a user's grammar."""

import runpy
import sys
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hybridtag
from hybridtag.core.resources import GRAMMARS
from hybridtag.errors import GrammarError

EXAMPLES = Path(__file__).parents[2] / "examples"
# Each text has one time or amount, in brackets.
VALUES = [
    ("sr", "Platio je [dva i po miliona evra].", "2500000 EUR"),
    ("sr", "Platio je [2,5 mil. EUR] unapred.", "2500000 EUR"),
    ("sr", "Platio je [milion i po dolara].", "1500000 USD"),
    ("sr", "Платио је [35.000,00 динара].", "35000 RSD"),
    ("sr", "Platio je [dvadeset i pet hiljada trista dinara].", "25300 RSD"),
    ("sr", "Platio je [5 evra i 20 centi].", "5.2 EUR"),
    ("sr", "Kazna je [12.500,00 dinara (slovima: dvanaesthiljadapetsto dinara)].", "12500 RSD"),
    ("sr", "Kazna je [5.000 (šest hiljada) dinara].", None),
    ("sr", "Košta [10,000 dolara].", None),
    ("sr", "Košta [nekoliko miliona evra].", None),
    ("sr", "Košta [500 kruna].", None),
    ("sr", "Košta od [2 do 3 miliona evra].", "2000000/3000000 EUR"),
    ("sr", "Košta od [800 do 1,2 miliona evra].", None),
    ("sr", "Rast je između [5 i 10 odsto].", "5/10 %"),
    ("sr", "Biće [-5 °C] u gradu.", "-5 °C"),
    ("sr", "Ima [64 GB] memorije.", "64 GB"),
    ("sr", "Stan ima [120 kvadratnih metara].", "120 m2"),
    ("sr", "Važi od [5. maja 2024. godine].", "2024-05-05"),
    ("sr", "Slavi se [prvog maja].", "--05-01"),
    ("sr", "Važi od [31. aprila 2020. godine].", None),
    ("sr", "Важи од [5. до 7. маја 2019. године].", "2019-05-05/2019-05-07"),
    ("sr", "Rat je trajao [1941-45. godine].", "1941/1945"),
    ("sr", "To je crkva iz [XIX veka].", "1801/1900"),
    ("sr", "To je hram iz [5. veka pre nove ere].", None),
    ("sr", "Stiže u [osam sati uveče].", "T20:00"),
    ("sr", "Stiže u [15 sati].", "T15:00"),
    ("sr", "Stiže u roku od [15 sati].", "PT15H"),
    ("sr", "Stiže oko [dva sata].", None),
    ("sr", "Let traje [dva sata i 30 minuta].", "PT2H30M"),
    ("sr", "Traje [godinu i po dana].", "P1Y6M"),
    ("sr", "Rok je [pet radnih dana].", None),
    ("hr", "Kazna je zatvor od [jedne do osam godina].", "P1Y/P8Y"),
    ("hr", "Došao je [15. studenoga 2023.] u grad.", "2023-11-15"),
    ("hr", "Stoji [dvije tisuće kuna].", "2000 HRK"),
    ("hr", "Radi od [10 do 18 sati].", "T10:00/T18:00"),
    ("sl", "Ima [petindvajset odstotkov].", "25 %"),
    ("sl", "Stane [43,3 milijarde evrov].", "43300000000 EUR"),
    ("sl", "Stane [več tisoč evrov].", None),
    ("sl", "Pride ob [8. uri zvečer].", "T20:00"),
    ("sl", "Bilo je [13. marca 1930].", "1930-03-13"),
]
ADDRESSES = [
    ("sr", "Živi na adresi [Bulevar oslobođenja br. 45/3] već dugo."),
    ("sr", "[Ulica kralja Petra 12a] je blizu."),
    ("sr", "Седиште је у [ул. цара Душана бб] одавно."),
    ("hr", "Ured je na adresi [Savska cesta 25]."),
    ("sl", "[Slovenska cesta 5] je blizu."),
]
tagger = cache(lambda lang: hybridtag.load(lang))


def cut(marked):
    return marked.replace("[", "").replace("]", ""), marked[marked.index("[") + 1 : marked.index("]")]


def measures(doc):
    return [(each.text, each.value) for each in doc.entities if each.type in ("TIME", "AMOUNT")]


@pytest.mark.parametrize(("lang", "marked", "value"), VALUES)
def test_a_time_or_amount_has_the_value_that_its_text_settles(lang, marked, value):
    text, span = cut(marked)
    assert measures(tagger(lang)(text)) == [(span, value)]


@given(st.integers(1, 31), st.integers(1, 12), st.integers(1900, 2099))
def test_only_dates_of_the_calendar_have_a_value(day, month, year):
    try:
        expected = date(year, month, day).isoformat()
    except ValueError:
        expected = None
    assert [value for _, value in measures(tagger("sr")(f"Važi od {day}.{month}.{year}. godine."))] == [expected]


@given(st.integers(1, 10**14))
def test_a_sum_in_digits_keeps_every_digit(cents):
    written = f"{cents // 100:,}".replace(",", ".") + f",{cents % 100:02}"
    ((_, value),) = measures(tagger("sr")(f"Duguje {written} dinara."))
    assert Decimal(value.removesuffix(" RSD")) * 100 == cents


@pytest.mark.parametrize(("lang", "marked"), ADDRESSES)
def test_an_address_is_one_place(lang, marked):
    text, span = cut(marked)
    assert [(each.text, each.type) for each in tagger(lang)(text).entities] == [(span, "LOC")]


def test_a_users_grammar_gives_values(tmp_path):
    pytest.importorskip("pynini")
    path = tmp_path / "doses.grammar"
    path.write_text(
        f'include "{(GRAMMARS / "hbs" / "numbers.grammar").as_posix()}"\n'
        "dose = :number_value (tableta | tablete) {='tbl'}\n"
        "stage doses = [DOSE :dose]\n"
        "value amounts = [DOSE :dose]\n",
        "utf-8",
    )
    doc = hybridtag.load("sr", grammars=path)("Popio je dve i po tablete za 300 dinara.")
    assert [(each.type, each.value) for each in doc.entities] == [("DOSE", "2.5 tbl"), ("AMOUNT", "300 RSD")]


def test_an_unknown_output_is_an_error_at_its_line(tmp_path):
    pytest.importorskip("pynini")
    path = tmp_path / "wrong.grammar"
    path.write_text("stage a = [A x]\nvalue b = [A x {=yaer}]\n", "utf-8")
    with pytest.raises(GrammarError, match=r"2.*yaer is no output"):
        hybridtag.load("sr", grammars=path)


def test_the_contract_example(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["contract.py", str(EXAMPLES / "contract.txt")])
    runpy.run_path(str(EXAMPLES / "contract.py"))
    rows = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert [row[0] for row in rows[:3]] == ["2024-05-05", "2024-05-20", "2024-06-01"]
    assert rows[3:] == [["EUR", "21000"], ["RSD", "2535000"]]
