import json
import shlex
import sys
from importlib import metadata

import pytest

from handrail.core.errors import UsageError
from handrail.core.extras import install_command, require_extra

GIT = {"url": "https://example.invalid/handrail.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}
CLONE = {"url": "file:///my%20code/handrail", "dir_info": {"editable": True}}


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    def install(origin, installer):
        (tmp_path / "direct_url.json").write_text(json.dumps(origin))
        (tmp_path / "INSTALLER").write_text(installer)
        monkeypatch.setattr(metadata, "distributions", lambda name: [metadata.Distribution.at(tmp_path)])
        monkeypatch.setattr(sys, "prefix", str(tmp_path))

    return install


def test_a_clone_is_installed_from_its_folder(installed_from):
    installed_from(CLONE, "pip\n")
    expected = [sys.executable, "-m", "pip", "install", "-e", "/my code/handrail[web]"]
    assert shlex.split(install_command("web")) == expected


def test_a_git_install_keeps_its_commit(installed_from):
    installed_from(GIT, "uv")
    requirement = "handrail[web] @ git+https://example.invalid/handrail.git@abc"
    assert shlex.split(install_command("web")) == [
        "uv",
        "pip",
        "install",
        "--python",
        sys.executable,
        requirement,
    ]


def test_a_uv_tool_keeps_the_extras_that_it_has(installed_from, tmp_path, monkeypatch):
    installed_from(GIT, "uv")
    (tmp_path / "uv-receipt.toml").touch()
    for module in ("langchain_openai", "psycopg", "starlette", "uvicorn"):
        monkeypatch.setitem(sys.modules, module, None)
    assert install_command("openai").startswith("uv tool install --force 'handrail[mcp,openai] @ git+")


def test_only_a_missing_module_is_refused():
    require_extra("web", "json")
    with pytest.raises(UsageError, match=r"install .*\[web\]"):
        require_extra("web", "not_installed_anywhere.inner")
