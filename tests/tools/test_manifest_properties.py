import json
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from handrail.tools.dependencies.versions import allows, exclude_each_other
from handrail.tools.describe_project import describe_project
from handrail.tools.project.places import TomlLines, json_key_lines
from handrail.tools.project.python_imports import read_python
from handrail.tools.project.script_imports import read_component, read_script
from support.dependencies import findings
from support.file_tools import context_for

NAMES = st.lists(st.from_regex(r"zq[a-z]{1,6}", fullmatch=True), min_size=1, max_size=6, unique=True)
VERSIONS = st.tuples(*[st.integers(0, 3)] * 3)
KEYS = st.sampled_from(
    [
        "name",
        "bin",
        "exports",
        "scripts",
        "workspaces",
        "imports",
        "dependencies",
        "devDependencies",
        "packages",
        "compilerOptions",
        "paths",
        "extends",
        "baseUrl",
        "importers",
        "version",
        "peerDependencies",
    ]
)
DATA = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(KEYS | st.text(max_size=3), inner, max_size=4)
    ),
    max_leaves=12,
)
PIECES = st.lists(
    st.sampled_from(
        [*"\n\n []{}()<>=,;:\"'#\\@/.-*`é", "a", "1", "-r ", "import ", "from ", "<script>", "setup("]
    )
    | st.sampled_from(["[project]", "dependencies", "require", "install_requires=", "<![", "</script>"]),
    max_size=30,
).map("".join)
FILES = [
    "package.json",
    "tsconfig.json",
    "yarn.lock",
    "pnpm-workspace.yaml",
    "vite.config.js",
    "a.ts",
    "a.vue",
    "a.py",
    "a.ipynb",
    "setup.py",
    "setup.cfg",
    "pyproject.toml",
    "requirements.txt",
    "Pipfile",
    "tox.ini",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "Cargo.toml",
]


def check(files):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        return findings(folder) + describe_project(context_for(folder))["findings"]


def dotted(version):
    return ".".join(map(str, version))


@given(PIECES)
def test_any_text_gives_findings_whose_places_exist(text):
    for one in check(dict.fromkeys(FILES, text)):
        assert one["path"] in (None, *FILES)
        assert 1 <= (one["line"] or 1) <= text.count("\n") + 2


@given(st.dictionaries(KEYS, DATA))
def test_json_of_any_shape_is_checked(data):
    names = ("package.json", "package-lock.json", "tsconfig.json")
    found = check(dict.fromkeys(names, json.dumps(data)) | {"a.ts": "import 'a'; import '#b'"})
    assert "checked" in [one["kind"] for one in found]


@given(NAMES, st.data())
def test_requirements_keep_their_names_and_lines_through_any_decoration(names, data):
    before = st.sampled_from(["", "\n", "# zqno\n", "--pre\n", "-e .\n", "  "])
    after = st.sampled_from(["", "[a,b]>=1", " == 1.0 # a", "; os_name != 'a'", "==1 \\\n  --hash=sha256:0"])
    text, expected = "", []
    for name in names:
        text += data.draw(before)
        expected.append((name, text.count("\n") + 1))
        text += name + data.draw(after) + "\n"
    found = check({"requirements.txt": text})
    assert [(one["name"], one["line"]) for one in found if one["kind"] in ("unused", "broken")] == expected


@given(st.dictionaries(st.text(), DATA), st.sampled_from([None, 0, 2, "\t"]))
def test_each_json_key_is_on_its_line(data, indent):
    text = json.dumps(data, indent=indent)
    lines = json_key_lines(text)
    assert {keys[0] for keys in lines} == set(data)
    for keys, line in lines.items():
        assert f"{json.dumps(keys[-1])}:" in text.split("\n")[line - 1]


@given(NAMES, st.sampled_from(["[a.b]\nc", "[ a ] # note\nb . 'c'", '["a".b]\n"c"']))
def test_each_toml_entry_is_on_its_line(names, opening):
    entries = "".join(f'  # "{name}"\n  "{name}",\n' for name in names)
    lines = TomlLines(f"other = {json.dumps(names)}\n{opening} = [\n{entries}]")
    assert [lines.find(("a", "b", "c"), name) for name in names] == [5 + 2 * at for at in range(len(names))]


@given(NAMES, st.data())
def test_imports_are_found_among_look_alikes(names, data):
    scripts = st.sampled_from(["import '{}'", "export * from '{}'", "x = require('{}')", "import('{}')"])
    pythons = st.sampled_from(["import {}", "import {} as a", "from {} import *", "a = 1; import {}"])
    script = "".join(
        f"{data.draw(scripts).format(name)}; // import 'no'\nx = \"require('no')\";\n" for name in names
    )
    python = "".join(f"{data.draw(pythons).format(name)} # import no\nx = 'import no'\n" for name in names)
    expected = [(name, 2 * at + 1) for at, name in enumerate(names)]
    component = read_component("a.vue", f"<script>{script}</script>")
    for source in (read_script("a.ts", script), component, read_python("a.py", python)):
        assert [(one.module, one.line) for one in source.imports] == expected


@given(st.sampled_from("^~"), VERSIONS, VERSIONS)
def test_poetrys_carets_and_tildes_mean_what_npms_do(sign, bound, version):
    arguments = sign + dotted(bound), dotted(version)
    assert allows("python", *arguments) is allows("npm", *arguments) is not None


@given(
    st.sampled_from(["npm", "python"]),
    st.lists(st.tuples(st.sampled_from(["^", "~", ">", ">=", "<=", ""]), VERSIONS), min_size=2, max_size=2),
    VERSIONS,
)
def test_ranges_that_share_a_version_never_conflict(ecosystem, bounds, version):
    ranges = [sign + dotted(bound) for sign, bound in bounds]
    shared = all(allows(ecosystem, one, dotted(version)) for one in ranges)
    assert not (shared and exclude_each_other(ecosystem, *ranges))


@given(st.sampled_from(["npm", "python"]), st.text("0123.^~<>=|x*- va", max_size=12))
def test_no_range_conflicts_with_itself(ecosystem, versions):
    assert not exclude_each_other(ecosystem, versions, versions)
