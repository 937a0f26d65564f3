"""The facts about Python, JavaScript and TypeScript in `syntax.toml`."""

import tomllib
from pathlib import Path

_FACTS = tomllib.loads(Path(__file__).with_name("syntax.toml").read_text("utf-8"))
SYNTAX: dict[str, frozenset[str]] = {
    kind: frozenset(types.split()) for kind, types in _FACTS["nodes"].items()
}
BINDING_FIELDS: dict[str, str] = {
    node: field for field, nodes in _FACTS["binding_fields"].items() for node in nodes.split()
}
JAVASCRIPT_NAMES: dict[str, list[str]] = {kind: names.split() for kind, names in _FACTS["javascript"].items()}
