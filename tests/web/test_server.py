import itertools
import os
import re
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from handrail.core.errors import UsageError
from handrail.core.ports import MAX_MESSAGE_CHARS
from handrail.core.settings import load_settings
from handrail.graph.agent import Agent
from handrail.tools.workspace import Workspace
from handrail.web.guard import MAX_BODY_BYTES
from handrail.web.server import STATIC, WebServer
from support.invented import GITHUB_TOKEN
from support.model_servers import wait_until
from support.outside import SMALL_SERVER, configure
from support.repositories import write
from support.scripted import ScriptedModel
from support.shop import ANSWER, QUESTION, command_skill
from support.terminal import HANDRAIL, PATIENCE
from support.web import serving

DATA = [
    "setup",
    "models",
    "sessions",
    "session",
    "steps",
    "file",
    "events",
    "verify",
    "fork",
    "ask",
    "approve",
    "stop",
    "commit",
    "export",
    "rename",
    "delete",
]


class Tab(httpx.Client):
    """Does what the page does."""

    ids = itertools.count()

    def __init__(self, url):
        self.origin, _, self.token = url.partition("/?token=")
        headers = {"Authorization": f"Bearer {self.token}"}
        super().__init__(
            base_url=f"{self.origin}/api", headers=headers, timeout=PATIENCE, trust_env=False, verify=False
        )

    def read(self, name, **query):
        return self.get(name, params=query).raise_for_status().json()

    def order(self, question, **more):
        return self.post("ask", json={"id": str(next(self.ids)), "session": "s", "question": question} | more)

    def begin(self, question, **more):
        return self.order(question, **more).raise_for_status().json()["run"]

    def events(self, run, until=None):
        """From the start, as after a reload."""
        events = []
        while not any(event["type"] == until for event in events):
            news = self.read("events", run=run, after=len(events))
            events += news["events"]
            if news["finished"]:
                break
        return events

    def report(self, run):
        return self.events(run)[-1]["report"]

    def answer(self, run, answer):
        asked = self.events(run, "ApprovalAsked")[-1]
        return self.post("approve", json={"run": run, "number": asked["number"], "answer": answer})


@pytest.fixture
def tab(server):
    with Tab(server.url) as tab:
        yield tab


def test_every_request_for_data_needs_the_token(tab):
    for name, method, token in itertools.product(DATA, ("GET", "POST"), ("", f"Bearer {tab.token[:-1]}")):
        assert tab.request(method, name, headers={"Authorization": token}).status_code == 401
    assert tab.get("sessions?token=%C3%A9", headers={"Authorization": ""}).status_code == 401
    assert tab.get("sessions", params={"token": tab.token}, headers={"Authorization": ""}).json() == []


def test_the_page_gets_no_secret(tab, root):
    write(root, {"keys.py": f'PASSWORD = "marmalade"\nHUB = "{GITHUB_TOKEN}"\n', ".env": "A=marmalade\n"})
    given = [
        tab.events(tab.begin(f"Is {GITHUB_TOKEN} in @keys.py")),
        tab.read("file", session="s", path="keys.py", turn=1),
        tab.read("sessions"),
        tab.read("session", session="s"),
        tab.read("steps", session="s", turn=1),
        *(tab.read("export", session="s", format=form) for form in ("markdown", "json")),
    ]
    assert given[1]["lines"] == ['PASSWORD = "[hidden]"', 'HUB = "[hidden]"']
    assert all("hidden" in str(one) for one in given)
    assert not re.search(f"marmalade|{GITHUB_TOKEN[-12:]}", str(given))
    assert tab.get("file", params={"session": "s", "path": ".env"}).status_code == 403


def test_another_host_or_origin_is_refused_even_with_the_token(tab):
    port = tab.base_url.port
    for header, value in [
        ("Host", f"rebound.example:{port}"),
        ("Host", f"127.0.0.1.example:{port}"),
        ("Origin", "http://other.example"),
        ("Origin", f"http://127.0.0.1:{port + 1}"),
        ("Origin", "null"),
    ]:
        for address in ("sessions", f"{tab.origin}/"):
            assert tab.get(address, headers={header: value}).status_code == 403
    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert tab.get("sessions", headers=own).status_code == 200


def test_the_page_is_whole_and_every_response_carries_the_policy(tab):
    page = tab.get(f"{tab.origin}/", headers={"Authorization": ""})
    assert tab.token not in page.text
    addresses = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    for module in (STATIC / "js").iterdir():
        addresses += [
            f"/static/js/{name}" for name in re.findall(r'"(\.[./\w-]+\.js)"', module.read_text("utf-8"))
        ]
    responses = [tab.get(tab.origin + address) for address in set(addresses)]
    assert {response.status_code for response in responses} == {200}
    for response in [page, *responses, tab.get("nothing"), tab.get("setup", headers={"Authorization": ""})]:
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
    assert tab.get(f"{tab.origin}/static/%2e%2e/server.py").status_code == 404


