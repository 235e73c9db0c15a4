"""Imports point down the list of layers in docs/code.md."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "dcse_dist"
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
    "settings checks",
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
