"""The real Ollama, the real `starter` model and the real llama-server. The first run downloads 0.7 GB."""

import json
import shutil
import socket
import subprocess
from contextlib import suppress

import pytest

from handrail.core.errors import ModelError
from handrail.core.events import ignore
from handrail.core.folders import cache_folder
from handrail.core.settings import Settings
from handrail.models import address, catalog, inventory, managed
from handrail.models.checkup import check_server
from handrail.models.connect import connect
from handrail.models.errors import PromptTooLong
from handrail.models.server import Server, identify
from support import tiny_models
from support.model_servers import closed_address, request, wait_until

pytestmark = pytest.mark.integration

STARTER = inventory.Installed(catalog.ollama_tag("starter"))
TINY = catalog.ollama_tag("hf:owner/chat")


@pytest.fixture
def starter(monkeypatch):
    """On the managed server, even where the machine runs an Ollama of its own."""
    with closed_address() as url:
        monkeypatch.setattr(address, "DEFAULT_URL", url)
        yield connect(Settings(model="starter"))


@pytest.fixture
def tiny(hub):
    """Imports invented weights into the managed server, and deletes them afterwards."""
    server = identify(Server(managed.start(ignore)))

    def delete():
        with server.client() as client:
            client.request("DELETE", "/api/delete", json={"model": TINY})

    def imported(architecture):
        delete()
        hub.files = tiny_models.repository(f"{architecture}ForCausalLM", tiny_models.SWITCHABLE)
        return connect(Settings(base_url=server.url, model="hf:owner/chat"))

    yield imported
    delete()


