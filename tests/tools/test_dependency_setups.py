"""Namespaces, conda, notebooks, monorepo members, and projects that cannot be read whole."""

import json

import pytest

from handrail.tools.describe_project import describe_project
from support.dependencies import findings, node_module, package_json, problems, pyproject, site_package
from support.file_tools import context_for, link
from support.repositories import commit, write


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def details(root, kind):
    return [one["detail"] for one in findings(root, kind)]


@pytest.mark.parametrize("joiner", [".", "-"])
def test_packages_of_one_namespace_are_told_apart(project, joiner):
    tiles, routes = (joiner.join(["harbor", "geo", name]) for name in ("tiles", "routes"))
    code = "from harbor.geo.tiles import fetch\nfrom harbor.billing.ledger import post\n"
    root = project({"pyproject.toml": pyproject(tiles, routes), "tidepool/__init__.py": code})
    assert problems(root) == {"missing": f"harbor{joiner}billing", "unused": routes}


def test_a_project_holds_only_its_own_part_of_a_namespace(project):
    code = "from harbor.shop import cart\nfrom harbor import geo_maps\nimport harbor.billing\n"
    files = {"src/harbor/shop/__init__.py": code, "src/harbor/shop/cart.py": ""}
    root = project({**files, "pyproject.toml": pyproject("harbor-geo-maps", name="harbor-shop")})
    assert problems(root) == {"missing": "harbor-billing"}


def test_a_plugin_inside_another_packages_module_is_used(project):
    needs = pyproject("harbor", "harbor-maps-tiles", "harbor-maps-roads")
    root = project({"pyproject.toml": needs, "app.py": "import harbor.maps.tiles\nimport harbor.core\n"})
    assert problems(root) == {"unused": "harbor-maps-roads"}


CONDA = "name: tidepool\nchannels:\n  - conda-forge\ndependencies:\n  - python=3.12\n  - pip\n"


@pytest.mark.parametrize(
    "name", ["environment.yml", "conda.yaml", "envs/tides.yml", "binder/environment.yml"]
)
def test_a_conda_environment_declares(project, name):
    include = "../" * name.count("/") + "requirements.txt"
    root = project(
        {
            name: f"{CONDA}  - numpy=2.1\n  - pandas\n  - pip:\n      - -r {include}\n      - rich>=13\n",
            "requirements.txt": "arrow\n",
            "forecast.py": "import numpy, pandas, arrow, tabulate, rich\n",
        }
    )
    assert problems(root) == {"missing": "tabulate"}
    assert details(root, "missing")[0].endswith(
        f"add it to `{name}` and run `conda env update --file {name}`"
    )


def test_being_listed_in_an_environment_is_no_use(project):
    root = project({"environment.yml": f"{CONDA}  - scipy>=1.10\n  - pip:\n      - arrow\n"})
    assert [(one["name"], one["line"]) for one in findings(root, "unused")] == [("scipy", 7), ("arrow", 9)]


def test_conda_has_its_own_names_and_installs_more_than_python(project):
    entries = [
        "pytorch::pytorch >=2",
        "matplotlib-base",
        "opencv",
        "samtools",
        "pytables=3.9=py312_0",
        "xesmf",
    ]
    environment = CONDA + "".join(f"  - {entry}\n" for entry in entries)
    root = project({"environment.yml": environment, "a.py": "import torch, cv2, matplotlib, xesmf\n"})
    assert problems(root) == {"unused": "tables"}
    (unused,) = findings(root, "unused")
    assert unused["line"] == 11 and unused["detail"].endswith("`conda remove pytables`")
    assert details(root, "not_checked")[0].startswith("nothing imports `samtools`, but")


