"""What a folder's manifests say, in the same shape for every ecosystem."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from .documents import Table

Ecosystem = Literal["npm", "python", "go", "rust", "java"]
Scope = Literal["runtime", "dev", "optional", "peer", "indirect"]


@dataclass(frozen=True)
class Declaration:
    name: str
    versions: str
    scope: Scope
    path: str
    line: int | None = None
    group: str = ""
    """The manifest's own word: `devDependencies`, or the name of an extra or of a group."""
    marker: str = ""
    extras: frozenset[str] = frozenset()
    conda_name: str = ""
    """For a conda package, whose `name` is the one that it has on PyPI."""
    is_library: bool = True
    """False for a conda package that may be a program or a C library, which no Python file imports."""


@dataclass(eq=False)
class Package:
    ecosystem: Ecosystem
    folder: str
    manifest: str
    name: str = ""
    version: str = ""
    description: str = ""
    manager: str = ""
    has_modern_yarn: bool = False
    declarations: list[Declaration] = field(default_factory=list[Declaration])
    scripts: dict[str, str] = field(default_factory=dict[str, str])
    entry_points: list[str] = field(default_factory=list[str])
    member_patterns: list[str] = field(default_factory=list[str])
    """Globs for the folders of its members, when it is the root of a monorepo. `!` excludes."""
    member_of: "Package | None" = None
    outer_root: Path | None = None
    """The root of its monorepo, when that lies above the workspace."""
    inherited: set[str] = field(default_factory=set[str])
    """What that root declares, by key."""
    data: Table = field(default_factory=dict[str, object])
    """The parsed package.json or pyproject.toml."""
    supplied: set[str] = field(default_factory=set[str])
    """What a build or a test runner installs for itself, by key."""
    complete: bool = True
    """False when a manifest is broken or computes its list, so that more may be declared than is known."""

    @property
    def dialect(self) -> str:
        """The manager, where `yarn` is Yarn 1 and `yarn-berry` any later one."""
        return (
            "yarn-berry"
            if self.manager == "yarn" and (self.member_of or self).has_modern_yarn
            else self.manager
        )

    def key(self, name: str) -> str:
        """The spelling under which the ecosystem compares package names."""
        return re.sub(r"[-_.]+", "-", name).lower() if self.ecosystem == "python" else name

    def declares(self, name: str) -> bool:
        return any(self.key(one.name) == name for one in self.declarations)
