from handrail.cli.progress import show_progress
from handrail.core.events import Progress
from handrail.core.text import printable
from support.mock_ollama import MockOllama
from support.terminal import Terminal


def test_a_pipe_gets_a_download_in_a_few_lines(capsys):
    with show_progress() as emit:
        for done in range(1001):
            emit(Progress("Downloading tiny", done * 700_000, 700_000_000, "bytes"))
    out, err = capsys.readouterr()
    assert (out, printable(err)) == ("", err)
    assert len(err.splitlines()) == 11
    assert err.endswith("Downloading tiny: 700.0 MB of 700.0 MB\n")


def test_a_terminal_gets_a_bar_that_ctrl_c_wipes(tmp_path):
    halfway = {"status": "pulling", "digest": "sha256:1a", "total": 2_000_000, "completed": 1_000_000}
    with MockOllama() as server:
        server.routes["/api/pull"] = lambda exchange: (exchange.send(halfway), exchange.pause())
        with Terminal(
            "ask", "hi", "-C", tmp_path, "--model", "tiny:1b", "--base-url", server.url
        ) as terminal:
            terminal.wait_for("1.0 MB of 2.0 MB")
            assert "━" in terminal.text
            terminal.type("\x03")
            assert terminal.exit_code() == 130
    assert "━" not in terminal.text