@pytest.mark.parametrize(
    ("entry", "found"),
    [
        ("numpy=2.1", {}),
        ("numpy 2.1.*", {}),
        ("numpy=2.1.3=py312h_0", {}),
        ("numpy >=1.20, <3", {}),
        ("numpy[version='>=2']", {}),
        ("numpy=2.0", {"conflict": "numpy"}),
        ("numpy<2", {"conflict": "numpy"}),
    ],
)
def test_conda_versions(project, entry, found):
    files = {"environment.yml": f"{CONDA}  - ffmpeg\n  - {entry}\n", "a.py": "import numpy\n"}
    assert problems(project({**files, **site_package("numpy", "2.1.3")})) == found


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"environment.yml": f"{CONDA}  - ca-certificates\n  - openssl\n  - tk\n  - numpy\n  - pytz\n"}, {}),
        ({"environment.yml": f"{CONDA}  - anaconda\n"}, {}),
        ({"environment.yml": f"{CONDA}  - [numpy\n"}, {"broken": "environment.yml"}),
        ({"env-old.yml": f"{CONDA}  - numpy=1\n", "env-new.yml": f"{CONDA}  - numpy=2\n"}, {}),
        ({"environment.yml": "region: north\n", "requirements.txt": "numpy\n"}, {}),
        ({"requirements.yaml": "dependencies:\n  - name: redis\n"}, {}),
    ],
)
def test_other_kinds_of_environment_file(project, files, found):
    assert problems(project({**files, "a.py": "import numpy\n"})) == found


def test_a_notebook_is_source_and_its_magics_are_no_faults(project):
    survey = notebook(
        "%matplotlib inline\n!ls data\nnames = !ls\n",
        "%%bash\nimport -window root shot.png\n",
        "import sys\nsys.path.append('../helpers')\nimport shorelines\n",
        "%%time\nimport tabulate\nshorelines.trace()\n",
    )
    files = {"helpers/shorelines.py": "import numpy\n", "notebooks/survey.ipynb": survey}
    root = project({**files, "requirements.txt": "numpy\n"})
    assert problems(root) == {"missing": "tabulate"}
    assert [(one["path"], one["line"]) for one in findings(root, "missing")] == [
        ("notebooks/survey.ipynb", 17)
    ]
    assert "Jupyter Notebook (1 file, 18 lines)" in describe_project(context_for(root))["output"]


def test_what_a_notebook_gets_for_itself_is_not_missing(project):
    cells = [
        "%pip install -q 'scikit-learn>=1' tqdm\nimport sklearn, tqdm",
        "from IPython.display import HTML\nfrom google.colab import drive",
        "%%writefile scratch.py\nx = 1",
        "import scratch\n%load_ext watermark\n%matplotlib inline\n!kaggle datasets list",
        "half written (",
    ]
    root = project(
        {"a.ipynb": notebook(*cells), "requirements.txt": "watermark\nmatplotlib\nkaggle\nscipy\n"}
    )
    assert problems(root) == {"unused": "scipy"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("shop/look.ipynb", notebook("import prices")),
        ("shop/run.py", "import prices\nif __name__ == '__main__': ..."),
        ("jobs/run.py", "import sys\nsys.path.insert(0, str(ROOT / 'shop'))\nimport prices"),
    ],
)
def test_own_modules_imported_without_a_dot(project, path, text):
    assert (
        problems(project({"requirements.txt": "", "shop/__init__.py": "", "shop/prices.py": "", path: text}))
        == {}
    )


def test_committed_code_under_an_ignored_name_uses_its_packages(tmp_path):
    files = {".gitignore": "lib/\n", "src/lib/api.js": "import dayjs from 'dayjs'"}
    assert problems(commit(tmp_path, {**files, "package.json": package_json("dayjs")})) == {}


def test_nothing_is_unused_or_missing_because_of_a_link(project, tmp_path):
    root = project({"requirements.txt": "arrow\n", "app.py": "import shared\n"})
    link(root / "shared", write(tmp_path, {"away/__init__.py": "import arrow\n"}) / "away")
    assert problems(root) == {}
    assert details(root, "not_checked") == [
        "no use was found for `arrow`, but there may be one in `shared/`",
        "shared/ (a link that leads out of the project, and was not followed)",
    ]


