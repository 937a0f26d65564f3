from contextlib import ExitStack

import pytest

from handrail.graph.agent import Agent
from support.scripted import ScriptedModel

SHOP = {
    "package.json": """{
  "name": "shop",
  "version": "2.1.0",
  "scripts": {"test": "mocha"},
  "dependencies": {
    "cookie": "0.7.1",
    "cookie-signature": "1.0.6",
    "qs": "6.13.0"
  }
}
""",
    "conf/services.toml": '[cache]\nport = 6380\nscheme = "http"\n\n[mail]\nport = 2525\nenabled = false\n',
    "src/retry.py": '''"""Trying again."""

MAX_ATTEMPTS = 5
BACKOFF_SECONDS = 120


def with_retries(action, pause=3, jitter=7):
    for _ in range(MAX_ATTEMPTS):
        action()
''',
    "src/orders.py": """from retry import with_retries


def place_order(order):
    return with_retries(order.send)
""",
}


@pytest.fixture
def start(project):
    """`agent, model = start(replies, files=..., **settings)` on a small project."""
    with ExitStack() as stack:

        def start(replies=None, files=None, **settings):
            model = ScriptedModel(**(replies or {}))
            root = project({**SHOP, **(files or {})})
            return stack.enter_context(Agent(root, chat_model=model, **settings)), model

        yield start