def test_the_address_for_the_browser_gives_the_token_once(tab, server):
    assert tab.get(f"{tab.origin}/open/guess").headers["Location"] == "/"
    assert [tab.get(server.opening_url).headers["Location"] for _ in range(2)] == [server.url, "/"]


def test_oversized_and_malformed_requests_are_refused(tab, ollama):
    assert tab.post("ask", content=b"x" * (MAX_BODY_BYTES + 1)).status_code == 413
    assert tab.post("ask", content=iter([b"{}"])).status_code == 411
    for body in (b"", b"[" * 9999, b'{"id": "a"}', b'{"id": "a", "question": "hi", "commands": "always"}'):
        assert tab.post("ask", content=body).status_code == 400
    assert tab.order("hi", session="a\nb").status_code == 400
    assert tab.get("steps", params={"session": "s", "turn": 0}).status_code == 400
    assert tab.get("session", params={"session": "unknown"}).status_code == 404
    assert "over the limit" in tab.events(tab.begin("x" * (MAX_MESSAGE_CHARS + 1)))[-1]["text"]
    assert not ollama.received


def test_a_turn_streams_the_agents_events_and_is_stored_for_replay(tab):
    events = tab.events(tab.begin(QUESTION))
    report = events[-1]["report"]
    assert "".join(event["text"] for event in events if event["type"] == "DraftText") == ANSWER
    assert [event["node"] for event in events if event["type"] == "NodeStarted"] == report["nodes"]
    (stored,) = tab.read("session", session="s")["turns"]
    assert report.items() <= stored.items()
    record = tab.read("steps", session="s", turn=1)
    assert [step["node"] for step in record["steps"]] == report["nodes"]
    assert record["caps"] == {"execute": 12, "review": 7}
    assert tab.post("verify", json={"session": "s"}).json() == {
        "turns": 1,
        "passed_over": 0,
        "difference": None,
    }
    fork = tab.post("fork", json={"session": "s", "turn": 1}).json()["session"]
    assert tab.report(tab.begin(QUESTION, session=fork))["turn"] == 2
    assert tab.post("fork", json={"session": "s", "turn": 2}).status_code == 404


def test_a_request_that_is_sent_again_runs_nothing_twice(tab, root):
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: tab.order("/mark", id="same", session=None).json(), range(4)))
    assert replies == [replies[0]] * 4
    asked = tab.events("same", "ApprovalAsked")[-1]
    answer = {"run": "same", "number": asked["number"], "answer": "once"}
    assert tab.post("approve", json=answer | {"number": 0}).status_code == 409
    assert [tab.post("approve", json=answer).status_code for _ in range(2)] == [200, 409]
    tab.events("same")
    assert tab.order("/mark", id="same", session=None).json() == replies[0]
    assert [session["turns"] for session in tab.read("sessions")] == [1]
    assert (root / "marks").read_text() == "x\n"


def test_a_second_tab_finds_the_running_turn_and_cannot_start_another(tab, root):
    run = tab.begin("/mark")
    tab.events(run, "ApprovalAsked")
    assert tab.read("session", session="s")["run"] == run
    assert tab.order("hi").status_code == 409
    tab.answer(run, "no")
    report = tab.report(run)
    (stored,) = tab.read("session", session="s")["turns"]
    assert "not run" in report["answer"]
    assert "not run" not in stored["prose"]
    assert (root / "marks").read_text() == ""


def test_a_stopped_turn_can_be_continued(tab, root):
    run = tab.begin("/mark")
    tab.events(run, "ApprovalAsked")
    tab.post("stop", json={"run": run})
    assert tab.report(run)["status"] == "cancelled"
    assert tab.read("session", session="s")["unfinished"]
    run = tab.begin(None)
    tab.answer(run, "once")
    assert "Continued" in [event["type"] for event in tab.events(run)]
    assert (tab.report(run)["turn"], (root / "marks").read_text()) == (1, "x\n")


def test_a_stop_that_comes_before_the_turn_began_still_counts(tab, ollama):
    ollama.routes["/api/chat"] = lambda exchange: exchange.pause()
    run = tab.begin("hi")
    tab.post("stop", json={"run": run})
    assert tab.report(run)["status"] == "cancelled"


