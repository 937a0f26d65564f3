import pytest

from handrail.core.errors import ModelError, UsageError
from handrail.core.events import Notice, Progress
from handrail.core.folders import cache_folder
from handrail.core.settings import Settings
from handrail.models import address, catalog
from handrail.models.connect import connect
from support.model_servers import closed_address

GB = 10**9


@pytest.fixture(autouse=True)
def sixteen_gigabytes(monkeypatch):
    monkeypatch.setattr(catalog, "memory_gb", lambda: 16)


def test_a_server_at_the_usual_address_is_used(ollama, monkeypatch):
    monkeypatch.setattr(address, "DEFAULT_URL", ollama.url)
    assert connect(Settings()).name == "scripted"


@pytest.mark.parametrize("host", ["localhost", "0.0.0.0"])
def test_a_server_on_this_machine_is_used_by_address(ollama, host):
    assert connect(Settings(base_url=ollama.url.replace("127.0.0.1", host))).server.url == ollama.url


def test_a_configured_server_that_is_down_is_not_replaced():
    with closed_address() as url, pytest.raises(ModelError, match=f"{url}.*--base-url"):
        connect(Settings(base_url=url, model="starter"))
    assert not cache_folder().exists()


@pytest.mark.parametrize(
    ("sizes", "best"),
    [
        ({"llama3.2:3b": 2, "qwen3.5:9b": 6.6, "phi4:14b": 9}, "qwen3.5:9b"),
        ({"llama3.2:3b": 2, "gemma3:4b": 3.3, "codellama:7b": 3.8, "llama3.3:70b": 43}, "gemma3:4b"),
        ({"llama3.3:70b": 43, "gemma3:27b": 17}, "gemma3:27b"),
        ({"hf/SmolLM2-360M-Instruct:HuggingFaceTB": 0.4, "qwen2.5-coder:7b-base": 4.7}, "starter"),
    ],
)
def test_the_best_installed_model_that_fits_is_chosen(ollama, sizes, best):
    ollama.models = {tag: {"size": int(size * GB)} for tag, size in sizes.items()}
    assert connect(Settings(base_url=ollama.url)).name == best


def test_cloud_and_embedding_models_are_never_chosen(ollama):
    ollama.models = {
        "gpt-oss:120b-cloud": {},
        "renamed:latest": {"remote_host": "https://cloud.example"},
        "nomic-embed-text:latest": {},
        "vectors:latest": {"capabilities": ["embedding"]},
    }
    with pytest.raises(ModelError, match=r"--model qwen3\.5:9b \(6\.6 GB.*--model starter \(0\.7 GB"):
        connect(Settings(base_url=ollama.url))
    assert ollama.bodies("/api/pull") == []


def test_a_named_cloud_model_is_announced_and_an_embedding_model_refused(ollama):
    ollama.models = {"big:cloud": {}, "vectors:latest": {"capabilities": ["embedding"]}}
    events = []
    connect(Settings(base_url=ollama.url, model="big:cloud"), events.append)
    assert "cloud model" in events[0].text
    with pytest.raises(ModelError, match="vectors cannot chat"):
        connect(Settings(base_url=ollama.url, model="vectors"))


@pytest.mark.parametrize(("memory", "names"), [(32, ["qwen3.5:9b"]), (8, ["qwen3.5:4b"]), (2, [])])
def test_the_offer_fits_the_memory(memory, names):
    assert [offer.name for offer in catalog.offers(memory)] == [*names, "starter"]


def test_the_chosen_offer_is_pulled(ollama):
    ollama.models, ollama.registry = {}, ["qwen3.5:9b"]
    assert connect(Settings(base_url=ollama.url), choose=lambda offers: offers[0].name).name == "qwen3.5:9b"


def test_nothing_is_downloaded_before_the_user_agrees(no_server):
    with pytest.raises(ModelError, match="Name one to download it"):
        connect(Settings(), choose=lambda offers: None)
    assert not cache_folder().exists()


def test_a_named_tag_is_pulled_once_with_progress(ollama):
    ollama.registry, events = ["tiny"], []
    for name in ("tiny", "Tiny:latest"):
        assert connect(Settings(base_url=ollama.url, model=name), events.append).name == "tiny"
    assert len(ollama.bodies("/api/pull")) == 1
    assert isinstance(events[0], Notice)
    assert events[1:4] == [Progress("Downloading tiny", done, 1000, "bytes") for done in (0, 500, 1000)]


def test_a_name_without_its_tag_gives_the_close_match(ollama):
    ollama.models, ollama.registry = {"tiny:3b": {}}, ["tiny"]
    with pytest.raises(ModelError, match=f"{ollama.url} has no model tiny. Did you mean tiny:3b"):
        connect(Settings(base_url=ollama.url, model="tiny"))
    assert ollama.bodies("/api/pull") == []


def test_a_misspelt_name_gives_the_close_match_and_why_the_pull_failed(ollama):
    with pytest.raises(ModelError, match=r"Did you mean scripted\?.*file does not exist"):
        connect(Settings(base_url=ollama.url, model="scriptd"))


def test_a_pull_that_is_cut_off_is_no_success(ollama):
    ollama.routes["/api/pull"] = lambda exchange: exchange.send({"status": "pulling manifest"})
    with pytest.raises(ModelError, match="closed the connection"):
        connect(Settings(base_url=ollama.url, model="tiny"))


@pytest.mark.parametrize(
    "name", ["hf:nothing", "hf:../etc", "hf:a/b/c", "hf:a/b:", "hf:a/b:../c", "two words"]
)
def test_a_malformed_name_is_refused_before_any_download(no_server, name):
    with pytest.raises(UsageError, match="not a model name"):
        connect(Settings(model=name))
    assert not cache_folder().exists()
