"""The workspace guard: every tool reaches the project's files through it."""

import os
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from pathspec import GitIgnoreSpec

from ..core.decoding import decode
from ..core.errors import ToolError, UsageError

MAX_TEXT_BYTES = 10_000_000
SKIPPED_FOLDERS = frozenset({".git", ".hg", ".svn", "node_modules", "__pycache__"})
SECRET_NAMES = (".env", ".env.*", "*.pem", "*.key", "id_rsa", ".npmrc", ".pypirc", ".netrc")
TEMPLATE_NAMES = ("*.example", "*.sample", "*.template")


def is_secret(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return any(fnmatch(name, secret) for secret in SECRET_NAMES) and not any(
        fnmatch(name, template) for template in TEMPLATE_NAMES
    )


class Workspace:
    """Paths in and out are relative to the root, with `/` as separator."""

    def __init__(self, root: Path | str) -> None:
        self.root = Path(root).expanduser().resolve()
        if not self.root.is_dir():
            raise UsageError(f"{root} is not a folder. Give the project's folder with -C.")

    def resolve(self, path: str) -> Path:
        """The real location of something that exists inside the workspace."""
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(self.root):
            raise ToolError(f"{path} is outside the workspace.")
        if not real.exists():
            raise ToolError(f"{path} does not exist.")
        return real

    def relative(self, real: Path) -> str:
        return real.relative_to(self.root).as_posix()

    def is_file(self, path: str) -> bool:
        try:
            return self.resolve(path).is_file()
        except ToolError:
            return False

    def read_text(self, path: str) -> str:
        """Any ordinary text file, ignored ones too, with `\\n` line ends. Raises `ToolError` otherwise."""
        real = self.resolve(path)
        if is_secret(self.relative(real)):
            raise ToolError(f"{path} holds secrets, so it is not read.")
        if not real.is_file():
            raise ToolError(f"{path} is not an ordinary file.")
        size = real.stat().st_size
        if size > MAX_TEXT_BYTES:
            raise ToolError(f"{path} has {size:,} bytes, over the limit of {MAX_TEXT_BYTES:,}.")
        text = decode(real.read_bytes())
        if text is None:
            raise ToolError(f"{path} is binary ({size:,} bytes).")
        return text

    def walk(self, under: str = ".") -> Iterator[str]:
        """The project's own files in a fixed order: nothing ignored, installed, secret or linked."""
        ignored = GitIgnoreSpec.from_lines(
            self.read_text(".gitignore").split("\n") if self.is_file(".gitignore") else []
        )
        for folder, folders, names in os.walk(self.resolve(under)):
            here = Path(folder)
            folders[:] = sorted(
                name
                for name in folders
                if name not in SKIPPED_FOLDERS
                and not (here / name / "pyvenv.cfg").exists()
                and not ignored.match_file(self.relative(here / name) + "/")
            )
            for name in sorted(names):
                path = self.relative(here / name)
                if not ((here / name).is_symlink() or is_secret(path) or ignored.match_file(path)):
                    yield path
