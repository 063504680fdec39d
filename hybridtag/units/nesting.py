"""The tree of spans: the flat entities, with what the grammars found in and around them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Spans
from hybridtag.core.kernels import kernel

# What a label stands for: an entity, a person, structure such as `role`, or `pers`, which is a person with a role.
_ENTITY, _PERSON, _STRUCTURE, _PERS = range(4)
_OUTER, _FLAT, _INNER = range(1, 4)  # Spans with the same tokens nest in this order.


def nest(entities: Spans, compounds: Spans, matches: Sequence[Spans]) -> Spans:
    """The entities with what the grammars add: subtypes, the spans inside them, and structure such as `role`."""
    layers = [entities, *[each for each in matches if len(each.starts)]]
    if len(layers) == 1:
        return entities
    names, numbers, facts = _labels(tuple([tuple(each.names) for each in layers]))
    columns = [(each.starts, each.ends, own[each.labels]) for each, own in zip(layers, numbers, strict=True)]
    spans = np.concatenate(columns, axis=1, dtype=np.int32)
    (ranks, links), room = np.zeros((2, spans.shape[1]), np.int32), np.zeros((4, spans[1].max() + 1), np.int32)
    _rank(spans, len(entities.starts), np.array(compounds[:2], np.int32), facts, room, links, ranks)
    kept = ranks.nonzero()[0]
    starts, ends, labels = spans.take(kept[np.lexsort((ranks[kept], -spans[1, kept], spans[0, kept]))], axis=1)
    return Spans(starts, ends, labels, names)


@lru_cache(1 << 8)
def _labels(layers: tuple[tuple[str, ...], ...]) -> tuple[tuple[str, ...], list[Array], Array]:
    """The layers' labels as one list, and each layer's places in it. Then each label's type and what it stands for."""
    names = tuple(dict.fromkeys(name for layer in layers for name in layer))
    types = [name.partition(".")[0] for name in names]
    sorts = [{"PER": _PERSON, "pers": _PERS}.get(name, _STRUCTURE if name[0].islower() else _ENTITY) for name in names]
    numbers = [np.array([*map(names.index, layer)], np.int32) for layer in layers]
    return names, numbers, np.array([[*map(types.index, types)], sorts], np.int32)


@kernel
def _rank(spans: Array, flat: int, compounds: Array, facts: Array, room: Array, links: Array, ranks: Array) -> None:
    """Give a rank to each span that is kept, and to each entity the label of the first match of its type and tokens.

    `spans` [3, spans] has starts, ends and labels: first of the `flat` entities, and then of the matches, of which an
    earlier one keeps out those that cross it. `compounds` is [2, compounds], and `facts` [2, labels] is from `_labels`.
    `room` [4, tokens + 1], `links` [spans] and `ranks` [spans] start as zeros. The first two count spans from 1.
    """
    starts, ends, labels, types, sorts = spans[0], spans[1], spans[2], facts[0], facts[1]
    # For each token: its entity, and the last kept match that starts there, which links to the one before it.
    # For the gap before each token: the earliest end and the latest start of what lies around it.
    holder, latest, first_end, last_start = room[0], room[1], room[2], room[3]
    for unit in range(compounds.shape[1]):
        for gap in range(compounds[0, unit] + 1, min(compounds[1, unit], len(holder))):
            first_end[gap], last_start[gap] = compounds[1, unit], compounds[0, unit]
    for span in range(len(starts)):
        start, end, label = starts[span], ends[span], labels[span]
        if span < flat:
            ranks[span] = _FLAT
            for token in range(start, end):
                holder[token] = span + 1
        else:
            entity = holder[start] - 1
            is_inside = entity >= 0 and end <= ends[entity]
            is_whole = is_inside and starts[entity] == start and ends[entity] == end
            if is_whole and types[label] == types[labels[entity]]:
                if not links[entity]:
                    labels[entity], links[entity] = label, span + 1
                continue
            is_wanted = sorts[label] == _STRUCTURE or (sorts[label] < _STRUCTURE and is_inside and not is_whole)
            for token in range(start, end if sorts[label] == _PERS else start):
                is_wanted |= holder[token] > 0 and sorts[types[labels[holder[token] - 1]]] == _PERSON
            same = latest[start]
            while same and (ends[same - 1] != end or labels[same - 1] != label):
                same = links[same - 1]
            if not is_wanted or same or 0 < first_end[start] < end or last_start[end] > start:
                continue
            is_name_part = is_whole and sorts[label] != _PERS and sorts[types[labels[entity]]] == _PERSON
            ranks[span] = _INNER if is_name_part or (is_inside and not is_whole) else _OUTER
            latest[start], links[span] = span + 1, latest[start]
        for gap in range(start + 1, end):
            first_end[gap], last_start[gap] = min(first_end[gap] or end, end), max(last_start[gap], start)