def test_a_linked_licence_hides_no_use(project, tmp_path):
    root = project({"requirements.txt": "arrow\n"})
    link(root / "LICENSE", write(tmp_path, {"LICENSE": ""}) / "LICENSE")
    assert problems(root) == {"unused": "arrow"}


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.py", "import arrow\n".encode("utf-16-le")), ("a.ipynb", "<<<<<<<"), ("a.py", "x = 1\n" * 200_000)],
    ids=["undecodable", "conflicted", "giant"],
)
def test_nothing_is_unused_while_a_source_is_unread(project, name, content):
    assert problems(project({"requirements.txt": "arrow\n", name: content})) == {"broken": name}


def test_a_declared_encoding_gives_no_syntax_error(project):
    code = '# coding: shift_jis\nimport arrow\nTITLE = "表"\n'.encode("shift_jis")
    assert problems(project({"requirements.txt": "arrow\n", "a.py": code})) == {}


@pytest.mark.parametrize(("locked", "found"), [("1.4.0", {}), ("2.0.0", {"conflict": "dayjs"})])
def test_a_pnpm_lock_file_with_two_documents(project, locked, found):
    def document(section, name, version):
        return f"---\nimporters:\n  .:\n    {section}:\n      {name}:\n        version: {version}\n"

    lock = document("packageManagerDependencies", "pnpm", "11.0.0") + document(
        "dependencies", "dayjs", locked
    )
    files = {"package.json": package_json("dayjs"), "a.js": "require('dayjs')", "pnpm-lock.yaml": lock}
    assert problems(project(files)) == found


@pytest.mark.parametrize(
    ("around", "fix"),
    [
        ({"pnpm-workspace.yaml": "packages:\n  - apps/*\n"}, "pnpm add dayjs"),
        (
            {"package.json": package_json(workspaces=["apps/*"], packageManager="yarn@4.1.0")},
            "yarn add dayjs",
        ),
        ({"pnpm-workspace.yaml": "packages:\n  - libs/*\n"}, "npm install dayjs"),
    ],
)
def test_a_member_has_its_monorepos_manager(project, around, fix):
    root = project({**around, "apps/web/package.json": package_json(), "apps/web/a.js": "require('dayjs')"})
    assert details(root / "apps/web", "missing")[0].endswith(f"`{fix}`")


def test_a_member_has_what_its_monorepo_declares_and_hoists(project):
    member = {"package.json": package_json("dayjs ms"), "a.js": "require('dayjs'); require('ms')"}
    member |= {"a.test.js": "require('vitest')", **node_module("ms")}
    around = {"package.json": package_json(dev="vitest", workspaces=["web"]), **node_module("dayjs")}
    assert problems(project(around | {f"web/{name}": text for name, text in member.items()}) / "web") == {}


def test_a_member_of_a_uv_workspace(project):
    around = {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["api"]\n'}
    root = project({**around, "api/pyproject.toml": pyproject(), "api/a.py": "import arrow\n"})
    assert details(root / "api", "missing")[0].endswith("`uv add arrow`")


def test_hidden_values_spoil_no_manifest(project):
    url = "https://ci:Zq81xLw0pTn@packages.example.com"
    files = {
        "requirements.txt": f"--extra-index-url {url}/simple\nledger @ git+{url}/ledger.git\nsecret==0.8\n",
        "environment.yml": f"{CONDA}  - pip:\n    - tides @ {url}/t.zip\nvariables:\n  TOKEN: Zq81xLw0pTn\n",
        "pyproject.toml": '[tool.poetry.dependencies]\npassword = "1.2.3"\napi_key = "^2.0"\n',
        "a.py": "import ledger, tides, secret, password, api_key\n",
        "package.json": json.dumps({"dependencies": {"jsonwebtoken": "9.0.2", "token": "0.1.0"}}),
        "a.js": "require('jsonwebtoken'); require('token')",
        **node_module("jsonwebtoken", "8.5.1"),
        **node_module("token", "1.0.0"),
    }
    assert problems(project(files)) == {"conflict": "jsonwebtoken token"}
    assert "Zq81xLw0pTn" not in json.dumps(findings(project()))
