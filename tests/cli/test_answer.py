"""What the terminal shows of claims, sources and findings."""

import io
import sys
import threading
from contextlib import redirect_stdout

import pytest

from handrail.cli.answer import print_answer
from handrail.core.text import printable
from support.mock_ollama import MockOllama
from support.scripted import ScriptedModel
from support.shop import CLAIMED, CRASH, TRACE
from support.terminal import CTRL_C, PATIENCE, Terminal


class Screen(io.StringIO):
    def isatty(self):
        return True


def test_a_pipe_gets_markers_and_numbered_sources(tmp_path, capsys):
    print_answer(CLAIMED, tmp_path)
    assert capsys.readouterr().out.splitlines()[:-1] == [
        "The port is `6380`. [1] It is never changed. (doubted) [2]",
        "",
        "Sources:",
        "  [1] conf/cache.toml:2  port = 6380",
        "  [2] app.py:2",
        "         2  if port:",
        "         3      return 7",
    ]


@pytest.mark.parametrize(("term", "has_links"), [("xterm-256color", True), ("linux", False)])
def test_a_terminal_gets_links_highlighting_and_a_doubted_style(tmp_path, monkeypatch, term, has_links):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", term)
    with redirect_stdout(Screen()):
        print_answer(CLAIMED, tmp_path / "my shop")
        raw = sys.stdout.getvalue()
    assert (f";{(tmp_path / 'my shop' / 'app.py').as_uri()}\x1b\\" in raw) == has_links
    assert "\x1b[3;33mIt is never changed. (doubted)\x1b[0m [2]" in raw
    assert "mreturn\x1b[0m" in raw
    assert "[1] conf/cache.toml:2  port = 6380" in printable(raw)


@pytest.mark.parametrize("interrupted", [False, True])
def test_findings_come_before_the_model_writes_and_only_once(project, interrupted):
    go_on = threading.Event()
    model = ScriptedModel(draft=lambda _: go_on.wait(PATIENCE) and "The key is missing.")
    with MockOllama(model) as server:
        options = ("-C", project(CRASH), "--base-url", server.url, "--review", "off")
        with Terminal("ask", TRACE.partition("\n")[2], *options) as terminal:
            terminal.wait_for("Error KeyError")
            terminal.wait_for("→ app.py:")
            if interrupted:
                terminal.type(CTRL_C)
                terminal.wait_for("cancelled")
            go_on.set()
            assert terminal.exit_code() == (130 if interrupted else 0)
    assert terminal.text.count("Error KeyError") == 1
    assert ("Found so far:\n  app.py:" in terminal.text) == interrupted
    assert ("The key is missing." in terminal.text) != interrupted
