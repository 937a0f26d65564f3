"""The checks of `handrail doctor`."""

import os
import platform
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..core.errors import HandrailError, UsageError
from ..core.events import Emit
from ..core.folders import cache_folder, config_folder, data_folder
from ..core.settings import Settings, load_settings
from ..models import embedding_files
from ..models.checkup import Check, check_server
from ..sessions.database import open_database
from ..skills.catalog import load_skills
from ..tools.commands.sandbox import NoSandbox, find_sandbox
from ..tools.workspace import Workspace


def diagnose(root: Path, flags: dict[str, Any], emit: Emit) -> Iterator[Check]:
    yield Check("handrail", "ok", f"{version('handrail')} on Python {platform.python_version()}")
    yield _check_folder("data folder", data_folder(), "HANDRAIL_HOME")
    yield _check_folder("cache folder", cache_folder(), "HANDRAIL_CACHE")
    yield _check_search()
    yield _check_embedding()
    yield from _check_skills(root)
    yield _check_sandbox(root)
    try:
        settings = load_settings(**flags)
        file = config_folder() / "config.toml"
        yield Check("settings", "ok", str(file) if file.exists() else f"No file at {file}")
        yield _check_database(settings)
        yield from check_server(settings, emit)
    except UsageError as error:
        yield Check("settings", "problem", str(error))


def _check_folder(name: str, folder: Path, variable: str) -> Check:
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return Check(name, "ok", str(folder))
    return Check(name, "problem", f"Cannot write to {folder}. Correct that, or set {variable}.")


def _check_search() -> Check:
    try:
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.execute("CREATE VIRTUAL TABLE trial USING fts5(text)")
    except sqlite3.Error:
        return Check("search", "problem", "This Python's SQLite lacks FTS5. Use a Python installed by uv.")
    return Check("search", "ok", f"SQLite {sqlite3.sqlite_version} with FTS5")


def _check_embedding() -> Check:
    if embedding_files.is_installed():
        return Check("embedding", "ok", "Search finds code by meaning too.")
    remedy = f"For the model that compares meanings ({embedding_files.SIZE}), run: {embedding_files.PULL}"
    return Check("embedding", "note", f"Search matches words only. {remedy}")


def _check_skills(root: Path) -> Iterator[Check]:
    catalog = load_skills(Workspace(root))
    yield Check("skills", "ok", f"{len(catalog.skills)} loaded")
    for problem in catalog.problems:
        yield Check("skills", "note", str(problem))


def _check_sandbox(root: Path) -> Check:
    try:
        return Check("sandbox", "ok", find_sandbox(root.resolve()).program)
    except NoSandbox as reason:
        return Check("sandbox", "note", str(reason))


def _check_database(settings: Settings) -> Check:
    try:
        with open_database(settings):
            return Check("database", "ok", "Sessions can be opened.")
    except (HandrailError, OSError) as error:
        return Check("database", "problem", str(error))
