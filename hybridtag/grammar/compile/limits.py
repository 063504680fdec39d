"""The limits that both notations share."""

from hybridtag.grammar.symbols import Place

MAX_REPEAT = 100
MAX_DEPTH = 60  # of subgraphs or rules that call each other


def check_repeat(least: int, most: int | None, place: Place) -> None:
    if not max(least, 1) <= (MAX_REPEAT if most is None else most) <= MAX_REPEAT:
        raise place.error(f"a repetition needs a range from low to high, between 0 and {MAX_REPEAT}")
