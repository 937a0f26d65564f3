"""What the tests of models share: requests, closed ports, and stand-ins for Ollama's program and the hub."""

import hashlib
import json
import socket
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from handrail.core.settings import Settings
from handrail.models.connect import connect
from support.mock_ollama import MockServer

CHATML = (
    "{% for m in messages %}{{ '<|im_start|>' + m.role + '\n' + m.content + '<|im_end|>\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
)


def request(prompt="Hello", schema=None, max_tokens=100):
    return {
        "purpose": "review" if schema else "draft",
        "messages": [{"role": "user", "content": prompt}],
        "schema": schema,
        "temperature": 0,
        "max_tokens": max_tokens,
    }


def ask(server, asked=None, on_text=lambda _: None, **settings):
    return connect(Settings(base_url=server.url, **settings)).complete(asked or request(), on_text)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "The condition never held."
        time.sleep(0.02)


@contextmanager
def closed_address():
    """An address that refuses connections. The port is held, so no other program can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def accepts_connections(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(url.rpartition(":")[2]))) == 0


def write_ollama_program(folder):
    """An `ollama` that serves the mock, and adds its environment to `starts.jsonl` at each start."""
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / "ollama"
    program.write_text(f"""#!{sys.executable}
import json, os, sys, threading
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from support.mock_ollama import MockOllama
with open({str(folder / "starts.jsonl")!r}, "a") as starts:
    print(json.dumps(dict(os.environ)), file=starts)
with MockOllama(port=int(os.environ["OLLAMA_HOST"].rpartition(":")[2])):
    threading.Event().wait()
""")
    program.chmod(0o755)
    return program


class MockHub(MockServer):
    """One repository, `owner/chat`. The weights' download is dropped after `drop_after` bytes, if set."""

    def __init__(self):
        super().__init__({"/api/models/owner/chat": self._list, "/owner/chat/resolve/abc/*": self._file})
        self.files = {
            "config.json": b'{"architectures": ["GemmaForCausalLM"]}',
            "tokenizer.model": b"pieces",
            "tokenizer_config.json": json.dumps(
                {"chat_template": CHATML, "eos_token": "<|im_end|>"}
            ).encode(),
            "model.safetensors": bytes(range(256)) * 4000,
            "onnx/model.onnx": b"other format",
        }
        self.drop_after = None
        self.damaged = False

    def unknown(self, exchange):
        exchange.reply({"error": "Repository not found"}, 404, **{"X-Error-Code": "RepoNotFound"})

    def _list(self, exchange):
        exchange.reply({"id": "owner/chat", "sha": "abc", "siblings": [{"rfilename": n} for n in self.files]})

    def _file(self, exchange):
        name = exchange.path.split("/", 5)[5]
        data = self.files[name]
        headers = {"ETag": f'"{hashlib.sha256(data).hexdigest()}"', "X-Repo-Commit": "abc"}
        start = int(exchange.headers.get("Range", "bytes=0-")[6:-1])
        if exchange.command == "GET" and name.endswith((".safetensors", ".gguf")):
            data = data[::-1] if self.damaged else data
            if self.drop_after is not None:
                headers["Content-Length"] = len(data) - start
                data = data[: self.drop_after]
        exchange.reply(data[start:], 206 if start else 200, **headers)
