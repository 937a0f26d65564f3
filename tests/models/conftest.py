import pytest
from huggingface_hub import constants

from handrail.models import address, managed
from support.mock_ollama import MockOllama, MockOpenAI
from support.model_servers import MockHub, closed_address


@pytest.fixture(params=[MockOllama, MockOpenAI], ids=["ollama", "openai"])
def server(request):
    with request.param() as running:
        yield running


@pytest.fixture
def ollama():
    with MockOllama() as running:
        yield running


@pytest.fixture
def hub(monkeypatch):
    with MockHub() as running:
        monkeypatch.setattr(constants, "ENDPOINT", running.url)
        template = running.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield running


@pytest.fixture
def no_server(monkeypatch, tmp_path):
    """A machine where nothing answers at Ollama's usual address, and `tmp_path/bin` is all of PATH."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path))
    with closed_address() as url:
        monkeypatch.setattr(address, "DEFAULT_URL", url)
        yield
    managed.stop()
