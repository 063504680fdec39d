import ast
from pathlib import Path

import pytest

import hybridtag

PACKAGE = Path(hybridtag.__file__).parent
BASE = {
    "archive",
    "arrays",
    "batch",
    "errors",
    "extras",
    "files",
    "hashing",
    "kernels",
    "lanes",
    "outputs",
    "locks",
    "resources",
}


def imported_by(part):
    """The parts of the package that one of them imports, inside functions too."""
    names = []
    for file in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{file} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names += [prefix + alias.name for alias in node.names]
    return {name.split(".")[1] for name in names if name.startswith("hybridtag.")} - {part}


@pytest.mark.parametrize("part", sorted({*BASE, "text", "tagsets", "crf"}))
def test_the_lower_layers_import_only_the_base(part):
    assert imported_by(part) <= BASE | ({"text"} if part == "tagsets" else set())  # for folding scripts


def test_only_the_entry_point_imports_the_command_line():
    assert {path.stem for path in PACKAGE.iterdir() if "cli" in imported_by(path.stem)} == {"__main__"}


def test_only_the_command_line_imports_training():
    assert {path.stem for path in PACKAGE.iterdir() if "training" in imported_by(path.stem)} == {"cli"}
