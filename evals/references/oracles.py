"""The sampled symbols of each project and their references, asked for once and then kept."""

import hashlib
import json
import subprocess
from pathlib import Path
from typing import NamedTuple

from evals.downloads import fetch
from handrail.core.folders import cache_folder
from handrail.index.roles import role_of
from handrail.tools.workspace import Workspace

TYPESCRIPT = "npm:typescript@5.6.3"
SYMBOLS_A_PROJECT = 20
_SCRIPTS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")


class Sampled(NamedTuple):
    path: str
    name: str
    references: set[tuple[str, int]]
    listed: set[tuple[str, int]]
    """Those that "find references" gave. The rest lead to the symbol by "go to definition"."""


def sampled(spec: str, root: Path) -> list[Sampled]:
    oracle = Path(__file__).with_name("script_oracle.cjs" if spec.startswith("npm:") else "python_oracle.py")
    key = hashlib.sha256(f"{spec} {root.name} {SYMBOLS_A_PROJECT}".encode() + oracle.read_bytes()).hexdigest()
    kept = cache_folder() / "evals" / "references" / f"{key[:16]}.json"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(_ask(oracle, root))
    found: list[Sampled] = []
    for one in json.loads(kept.read_text()):
        listed, further = (
            {(path, line) for path, line in one.get(key, [])} for key in ("references", "further")
        )
        found.append(Sampled(one["path"], one["name"], listed | further, listed))
    return found


def _ask(oracle: Path, root: Path) -> str:
    paths = list(Workspace(root).walk())
    sources = [path for path in paths if role_of(path) == "source"]
    if oracle.suffix == ".py":
        from .python_oracle import sample

        return json.dumps(sample(root, sources, SYMBOLS_A_PROJECT))
    request = {
        "typescript": str(fetch(TYPESCRIPT)),
        "root": str(root),
        "files": [path for path in paths if path.endswith(_SCRIPTS)],
        "sources": sources,
        "count": SYMBOLS_A_PROJECT,
    }
    return subprocess.check_output(["node", oracle], input=json.dumps(request), text=True)
