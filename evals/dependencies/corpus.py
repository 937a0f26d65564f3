"""The projects, each copied twice: as published, and with its dependencies installed."""

import re
import shutil
import subprocess
import tomllib
from dataclasses import dataclass
from email import message_from_string
from email.message import Message
from pathlib import Path

from packaging.requirements import Requirement

from handrail.core.folders import cache_folder

from ..downloads import fetch

SETTINGS = tomllib.loads(Path(__file__).with_name("projects.toml").read_text())
WORK = cache_folder() / "evals" / "dependencies"
DEPTRY = "deptry==0.25.1"


@dataclass(frozen=True)
class Subject:
    spec: str

    @property
    def registry(self) -> str:
        return self.spec.partition(":")[0]

    @property
    def name(self) -> str:
        return re.split(r"==|(?<=.)@", self.spec.partition(":")[2])[0]

    @property
    def published(self) -> Path:
        return fetch(self.spec)

    def metadata(self) -> Message:
        """What the project's own build backend wrote about a Python project."""
        return message_from_string((self.published / "PKG-INFO").read_text())

    def requirements(self) -> list[Requirement]:
        return [Requirement(line) for line in self.metadata().get_all("Requires-Dist", [])]

    def copy(self, *, installed: bool) -> Path:
        """A working copy whose own files are as published. Only its environment is kept between runs."""
        folder = WORK / ("installed" if installed else "bare") / self.published.name
        shutil.copytree(self.published, folder, dirs_exist_ok=True)
        done = folder.with_name(f"{folder.name}.done")
        if installed and not done.exists():
            self._install(folder)
            done.touch()
        return folder

    def _install(self, folder: Path) -> None:
        if self.registry == "npm":
            manifest = folder / "package.json"
            text = manifest.read_text()
            # Only Yarn can apply a patch, so the package is installed without it.
            manifest.write_text(re.sub(r'"patch:[^"]*"', '"*"', text))
            npm_install(folder)
            manifest.write_text(text)
            return
        wanted = [
            f"{one.name}{one.specifier}"
            for one in self.requirements()
            if not one.marker or one.marker.evaluate({"extra": ""})
        ]
        extras = {one.name for one in self.requirements() if "extra" in str(one.marker)}
        run(["uv", "venv", "--quiet", "--clear", "--no-project", ".venv"], folder)
        # deptry has to run inside the environment whose packages it looks up.
        install = ["uv", "pip", "install", "--quiet", "--no-config", "--python", ".venv"]
        run([*install, DEPTRY, *wanted], folder)
        for name in sorted(extras):  # Some exist only for another platform.
            subprocess.run([*install, "--no-deps", name], cwd=folder, capture_output=True, check=False)


def npm_install(folder: Path, *packages: str) -> None:
    flags = ["--ignore-scripts", "--legacy-peer-deps", "--no-package-lock", "--no-audit", "--no-fund"]
    run(["npm", "install", "--prefix", ".", *flags, *packages], folder)


def run(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed in {folder}:\n{done.stderr[-1000:]}")
    return done.stdout


def subjects(*groups: str) -> list[Subject]:
    return [Subject(spec) for group in groups for spec in SETTINGS[group]]
