"""Reading one commit of a git repository. Nothing is checked out, so no hook, filter or link takes effect."""

import io
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..core.errors import HandrailError, UsageError

GIT_SECONDS = 600
# A part of a path that could lead elsewhere on some file system, or make the folder a repository.
_UNSAFE_PART = re.compile(r"\.*|\.git|.*[\\:\x00-\x1f\ufffd].*", re.IGNORECASE | re.DOTALL)
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


@dataclass(frozen=True)
class Entry:
    path: PurePosixPath
    blob: str
    size: int
    executable: bool
    ordinary: bool
    """False for a link, a submodule or a name that could leave the folder. These are never written."""


class Snapshot:
    def __init__(self, scratch: Path, url: str, ref: str | None) -> None:
        self.scratch = scratch
        """A folder that goes away with the snapshot."""
        self.ref = ref
        address = os.path.realpath(url) if os.path.lexists(url) else url
        self.url = _CREDENTIALS.sub("", address) if address.startswith("http") else address
        """Without a password or token, since it is stored and shown."""
        self._git("init", "--quiet", "--bare", "--template=")
        self._git("fetch", "--quiet", "--depth=1", "--no-tags", "--", address, ref or "HEAD")
        self.commit = self._git("rev-parse", "FETCH_HEAD^{commit}").decode().strip()
        listing = self._git("ls-tree", "-r", "-l", "-z", self.commit).decode(errors="replace")
        self.entries = [_entry(line) for line in listing.split("\0") if line]

    def write(self, targets: Sequence[tuple[Entry, Path]]) -> None:
        """Write ordinary entries, each to its path."""
        asked = "".join(f"{entry.blob}\n" for entry, _ in targets)
        contents = io.BytesIO(self._git("cat-file", "--batch", given=asked.encode()))
        for entry, target in targets:
            contents.readline()
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(contents.read(entry.size))
            target.chmod(0o755 if entry.executable else 0o644)
            contents.readline()

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        command = ["git", f"--git-dir={self.scratch / 'git'}", "-c", f"core.hooksPath={os.devnull}"]
        try:
            done = subprocess.run(
                [*command, "-c", "protocol.ext.allow=never", *arguments],
                input=given,
                capture_output=True,
                cwd=self.scratch,
                timeout=GIT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise HandrailError(f"Fetching {self.url} took over {GIT_SECONDS} s. Try again later.") from None
        if done.returncode:
            cause = _CREDENTIALS.sub("", done.stderr.decode(errors="replace")).strip().partition("\n")[0]
            raise HandrailError(
                f"Cannot read the repository {self.url}: {cause.removeprefix('fatal: ').rstrip('.')}. "
                "Give an address that `git clone` accepts."
            )
        return done.stdout


@contextmanager
def fetch(url: str, ref: str | None) -> Generator[Snapshot]:
    """`ref` is a branch, a tag or a whole commit id. None means the default branch."""
    if not shutil.which("git"):
        raise UsageError("Skills are fetched with git, which is not installed. Install git and try again.")
    with tempfile.TemporaryDirectory(prefix="handrail-skills-") as scratch:
        yield Snapshot(Path(scratch), url, ref)


def _entry(line: str) -> Entry:
    details, _, path = line.partition("\t")
    mode, _, blob, size = details.split()
    ordinary = mode.startswith("100") and not any(_UNSAFE_PART.fullmatch(part) for part in path.split("/"))
    return Entry(PurePosixPath(path), blob, int(size) if ordinary else 0, mode == "100755", ordinary)
