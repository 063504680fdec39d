"""Users' own names, compounds and grammar matches, laid over the model's units without retraining."""

from collections.abc import Sequence

import numpy as np

from hybridtag.core.batch import Spans
from hybridtag.core.given import Given
from hybridtag.core.spans import LabelledRun, flat_entities, listed, outside, packed, without_overlaps
from hybridtag.features.segmentation import Observation, name_type
from hybridtag.lexicon.entry import Match
from hybridtag.units.labels import COMPOUND_POS
from hybridtag.units.user_names import UserNames


def apply_user_units(
    entities: Spans, compounds: Spans, observation: Observation, matches: Sequence[Spans], user_names: UserNames
) -> tuple[Spans, Spans]:
    """A user's grammar always has its way. A user's entry does too, unless it lies inside a longer entity."""
    ours = listed(entities)
    fixed = without_overlaps(span for each in matches for span in flat_entities(each))
    hits, names, others = observation.compounds, [], []
    for row in np.flatnonzero((hits.match & (Match.USER | Match.CASE)) == Match.USER).tolist():
        description = user_names.dictionaries.descriptions[hits.description[row]]
        start, end = int(hits.starts[row]), int(hits.ends[row])
        if kind := name_type(description):
            names.append((start, end, kind))
        elif description.pos in COMPOUND_POS:
            others.append((start, end, description.pos))
    names += user_names.find(observation, entities)
    holder = {token: span for span in ours for token in range(span[0], span[1])}

    def is_free(span: LabelledRun) -> bool:
        around = holder.get(span[0])
        return around is None or around[1] < span[1] or around[:2] == span[:2]

    theirs = without_overlaps(filter(is_free, names + others), fixed)
    named = set(names)
    kept = fixed + [span for span in theirs if span in named] + without_overlaps(ours, fixed + theirs)
    phrases = [span for span in theirs if span not in named]
    return packed(kept), packed(phrases + without_overlaps(listed(compounds), kept + phrases))


def apply_markup(entities: Spans, compounds: Spans, given: Given) -> tuple[Spans, Spans]:
    """An editor's names stand, and foreign words are in no other unit. A name without a type keeps the one we found."""
    found = {token: kind for start, end, kind in listed(entities) for token in range(start, end)}
    names = without_overlaps(
        (start, end, kind or found.get(end - 1) or found.get(start) or "MISC") for start, end, kind in given.names
    )
    entities, compounds = outside(entities, given.foreign), outside(compounds, given.foreign)
    return packed(names + without_overlaps(listed(entities), names)), packed(without_overlaps(listed(compounds), names))
