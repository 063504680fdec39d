from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from hybridtag.cli import cli

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and Unitex outputs beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the corpora and Unitex outputs in ../shared")
    return folder


@pytest.fixture(scope="session")
def run():
    """Run a hybridtag command in this process."""
    return lambda *args, stdin=None: CliRunner().invoke(cli, [str(a) for a in args], stdin, catch_exceptions=False)
