"""What in a workspace a command must not give away: secret files, and the values in them."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...core.decoding import decode
from ...core.folders import config_folder, data_folder
from ...core.masking import HIDDEN, mask
from ...core.masking.known import in_secret_file
from ...core.secret_files import is_secret

MAX_READ_DEPTH = 3
MAX_READ_FILES = 100
MAX_READ_BYTES = 64_000
# A shorter line, such as `[db]`, says nothing and may stand anywhere.
MIN_LINE_CHARS = 8
_AFTER_KEY = re.compile(r"^([ \t]*(?:export )?[\w.\"-]{1,40} ?(?:=(?=[^=\n])|: ))?.+", re.MULTILINE)


@dataclass
class PrivateFiles:
    secrets: list[Path] = field(default_factory=list[Path])
    """Real paths of the secret files, ignored ones too."""
    own_folders: list[Path] = field(default_factory=list[Path])
    """Handrail's own, if they lie in the workspace."""
    repositories: list[Path] = field(default_factory=list[Path])
    """The folders that hold a `.git`, since git keeps copies of the files."""

    def values(self) -> list[str]:
        """The secrets in the outermost files, which a program may print without their names."""
        values: list[str] = []
        # Keys are known by their shape, and a project may have thousands.
        files = [path for path in self.secrets if path.suffix != ".pem"]
        for path in sorted(files, key=lambda one: len(one.parts))[:MAX_READ_FILES]:
            values += in_secret_file(_start_of(path))
        return values


def private_files(root: Path, depth: int | None = None) -> PrivateFiles:
    found = PrivateFiles()
    own = {config_folder().resolve(), data_folder().resolve()}
    for folder, folders, names in os.walk(root):
        here = Path(folder)
        if here in own and here != root:
            found.own_folders.append(here)
            folders.clear()
        elif here != root and (here.name in ("node_modules", "site-packages") or "pyvenv.cfg" in names):
            # Installed packages need their certificates, and a virtual environment may be named .env.
            folders.clear()
        else:
            if ".git" in folders or ".git" in names:
                found.repositories.append(here)
            parts = here.relative_to(root).parts
            if len(parts) == depth:
                folders.clear()
            elif ".git" in parts:
                # A branch may be named like a secret file.
                folders[:] = [name for name in folders if name not in ("objects", "refs", "logs")]
            prefix = "/".join(parts)
            for name in names:
                if is_secret(f"{prefix}/{name}"):
                    real = Path(os.path.realpath(here / name))
                    if real.is_relative_to(root) and real.is_file():
                        found.secrets.append(real)
    return found


def with_files_masked(output: str, root: Path, command: str) -> str:
    """Lines of the files that the command names, as in `cat .env`, masked as those files are."""
    for word in dict.fromkeys(re.findall(r"[\w./~+@-]+", command)):
        path = Path(os.path.realpath(root / word))
        if not path.is_relative_to(root):
            continue
        name, text = path.relative_to(root).as_posix(), _start_of(path)
        masked = _AFTER_KEY.sub(rf"\1{HIDDEN}", text) if is_secret(name) else mask(text, name)
        for line, shown in zip(text.split("\n"), masked.split("\n"), strict=True):
            if line != shown and len(line.strip()) >= MIN_LINE_CHARS:
                output = output.replace(line.strip(), shown.strip())
    return output


def _start_of(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return decode(file.read(MAX_READ_BYTES)) or ""
    return ""
