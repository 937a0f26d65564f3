import json

import pytest
from click.testing import CliRunner

from handrail.cli.main import handrail
from handrail.core.folders import cache_folder
from handrail.models import address
from support.mock_ollama import MockOllama, MockOpenAI
from support.model_servers import closed_address
from support.scripted import ScriptedModel


@pytest.fixture
def doctor(project):
    def run(*arguments):
        result = CliRunner().invoke(handrail, ["doctor", "--json", "-C", str(project()), *arguments])
        report = json.loads(result.stdout)
        assert result.exit_code == (0 if report["ok"] else 1)
        return report["ok"], {
            check["name"]: f"{check['status']}: {check['detail']}" for check in report["checks"]
        }

    return run


@pytest.mark.parametrize(("mock", "kind"), [(MockOllama, "Ollama 0.24.0"), (MockOpenAI, "OpenAI-compatible")])
def test_it_says_what_the_server_supports(doctor, mock, kind):
    with mock(ScriptedModel(draft="One two", review={"word": "handrail"})) as server:
        healthy, checks = doctor("--base-url", server.url)
    assert healthy
    assert checks["server"].startswith(f"ok: {kind}")
    for name in ("model", "window", "streaming", "schemas", "long prompts", "database", "search"):
        assert checks[name].startswith("ok")


def test_it_says_what_the_server_lacks(doctor):
    with MockOllama(ScriptedModel(window=2048)) as server:
        server.routes["/api/chat"] = lambda e: [e.send(server.piece("Hello")), e.send(server.last())]
        healthy, checks = doctor("--base-url", server.url, "--window", "4096")
    assert healthy
    assert "no probabilities" in checks["odds"]
    assert "handrail models pull embedding" in checks["embedding"]
    assert checks["window"].startswith("note: 2048 tokens")
    assert "one piece" in checks["streaming"]
    assert "ignores them" in checks["schemas"]
    assert "cuts them silently" in checks["long prompts"]


def test_a_missing_model_is_a_problem_and_is_not_pulled(doctor):
    with MockOllama(registry=["tiny"]) as server:
        healthy, checks = doctor("--base-url", server.url, "--model", "tiny")
    assert not healthy
    assert "handrail models pull tiny" in checks["model"]
    assert server.bodies("/api/pull") == []


def test_a_server_that_is_down_is_a_problem_and_no_secret_is_shown(doctor, monkeypatch):
    monkeypatch.setenv("HANDRAIL_API_KEY", "sesame")
    with closed_address() as url:
        healthy, checks = doctor("--base-url", url.replace("//", "//me:sesame@"))
    assert not healthy
    assert checks["server"].startswith(f"problem: Cannot reach the model server at {url}")
    assert "sesame" not in str(checks)


def test_a_new_machine_is_healthy_and_nothing_is_downloaded(doctor, monkeypatch, tmp_path):
    monkeypatch.delenv("OLLAMA_HOST")
    monkeypatch.setenv("PATH", str(tmp_path))
    with closed_address() as url:
        monkeypatch.setattr(address, "DEFAULT_URL", url)
        healthy, checks = doctor()
    assert healthy
    assert "on first use" in checks["server"]
    assert not cache_folder().exists()


def test_a_bad_setting_and_a_bad_folder_are_both_reported(doctor, home):
    (home / "config.toml").write_text("modle = 'x'")
    cache_folder().write_text("a file")
    healthy, checks = doctor()
    assert not healthy
    assert "Did you mean model?" in checks["settings"]
    assert "HANDRAIL_CACHE" in checks["cache folder"]
