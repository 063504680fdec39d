"""Training with CRFsuite, and reading its model into our weights."""

import ctypes
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from io import StringIO
from pathlib import Path

import numpy as np
import pycrfsuite

from hybridtag.core.arrays import Array
from hybridtag.crf.lattice import Transitions
from hybridtag.crf.weights import Weights
from hybridtag.errors import InputError, OutputError

Sequences = Iterable[tuple[Array, Array]]  # per sentence: row numbers [tokens, templates] or -1, and labels [tokens]

_DUMPED_TABLES = re.compile(r"TRANSITIONS = \{([^}]*)\}\s*STATE_FEATURES = \{([^}]*)\}")
_DUMPED_ROW = re.compile(r"\) (\d+) --> (\d+): (\S+)")
_WEIGHT = np.dtype([("source", np.int64), ("target", np.int64), ("weight", np.float64)])


def items(features: Array) -> list[list[str]]:
    """CRFsuite gets numbers for names, because it cuts a name at NUL and cannot dump one with a newline."""
    return [[str(row) for row in token if row >= 0] for token in features.tolist()]


def train_file(sequences: Sequences, algorithm: str, options: Mapping[str, object], *paths: Path) -> None:
    """Train into each path, with another order of the sentences."""
    try:
        trainer = pycrfsuite.Trainer(algorithm, dict(options), verbose=False)
    except ValueError as error:
        raise InputError(f"CRFsuite refuses the algorithm '{algorithm}' or its options: {error}") from error
    count = 0
    for features, labels in sequences:
        trainer.append(items(features), list(map(str, labels.tolist())))
        count += 1
    if not count:
        raise InputError("there are no sentences to train on")
    for seed, path in enumerate(paths, 1):
        # CRFsuite's online trainers shuffle with C's rand(), whose state an earlier training has moved on.
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).srand(seed)
        trainer.train(str(path))
        # CRFsuite reports success whatever it wrote, and crashes on a short file. Its header holds the size.
        data = path.read_bytes() if path.exists() else b""
        if len(data) < 48 or int.from_bytes(data[4:8], "little") != len(data):
            raise OutputError("CRFsuite could not write its model: is the disk full?", path)


def read_file(path: Path, labels: list[str], templates: list[str], keys: Array) -> Weights:
    transitions, states = _dumped_weights(path)
    used, places = np.unique(states["source"], return_inverse=True)
    rows = np.zeros((len(used), len(labels)), np.float32)
    rows[places, states["target"]] = states["weight"]
    matrix = np.zeros((len(labels) + 1, len(labels) + 1), np.float32)
    matrix[transitions["source"], transitions["target"]] = transitions["weight"]
    return Weights(labels, templates, keys[used], rows, Transitions(matrix, 1.0))


def _dumped_weights(path: Path) -> tuple[Array, Array]:
    """The weights of transitions and of state features. `Tagger.info` parses the same dump several times slower."""
    dump, tagger = path.with_suffix(".dump"), pycrfsuite.Tagger()
    with tagger.open(str(path)):
        tagger.dump(str(dump))
    tables = _DUMPED_TABLES.search(dump.read_text("ascii"))
    dump.unlink()
    if not tables:
        raise OutputError("CRFsuite could not write its weights: is the disk full?", dump)
    transitions, states = (np.fromregex(StringIO(table), _DUMPED_ROW, _WEIGHT) for table in tables.groups())
    return transitions, states


def train(
    sequences: Sequences,
    algorithm: str,
    options: Mapping[str, object],
    labels: list[str],
    templates: list[str],
    keys: Array,
    runs: int = 1,
) -> Weights:
    """The mean of several runs, since an online trainer ends wherever its last sentences pushed it."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{run}.crfsuite") for run in range(max(runs, 1))]
        train_file(sequences, algorithm, options, *paths)
        models = [read_file(path, labels, templates, keys) for path in paths]
    used = np.unique(np.concatenate([model.keys for model in models]))
    rows = np.zeros((len(used), len(labels)), np.float32)
    for model in models:
        rows[used.searchsorted(model.keys)] += model.rows / len(models)
    matrix = np.mean([model.transitions.matrix for model in models], axis=0)
    return Weights(labels, templates, used, rows, Transitions(matrix, 1.0))
