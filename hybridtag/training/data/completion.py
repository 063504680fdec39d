"""Filling in the layers that a corpus lacks, so that no gap is learned as `O`. Gold labels always win."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Spans, Tag
from hybridtag.core.spans import LabelledRun, flat_entities, listed, packed, without_overlaps
from hybridtag.features.segmentation import name_type
from hybridtag.formats.corpus import Sentence
from hybridtag.lexicon.entry import Description, Match
from hybridtag.stages import Annotation
from hybridtag.stages.units import UnitFeatures
from hybridtag.training.data.corpora import UNKNOWN
from hybridtag.training.data.folds import Fold
from hybridtag.units.labels import COMPOUND_POS, MEASURES


def complete_tags(fold: Fold, predicted: Array, tags: Sequence[Tag]) -> None:
    for sentence, start in _originals(fold):
        gaps = sentence.msds.count(UNKNOWN)
        for index, msd in enumerate(sentence.msds):
            if msd == UNKNOWN:
                sentence.msds[index] = tags[predicted[start + index]].msd
                sentence.automatic.add("tags" if gaps == len(sentence) else "some tags")


def complete_entities(fold: Fold, predicted: Spans) -> None:
    spans = by_sentence(fold, listed(predicted))
    for sentence, start in _originals(fold):
        if sentence.entities is None:
            sentence.entities = without_overlaps(spans.get(start, []), sentence.compounds or [])
            sentence.automatic.add("entities")


def complete_from_lexicon(fold: Fold) -> None:
    """Times and amounts from the grammars; compounds from the dictionaries, where the tags bear them out.

    The fold must have been observed with the whole lexicon, and its entity layer must be complete.
    """
    matches = [span for each in fold.observation.matches for span in flat_entities(each) if span[2] in MEASURES]
    measures = by_sentence(fold, matches)
    hits, descriptions = fold.observation.compounds, fold.types.analyser.dictionaries.descriptions
    msds = [msd for sentence in fold.sentences for msd in sentence.msds]
    rows = zip(hits.starts.tolist(), hits.ends.tolist(), hits.description.tolist(), hits.match.tolist(), strict=True)
    borne_out = [
        (start, end, descriptions[number].pos)
        for start, end, number, match in rows
        if not match & Match.CASE and _is_compound(descriptions[number], msds[start:end])
    ]
    compounds = by_sentence(fold, borne_out)
    for sentence, start in _originals(fold):
        if sentence.entities is None:
            continue
        added = without_overlaps(measures.get(start, []), sentence.entities + (sentence.compounds or []))
        if added:
            sentence.entities = sorted(sentence.entities + added)
            sentence.automatic.add("measures")
        if sentence.compounds is None:
            sentence.compounds = without_overlaps(compounds.get(start, []), sentence.entities)
            sentence.automatic.add("compounds")


def add_unit_features(fold: Fold, strategy: str) -> None:
    """Let the tags' CRF learn with the annotated units where it will see the decoded ones."""
    if strategy != "pos-seg":
        units = Annotation(
            fold.observation, entities=annotated(fold, "entities"), compounds=annotated(fold, "compounds")
        )
        UnitFeatures(strategy == "seg-pos")(units)


def annotated(fold: Fold, layer: str) -> Spans:
    """The sentences' `entities` or `compounds`, over the fold's tokens."""
    pairs = zip(fold.sentences, fold.observation.sentences.tolist(), strict=False)
    return packed((at + start, at + end, kind) for each, at in pairs for start, end, kind in getattr(each, layer) or ())


def _is_compound(description: Description, msds: Sequence[str]) -> bool:
    """A nominal compound needs a noun in one of its cases: in `dobro delo`, `dobro` may be an adverb."""
    if description.pos not in COMPOUND_POS or name_type(description):
        return False
    if description.pos != "N" or UNKNOWN in msds or not description.msds:
        return True
    cases = {msd[4:5] for msd in description.msds}
    return msds[0][0] in "NAMPXY" and any(msd[0] in "XY" or (msd[0] == "N" and msd[4] in cases) for msd in msds)


def _originals(fold: Fold) -> Iterator[tuple[Sentence, int]]:
    """Each sentence that is no copy, with its first token."""
    is_copy = np.repeat([each.is_copy for each in fold.passages], [len(each.sentences) for each in fold.passages])
    for sentence, start, skip in zip(fold.sentences, fold.observation.sentences.tolist(), is_copy, strict=False):
        if not skip:
            yield sentence, start


def by_sentence(fold: Fold, spans: Iterable[LabelledRun]) -> dict[int, list[LabelledRun]]:
    """Spans counted from their sentence's start, by that start."""
    edges = fold.observation.sentences.tolist()
    grouped: dict[int, list[LabelledRun]] = {}
    for start, end, kind in spans:
        first = edges[bisect_right(edges, start) - 1]
        grouped.setdefault(first, []).append((start - first, end - first, kind))
    return grouped
