import ast
import tomllib
from pathlib import Path

from handrail.graph.mermaid import mermaid

ROOT = Path(__file__).parent.parent
LAYERS = [
    "cli",
    "web",
    "graph",
    "nodes",
    "review",
    "skills",
    "edits",
    "tools",
    "evidence",
    "index",
    "models",
    "sessions",
    "core",
]


def imported_layers(file):
    package = file.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level > len(package):
            yield from [node.module.split(".")[0]] if node.module else [alias.name for alias in node.names]


def test_imports_point_down_the_layers():
    imports = [
        (layer, target, file)
        for layer in LAYERS
        for file in (ROOT / layer).rglob("*.py")
        for target in imported_layers(file)
    ]
    assert len(imports) > 100
    assert [one for one in imports if LAYERS.index(one[1]) < LAYERS.index(one[0])] == []


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {file.parent for layer in LAYERS for file in (ROOT / layer).rglob("*.py")}
    assert {".".join(["handrail", *folder.relative_to(ROOT).parts]) for folder in folders} <= set(listed)


def test_the_workflow_diagram_is_the_compiled_graph():
    """To refresh it: `uv run handrail graph > diagrams/workflow.mmd`, and paste that into the README."""
    assert (ROOT / "diagrams/workflow.mmd").read_text() == mermaid()
    assert mermaid() in (ROOT / "README.md").read_text(encoding="utf-8")
