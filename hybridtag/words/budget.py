"""How much memory the caches of analysed words may take. Emptying them changes no result, only the speed."""

from collections.abc import Iterable
from typing import Protocol

from hybridtag.core.kernels import compilations

_MAX_TYPES, _MAX_BYTES = 320_000, 180 << 20
_MIN_GROWTH = 30 << 20  # since the first batch after they were emptied, however little room is left
# What else takes a share of those bytes.
_COMPILER_BYTES, _KERNEL_BYTES, _NETWORK_BYTES, _FURTHER_MODEL_BYTES = 55 << 20, 3 << 20, 30 << 20, 45 << 20
_TOKEN_BYTES = 1000  # kept free for each token of the coming batch, as much again for confidence, and twice for trees
_CHECK_EVERY = 2_000  # tokens


class Cache(Protocol):
    @property
    def nbytes(self) -> int: ...


class MemoryBudget:
    def __init__(self, has_network: bool, has_confidence: bool, has_trees: bool = False) -> None:
        self.models = 1  # that divide the memory between them
        self._room = _MAX_BYTES - _NETWORK_BYTES * has_network
        self._token_bytes = _TOKEN_BYTES * (1 + has_confidence + 2 * has_trees)
        self._unchecked, self._fresh_bytes = 0, 0

    def is_spent(self, types: int, caches: Iterable[Cache], tokens: int) -> bool:
        """Whether caches with so many word types must be emptied before a batch of so many tokens."""
        self._unchecked += tokens
        if types <= _MAX_TYPES and self._unchecked <= _CHECK_EVERY:
            return False
        self._unchecked = 0
        compiler = _COMPILER_BYTES + _KERNEL_BYTES * compilations() if compilations() else 0
        room = self._room - compiler - _FURTHER_MODEL_BYTES * (self.models - 1)
        held = sum(each.nbytes for each in caches)
        self._fresh_bytes = self._fresh_bytes or held
        fits = held + tokens * self._token_bytes <= room // self.models or held <= self._fresh_bytes + _MIN_GROWTH
        if fits and types <= _MAX_TYPES:
            return False
        self._fresh_bytes = 0
        return True
