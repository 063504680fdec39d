"""The tree of spans: the flat entities, with what the grammars found in and around them."""

from collections.abc import Sequence

from hybridtag.core.batch import Spans
from hybridtag.core.spans import LabelledRun, listed, packed


def nest(entities: Spans, compounds: Spans, matches: Sequence[Spans]) -> Spans:
    """The entities with what the grammars add: subtypes, the spans inside them, and structure such as `role`."""
    flat, found = listed(entities), [span for each in matches for span in listed(each)]
    subtypes = {(start, end, name.split(".")[0]): name for start, end, name in reversed(found)}
    holder = {token: span for span in flat for token in range(span[0], span[1])}
    # Each gap between tokens that lies inside a unit, with the units' and the accepted spans' extents there.
    around: dict[int, list[LabelledRun]] = {}
    for span in flat + listed(compounds):
        for gap in range(span[0] + 1, span[1]):
            around[gap] = [span]
    outer, inner, done = list[LabelledRun](), list[LabelledRun](), set(flat)
    for span in found:
        start, end, name = span
        entity = holder.get(start)
        is_inside = entity is not None and end <= entity[1] and (start, end) != entity[:2]
        if name[0].islower():
            wanted = name != "pers" or any(holder.get(token, span)[2] == "PER" for token in range(start, end))
        else:
            wanted = is_inside
        if wanted and span not in done and not _crosses(start, end, around):
            done.add(span)
            is_name_part = entity is not None and (start, end) == entity[:2] and name != "pers" and entity[2] == "PER"
            (inner if is_inside or is_name_part else outer).append(span)
            for gap in range(start + 1, end):
                around.setdefault(gap, []).append(span)
    return packed(outer + [(span[0], span[1], subtypes.get(span, span[2])) for span in flat] + inner)


def _crosses(start: int, end: int, around: dict[int, list[LabelledRun]]) -> bool:
    return any(each[1] < end for each in around.get(start, ())) or any(each[0] > start for each in around.get(end, ()))