@pytest.fixture
def llama_server(starter, tmp_path):
    program = shutil.which("llama-server")
    if program is None:
        pytest.skip("llama-server is not on PATH. conda-forge has it as llama.cpp.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    weights = inventory.details(starter.server, STARTER).file
    options = f"--alias starter -c 2048 -np 1 --host 127.0.0.1 --port {port} --api-key sesame".split()
    settings = Settings(base_url=f"127.0.0.1:{port}", api_key="sesame", window=2048)

    def ready():
        assert process.poll() is None, (tmp_path / "log").read_text()
        with suppress(ModelError):
            return connect(settings)

    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen([program, "-m", weights, *options], stdout=log, stderr=log)
    try:
        wait_until(ready, 300)
        yield settings
    finally:
        process.kill()
        process.wait()


def assert_works(settings):
    assert [check for check in check_server(settings, ignore) if check.status != "ok"] == []
    model = connect(settings)
    asked = request("conf/cache.toml:\nport = 6380\n\nWhich port does the cache use?", max_tokens=60)
    reply = model.complete(asked, lambda _: None)
    assert "6380" in reply["text"]
    assert reply["prompt_tokens"] > 20

    # Sent as it is, this schema would crash the runner.
    properties = {
        "digits": {"type": "string", "pattern": r"\d+", "maxLength": 5000},
        "nothing": {"type": "boolean", "enum": []},
        "anything": {"title": "Anything"},
        "lost": {"$ref": "#/$defs/Lost"},
        "backwards": {"type": "integer", "minimum": 5, "maximum": 1},
        "loose": {"anyOf": [{"type": "array"}, {"type": "object"}, {"type": ["string", "null"]}]},
    }
    schema = {"type": "object", "properties": {"port": {"enum": [6380]}, **properties}, "required": ["port"]}
    assert '"port"' in model.complete(request(schema=schema, max_tokens=30), lambda _: None)["text"]

    schema = {
        "properties": {"port": {"type": "integer"}},
        "required": ["port"],
        "additionalProperties": False,
    }
    assert json.loads(model.complete({**asked, "schema": schema}, lambda _: None)["text"]) == {"port": 6380}
    with pytest.raises(PromptTooLong):
        model.complete(request("word " * 20_000), lambda _: None)


def test_starter_on_the_managed_server(starter):
    assert starter.server.url == managed.running_url()
    assert_works(Settings(model="starter"))


def test_starter_on_llama_server(llama_server):
    assert connect(llama_server).server.kind == "openai"
    assert_works(llama_server)
    with pytest.raises(ModelError, match="HANDRAIL_API_KEY"):
        connect(llama_server.model_copy(update={"api_key": None})).complete(request(), lambda _: None)


def test_ollama_writes_the_models_own_prompt_and_splits_it_the_models_way(starter):
    turns = [("system", "S"), ("user", "Q1"), ("assistant", "A1"), ("user", "Q2")]
    body = {
        "model": STARTER.tag,
        "messages": [{"role": role, "content": content} for role, content in turns],
        "options": {"num_ctx": starter.window},
        "stream": False,
        "_debug_render_only": True,
    }
    rendered = starter.server.ask("/api/chat", body, timeout=300)["_debug_info"]["rendered_template"]
    expected = "".join(f"<|im_start|>{role}\n{content}<|im_end|>\n" for role, content in turns)
    assert rendered == expected + "<|im_start|>assistant\n"
    assert (
        starter.server.ask("/api/show", {"model": STARTER.tag})["model_info"]["tokenizer.ggml.pre"]
        == "smollm"
    )


def test_handrails_conversion_computes_what_ollamas_does(tiny):
    """Without biases, Qwen2 is Llama with its rows in Hugging Face's order. Ollama converts that one."""
    # Left free, random weights write half a character, for which Ollama sends no odds.
    asked = request("Hello", schema={"enum": [7]}, max_tokens=1) | {"odds": True}
    ours, theirs = (tiny(architecture).complete(asked, len)["odds"] for architecture in ("Llama", "Qwen2"))
    assert len(ours) > 1
    assert ours == pytest.approx(theirs, rel=0.02)


@pytest.mark.parametrize("architecture", ["SmolLM3", "Qwen3"])
def test_a_model_that_ollama_cannot_convert_runs_and_can_think(tiny, architecture):
    model = tiny(architecture)
    assert model.can_think
    assert model.complete(request(schema={"enum": [7]}, max_tokens=1), len)["text"] == "7"

    def prompt(think, *more):
        body = {"model": TINY, "think": think, "stream": False, "_debug_render_only": True}
        body |= {"messages": [{"role": "user", "content": "Q"}, *more], "options": {"num_ctx": model.window}}
        return model.server.ask("/api/chat", body)["_debug_info"]["rendered_template"]

    assert prompt(False).endswith("assistant\n<think>\n\n</think>\n")
    assert prompt(True).endswith("assistant\n")
    thought = {"role": "assistant", "thinking": "Hm", "content": "\n"}
    assert prompt(True, thought) == prompt(True) + "<think>\nHm\n</think>\n\n"


def test_ollama_says_what_it_cannot_convert_without_the_weights(tiny):
    with pytest.raises(ModelError, match="can convert this OddForCausalLM"):
        tiny("Odd")
    shutil.rmtree(cache_folder() / "downloads" / "owner--chat")


def test_a_schema_holds_for_a_model_with_the_parser_of_qwen(tiny):
    server = tiny("Qwen3").server
    list(
        server.follow(
            "/api/create", {"model": TINY, "from": TINY, "renderer": "qwen3.5", "parser": "qwen3.5"}
        )
    )
    model = connect(Settings(base_url=server.url, model="hf:owner/chat"))
    assert model.complete(request(schema={"enum": ["handrail"]}, max_tokens=10), len)["text"] == '"handrail"'


def test_the_import_leaves_only_what_the_models_use(starter):
    if not managed.models_folder().is_relative_to(cache_folder()):
        pytest.skip("The models folder belongs to this machine's own Ollama.")
    manifests = (managed.models_folder() / "manifests").rglob("*")
    used = "".join(path.read_text() for path in manifests if path.is_file())
    blobs = [path.name.removeprefix("sha256-") for path in (managed.models_folder() / "blobs").iterdir()]
    assert blobs
    assert [blob for blob in blobs if blob not in used] == []
