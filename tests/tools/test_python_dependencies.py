import json

import pytest

from support.dependencies import findings, package_json, problems, pyproject, site_package


def test_import_names_are_known_with_nothing_installed(project):
    root = project(
        {
            "pyproject.toml": pyproject("Pillow", "PyYAML", "google-cloud-storage", "google-cloud-pubsub"),
            "a.py": "import PIL\nimport yaml\nfrom google.cloud import storage\n",
        }
    )
    assert problems(root) == {"unused": "google-cloud-pubsub"}
    assert findings(root, "unused")[0]["line"] == 7


def test_extras_and_groups_declare_and_the_project_is_not_its_own_dependency(project):
    more = (
        '[project.optional-dependencies]\nfast = ["orjson"]\nall = ["demo[fast]"]\n'
        '[dependency-groups]\ntest = ["pytest"]\ndev = [{include-group = "test"}]\n'
    )
    root = project(
        {
            "pyproject.toml": pyproject(more=more),
            "src/demo/__init__.py": "import orjson",
            "tests/test_a.py": "import pytest\nimport demo",
        }
    )
    assert problems(root) == {}


@pytest.mark.parametrize(
    ("package", "statement"),
    [
        ("beautifulsoup4", "from bs4 import BeautifulSoup"),
        ("scikit-learn", "import sklearn.svm as svm"),
        ("google-cloud-pubsub", "from google.cloud import pubsub_v1"),
        ("azure-storage-blob", "from azure.storage.blob import BlobClient"),
        ("ruamel-yaml", "from ruamel.yaml import YAML"),
        ("typing-extensions", "from typing_extensions import *"),
        ("requests", "import os, requests"),
        ("requests", "def get():\n    import requests"),
        ("requests", "import importlib\nimportlib.import_module('requests')"),
        ("requests", "try:\n    import requests\nexcept KeyError:\n    pass"),
        ("requests", "type A[T] = list[T]\nimport requests"),
    ],
)
def test_an_import_is_missing_until_its_package_is_declared(project, package, statement):
    assert problems(project({"requirements.txt": "", "a.py": statement})) == {"missing": package}
    assert problems(project({"requirements.txt": package.upper()})) == {}


def test_unlisted_names_are_guessed_but_a_plug_in_does_not_stand_for_its_host(project):
    files = {"requirements.txt": "python-frob\nflask-cors\n", "a.py": "import frob, flask, flask_cors"}
    assert problems(project(files)) == {"missing": "flask"}


MANIFESTS = {
    "requirements.txt": (
        "# web\n--index-url x\nrich[jupyter] >= 13 \\\n  --hash=sha256:0 # a\n-e .\nsix\n",
        6,
    ),
    "requirements/base.in": ("git+https://example.test/r.git#egg=rich\nsix @ https://example.test/s.zip", 2),
    "pyproject.toml": ('[tool.poetry.dependencies]\npython = "^3.9"\nrich = {version = "^13"}\nsix = "*"', 4),
    "Pipfile": ('[packages]\nrich = "*"\n[dev-packages]\n"six" = "==1.0"', 4),
    "setup.cfg": ("[metadata]\nname = demo\n[options]\ninstall_requires =\n    rich>=13  # a\n    six\n", 6),
    "setup.py": ("from setuptools import setup\nA = ['rich']\nA += ['six']\nsetup(install_requires=A)", 3),
}


@pytest.mark.parametrize("name", MANIFESTS)
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")]
)
def test_every_manifest_is_read_however_it_was_saved(project, name, encoding, line_end):
    def saved(text):
        return f"{text}\n# café\n".replace("\n", line_end).encode(encoding)

    text, line = MANIFESTS[name]
    root = project({name: saved(text), "a.py": saved("import rich\nimport attr")})
    assert problems(root) == {"missing": "attrs", "unused": "six"}
    assert [(one["path"], one["line"]) for one in findings(root)[:2]] == [("a.py", 2), (name, line)]


def test_included_and_dynamic_requirements_are_followed(project):
    dynamic = '[project]\nname = "a"\n[tool.setuptools.dynamic]\ndependencies = {file = ["needs.txt"]}'
    files = {"pyproject.toml": dynamic, "needs.txt": "-r more/b.txt", "more/b.txt": "rich\n-r ../needs.txt"}
    assert problems(project({**files, "a.py": "import rich"})) == {}


def test_an_extra_with_only_a_marker_is_needed_at_run_time(project):
    extras = {':python_version > "3"': ["rich"], ':python_version < "3"': ["six"], "more": ["attrs"]}
    files = {"setup.py": f"setup(extras_require={extras})", "a.py": "import rich, six, attrs, other"}
    assert problems(project(files | site_package("other"))) == {"missing": "other", "not_installed": "rich"}


