import io
import os
import pty
import sys

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from handrail.cli import questions
from handrail.cli.completer import ChatCompleter
from handrail.core.errors import UsageError
from handrail.graph.slash import parse_command
from handrail.tools.workspace import Workspace


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("exit", ("exit", "")),
        (" /quit ", ("exit", "")),
        ("Reset", ("reset", "")),
        ("/model qwen3.5:9b", ("model", "qwen3.5:9b")),
        ("/pin my notes.md", ("pin", "my notes.md")),
        ("undo", None),
        ("exit code 3 means what?", None),
        ("/help returns 404", None),
        ("/model is which route?", None),
        ("/etc/hosts", None),
        ("/debug-error it fails", None),
        ("/pin a\nand more", None),
    ],
)
def test_what_is_a_command(text, command):
    assert parse_command(text) == command


@pytest.mark.parametrize(
    ("text", "tab", "offered"),
    [
        ("/un", False, ["/unpin", "/undo"]),
        ("/my_", False, ["/my-skill"]),
        ("see @", False, ["my notes.md", "src/"]),
        ("see @src/", False, ["src/App.js", "src/lib/"]),
        ("see (@app", False, ["src/App.js"]),
        ("see ./src/l", True, ["src/lib/"]),
        ("see src/l", False, []),
        ("mail me@s", False, []),
        ("@../", False, []),
        ("/pin my", False, ["my notes.md"]),
        ("/unpin ", False, ["src/App.js"]),
    ],
)
def test_what_is_offered(project, text, tab, offered):
    names = ["src/App.js", "src/lib/a.js", "my notes.md", ".env", "node_modules/x/app.js", "odd\x1b[2J"]
    workspace = Workspace(project(dict.fromkeys(names, "")))
    completer = ChatCompleter(workspace, lambda: {"my-skill": "Mine."}, ["src/App.js"])
    found = completer.get_completions(Document(text), CompleteEvent(completion_requested=tab))
    assert [one.display_text for one in found] == offered


def test_nothing_is_offered_once_the_project_is_gone(project):
    completer = ChatCompleter(Workspace(project()), dict, [])
    project().rmdir()
    assert not list(completer.get_completions(Document("@"), CompleteEvent()))


@pytest.fixture
def answering(monkeypatch):
    """Type the lines on a terminal, each once its question is shown. Gives what was shown."""
    controller, terminal = pty.openpty()

    def start(*lines):
        waiting = list(lines)

        class Screen(io.StringIO):
            def isatty(self):
                return True

            def write(self, text):
                if "? [" in text:
                    keyboard.write(waiting.pop(0).encode())
                return super().write(text)

        monkeypatch.setattr(sys, "stdin", keys)
        monkeypatch.setattr(sys, "stderr", Screen())
        return sys.stderr

    with os.fdopen(controller, "wb", buffering=0) as keyboard, os.fdopen(terminal) as keys:
        yield start


@pytest.mark.parametrize(
    ("lines", "can_sandbox", "answer"),
    [
        (["YES\n"], True, "once"),
        (["a\n"], True, "session"),
        (["s\n"], True, "sandbox"),
        (["s\n", "n\n"], False, "no"),
        (["you know, no\n", "\n"], True, "no"),
        (["\x04"], True, "no"),
    ],
)
def test_the_four_answers_to_an_approval(answering, lines, can_sandbox, answer):
    screen = answering(*lines)
    request = {"tool": "run_command", "action": "ls [a]", "details": ["why"], "can_sandbox": can_sandbox}
    assert questions.ask_approval(request) == answer
    assert "ls [a]" in screen.getvalue()
    assert ("in a sandbox" in screen.getvalue()) == can_sandbox


def test_a_confirmation_needs_a_terminal_or_yes(answering):
    assert questions.confirm("Delete it?", yes=True)
    with pytest.raises(UsageError, match="--yes"):
        questions.confirm("Delete it?")
    answering("y\n", "\n")
    assert [questions.confirm("Delete it?") for _ in range(2)] == [True, False]
