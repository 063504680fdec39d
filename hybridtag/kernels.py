"""The decorator that compiles a function over arrays with numba, and keeps its code on disk."""

import gc
import inspect
import logging
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, NullCache
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered for SIMD, but infinities keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
_LOADS_WITHOUT_COMPILER = numba.version_info.short in {(0, 68)}  # the versions where this was checked


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba sets up its whole compiler before it loads cached code: half a second that only allocation needs."""

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        super().__init__(function)
        self._needs_compiler = allocates or not _LOADS_WITHOUT_COMPILER

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        code = (super().load_overload if self._needs_compiler else self._load_overload)(sig, target_context)
        if code is None:
            _before_compiling("Compiling kernels for this machine. It takes some seconds, once.")
        return code


class _NoCache(NullCache):  # type: ignore[misc]
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _before_compiling("Compiling kernels. To do it only once, set NUMBA_CACHE_DIR to a writable folder.")


@cache
def _announce(message: str) -> None:
    logging.getLogger(__name__).info(message)


def _before_compiling(message: str) -> None:
    _announce(message)
    gc.collect(1)  # what the last compilation left


def has_compiled() -> bool:
    """Whether this process carries numba's compiler."""
    return _announce.cache_info().currsize > 0


def _compiled_in(function: Callable[..., Any]) -> list[object]:
    """numba's cache misses changes to the constants and kernels of other files, so these go into its name."""
    used = list(function.__globals__.values())
    called = [inspect.unwrap(each) for each in used if isinstance(each, Dispatcher | _Intrinsic)]
    sources = [(each.__qualname__, _checksum(each.__code__.co_filename)) for each in called]
    return [*(each for each in used if isinstance(each, int | float | np.number)), *sources]


@cache
def _checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())


def kernel(function: Function, allocates: bool = False) -> Function:
    """Compile on first call, and keep the code on disk where a cache folder is writable.

    A kernel allocates nothing, so it runs without reference counts, which would halve the speed of its loops.
    """
    function.__qualname__ += f"_{zlib.crc32(repr(_compiled_in(function)).encode()):x}"
    options = {
        "nogil": True,
        "fastmath": _FAST_MATH,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
        "_nrt": allocates,
    }
    compiled: Any = numba.njit(**options)(function)
    try:
        compiled._cache = _Cache(function, allocates)
    except RuntimeError:
        compiled._cache = _NoCache()
    return cast(Function, compiled)


def allocating_kernel(function: Function) -> Function:
    return kernel(function, allocates=True)
