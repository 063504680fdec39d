"""The decorator that compiles a function over arrays with numba, and keeps its code on disk.

Only this module and `linking` touch numba's private names. If a release of numba changes them, kernels still run: they
are then compiled in every process, or count references.

numba's own cache does not serve. It fails on a damaged file, ignores a folder that it cannot write to, and misses
changes to the kernels and constants of other files. Ours has one checksummed file for each kernel and signature.
"""

import enum
import gc
import hashlib
import inspect
import logging
import os
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from platformdirs import user_cache_path

from hybridtag.core.locks import Rank, guard_forks

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger(__name__)

# Sums may be reordered for SIMD, but infinities keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
_OPTIONS = {"nopython": True, "nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
_IS_CHECKED = numba.version_info.short in {(0, 68)}  # the versions that `linking` was tested with
_compilations = 0

if _IS_CHECKED:
    from hybridtag.core import linking

with suppress(AttributeError):
    guard_forks(numba.core.compiler_lock.global_compiler_lock, Rank.COMPILER)


def kernel(function: Function, allocates: bool = False) -> Function:
    """Compile on first call, and keep the code on disk where a cache folder is writable.

    A kernel allocates nothing, so it runs without reference counts, which would halve the speed of its loops.
    """
    function.__qualname__ += f"_{zlib.crc32(repr(_compiled_in(function)).encode()):x}"
    private = {"no_cfunc_wrapper": True, "_nrt": allocates}
    options = _OPTIONS | {name: private[name] for name in private if _has_option(name)}
    is_linked = _IS_CHECKED and not allocates
    compiled: Any = linking.Kernel(function, {}, options) if is_linked else numba.jit(**options)(function)
    with suppress(AttributeError):
        compiled._cache = _DiskCache(function, is_linked, compiled._cache)
    return cast(Function, compiled)


def allocating_kernel(function: Function) -> Function:
    return kernel(function, allocates=True)


def inlined(function: Function, **options: Any) -> Function:
    """Mark a step of a kernel, which is compiled into its caller, so that handing it named tuples costs nothing.

    It takes its caller's options but for those given, and stays a plain function for Python. Only kernels of its own
    file may use it, since the cache of another file's kernels would miss a change to it.
    """
    options |= {"pipeline_class": linking.PartCompiler} if _IS_CHECKED else {}
    return cast(Function, numba.extending.register_jitable(forceinline=True, error_model="numpy", **options)(function))


def compilations() -> int:
    """How many kernels this process has compiled. Each leaves some memory in use, and the first far more."""
    return _compilations


@cache
def cache_folders() -> list[Path]:
    """Code is read from any of these, and written to the first that takes it."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen).absolute() / "hybridtag"]
    package = Path(inspect.getfile(sys.modules["hybridtag"])).parent
    return [package / "__pycache__" / "kernels", user_cache_path("hybridtag", appauthor=False) / "kernels"]


class _DiskCache:
    """Stands in for a numba dispatcher's cache. Any trouble with a file only means that its kernel is compiled."""

    def __init__(self, function: Callable[..., Any], is_linked: bool, no_cache: Any) -> None:
        self._function, self._is_linked, self._no_cache = function, is_linked, no_cache

    def __getattr__(self, name: str) -> Any:
        return getattr(self._no_cache, name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        global _compilations
        for folder in cache_folders():
            with suppress(Exception):
                stored = (folder / self._file_name(signature, context)).read_bytes()
                if stored[:4] == _checksum(stored[4:]):
                    if self._is_linked:
                        return linking.rebuild(context, pickle.loads(stored[4:]))
                    context.refresh()
                    return numba.core.compiler.CompileResult._rebuild(context, *pickle.loads(stored[4:]))
        _compilations += 1
        if _compilations == 1:
            _announce()
        gc.collect(1)  # what the last compilation left
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            if not result.library.has_dynamic_globals:
                code = numba.core.serialize.dumps(linking.reduce(result) if self._is_linked else result._reduce())
                _store(self._file_name(signature, result.target_context), _checksum(code) + code)

    def _file_name(self, signature: Any, context: Any) -> str:
        function = self._function
        machine = (context.codegen().magic_tuple(), numba.config.BOUNDSCHECK, *_versions())
        key = repr((function.__module__, _source(inspect.getfile(function)), signature, machine))
        return f"{function.__qualname__.split('.')[-1]}-{hashlib.sha256(key.encode()).hexdigest()[:24]}.nbc"


def _store(name: str, content: bytes) -> bool:
    for folder in cache_folders():
        partial = folder / f".{name}.{os.getpid()}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(content)
            partial.replace(folder / name)
            return True
        except OSError:
            with suppress(OSError):
                partial.unlink()
    return False


def _announce() -> None:
    """Say once for each cache why a run is slow. A feature's own few kernels follow later, in a moment."""
    marker = f"announced-{zlib.crc32(repr(_versions()).encode()):x}"
    if any(os.path.exists(folder / marker) for folder in cache_folders()):
        return
    if _store(marker, b""):
        log.info("Compiling kernels for this machine. It takes some seconds, once.")
    else:
        log.info("Compiling kernels. To do it only once, set NUMBA_CACHE_DIR to a writable folder.")


@cache
def _versions() -> tuple[object, ...]:
    own = [_source(str(Path(__file__).with_name(name))) for name in ("kernels.py", "linking.py")]
    return numba.__version__, np.__version__, sys.implementation.cache_tag, *own


def _compiled_in(function: Callable[..., Any]) -> list[object]:
    """What a kernel may take from other files: constants, the fields of tuples, and the kernels that it calls."""
    found: list[object] = []
    for value in function.__globals__.values():
        if isinstance(value, int | float | np.number):
            found.append(value)
        elif isinstance(value, enum.EnumType):
            found.append(list(value))
        elif isinstance(value, type):
            found.append(getattr(value, "_fields", None))
        elif type(value).__module__.startswith(("numba.", "hybridtag.core.linking")) and hasattr(value, "__wrapped__"):
            called = inspect.unwrap(value)
            found.append((called.__qualname__, _source(inspect.getfile(called))))
    return found


def _has_option(name: str) -> bool:
    try:
        return hasattr(numba.core.cpu.CPUTargetOptions, name)
    except AttributeError:
        return False


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


@cache
def _source(path: str) -> bytes:
    return _checksum(Path(path).read_bytes())
