"""The rendered prompts, so that their growth shows in review. UPDATE_SNAPSHOTS=1 rewrites them."""

import os
from pathlib import Path

import pytest

from support.scripted import plan, use

TURNS = {
    "look_up": ("Which port does the cache use in services.toml?", {"draft": "6380"}, {}),
    "chat": ("Hi, my name is Alex", {"draft": "Hello!"}, {}),
    "model_led": (
        "Explain the retries",
        {"plan": plan("Read it"), "select": [use("read_file", path="src/retry.py")], "draft": "It is 5."},
        {"rules": False, "review": "model"},
    ),
}


@pytest.mark.parametrize("name", TURNS)
def test_prompts_match_their_snapshot(start, name):
    question, replies, settings = TURNS[name]
    agent, model = start(replies, **settings)
    agent.ask(question)
    rendered = "".join(
        f"=== {request['purpose']}: {message['role']}\n{message['content']}\n"
        for request in model.requests
        for message in request["messages"]
    )
    snapshot = Path(__file__).parent / "snapshots" / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(rendered, encoding="utf-8")
    assert rendered == snapshot.read_text(encoding="utf-8")
