"""The steps that follow the features. Each reads some layers of a batch's `Annotation`, and adds others.

Tagging runs a list of stages, and training runs the same ones.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Confidence, Spans, Trees
from hybridtag.core.given import Given
from hybridtag.crf.lattice import Lattice, Transitions
from hybridtag.errors import HybridtagError
from hybridtag.features.segmentation import Observation

if TYPE_CHECKING:
    from hybridtag.names.watch_list import Watched
    from hybridtag.neural import NetworkScores

_NO_SPANS, _NOTHING_GIVEN, _NO_TOKENS = Spans.empty(), Given(), np.zeros(0, np.int32)


@dataclass(eq=False)
class Annotation:
    """One batch on its way through the stages. Every field but the first three is a layer that some stage adds."""

    observation: Observation
    given: Given = _NOTHING_GIVEN
    blocks: Array = field(default_factory=lambda: _NO_TOKENS)  # int32 [blocks + 1] token bounds
    # These layers may stay empty.
    network_scores: "NetworkScores | None" = None
    entities: Spans = _NO_SPANS
    compounds: Spans = _NO_SPANS
    main_verbs: Array = field(default_factory=lambda: _NO_TOKENS)  # tokens that are VERB despite an auxiliary's tag
    watched: "Mapping[tuple[int, int], Watched]" = field(default_factory=dict)  # the entities from a watch-list
    confidence: Confidence | None = None
    trees: Trees | None = None
    # These exist only once a stage has added them.
    lattice: Lattice = field(init=False)  # each token's candidate tags, with their scores
    transitions: Transitions = field(init=False)  # the scores between those tags
    path: Array = field(init=False)  # int32 [tokens] the chosen candidates
    tags: Array = field(init=False)  # int32 [tokens] indices into the model's tags
    words: Array = field(init=False)  # int32 [tokens] rows of `Words`, which hold the lemmas


class Stage(Protocol):
    @property
    def needs(self) -> tuple[str, ...]:
        """The layers that earlier stages must have added."""

    @property
    def adds(self) -> tuple[str, ...]:
        """The layers that it sets or changes."""

    def __call__(self, annotation: Annotation) -> None: ...


class Stages:
    """A list of stages whose order has been checked."""

    def __init__(self, stages: Iterable[Stage], known: Iterable[str] = ()) -> None:
        """`known` names the layers that the annotation will already have."""
        self._stages, layers = list(stages), set(known)
        for stage in self._stages:
            if missing := [layer for layer in stage.needs if layer not in layers]:
                name = type(stage).__name__
                raise HybridtagError(f"the stage {name} needs '{missing[0]}': put a stage that adds it before")
            layers.update(stage.adds)

    def __call__(self, annotation: Annotation) -> Annotation:
        for stage in self._stages:
            stage(annotation)
        return annotation
