import os
import subprocess
import sys

INNER = "from hybridtag.kernels import kernel\nFACTOR = {}\n@kernel\ndef inner(x):\n    return x + {}\n"
OUTER = """from hybridtag.kernels import kernel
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
