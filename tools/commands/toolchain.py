"""The folders outside the workspace that a project's programs need in order to start."""

import os
import tomllib
from collections.abc import Iterator
from pathlib import Path

TOOLCHAIN: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("toolchain.toml").read_text("utf-8"))
SYSTEM_FOLDERS = [Path(folder) for folder in TOOLCHAIN["system"]]
MAX_LINKS = 10


def toolchain_paths(root: Path, search_path: str) -> list[Path]:
    """What to show in the sandbox, besides the system's folders. None of it holds the home folder."""
    home = Path.home()
    wanted = [home / name for name in TOOLCHAIN["home"]]
    # A package of a monorepo finds its dependencies in the folders above it.
    # They came with the clone as well, so a link among them is not followed.
    wanted += [folder for parent in root.parents if not (folder := parent / "node_modules").is_symlink()]
    for folder in map(Path, search_path.split(os.pathsep)):
        # The project writes the links in its own folders, so those are not followed.
        if (
            folder.is_absolute()
            and not folder.resolve().is_relative_to(root)
            and not _in_system(folder.resolve())
        ):
            wanted += _installation(folder)
            for program in folder.glob("*"):
                for target in _link_targets(program):
                    wanted += (
                        _installation(target.parent) if target.parent.name == "bin" else _package(target)
                    )
    wanted += _base_pythons(root)
    paths = {
        path
        for path in set(wanted)
        if os.access(path, os.R_OK)
        and not home.resolve().is_relative_to(path.resolve())
        and not path.resolve().is_relative_to(root)
        and not _in_system(path)
    }
    return sorted(path for path in paths if paths.isdisjoint(path.parents))


def _installation(programs: Path) -> list[Path]:
    """A folder of programs, and what they load."""
    prefix = programs.parent
    if programs.name != "bin" or prefix == Path.home():
        return [programs]
    if any(os.access(prefix / mark, os.F_OK) for mark in TOOLCHAIN["installation_marks"]):
        return [prefix]
    return [programs, *(prefix / name for name in TOOLCHAIN["beside_bin"])]


def _package(program: Path) -> list[Path]:
    """A linked program, with the packages around it if it is installed by npm."""
    return [program, *(folder for folder in program.parents if folder.name == "node_modules")]


def _base_pythons(root: Path) -> Iterator[Path]:
    """The installations that the project's virtual environments were made from.

    A cloned project can point these links anywhere, so only a real Python installation is accepted.
    """
    for link in [*root.glob("*/bin/python"), *root.glob("*/*/bin/python")]:
        for target in _link_targets(link):
            prefix = target.parent.parent
            if target.parent.name == "bin" and any(prefix.glob("lib*/p*3*/os.py")):
                # uv links one version's folder to another, so the whole installation may be a link.
                yield from (
                    one for one in _installation(target.parent) if one == prefix or not one.is_symlink()
                )


def _link_targets(path: Path) -> Iterator[Path]:
    for _ in range(MAX_LINKS):
        if not path.is_symlink():
            return
        path = Path(os.path.normpath(path.parent / path.readlink()))
        yield path


def _in_system(path: Path) -> bool:
    """Whether it is visible anyway. A home folder inside a system folder is hidden again."""
    return any(map(path.is_relative_to, SYSTEM_FOLDERS)) and not path.is_relative_to(Path.home())
