"""The managed server's life, with real processes and an `ollama` program that serves the mock."""

import json
import os
import signal
import subprocess
import sys

import pytest
import rattler

from handrail.core.errors import ModelError
from handrail.core.events import ignore
from handrail.core.folders import cache_folder
from handrail.core.settings import Settings
from handrail.models import managed
from handrail.models.connect import connect
from support.model_servers import accepts_connections, request, wait_until, write_ollama_program

pytestmark = pytest.mark.usefixtures("no_server")


@pytest.fixture
def starts(tmp_path):
    """Puts the program on PATH, and gives the environment of each of its starts."""
    write_ollama_program(tmp_path / "bin")
    return lambda: [json.loads(line) for line in (tmp_path / "bin/starts.jsonl").read_text().splitlines()]


def command(idle_minutes):
    script = f"from handrail.models import managed; print(managed.start(print, {idle_minutes}))"
    return subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True)


def test_the_users_program_serves_on_loopback_without_handrails_secrets(starts, monkeypatch):
    monkeypatch.setenv("HANDRAIL_API_KEY", "secret")
    assert connect(Settings()).complete(request(), lambda _: None)["text"] == "Hello."
    (environment,) = starts()
    assert environment["OLLAMA_HOST"].startswith("127.0.0.1:")
    assert environment["OLLAMA_NO_CLOUD"] == "1"
    assert environment["OLLAMA_MODELS"] == str(cache_folder() / "models")
    assert "secret" not in environment.values()


def test_the_users_program_keeps_its_own_models(starts, tmp_path):
    (tmp_path / ".ollama/models").mkdir(parents=True)
    assert managed.models_folder() == tmp_path / ".ollama/models"


def test_a_projects_own_ollama_is_never_started(tmp_path, monkeypatch):
    write_ollama_program(tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("PATH", ".:")
    assert managed.program() is None


def test_commands_that_start_at_once_share_one_server_which_outlives_them(starts):
    commands = [command(idle_minutes=5) for _ in range(3)]
    (url,) = {started.communicate()[0].splitlines()[-1] for started in commands}
    assert accepts_connections(url)
    assert managed.start(ignore) == url
    assert len(starts()) == 1
    assert managed.stop()
    assert not accepts_connections(url)
    assert not managed.stop()


def test_it_ends_itself_when_idle(starts):
    url = command(idle_minutes=0.02).communicate()[0].strip()
    wait_until(lambda: not accepts_connections(url))
    assert managed.running_url() is None


def test_a_running_command_keeps_marking_it_as_used(starts):
    url = managed.start(ignore)
    os.utime(managed.files().used, (0, 0))
    wait_until(lambda: managed.files().used.stat().st_mtime > 0)
    assert connect(Settings(base_url=url)).server.managed


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux ends a process with its parent.")
def test_a_killed_supervisor_leaves_no_server_and_the_next_request_starts_another(starts):
    model = connect(Settings())
    first = json.loads(managed.files().address.read_text())
    os.kill(first["pid"], signal.SIGKILL)
    wait_until(lambda: not accepts_connections(first["url"]))
    assert model.complete(request(), lambda _: None)["text"] == "Hello."
    assert len(starts()) == 2


def test_a_program_that_fails_is_quoted(tmp_path):
    write_ollama_program(tmp_path / "bin").write_text("#!/bin/sh\necho 'Error: no space left' >&2; exit 1\n")
    with pytest.raises(ModelError, match=r"did not start: Error: no space left.*server\.log"):
        connect(Settings())


def test_a_cache_that_cannot_be_written_is_named(starts):
    cache_folder().write_text("a file")
    with pytest.raises(ModelError, match="HANDRAIL_CACHE"):
        connect(Settings())


def test_an_install_that_was_cut_off_is_not_used_and_a_failed_one_is_explained(monkeypatch):
    async def offline(*_, **__):
        raise RuntimeError("dns error")

    write_ollama_program(cache_folder() / "ollama/bin")
    monkeypatch.setattr(rattler, "solve", offline)
    with pytest.raises(ModelError, match=r"conda-forge: dns error.*install Ollama yourself"):
        connect(Settings(model="starter"))
