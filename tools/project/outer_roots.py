"""The monorepo that a workspace is a member of. Only its manager and its packages' names are taken."""

import os
import tomllib
from collections.abc import Iterator
from pathlib import Path

from ..workspace import Workspace
from .documents import read_document
from .files import ProjectFiles
from .npm_manifest import read_npm_package
from .package import Package
from .python_manifest import uv_members


def outer_roots(root: Path) -> Iterator[tuple[Path, Package]]:
    """The packages above the folder, nearest first, up to the top of its repository and below the home."""
    while not os.path.lexists(root / ".git") and (workspace := Workspace(root := root.parent)).is_project:
        files = ProjectFiles(workspace)
        if workspace.is_file("package.json") or workspace.is_file("pnpm-workspace.yaml"):
            yield root, read_npm_package(files, "package.json", "")
        if workspace.is_file("pyproject.toml"):
            members = uv_members(read_document(files, "pyproject.toml", tomllib.loads).data)
            yield root, Package("python", "", "pyproject.toml", manager="uv", member_patterns=members)
