"""The package has the shape that docs/architecture.md gives it."""

import ast
import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "lithodask"
TABLE = re.findall(r"^\| (`[^|]+) \|", (ROOT / "docs/architecture.md").read_text("utf-8"), re.M)
LAYERS = [name.removesuffix(".py") for row in TABLE for name in re.findall(r"`([\w.]+)/?`", row)]
MODULES = {path: ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")}


def part_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imported(tree):
    """Every import, also within a function or for types alone."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_table_lists_every_part_once():
    assert sorted(LAYERS) == sorted({*map(part_of, MODULES)} - {"__init__", "__main__"})


def test_imports_point_down_the_table():
    order = ["__main__", "__init__", *LAYERS, "__version__"]
    upward = [
        (str(path.relative_to(PACKAGE)), name)
        for path, tree in MODULES.items()
        for name in imported(tree)
        if name.startswith("lithodask.")
        and order.index(name.split(".")[1]) < order.index(part_of(path))
    ]
    assert upward == []


def test_no_two_classes_share_a_name():
    classes = (node for tree in MODULES.values() for node in tree.body)
    names = Counter(node.name.lstrip("_") for node in classes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