def test_setup_py_is_never_run_and_a_computed_list_is_admitted(project):
    root = project(
        {"setup.py": "open('ran', 'w')\nsetup(name='a', install_requires=load())", "a.py": "import rich"}
    )
    assert problems(root) == {}
    assert findings(root, "not_checked")
    assert not (root / "ran").exists()


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "import tomllib, os.path, distutils\nfrom __future__ import annotations\nfrom . import b"},
        {"a.py": "try:\n    import ujson\nexcept ImportError:\n    import simplejson"},
        {"a.py": "with contextlib.suppress(ImportError):\n    import uvloop"},
        {"a.py": "if typing.TYPE_CHECKING:\n    import numpy"},
        {"a.py": "# import numpy\ntext = '''\nimport pandas\n'''"},
        {"a.py": "# /// script\n# dependencies = ['rich']\n# ///\nimport rich"},
        {"src/shop/__init__.py": "", "tests/test_a.py": "import shop, helpers", "tests/helpers.py": ""},
        {"a.py": "from _demo_version import version"},
        {"scripts/a.py": "import b", "scripts/b.py": ""},
        {"backend/app/__init__.py": "", "backend/app/a.py": "from app import b"},
        {"tests/test_a.py": "import pytest", "tox.ini": "[testenv]\ndeps =\n    py312: pytest>=8"},
        {"docs/conf.py": "import sphinx", "tests/data/a.py": "import x ("},
    ],
)
def test_imports_that_need_no_declaration(project, files):
    assert problems(project({"pyproject.toml": pyproject(), **files})) == {}


def test_a_module_inside_a_package_does_not_hide_its_namesake(project):
    files = {"shop/__init__.py": "", "shop/redis.py": "", "shop/a.py": "import redis"}
    assert problems(project({"pyproject.toml": pyproject(), **files})) == {"missing": "redis"}


def test_sharing_a_namespace_is_not_holding_all_of_it(project):
    files = {"google/shop/a.py": "import google.shop.b, google.protobuf", "google/shop/b.py": ""}
    assert problems(project({"pyproject.toml": pyproject(), **files})) == {"missing": "protobuf"}


def test_installed_packages_that_share_a_namespace_are_told_apart(project):
    installed = site_package("one", modules=["acme/a"]) | site_package("two", modules=["acme/b"])
    root = project({"pyproject.toml": pyproject("one"), "a.py": "from acme import b", **installed})
    assert problems(root) == {"missing": "two", "unused": "one"}


def test_run_time_code_needs_a_run_time_declaration(project):
    manifest = pyproject("six", more='[dependency-groups]\ndev = ["rich", "demo[all]"]')
    root = project({"pyproject.toml": manifest, "demo/__init__.py": "import six, rich, demo"})
    assert problems(root) == {"missing": "rich"}


@pytest.mark.parametrize(
    ("needs", "files"),
    [
        ("gunicorn", {"Procfile": "web: gunicorn app:app"}),
        ("alembic", {"alembic.ini": "[a]"}),
        ("celery", {"Dockerfile": 'RUN pip install arrow\nCMD ["celery", "worker"]'}),
        ("ruff pytest pytest-cov", {}),
        ("pytest-mock", {"tests/test_a.py": "def test_a(mocker): ..."}),
        (
            "django-cors-headers psycopg2",
            {"settings.py": "A = ['corsheaders', 'django.db.backends.postgresql']"},
        ),
        ("fastapi uvicorn python-multipart", {"a.py": "from fastapi import UploadFile"}),
        ("requests types-requests", {"a.py": "import requests"}),
        ("flask==3.0 Jinja2==3.1 MarkupSafe==2.1", {"a.py": "import flask"}),
        ("urllib3<2", {}),
        ("plug-a", {"a.py": "import_module(f'plug_{name}')"}),
        (
            "polars",
            {
                "a.ipynb": json.dumps(
                    {"cells": [{"cell_type": "code", "source": ["%time\n", "import polars"]}]}
                )
            },
        ),
    ],
)
def test_packages_in_use_without_an_import(project, needs, files):
    root = project({"requirements.txt": "\n".join([*needs.split(), "arrow"]), **files})
    assert problems(root) == {"unused": "arrow"}


def test_a_compiled_file_declares_only_what_its_source_asked_for(project):
    compiled = "a==1\n    # via -r requirements.in\nb==1\n    # via\n    #   a\n"
    assert problems(project({"requirements.txt": compiled})) == {"unused": "a"}


