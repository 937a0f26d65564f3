"""The one way that git is run on a project. It writes nothing, and starts no program that is configured."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ...core.errors import ToolError
from ...core.text import clip, printable

GIT_SECONDS = 60
_SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "color.ui=false",
    "diff.autoRefreshIndex=false",
    "diff.relative=false",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
)
_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    # A partial clone fetches what it lacks, through a transport that its configuration chooses.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
}
_DIFF_OPTIONS = ("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=dirty")


class GitError(ToolError):
    """Git gave no result. The message holds its reason."""


class NoRepositoryError(GitError):
    """There is no repository to read, or no git to read it with."""


class Repository:
    """Paths in and out are relative to `top`."""

    def __init__(self, top: Path) -> None:
        self.top = top

    @classmethod
    def holding(cls, place: Path) -> "Repository":
        """The innermost one, so that a submodule answers for its own files."""
        for folder in (place, *place.parents):
            if os.path.lexists(folder / ".git"):
                return cls(folder)
        raise NoRepositoryError("This project is not in a git repository, so it has no commits or changes.")

    def relative(self, place: Path) -> str:
        return place.relative_to(self.top).as_posix()

    def run(self, *arguments: str, given: bytes = b"") -> bytes:
        """For commands that compare nothing. `diff` and `log` go through `compare`."""
        return output_of(self.attempt(*arguments, given=given))

    def compare(self, command: str, *arguments: str, given: bytes = b"") -> bytes:
        return self.run(*self._without_filters, command, *_DIFF_OPTIONS, *arguments, given=given)

    def attempt(self, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        if not (program := shutil.which("git")):
            raise NoRepositoryError("git is not installed, so commits and changes cannot be read.")
        # Inside a hook, variables such as GIT_DIR would point at another repository.
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
        }
        command = [program, "-C", str(self.top), "--work-tree=.", "--no-pager", *_options(_SETTINGS)]
        try:
            return subprocess.run(
                [*command, *arguments],
                input=given,
                capture_output=True,
                env={**inherited, **_ENVIRONMENT, "GIT_CEILING_DIRECTORIES": str(self.top.parent)},
                timeout=GIT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise GitError(f"git took over {GIT_SECONDS} s. Name a smaller folder or a file.") from None
        except OSError as error:
            raise GitError(f"git cannot be started: {error.strerror}.") from None

    def ignores(self, place: Path) -> bool:
        return place != self.top and self.attempt("check-ignore", f"./{self.relative(place)}").returncode == 0

    def commit_of(self, ref: str) -> str | None:
        """The id that a branch, a tag or an expression such as `HEAD~2` stands for."""
        if not ref.isprintable():
            return None
        # Given as input, the text can never be taken for an option.
        answer = self.run("cat-file", "--batch-check", given=f"{ref}^{{commit}}\n".encode()).split()
        return answer[0].decode() if len(answer) == 3 and answer[1] == b"commit" else None

    def contents(self, names: Sequence[str], limit: int) -> list[bytes | None]:
        """Stored files, named by id or as `commit:path`. None for one that is lacking or too large."""
        asked = b"".join(os.fsencode(name).replace(b"\n", b"") + b"\n" for name in names)
        answers = [line.split() for line in self.run("cat-file", "--batch-check", given=asked).splitlines()]
        sizes = {one[0]: int(one[2]) for one in answers if one[1:2] == [b"blob"] and one[-1].isdigit()}
        wanted = [blob for blob, size in sizes.items() if size <= limit]
        stream = self.run("cat-file", "--batch", given=b"".join(blob + b"\n" for blob in wanted))
        found: dict[bytes, bytes] = {}
        end = -1
        for blob in wanted:
            start = stream.index(b"\n", end + 1) + 1
            end = start + sizes[blob]
            found[blob] = stream[start:end]
        return [found.get(one[0]) for one in answers]

    @cached_property
    def is_shallow(self) -> bool:
        return self.run("rev-parse", "--is-shallow-repository").strip() == b"true"

    @cached_property
    def _without_filters(self) -> list[str]:
        """Git has no switch for all filters, so each one that is configured is emptied by name."""
        keys = fields(self.run("config", "--list", "--name-only", "-z"))
        filters = {key.rpartition(".")[0] for key in keys if key.startswith("filter.") and key.count(".") > 1}
        if any("=" in name for name in filters):
            raise GitError("This repository has a filter with = in its name, which cannot be switched off.")
        parts = ("clean=", "smudge=", "process=", "required=false")
        return _options([f"{name}.{part}" for name in sorted(filters) for part in parts])


def output_of(done: subprocess.CompletedProcess[bytes]) -> bytes:
    if done.returncode == 0:
        return done.stdout
    said = printable(done.stderr.decode(errors="replace")).strip()
    if "not a git repository" in said:
        raise NoRepositoryError("This project is not in a git repository: its .git leads to none.")
    if "promisor" in said or "lazy fetching" in said:
        said = "this partial clone lacks the older files, and nothing is fetched"
    raise GitError(f"git failed: {clip(' '.join(said.removeprefix('fatal: ').split()), 400)}")


def fields(output: bytes) -> list[str]:
    """The parts of what git prints under `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def literal(path: str) -> str:
    """A pathspec in which `*`, `[` and a leading `:` stand for themselves."""
    return f":(literal){path}"


def _options(settings: Sequence[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]
