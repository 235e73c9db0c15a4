"""What may import what, and what may know of earlier formats, as docs/code.md has it."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "dcse_dist"
LAYERS = [
    "__init__ __main__ cli api dcse example",
    "pipeline",
    "results",
    "mining",
    "evaluation",
    "model",
    "events",
    "parsing",
    "corpus",
    "runtime",
    "settings checks significance",
    "errors version",
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}


def imported(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_no_module_imports_from_a_layer_above_its_own():
    upward = []
    for file in PACKAGE.rglob("*.py"):
        own = DEPTH[file.relative_to(PACKAGE).parts[0].removesuffix(".py")]
        names = (name for name in imported(file.read_text()) if name.startswith("dcse_dist."))
        upward += [f"{file.name} imports {name}" for name in names if DEPTH.get(name.split(".")[1], 0) < own]
    assert upward == []


@pytest.mark.parametrize(
    ("folder", "others"),
    [("tests", {"benchmarks"}), ("benchmarks", {"tests"}), ("dcse_dist", {"tests", "benchmarks", "tools"})],
)
def test_tests_and_benchmarks_stand_apart(folder, others):
    imports = ((file.name, name) for file in (ROOT / folder).rglob("*.py") for name in imported(file.read_text()))
    assert [(file, name) for file, name in imports if name.partition(".")[0] in others] == []


def test_only_the_migrations_know_of_formats():
    telling = re.compile(r"(?<!SQLite )\bformat \d|format_version(?!: int = FORMAT_VERSION)")
    assert [file.name for file in PACKAGE.rglob("*.py") if telling.search(file.read_text())] == ["migrations.py"]
