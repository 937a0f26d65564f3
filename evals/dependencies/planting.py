"""Faults to plant. What is needed or needless is decided from plain text, with none of Handrail's code."""

import json
import random
import re
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from .checkers import Alarm, distributions
from .corpus import SETTINGS, Subject

NEEDLESS = 12
_ASIDE = re.compile(r"(^|/)(examples?|docs?|bench\w*|dist|fixtures?|node_modules)/")
_PROSE = (".md", ".rst", ".html", ".map", ".json", ".lock")
# The line that opens the list of run-time dependencies, and how an entry is written after it.
_OPENINGS = (
    ("pyproject.toml", r"^\[tool\.poetry\.dependencies\]\n", '{} = ">=1.0"\n'),
    ("pyproject.toml", r"^dependencies = \[\n", '    "{}>=1.0",\n'),
    ("setup.cfg", r"^install_requires *= *\n", "    {}>=1.0\n"),
    ("setup.py", r"^ *(install_requires|requirements) *= *\[\n", '    "{}>=1.0",\n'),
)


@dataclass(frozen=True)
class Plant:
    removed: list[str]
    added: list[str]

    @property
    def expected(self) -> set[Alarm]:
        return {("missing", name) for name in self.removed} | {("unused", name) for name in self.added}


def plan(subject: Subject, installed: Path) -> Plant:
    """Every needed declaration is removed, and needless ones are added."""
    files = {
        path.relative_to(subject.published).as_posix(): path.read_text(errors="replace")
        for path in sorted(subject.published.rglob("*"))
        if path.is_file()
    }
    code = {path: text for path, text in files.items() if not _ASIDE.search(path)}
    needed = _needed_npm(code) if subject.registry == "npm" else _needed_python(subject, installed, code)
    read = (
        text for path, text in files.items() if path.endswith("package.json") or not path.endswith(_PROSE)
    )
    words = set(re.findall(r"[\w@/-]+|\w+", "\n".join(read).lower()))
    words |= {part for word in words for part in word.split("/")}
    aliases = {"beautifulsoup4": "bs4", "pillow": "pil", "pyjwt": "jwt", "pyyaml": "yaml"}
    aliases |= {"python-dateutil": "dateutil", "scikit-learn": "sklearn", "@types/lodash": "lodash"}
    needless = [
        one for one in SETTINGS["needless"][subject.registry].split() if not {one, aliases.get(one)} & words
    ]
    return Plant(needed, random.Random(subject.spec).sample(needless, min(len(needless), NEEDLESS)))


def apply(subject: Subject, plant: Plant, folder: Path) -> None:
    (_edit_npm if subject.registry == "npm" else _edit_python)(plant, folder)


def _needed_npm(code: dict[str, str]) -> list[str]:
    """Declared, and imported by an unindented statement."""
    manifest = json.loads(code["package.json"])
    endings = (".js", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".svelte")
    text = "\n".join(one for path, one in code.items() if path.endswith(endings))
    statement = (
        r"""^(?:import .*|\} from |(?:const|let|var) [^=\n]*= require\()['"]((?:@[\w.-]+/)?[\w.-]+)['"/]"""
    )
    imported = set(re.findall(statement, re.sub(r"(?s)/\*.*?\*/", "", text), re.MULTILINE))
    declared = {*manifest.get("dependencies", {}), *manifest.get("devDependencies", {})}
    return sorted(declared & imported)


def _needed_python(subject: Subject, installed: Path, code: dict[str, str]) -> list[str]:
    """Required at run time, and one of the installed package's modules is imported by an unindented line."""
    text = "\n".join(
        one for path, one in code.items() if path.endswith(".py") and not re.search("test|setup.py", path)
    )
    modules = set(re.findall(r"^(?:import|from) (\w+)", text, re.MULTILINE))
    imported = {name for module in modules for name in distributions(installed).get(module, [])}
    declared = {
        canonicalize_name(one.name) for one in subject.requirements() if "extra" not in str(one.marker)
    }
    return sorted(declared & imported)


def _edit_npm(plant: Plant, folder: Path) -> None:
    path = folder / "package.json"
    manifest = json.loads(path.read_text())
    for section in ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies"):
        for name in plant.removed:
            manifest.get(section, {}).pop(name, None)
    for at, name in enumerate(plant.added):
        manifest.setdefault("devDependencies" if at % 2 else "dependencies", {})[name] = ">=1.0.0"
    path.write_text(json.dumps(manifest, indent=2))


def _edit_python(plant: Plant, folder: Path) -> None:
    for name, opening, entry in _OPENINGS:
        text = (folder / name).read_text() if (folder / name).exists() else ""
        if not re.search(opening, text, re.MULTILINE):
            continue
        for package in plant.removed:
            spelled = package.replace("-", "[-_.]")
            text = re.sub(rf"""(?mi)^[ \t]*["']?{spelled}(?![\w.-])(?!.*[\[{{] *$).*\n""", "", text)
            text = re.sub(rf"""(?i)(?<=: \[)"{spelled}[<>=][^"]*",?""", "", text)
        added = "".join(map(entry.format, plant.added))
        (folder / name).write_text(re.sub(opening, rf"\g<0>{added}", text, count=1, flags=re.MULTILINE))
        return
    raise RuntimeError(f"{folder} has no list of dependencies that faults can be planted in.")
