"""Optional parts: the exact command that installs one that is missing."""

import importlib.util
import json
import shlex
import sys
from pathlib import Path
from urllib.parse import urlsplit

from .errors import UsageError

# A package that only this extra brings in. Reinstalling a uv tool drops the extras that are not named.
_MARKERS = {"mcp": "mcp", "openai": "langchain_openai", "postgres": "psycopg", "web": "uvicorn"}


def require_extra(name: str, module: str) -> None:
    """Raise `UsageError` unless `module`, which the extra `name` provides, is installed."""
    if not _installed(module):
        raise UsageError(f"This needs Handrail's `{name}` extra. Install it with: {install_command(name)}")


def install_command(extra: str) -> str:
    """It names the place that this copy came from, since the package's name on an index is not ours."""
    from importlib import metadata  # Slow to import, and only needed once something is missing.

    origin, installer = None, ""
    # A clone's build metadata is found as well, and knows neither.
    for package in metadata.distributions(name="handrail"):
        origin = origin or package.read_text("direct_url.json")
        installer = installer or package.read_text("INSTALLER") or ""
    if (Path(sys.prefix) / "uv-receipt.toml").exists():
        extras = sorted({extra, *(name for name, module in _MARKERS.items() if _installed(module))})
        return shlex.join(["uv", "tool", "install", "--force", *_requirement(origin, ",".join(extras))])
    if installer.strip() == "uv":
        return shlex.join(["uv", "pip", "install", "--python", sys.executable, *_requirement(origin, extra)])
    return shlex.join([sys.executable, "-m", "pip", "install", *_requirement(origin, extra)])


def _requirement(origin: str | None, extras: str) -> list[str]:
    """`origin` is the installer's `direct_url.json`. Without one, the command is for use in a clone."""
    from urllib.request import url2pathname

    if origin is None:
        return [f".[{extras}]"]
    record = json.loads(origin)
    url: str = record["url"]
    if vcs := record.get("vcs_info"):
        return [f"handrail[{extras}] @ {vcs['vcs']}+{url}@{vcs['commit_id']}"]
    if not url.startswith("file:"):
        return [f"handrail[{extras}] @ {url}"]
    editable = ["-e"] if record.get("dir_info", {}).get("editable") else []
    return [*editable, f"{url2pathname(urlsplit(url).path)}[{extras}]"]


def _installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:  # The parent of a dotted name.
        return False
