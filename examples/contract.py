"""The dates and sums of a contract: python examples/contract.py examples/contract.txt (which is model-written)."""

import re
import sys
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

import hybridtag

doc = hybridtag.load("sr")(Path(sys.argv[1]).read_text("utf-8"))

dates: list[tuple[str, str]] = []
totals: dict[str, Decimal] = defaultdict(Decimal)
for entity in doc.entities:
    value = entity.value or ""
    if entity.type == "TIME" and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        dates.append((value, entity.text))
    elif entity.type == "AMOUNT" and (money := re.fullmatch(r"([\d.]+) ([A-Z]{3})", value)):
        totals[money[2]] += Decimal(money[1])

for date, text in sorted(dates):
    print(date, text, sep="\t")
for currency, total in sorted(totals.items()):
    print(currency, total, sep="\t")
