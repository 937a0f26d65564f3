import re

import pytest

from handrail.core.errors import ToolError
from handrail.tools.describe_project import describe_project
from handrail.tools.extract_package_json_deps import extract_package_json_deps
from handrail.tools.find_command import find_command
from handrail.tools.map_imports import map_imports
from handrail.tools.project import files as project_files
from handrail.tools.project.commands import project_command
from handrail.tools.workspace import Workspace
from support.dependencies import package_json, pyproject
from support.file_tools import context_for

POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <parent><artifactId>parent</artifactId></parent>
  <artifactId>shop</artifactId>
  <dependencies>
    <dependency><artifactId>guava</artifactId></dependency>
    <dependency><artifactId>junit</artifactId><scope>test</scope></dependency>
  </dependencies>
</project>"""


def facts(root):
    return {one["kind"]: one["detail"] for one in describe_project(context_for(root))["findings"]}


def test_an_npm_project(project):
    scripts = {"build": "tsc", "test": "vitest run"}
    about = {"version": "1.2.0", "description": "A shop.", "bin": "cli.js", "scripts": scripts}
    root = project(
        {
            "package.json": package_json("express", "vitest", **about),
            "README.md": "# Shop\n\n[![ci](a)](b)\n\nSells shoes to people online.\n",
            "pnpm-lock.yaml": "",
            "cli.js": "a\nb",
            "src/api/a.ts": "a\nb\nc\n",
            "test/a.test.ts": "test('a', a)\n",
            "test/helper.ts": "a\n",
            "node_modules/a/a.js": "a",
            ".github/workflows/ci.yml": "",
        }
    )
    assert facts(root) == {
        "project": "an npm project, version 1.2.0, managed with pnpm, built on express. “A shop.”",
        "languages": "TypeScript (3 files, 5 lines), JavaScript (1 file, 2 lines); 8 files in all",
        "layout": "`test/` (2 files), `src/` (1 file, with `api/`), `.github/` (1 file); 4 files at the root",
        "entry_points": "`cli.js` (command `demo`)",
        "scripts": "`build` (`tsc`), `test` (`vitest run`)",
        "dependencies": "1 at run time (`express`); 1 for development (`vitest`)",
        "tests": "1 file in `test/`; declares vitest; the command is `pnpm test`",
        "continuous_integration": "GitHub Actions (`.github/workflows/ci.yml`)",
    }
    readme, description = describe_project(context_for(root))["evidence"]
    assert (readme["line"], readme["text"]) == (5, "Sells shoes to people online.")
    assert description["text"].strip() == '"description": "A shop.",'


def test_a_python_project(project):
    manifest = pyproject("Flask>=3", more='[project.scripts]\nshop = "demo.cli:main"')
    found = facts(
        project({"pyproject.toml": manifest, "src/demo/__init__.py": "", "src/demo/__main__.py": ""})
    )
    assert found["project"] == "a Python project, built on flask"
    assert found["entry_points"] == "`demo.cli:main` (command `shop`), `src/demo/__main__.py`, `import demo`"
    assert found["tests"] == "no test files found"


@pytest.mark.parametrize(
    ("files", "kind", "needs", "build"),
    [
        (
            {"go.mod": "module shop\n\nrequire (\n\ta.io/b v1.0.0\n\ta.io/c v1.0.0 // indirect\n)\n"},
            "a Go project",
            "1 at run time (`a.io/b`)",
            "go build ./...",
        ),
        (
            {"Cargo.toml": '[package]\nname = "shop"\n[dependencies]\nserde = {version = "1"}'},
            "a Rust project, managed with cargo",
            "1 at run time (`serde`)",
            "cargo build",
        ),
        (
            {"pom.xml": POM, "mvnw": ""},
            "a Java project, managed with maven",
            "1 at run time (`guava`); 1 for development (`junit`)",
            "./mvnw compile",
        ),
        (
            {
                "build.gradle.kts": 'dependencies {\n  api("a:b:1")\n}',
                "settings.gradle.kts": 'rootProject.name = "shop"',
            },
            "a Java project, managed with gradle",
            "1 at run time (`a:b`)",
            "gradle assemble",
        ),
    ],
)
def test_go_rust_and_java(project, files, kind, needs, build):
    root = project(files)
    assert describe_project(context_for(root))["findings"][0]["name"] == "shop"
    assert (facts(root)["project"], facts(root)["dependencies"]) == (kind, needs)
    assert project_command(Workspace(root), "build") == build


def test_an_empty_folder_and_one_with_no_manifest(project):
    assert list(facts(project())) == ["project"]
    found = facts(project({"main.py": "print(1)\n"}))
    assert "no manifest" in found["project"]
    assert found["entry_points"] == "`main.py`"


def test_a_large_monorepo_fits_a_screen(project):
    members = {f"packages/p{at:02}/package.json": package_json(name=f"p{at}") for at in range(40)}
    root = project({"package.json": package_json(workspaces=["packages/*"]), **members})
    found = facts(root)
    assert found["project"] == "an npm monorepo"
    assert found["packages"].startswith("`p0` in `packages/p00/`") and found["packages"].endswith("32 more")
    assert len(describe_project(context_for(root))["output"]) < 1200


def test_a_broken_manifest_is_a_finding_beside_the_rest(project):
    found = facts(project({"Cargo.toml": "[package", "src/main.rs": "fn main() {}\n"}))
    assert "cannot be parsed" in found["broken"]
    assert found["languages"].startswith("Rust (1 file, 1 line)")
    assert "dependencies" not in found


def test_too_many_files_are_refused(project, monkeypatch):
    monkeypatch.setattr(project_files, "MAX_FILES", 1)
    with pytest.raises(ToolError, match="over 1 files"):
        facts(project({"a": "", "b": ""}))


PYTEST = {"tests/test_a.py": "def test_a(): ..."}


@pytest.mark.parametrize(
    ("files", "purpose", "expected"),
    [
        ({"package.json": package_json(scripts={"test": "jest"})}, "test", "npm test"),
        ({"package.json": package_json(scripts={"build": "a"}), "yarn.lock": ""}, "build", "yarn run build"),
        ({"package.json": package_json(scripts={"test": 'echo "Error: no test specified"'})}, "test", None),
        ({"my app/package.json": package_json(scripts={"test": "a"})}, "test", "cd 'my app' && npm test"),
        (
            {
                "package.json": package_json(workspaces=["a"]),
                "a/package.json": package_json(scripts={"build": "a"}),
            },
            "build",
            "npm run build --workspaces --if-present",
        ),
        ({"pyproject.toml": pyproject(), "uv.lock": "", **PYTEST}, "test", "uv run python -m pytest"),
        ({"env/pyvenv.cfg": "", "env/bin/python": "", **PYTEST}, "test", "env/bin/python -m pytest"),
        ({"tests/test_a.py": "class A(TestCase): ..."}, "test", "python -m unittest discover -s tests"),
        ({"requirements.txt": "django", "manage.py": "", "a/tests.py": ""}, "test", "python manage.py test"),
        ({"pyproject.toml": "[tool.poetry]\n[build-system]"}, "build", "poetry build"),
        ({"requirements.txt": "six"}, "build", None),
        ({"Makefile": "test:\n\ttrue"}, "test", "make test"),
    ],
)
def test_the_projects_own_command(project, files, purpose, expected):
    result = find_command(context_for(project(files)), purpose)
    commands = [call["args"]["command"].replace("python3", "python") for call in result["follow_ups"]]
    assert commands == ([expected] if expected else [])
    assert bool(result["findings"]) == (expected is None)


def test_declared_dependencies_are_listed_from_a_file_or_a_folder(project):
    root = project({"web/package.json": ("\ufeff" + package_json("ms", "jest")).encode()})
    result = extract_package_json_deps(context_for(root), "web")
    assert result["output"] == "dependencies:\n  ms ^1.0.0\ndevDependencies:\n  jest ^1.0.0"
    assert [(one["line"], one["text"].strip()) for one in result["evidence"]] == [
        (4, '"ms": "^1.0.0"'),
        (7, '"jest": "^1.0.0"'),
    ]


@pytest.mark.parametrize(
    ("path", "message"),
    [("package.json", "package.json:2 cannot be parsed"), ("..", "outside"), ("b", "exist")],
)
def test_a_manifest_that_cannot_be_listed_is_refused(project, path, message):
    with pytest.raises(ToolError, match=message):
        extract_package_json_deps(context_for(project({"package.json": "{\n'a': 1}"})), path)


def arrows(root):
    chart = map_imports(context_for(root))["output"]
    names = dict(re.findall(r'(n\d+)\["(.*?)"\]', chart))
    found = re.findall(r"(n\d+)(?:\[.*\])? -->\|(\d+)\| (n\d+)", chart)
    return {(names[start], names[end]): int(number) for start, number, end in found}


def test_the_map_follows_python_imports_and_leaves_out_tests(project):
    files = {"shop/__init__.py": "", "shop/db.py": "import os", "tests/test_a.py": "import shop.db"}
    files |= {
        "shop/cli.py": "from . import db\nfrom shop.api import serve",
        "shop/api.py": "from .db import a",
    }
    assert set(arrows(project(files))) == {
        ("shop/cli.py", "shop/db.py"),
        ("shop/cli.py", "shop/api.py"),
        ("shop/api.py", "shop/db.py"),
    }


def test_the_map_of_a_monorepo_shows_its_members(project):
    root = project(
        {
            "package.json": package_json(workspaces=["apps/*"]),
            "apps/ui/package.json": package_json(name="@x/ui"),
            "apps/web/package.json": package_json(name="web"),
            "apps/web/a.ts": "import '@x/ui/button'; import './b.js'",
            "apps/web/b.ts": "import '@x/ui'",
        }
    )
    assert arrows(root) == {("apps/web/", "apps/ui/"): 2}


def test_names_in_the_map_stay_text(project):
    root = project({'a"]<b>`#.js': "import './b'", "b.js": ""})
    assert set(arrows(root)) == {("a#34;#93;#60;b#62;#96;#35;.js", "b.js")}
