import os
import subprocess
import sys

import pytest

INNER = "from hybridtag.core.kernels import kernel\nFACTOR = {}\n@kernel\ndef inner(x):\n    return x + {}\n"
OUTER = """from hybridtag.core.kernels import kernel
from inner import FACTOR, inner
@kernel
def outer(x):
    return inner(x) * FACTOR
print(outer(1))
"""


def test_a_cached_kernel_follows_the_kernels_and_constants_of_other_files(tmp_path):
    (tmp_path / "outer.py").write_text(OUTER)
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for factor, step in ((2, 1), (2, 5), (3, 5)):
        (tmp_path / "inner.py").write_text(INNER.format(factor, step))
        printed = subprocess.check_output([sys.executable, tmp_path / "outer.py"], env=environment)
        assert int(printed) == (1 + step) * factor


SMALL = """import logging, sys
from hybridtag.core import kernels
logging.basicConfig(level=logging.INFO)
{}
@kernels.kernel
def double(x):
    return 2 * x
print(double(eval(sys.argv[1])), kernels.compilations() > 0)
"""


@pytest.fixture
def small(tmp_path):
    """Run a program with one kernel. Gives what it printed and said."""

    def run(value="21", before=""):
        (tmp_path / "small.py").write_text(SMALL.format(before))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run([sys.executable, tmp_path / "small.py", value], env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip(), done.stderr.decode()

    return run


def test_a_damaged_cache_heals_and_compiling_is_announced_once(small, tmp_path):
    assert "Compiling kernels" in small()[1]
    assert small("0.5") == ("1.0 True", "")
    for cut in (0, 500):
        for file in tmp_path.glob("cache/**/*.nbc"):
            file.write_bytes(file.read_bytes()[:cut])
        assert [small(), small()] == [("42 True", ""), ("42 False", "")]


def test_a_cache_that_takes_no_writes_is_still_read(small):
    # A limit on the size of files stops even root, who may write to any folder.
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0) if sys.argv[1] != '1' else (-1, -1))"
    assert small("2", full)[0] == "4 True"
    assert small("1", full)[0] == "2 True"
    assert small("2", full) == ("4 False", "")


def test_kernels_run_when_numbas_private_names_are_gone(small):
    gone = "import numba; del numba.core.compiler.CompileResult._reduce, numba.core.compiler.CompileResult._rebuild"
    assert [small(before=gone)[0], small(before=gone)[0]] == ["42 True", "42 True"]


def test_another_version_of_numba_compiles_and_caches_without_our_shortcuts(small):
    other = "import importlib, numba; numba.version_info = numba.version_info._replace(short=(9, 9))"
    other += "; assert not importlib.reload(kernels)._IS_CHECKED"
    assert [small(before=other)[0], small(before=other)[0]] == ["42 True", "42 False"]
