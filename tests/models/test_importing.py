"""`hf:` models, from a mock hub into a mock Ollama."""

import json
import shutil
import struct

import pytest
from huggingface_hub import constants

from handrail.core.errors import ModelError
from handrail.core.events import Notice, Progress
from handrail.core.folders import cache_folder
from handrail.core.settings import Settings
from handrail.models.connect import connect
from support.model_servers import MockHub

DIGITS = {"type": "Sequence", "pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]}


@pytest.fixture
def hub(monkeypatch):
    with MockHub() as running:
        monkeypatch.setattr(constants, "ENDPOINT", running.url)
        template = running.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield running


@pytest.fixture(autouse=True)
def blobs(ollama):
    """Teaches the mock to import, and gives what was uploaded."""
    uploaded = {}

    def blob(exchange):
        digest = exchange.path.rpartition("/")[2]
        if exchange.command == "POST":
            uploaded[digest] = exchange.body
        exchange.reply(b"", 200 if digest in uploaded else 404)

    def create(exchange):
        ollama.models[exchange.body["model"]] = {}
        exchange.send({"status": "success"})

    ollama.routes["/api/blobs/*"] = blob
    ollama.routes["/api/create"] = create
    ollama.routes["/api/delete"] = lambda exchange: exchange.reply(
        ollama.models.pop(exchange.body["model"], {})
    )
    return uploaded


def use(ollama, name="hf:owner/chat"):
    events = []
    assert connect(Settings(base_url=ollama.url, model=name), events.append).name == name
    return events


def test_a_model_is_imported_once_with_progress_and_nothing_left_over(hub, ollama, blobs):
    events = use(ollama)
    size = len(hub.files["model.safetensors"])
    assert Progress("Downloading hf:owner/chat", size, size, "bytes") in events
    assert events[-1].done == events[-1].total
    full, small, _ = ollama.bodies("/api/create")
    assert set(full["files"]) == {"config.json", "tokenizer_config.json", "model.safetensors"}
    assert blobs[full["files"]["model.safetensors"]] == hub.files["model.safetensors"]
    assert "<|im_start|>assistant" in full["template"]
    assert (full["parameters"], small["quantize"]) == ({"stop": ["<|im_end|>"]}, "q8_0")
    assert set(ollama.models) == {"scripted:latest", "hf/chat:owner"}
    assert list((cache_folder() / "downloads").iterdir()) == []

    hub.received.clear()
    assert use(ollama) == hub.received == []


def test_an_interrupted_download_carries_on_where_it_stopped(hub, ollama, blobs):
    hub.drop_after = 300_000
    with pytest.raises(ModelError, match="carries on where it stopped"):
        use(ollama)
    hub.drop_after = None
    hub.received.clear()
    use(ollama)
    assert [one.headers["range"] for one in hub.received if "range" in one.headers] == ["bytes=300000-"]
    assert hub.files["model.safetensors"] in blobs.values()


def test_a_damaged_download_is_thrown_away(hub, ollama):
    hub.damaged = True
    with pytest.raises(ModelError, match="arrived damaged"):
        use(ollama)
    hub.damaged = False
    use(ollama)


def test_a_failed_conversion_leaves_no_model_and_keeps_the_download(hub, ollama):
    usual = ollama.routes["/api/create"]
    failure = {"error": "unsupported architecture"}
    ollama.routes["/api/create"] = lambda e: e.send(failure) if "quantize" in e.body else usual(e)
    with pytest.raises(ModelError, match=r"Cannot import owner/chat: .*unsupported architecture"):
        use(ollama)
    assert set(ollama.models) == {"scripted:latest"}
    assert list(cache_folder().rglob("model.safetensors"))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"tokenizer_config.json": b"{}"}, "not a chat model"),
        ({"tokenizer_config.json": b"[]"}, "no readable tokenizer_config.json"),
        ({"chat_template.jinja": b"{{ messages[-1].content }}"}, "drops or repeats messages"),
    ],
)
def test_a_model_without_a_usable_template_is_refused_before_its_weights_are_fetched(
    hub, ollama, change, reason
):
    hub.files |= change
    with pytest.raises(ModelError, match=reason):
        use(ollama)
    assert not list(cache_folder().rglob("model.safetensors*"))


def test_a_missing_repository_or_format_is_named(hub, ollama):
    with pytest.raises(ModelError, match="no model owner/other"):
        use(ollama, "hf:owner/other")
    del hub.files["model.safetensors"]
    with pytest.raises(ModelError, match="no safetensors weights"):
        use(ollama)


def test_a_full_disk_is_found_before_the_download(hub, ollama, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(ModelError, match="Free some space"):
        use(ollama)


def gguf_string(text):
    return struct.pack("<Q", len(text)) + text


def test_the_models_own_splitter_replaces_ollamas_default(hub, ollama, blobs, tmp_path):
    key = gguf_string(b"tokenizer.ggml.pre") + struct.pack("<I", 8)
    converted = b"GGUF" + struct.pack("<IQQ", 3, 0, 1) + key + gguf_string(b"default") + b"\xffweights"
    (tmp_path / "blob").write_bytes(converted)
    ollama.routes["/api/show"] = lambda exchange: exchange.reply({"modelfile": f"FROM {tmp_path / 'blob'}\n"})
    hub.files["tokenizer.json"] = json.dumps({"pre_tokenizer": DIGITS}).encode()
    use(ollama)
    final = ollama.bodies("/api/create")[-1]
    corrected = blobs[final["files"]["model.gguf"]]
    assert key + gguf_string(b"smollm") in corrected
    assert struct.unpack_from("<IQQ", corrected, 4) == (3, 0, 2)
    assert corrected.index(b"\xffweights") % 32 == converted.index(b"\xffweights") % 32
    assert "<|im_start|>assistant" in final["template"]


def test_a_splitter_that_cannot_be_corrected_is_announced(hub, ollama):
    hub.files["tokenizer.json"] = json.dumps({"pre_tokenizer": DIGITS}).encode()
    assert any(isinstance(event, Notice) and "tokenizer" in event.text for event in use(ollama))