def test_a_tab_waits_for_a_terminal_that_holds_the_session(tab, root):
    drafting, go_on = threading.Event(), threading.Event()
    model = ScriptedModel(draft=lambda _: (drafting.set(), go_on.wait(PATIENCE), "Hello.")[-1])
    with Agent(root, session="s", chat_model=model) as terminal, ThreadPoolExecutor() as pool:
        first = pool.submit(terminal.ask, "hi")
        assert drafting.wait(PATIENCE)
        assert "process" in tab.read("session", session="s")["held_by"]
        run = tab.begin(QUESTION)
        assert "in use" in tab.events(run, "Notice")[0]["text"]
        go_on.set()
        assert (first.result()["turn"], tab.report(run)["turn"]) == (1, 2)
    assert [turn["answer"] for turn in tab.read("session", session="s")["turns"]] == ["Hello.", ANSWER]


def test_the_file_view_obeys_the_guard_of_the_sessions_own_project(tab, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    (tmp_path / "outside.txt").write_text("private")
    (other / "link.txt").symlink_to(tmp_path / "outside.txt")
    (other / ".env").write_text("TOKEN=private")
    (other / "long.txt").write_text("".join(f"line {number}\n" for number in range(1, 5001)))
    with Agent(other, session="theirs", chat_model=ScriptedModel(draft="Hello.")) as terminal:
        terminal.ask("Hi, zebra")
    assert [session["id"] for session in tab.read("sessions", search="zebra")] == ["theirs"]
    assert tab.read("sessions", search="giraffe") == []
    for path in (
        "../outside.txt",
        str(tmp_path / "outside.txt"),
        "link.txt",
        ".env",
        ".",
        "conf/cache.toml",
        "\0",
    ):
        refused = tab.get("file", params={"session": "theirs", "path": path})
        assert (refused.status_code, "private" in refused.text) == (403, False)
    shown = tab.read("file", session="theirs", path="long.txt", line=3000)
    assert (shown["lines"][3000 - shown["first"]], shown["total"], len(shown["lines"])) == (
        "line 3000",
        5000,
        1001,
    )


def test_the_model_can_be_picked(tab, ollama):
    models = tab.read("models")
    assert (models["default"], models["installed"]) == ("scripted", ["scripted", "other:3b"])
    assert "starter" in [offer["name"] for offer in models["downloads"]]
    tab.report(tab.begin(QUESTION, model="other:3b"))
    assert [body["model"] for body in ollama.bodies("/api/chat")] == ["other:3b"]


def test_a_port_in_use_is_explained(tab, root):
    with pytest.raises(UsageError, match="--port"):
        WebServer(Workspace(root), load_settings(), tab.base_url.port)


def test_the_command_prints_its_address_first_and_ctrl_c_ends_a_running_turn(root, ollama):
    with subprocess.Popen(
        [HANDRAIL, "web", "--no-open", "-C", root, "--base-url", ollama.url, "--commands", "always"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            url = process.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", url)
            with Tab(url) as tab:
                tab.begin("/nap")
                wait_until((root / "napping").exists, PATIENCE)
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
        assert "Traceback" not in process.stderr.read()
    with Agent(root, session="s") as agent:
        assert agent.unfinished() == "/nap"


def test_an_mcp_server_stays_up_between_turns_and_sessions_and_ends_with_the_page(root, ollama, home):
    configure(home / "mcp.json", small=SMALL_SERVER)
    step = "[[steps]]\ntext = 'Ask it'\ntool = 'small_self'\n"
    write(root, {**command_skill("who", ""), ".agents/skills/who/workflow.toml": step})
    with serving(root, base_url=ollama.url, commands="always") as server, Tab(server.url) as tab:
        calls = [tab.report(tab.begin("/who", session=name))["tool_calls"][0] for name in ("s", "s", "t")]
    (pid,) = {int(re.search(r'"pid": (\d+)', call["output"])[1]) for call in calls}
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


@pytest.mark.parametrize(
    ("now", "line", "note"),
    [
        ("[cache]\nport = 6380\n# End\n", 2, None),
        ("[web]\nport = 6380\n\n[cache]\n  port = 6380\n", 5, "line 2 is now line 5"),
        ("[a]\n\nport = 6380\n[b]\nport = 6380\n", 3, "more than once"),
        ("[cache]\nport = 1\n", None, "It was: port = 6380"),
    ],
)
def test_a_line_is_followed_through_an_edit_or_the_change_is_stated(tab, root, now, line, note):
    tab.events(tab.begin(QUESTION))
    (root / "conf/cache.toml").write_text(now)
    shown = tab.read("file", session="s", turn=1, path="conf/cache.toml", line=2)
    assert shown["line"] == line
    assert note in shown["note"] if note else shown["note"] is None


def test_a_message_for_a_session_that_was_deleted_runs_nowhere(tab):
    tab.events(tab.begin(QUESTION))
    key = tab.read("session", session="s")["session"]["key"]
    tab.post("delete", json={"session": "s"}).raise_for_status()
    assert tab.order(QUESTION, key=key).status_code == 404
    assert tab.read("sessions") == []
