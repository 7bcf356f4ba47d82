"""Imports point one way along the recipe, in the order that the manual gives."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src/crossexam"


def imported(source):
    for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_one_way():
    manual = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
    order = re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\| (`.+?) \|", manual)))
    for source in PACKAGE.rglob("*.py"):
        layer = source.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if layer in ("__init__", "workflow"):
            continue
        for name in imported(source):
            package, _, rest = name.partition(".")
            assert package != "snakemake" or layer == "cli", f"{source} imports Snakemake"
            if package == "crossexam":
                target = rest.partition(".")[0]
                assert order.index(target) <= order.index(layer), f"{source} imports {name}"
