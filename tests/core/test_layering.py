import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import hybridtag

PACKAGE = Path(hybridtag.__file__).parent
# Each part imports only from those before it.
ORDER = """
    errors core crf languages text tagsets lexicon inflection grammar build templates words features clusters neural
    units lemmas names spelling stages formats suggest corpus model pipeline doc repertoire tagger __init__
    integrations evaluation training jobs cli __main__
""".split()  # noqa: SIM905
# These only give users a name for something that lives elsewhere.
PUBLIC_NAMES = {
    "hybridtag.corpus",
    "hybridtag.features.brown",
    "hybridtag.lexicon.paradigms",
    "hybridtag.neural.embeddings",
}
MODULES = {file.relative_to(PACKAGE): ast.parse(file.read_bytes()) for file in sorted(PACKAGE.rglob("*.py"))}


def dotted(path):
    return ".".join(["hybridtag", *path.with_suffix("").parts]).removesuffix(".__init__")


def imported_by(tree):
    """The dotted names that a module imports, inside functions too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (prefix + alias.name for alias in node.names)


def test_every_part_has_its_place():
    assert {Path(path.parts[0]).stem for path in MODULES} == set(ORDER)


@pytest.mark.parametrize("part", ORDER)
def test_a_part_imports_only_from_those_before_it(part):
    allowed = ORDER[: ORDER.index(part) + 1]
    imports = [
        (path, name) for path, tree in MODULES.items() if Path(path.parts[0]).stem == part for name in imported_by(tree)
    ]
    assert [
        (str(path), name)
        for path, name in imports
        if name.startswith("hybridtag.") and name.split(".")[1] not in allowed and dotted(path) not in PUBLIC_NAMES
    ] == []


def test_no_modules_import_each_other():
    trees = {dotted(path): tree for path, tree in MODULES.items()}
    imports = {
        module: {name if name in trees else name.rpartition(".")[0] for name in imported_by(tree)}
        for module, tree in trees.items()
    }
    assert "hybridtag.model" in imports["hybridtag.pipeline"]
    assert not PUBLIC_NAMES & set().union(*imports.values())
    TopologicalSorter(imports).prepare()  # raises an error that names the cycle


def test_a_type_name_has_one_meaning():
    names = Counter(
        node.name.lstrip("_") for tree in MODULES.values() for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_two_modules_alone_touch_numbas_private_names():
    touching = {str(path) for path in MODULES if "numba.core" in (PACKAGE / path).read_text("utf-8")}
    assert touching == {"core/kernels.py", "core/linking.py"}
