"""`python -m evals.analysis [tuned] [unseen]` prints every wrong fact, and a count for each kind of fact."""

import json
import re
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from packaging.utils import canonicalize_name

from handrail.core.settings import Settings
from handrail.tools.describe_project import describe_project
from handrail.tools.project.commands import project_command
from handrail.tools.tool import ToolContext
from handrail.tools.workspace import Workspace

from ..dependencies.corpus import Subject, run, subjects

LABELS = tomllib.loads(Path(__file__).with_name("labels.toml").read_text())
Check = tuple[str, object, object]
"""The kind of fact, what was stated, and what is so."""


def number(text: str) -> int:
    return int(text.replace(",", ""))


def tracked_files(root: Path) -> list[str]:
    """What git would add, less the installed packages and secret files that Handrail never counts."""
    with tempfile.TemporaryDirectory() as scratch:
        run(["git", "init", "--quiet", "--bare", scratch], root)
        listed = run(
            ["git", "--git-dir", scratch, "--work-tree", ".", "ls-files", "-oz", "--exclude-standard"], root
        )
    return [path for path in listed.split("\0") if path and not re.search(LABELS["never_counted"], path)]


def check_identity(subject: Subject, name: str, stated: dict[str, str]) -> Iterator[Check]:
    if subject.registry == "npm":
        manifest = json.loads((subject.published / "package.json").read_text())
        about = [manifest.get(key) for key in ("name", "version", "description")]
        runtime = list(manifest.get("dependencies", {}))
        scripts = re.findall(r"(?:^|, )`([^`]+)`", re.sub(r" \(`[^`]*`\)", "", stated.get("scripts", "")))
        more = re.search(r"and (\d+) more$", stated.get("scripts", ""))
        yield "scripts", set(scripts) - set(manifest.get("scripts", {})), set()
        yield "scripts", len(scripts) + int(more[1] if more else 0), len(manifest.get("scripts", {}))
        for words, section in (("for development", "devDependencies"), ("peer", "peerDependencies")):
            count = re.search(rf"(\d+) {words}", stated["dependencies"])
            yield "dependencies", int(count[1] if count else 0), len(manifest.get(section, {}))
    else:
        about = [subject.metadata()[key] for key in ("Name", "Version", "Summary")]
        runtime = [one.name for one in subject.requirements() if "extra" not in str(one.marker)]
    yield "name", canonicalize_name(name), canonicalize_name(about[0])
    if version := re.search(r", version ([^\s,]*\w)", stated["project"]):
        yield "version", version[1], about[1]
    if description := re.search("“(.*?)…?”", stated["project"]):
        yield "description", description[1], about[2][: len(description[1])]
    needs = re.search(r"(\d+) at run time \((.*?)\)", stated["dependencies"])
    known = set(map(canonicalize_name, runtime))
    yield "dependencies", int(needs[1] if needs else 0), len(known)
    yield (
        "dependencies",
        set(map(canonicalize_name, re.findall("`(.*?)`", needs[2] if needs else ""))) - known,
        set(),
    )


def check_sizes(root: Path, stated: dict[str, str]) -> Iterator[Check]:
    files = tracked_files(root)
    yield "size", number(re.findall(r"([\d,]+) files? in all", stated["languages"])[0]), len(files)
    for language, count, lines in re.findall(
        r"(\w+) \(([\d,]+) files?, ([\d,]+) lines?\)", stated["languages"]
    ):
        written = [
            path
            for path in files
            if path.rpartition(".")[2] in LABELS["endings"][language].split()
            and not re.search(LABELS["generated"], path)
        ]
        yield "languages", number(count), len(written)
        yield (
            "languages",
            number(lines),
            sum(len((root / path).read_bytes().splitlines()) for path in written),
        )
    for folder, count in re.findall(r"`([^`]+/)` \(([\d,]+) files?", stated["layout"]):
        yield "layout", number(count), sum(path.startswith(folder) for path in files)
    at_root = re.findall(r"([\d,]+) files? at the root", stated["layout"])[0]
    yield "layout", number(at_root), sum("/" not in path for path in files)


def check_entry_points(root: Path, stated: dict[str, str]) -> Iterator[Check]:
    for point in re.findall(r"(?:^|, )`([^`]+)`", stated.get("entry_points", "")):
        module = point.removeprefix("import ").partition(":")[0].replace(".", "/")
        spellings = [
            point,
            f"{point}.js",
            *(f"{top}{module}{end}" for top in ("", "src/") for end in ("", ".py")),
        ]
        yield "entry points", (point, any((root / one).exists() for one in spellings)), (point, True)


def check_labelled(subject: Subject, stated: dict[str, str]) -> Iterator[Check]:
    root, label = subject.published, LABELS["projects"][subject.name]
    tests = re.match(r"([\d,]+) files? in `([^`]+)`", stated["tests"])
    yield "tests", tests[2] if tests else "", label.get("tests", "")
    if tests:
        patterns = label["test_files"].split()
        yield "tests", number(tests[1]), len({path for pattern in patterns for path in root.glob(pattern)})
    for purpose in ("test", "build"):
        command = project_command(Workspace(root), purpose) or ""
        yield f"{purpose} command", command.replace("python3", "python"), label.get(purpose, "")
    yield "CI", re.findall(r"(?:^|; )([\w ]+) \(", stated["continuous_integration"]), label.get("ci", [])
    manager = re.search(r"managed with (\w+)", stated["project"])
    yield "manager", manager[1] if manager else "", label.get("manager", "")


def main() -> None:
    for group in sys.argv[1:] or ["tuned", "unseen"]:
        right: Counter[str] = Counter()
        total: Counter[str] = Counter()
        longest = 0
        for subject in subjects(group):
            root = subject.published
            result = describe_project(ToolContext(Workspace(root), Settings()))
            stated = {one["kind"]: one["detail"] for one in reversed(result["findings"])}
            longest = max(longest, len(result["output"]))
            for kind, said, actual in (
                *check_identity(subject, result["findings"][0]["name"], stated),
                *check_sizes(root, stated),
                *check_entry_points(root, stated),
                *check_labelled(subject, stated),
            ):
                total[kind] += 1
                right[kind] += said == actual
                if said != actual:
                    print(f"{subject.name}: {kind}: stated {said!r}, and it is {actual!r}")
        print(f"{group}: {right.total()} of {total.total()} right; the longest has {longest:,} characters")
        print("  " + ", ".join(f"{kind} {right[kind]}/{total[kind]}" for kind in total))


if __name__ == "__main__":
    main()
