import importlib.util
import os
import signal
import sys
from pathlib import Path

import pytest
from huggingface_hub import constants as hub
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

# `evals` is not installed, and putting the repository on the path would expose `core` and `cli` too.
spec = importlib.util.spec_from_file_location("evals", Path(__file__).parents[1] / "evals" / "__init__.py")
sys.modules["evals"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["evals"])

# A run in the background starts with Ctrl-C ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(request, tmp_path_factory, monkeypatch):
    """Each test has its own user folder, and only integration tests can reach a real model."""
    integration = request.node.get_closest_marker("integration")
    for name in list(os.environ):
        if name.startswith(("HANDRAIL_", "OLLAMA_")) and not (integration and name == "HANDRAIL_CACHE"):
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HANDRAIL_HOME", str(folder))
    if not integration:
        # Skills are also read from folders under the user's home.
        monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("user")))
        monkeypatch.setenv("HANDRAIL_CACHE", str(folder / "cache"))
        monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1:1")
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        monkeypatch.setattr(hub, "HF_HUB_OFFLINE", True)
    return folder


@pytest.fixture
def project(tmp_path):
    """`project({"a.py": "text", "b.bin": b"bytes"})` writes the files and gives the folder."""

    def write(files=None):
        root = tmp_path / "project"
        root.mkdir(exist_ok=True)
        for name, content in (files or {}).items():
            path = root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return root

    return write