@pytest.mark.parametrize(
    ("lock", "add", "remove"),
    [
        ("uv.lock", "`uv add rich`", "`uv remove --optional fast six`"),
        ("poetry.lock", "`poetry add rich`", "`poetry remove six`"),
        ("other", "add it to `pyproject.toml` and run `pip install rich`", "`pip uninstall six`"),
    ],
)
def test_fixes_use_the_projects_own_manager(project, lock, add, remove):
    manifest = pyproject(more='[project.optional-dependencies]\nfast = ["six"]')
    root = project({"pyproject.toml": manifest, lock: "", "a.py": "import rich"})
    assert add in findings(root, "missing")[0]["detail"]
    assert remove in findings(root, "unused")[0]["detail"]


def test_the_projects_environment_is_read_under_any_name(project):
    needs = ("odd-name", "old>=2", "pydantic", "gone; python_version < '3.12'", "pinned")
    root = project(
        {
            "pyproject.toml": pyproject(*needs),
            "a.py": "import surprise, old, pydantic, gone, pinned, stray",
            **site_package("odd-name", modules=["surprise"], requires=["pinned<1"], environment="env3"),
            **site_package("old", "1.5", environment="env3"),
            **site_package("pinned", environment="env3"),
            **site_package("stray-dist", modules=["stray"], environment="env3"),
        }
    )
    # Handrail's own environment has pydantic, and that must not count.
    assert problems(root) == {"missing": "stray-dist", "not_installed": "pydantic", "conflict": "old pinned"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"requirements.txt": "Six<1\nsix>=1.2"}, True),
        ({"requirements.txt": "six==1.0", "requirements-dev.txt": "-r requirements.txt\nsix==1.1"}, True),
        ({"pyproject.toml": pyproject("six>=2"), "requirements.txt": "six==1.0"}, True),
        (
            {"pyproject.toml": pyproject("six>=2"), "uv.lock": '[[package]]\nname = "six"\nversion = "1.0"'},
            True,
        ),
        ({"requirements.txt": "six>1.0\nsix<1.0.1"}, False),
        ({"requirements.txt": "six<1; python_version < '3.10'\nsix>=1; python_version >= '3.10'"}, False),
        ({"pyproject.toml": pyproject(more='[dependency-groups]\na = ["six<1"]\nb = ["six>1"]')}, False),
    ],
)
def test_conflicts_between_declarations_and_locks(project, files, expected):
    assert problems(project({**files, "a.py": "import six"})) == ({"conflict": "six"} if expected else {})


def test_members_of_a_workspace_have_their_own_manifests_and_one_environment(project):
    root = project(
        {
            "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]',
            "uv.lock": "",
            "libs/a/pyproject.toml": pyproject("six<1", "rich", name="a"),
            "libs/a/src/a/__init__.py": "import six, rich",
            "libs/b/pyproject.toml": pyproject("six>=1", "a", name="b"),
            "libs/b/src/b/__init__.py": "import six, rich, a",
        }
    )
    assert problems(root) == {"missing": "rich", "conflict": "six"}
    assert "`cd libs/b && uv add rich`" in findings(root, "missing")[0]["detail"]


def test_both_ecosystems_in_one_project(project):
    files = {"api/requirements.txt": "six", "api/a.py": "import rich", "web/package.json": package_json("ms")}
    assert problems(project(files)) == {"missing": "rich", "unused": "ms six"}


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("b.py", "a = 1\ndef f(:\n", 2),
        ("b.py", b"\0\1\2" * 100, None),
        ("requirements-dev.txt", "pytest\nsix=1.0\n", 2),
        ("lib/requirements.txt", "\n-r gone.txt\n", 2),
        ("lib/pyproject.toml", '[project]\nname = "a"\nversion = \n', 3),
        ("lib/setup.py", "a = 1\nsetup(\n", 2),
        ("lib/setup.cfg", "[a]\nb = 1\nnonsense\n", 3),
    ],
)
def test_a_broken_file_has_its_place_and_the_rest_is_checked(project, path, text, line):
    root = project({"requirements.txt": "", "a.py": "import rich", path: text})
    assert problems(root) == {"missing": "rich", "broken": path}
    assert findings(root, "broken")[0]["line"] == line


@pytest.mark.parametrize("files", [{}, {"a.py": "import rich"}, {"go.mod": "module a"}])
def test_a_folder_with_nothing_to_check_says_so(project, files):
    assert [one["kind"] for one in findings(project(files))] == ["not_checked"]
