import json

import pytest
from click.testing import CliRunner

from handrail.cli.main import handrail
from handrail.models import managed
from support.mock_ollama import MockOllama, MockOpenAI
from support.model_servers import accepts_connections, closed_address, write_ollama_program


def run(*arguments):
    return CliRunner().invoke(handrail, ["models", *arguments])


@pytest.mark.parametrize("command", [[], ["list"]])
def test_list_marks_the_default_and_suggests_what_is_missing(command):
    with MockOllama(models={"llama3.2:3b": {"size": 2 * 10**9}, "nomic-embed-text:latest": {}}) as server:
        lines = [line.split() for line in run(*command, "--base-url", server.url).stdout.splitlines()]
        listed = json.loads(run(*command, "--json", "--base-url", server.url).stdout)
    assert ["llama3.2:3b", "2.0", "GB", "default"] in lines
    assert ["qwen3.5:9b", "6.6", "GB", "12", "GB", "recommended"] in lines
    assert [(model["default"], model["unsuitable"]) for model in listed["models"]] == [
        (True, None),
        (False, "not for chat"),
    ]
    assert "llama3.2:3b" not in [offer["name"] for offer in listed["suggested"]]


def test_a_server_that_is_down_is_a_short_failure():
    with closed_address() as url:
        result = run("--base-url", url)
    assert result.exit_code == 1
    assert result.stderr.startswith(f"Error: Cannot reach the model server at {url}")


def test_pull_shows_progress_on_stderr():
    with MockOllama(registry=["tiny:3b"]) as server:
        result = run("pull", "tiny:3b", "--json", "--base-url", server.url)
    assert json.loads(result.stdout)["name"] == "tiny:3b"
    assert "Downloading tiny:3b" in result.stderr


@pytest.mark.parametrize(("mock", "message"), [(MockOllama, "could not pull"), (MockOpenAI, "Only Ollama")])
def test_a_failed_pull_says_why(mock, message):
    with mock() as server:
        result = run("pull", "unknown", "--base-url", server.url)
    assert result.exit_code == 1
    assert message in result.stderr


def test_serve_prints_the_address_and_stop_ends_it(tmp_path, monkeypatch, request):
    monkeypatch.setenv("PATH", str(write_ollama_program(tmp_path).parent))
    request.addfinalizer(managed.stop)
    url = run("serve").stdout.strip()
    assert accepts_connections(url)
    assert json.loads(run("serve", "--json").stdout)["url"] == url
    assert "Stopped" in run("serve", "--stop").stdout
    assert not accepts_connections(url)
    assert json.loads(run("serve", "--stop", "--json").stdout) == {"stopped": False}
