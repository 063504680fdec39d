"""The outputs of value grammars (docs/values.md): from those on one path to a time or an amount in standard form."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Context, Decimal, Inexact, InvalidOperation, localcontext

from hybridtag.grammar.symbols import Place

Output = tuple[str, str]  # one word of `{=...}`, and the piece of text that was read before it

_CALENDAR, _CLOCK = ("year", "month", "day"), ("hour", "minute", "second")
_FIELDS = (*_CALENDAR, *_CLOCK, "century", "decade")
_DURATIONS = ("years", "months", "weeks", "days", "hours", "minutes", "seconds")
_SMALLER = {"years": ("months", 12), "hours": ("minutes", 60), "minutes": ("seconds", 60)}
_DAY_PARTS = {
    "morning": range(12),
    "afternoon": range(12, 20),
    "evening": range(17, 24),
    "night": (21, 22, 23, 0, 1, 2, 3, 4, 5),
}
_DIGITS = ("digits", "thousands", "decimals")
_KEYWORDS = {*_FIELDS, *_DURATIONS, *_DAY_PARTS, *_DIGITS, "half", "plus", "minus", "to", "and"}
_WORD = re.compile(r"'[^']+'|\S+")
_CONSTANT = re.compile(r"'[^']+'|\*?[0-9]+(\.[0-9]+)?")
_EXACT = Context(prec=40, traps=[Inexact, InvalidOperation])  # a longer number has no value, not a rounded one
_LEAP_YEAR = 2000


def output_words(text: str) -> list[str]:
    return _WORD.findall(text)


def check_output(text: str, place: Place) -> None:
    for word in output_words(text):
        if word not in _KEYWORDS and not _CONSTANT.fullmatch(word):
            raise place.error(f"{word} is no output: write a number, a 'text' in quotes, or a word of docs/values.md")


def value_of(outputs: Iterable[Output]) -> str | None:
    """None if the outputs make no sense together, as for 31 April or a range that runs backwards."""
    ends, is_pair = [_Quantity()], False
    try:
        with localcontext(_EXACT):
            for word, piece in outputs:
                if word in ("to", "and"):
                    ends.append(_Quantity())
                    is_pair = word == "and"
                else:
                    ends[-1].take(word, piece)
            _need(len(ends) <= 2)
            if ends[-1].duration:
                return _durations(ends)
            return _time(ends, is_pair) if ends[-1].time else _amount(ends)
    except (ValueError, ArithmeticError):
        return None


def _need(condition: object) -> None:
    if not condition:
        raise ValueError


@dataclass
class _Quantity:
    """A value, or one end of a range, as far as it has been read."""

    # The number being read. For `dva miliona trista` they are [(2000000, 1000000)] and 300.
    scaled: list[tuple[Decimal, Decimal]] = field(default_factory=list)
    group: Decimal | None = None
    earlier: Decimal = Decimal(0)  # what stood before `plus`
    sign: int = 1
    text: str = ""
    time: dict[str, int] = field(default_factory=dict)
    duration: dict[str, Decimal] = field(default_factory=dict)

    @property
    def has_number(self) -> bool:
        return self.group is not None or bool(self.scaled)

    def take(self, word: str, piece: str) -> None:
        if word[0] == "'":
            self.text += word[1:-1]
        elif word[0].isdigit():
            self._add(Decimal(word))
        elif word[0] == "*":
            self._multiply(Decimal(word[1:]))
        elif word in _DIGITS:
            _need(piece.isdecimal())
            if word == "thousands" and self.group:
                self.group *= 1000
            self._add(Decimal(f"0.{piece}" if word == "decimals" else piece))
        elif word in _FIELDS:
            number = self.number()
            _need(number == int(number) and word not in self.time)
            self.time[word] = int(number)
        elif word in _DURATIONS:
            _need(word not in self.duration)
            self.duration[word] = self.number()
        elif word in _DAY_PARTS:
            _need("hour" in self.time)
            hour = self.time["hour"]
            self.time["hour"] = min(each for each in (hour, hour + 12) if each in _DAY_PARTS[word])
        elif word == "half":
            self._add_half()
        elif word == "plus":
            self.earlier = self.number()
        else:
            self.sign = -1

    def number(self) -> Decimal:
        """The number that has been read. The next one starts afresh."""
        _need(self.has_number and not (self.scaled and self.group and self.group >= self.scaled[-1][1]))
        total = self.sign * (self.earlier + sum(part for part, _ in self.scaled) + (self.group or 0))
        self.scaled, self.group, self.earlier, self.sign = [], None, Decimal(0), 1
        return total

    def _add(self, number: Decimal) -> None:
        self.group = number + (self.group or 0)

    def _multiply(self, scale: Decimal) -> None:
        """A scale takes all that is smaller before it: `dve hiljade trista miliona`, but `milion trista hiljada`."""
        if not self.has_number or (self.group is None and self.scaled[-1][1] > scale):
            self.group = Decimal(1)
        count = self.group or Decimal(0)
        while self.scaled and self.scaled[-1][1] < scale:
            count += self.scaled.pop()[0]
        _need(not self.scaled or count * scale < self.scaled[-1][1])
        self.scaled, self.group = [*self.scaled, (count * scale, scale)], None

    def _add_half(self) -> None:
        """Half of what came last: `dva i po`, `milion i po`, `dve godine i po`."""
        if self.group is None and self.scaled:
            part, scale = self.scaled.pop()
            self.scaled.append((part + scale / 2, scale))
        elif self.group is None and self.duration:
            self.duration[next(reversed(self.duration))] += Decimal("0.5")
        else:
            self._add(Decimal("0.5"))


def _plain(number: Decimal) -> str:
    return f"{number.normalize() + 0:f}"


def _amount(ends: list[_Quantity]) -> str | None:
    first, last = ends[0], ends[-1]
    if not last.has_number:
        return last.text if len(ends) == 1 and last.text else None
    _need(first.text in ("", last.text) and not first.time and not first.duration)
    scale = last.scaled[0][1] if last.scaled and not first.scaled else 1
    numbers = [end.number() for end in ends]
    if len(ends) == 2:
        # `2 do 3 miliona` shares its scale, and `500.000 do 2 miliona` does not. `800 do 1,2 miliona` is unclear.
        if numbers[0] * scale < numbers[1]:
            numbers[0] *= scale
        _need(numbers[0] < numbers[1] and (scale == 1 or numbers[0] * 1000 >= scale))
    return f"{'/'.join(map(_plain, numbers))} {last.text}".rstrip()


def _durations(ends: list[_Quantity]) -> str:
    """The start of a range may leave its unit to the end: `tri do pet godina`."""
    first, last = ends[0], ends[-1]
    if not first.duration:
        ((unit, most),) = last.duration.items()
        first.duration[unit] = first.number()
        _need(first.duration[unit] < most)
    return "/".join(_duration(end.duration) for end in ends)


def _duration(parts: dict[str, Decimal]) -> str:
    for unit, (smaller, count) in _SMALLER.items():
        if (rest := parts.get(unit, Decimal(0)) % 1 * count) and rest % 1 == 0:
            parts[unit] -= parts[unit] % 1
            parts[smaller] = parts.get(smaller, 0) + rest
    parts = {unit: number for unit, number in parts.items() if number} or parts
    if "weeks" in parts and len(parts) > 1:  # ISO 8601 has weeks only by themselves
        parts["days"] = parts.get("days", 0) + 7 * parts.pop("weeks")
    units = [unit for unit in _DURATIONS if unit in parts]
    _need(min(parts.values()) >= 0 and not any(parts[unit] % 1 for unit in units[:-1]))
    days, clock = (
        "".join(_plain(parts[unit]) + unit[0].upper() for unit in units if unit in half)
        for half in (_DURATIONS[:4], _DURATIONS[4:])
    )
    return f"P{days}T{clock}".removesuffix("T")


def _time(ends: list[_Quantity], is_pair: bool) -> str:
    first, last = ends[0].time, ends[-1].time
    _need(first and not any(end.has_number for end in ends))
    if first.keys() & {"century", "decade"}:
        _need(first.keys() == last.keys())
        (start, early_end), (late_start, end) = _years(first), _years(last)
        _need(0 < start <= late_start and end <= 9999 and (not is_pair or late_start == early_end + 1))
        return f"{start:04}/{end:04}"
    if len(ends) == 1:
        return _point(first)
    if last.get("year", 100) < 100 <= first.get("year", 0):  # 1941-45, 1999/00
        last["year"] = first["year"] + (last["year"] - first["year"]) % 100
        _need(last["year"] // 100 == first["year"] // 100 or last["year"] - first["year"] < 10)
    # The start takes the larger fields that it lacks from the end: `5. do 7. maja 2019`.
    order = (*_CALENDAR, *_CLOCK)
    own = min(map(order.index, first))
    first = {name: last[name] for name in order[:own] if name in last} | first
    since, until = _point(first), _point(last)
    _need(first.keys() & _CALENDAR == last.keys() & _CALENDAR and since != until)
    # Without a year, a period may run over the New Year or over midnight.
    _need(since < until or ("year" not in first and order[own] != "day"))
    if is_pair:
        *larger, smallest = (name for name in order if name in first)
        _need(last.get(smallest) == first[smallest] + 1 and all(first[name] == last.get(name) for name in larger))
    return f"{since}/{until}"


def _years(fields: dict[str, int]) -> tuple[int, int]:
    """The first and last year of a century or a decade."""
    _need(fields.keys() <= {"century", "decade"})
    start = 100 * (fields.get("century", 1) - 1)
    if "decade" not in fields:
        return start + 1, start + 100
    _need(fields["decade"] % 10 == 0 and ("century" in fields) == (fields["decade"] < 100))
    return start + fields["decade"], start + fields["decade"] + 9


def _point(fields: dict[str, int]) -> str:
    year, month, day, hour, minute, second = map(fields.get, (*_CALENDAR, *_CLOCK))
    date(fields.get("year", _LEAP_YEAR), fields.get("month", 1), fields.get("day", 1))  # raises if there is none such
    _need(day is None or month)
    text = f"{year:04}" if year else "-" if month else ""
    text += "".join(f"-{part:02}" for part in (month, day) if part)
    if hour is None:
        _need(minute is None and second is None)
        return text
    clock = (hour, minute or 0, second or 0)
    _need((day or not text) and min(clock) >= 0 and clock <= (24, 0, 0) and max(clock) < 60)
    return text + "T" + ":".join(f"{part:02}" for part in clock[: 2 if second is None else 3])
