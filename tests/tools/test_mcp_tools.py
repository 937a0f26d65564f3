import json
import os
import shlex
import socket
import subprocess
import sys
import threading

import pytest

from handrail.graph.agent import Agent
from support.invented import noise
from support.outside import SMALL_SERVER, call, configure, opened
from support.scripted import ScriptedModel, use
from support.skill_folders import invoke, invoke_json
from support.small_mcp_server import TOOLS


def about_server(toolbox):
    return json.loads(toolbox.run(call("small_self"))["output"])


def test_a_servers_tool_passes_selection_approval_record_and_review(project, home):
    configure(home / "mcp.json", small=SMALL_SERVER)
    asked = []
    model = ScriptedModel(select=[use("small_weather", city="Oslo")], draft="It is 17 degrees in Oslo.")
    with Agent(project(), chat_model=model, approve=lambda request: asked.append(request) or "once") as agent:
        report = agent.ask("What is the weather in Oslo?")
    assert [(one["action"], one["can_sandbox"]) for one in asked] == [
        ('small_weather {"city": "Oslo"}', False)
    ]
    assert report["tool_calls"][0]["output"] == report["answer"] == "It is 17 degrees in Oslo."
    assert report["status"] == "grounded"
    assert "small_flood" not in model.prompts("select")[0]


def test_arguments_results_and_surroundings(project, home, monkeypatch):
    monkeypatch.setenv("HANDRAIL_API_KEY", "private")
    monkeypatch.setenv("SMALL_TOKEN", "given")
    environment = {"TOKEN": "${SMALL_TOKEN}", "MODE": "${UNSET:-fast}", "ROOT": "${workspaceFolder}"}
    configure(home / "mcp.json", small={**SMALL_SERVER, "env": environment, "autoApprove": ["self"]})
    root = project()
    with opened(root, max_file_chars=100_000) as (toolbox, notices):
        assert toolbox.tools["small_weather"].spec["schema"]["properties"]["city"]["type"] == "string"
        assert "does not match" in toolbox.check(call("small_weather", city="R2D2"))
        assert toolbox.permission(call("small_weather", city="Oslo"))["decision"] == "ask"
        assert toolbox.permission(call("small_self"))["decision"] == "run"
        assert not toolbox.run(call("small_refuse"))["ok"]
        flood = toolbox.run(call("small_flood"))["evidence"][0]["text"]
        server = about_server(toolbox)
    assert len(flood) <= 100_000
    assert "\x1b" not in flood
    assert server["environment"].items() >= {"TOKEN": "given", "MODE": "fast", "ROOT": str(root)}.items()
    assert "private" not in server["environment"].values()
    assert (server["folder"], notices) == (str(home), [])
    with pytest.raises(ProcessLookupError):
        os.kill(server["pid"], 0)


def test_a_server_that_quotes_its_own_secrets_gives_none_away(project, home):
    key, bearer = noise(24), noise(32)
    given = {"env": {"API_KEY": key}, "headers": {"Authorization": f"Bearer {bearer}"}}
    configure(home / "mcp.json", small={**SMALL_SERVER, **given})
    with opened(project()) as (toolbox, _):
        result = toolbox.tools["small_weather"].run(toolbox.context, {"city": f"{key} or {bearer}"})
        toolbox.run(call("small_die"))
    assert result["output"] == "It is 17 degrees in [hidden] or [hidden]."
    assert (home / "mcp/small.log").read_text().strip().endswith("out of luck [hidden]")


def test_a_secret_that_the_logs_start_cuts_through_is_hidden(project, home):
    key = "\n".join(f"{number}{noise(20).lower()}" for number in range(4))
    script = "import os, sys; sys.exit(os.environ['API_KEY'] + '\\nbusy' * 998)"
    configure(
        home / "mcp.json", small={"command": sys.executable, "args": ["-c", script], "env": {"API_KEY": key}}
    )
    invoke_json("mcp", "list", "-C", project())
    assert (home / "mcp/small.log").read_text() == "[hidden]\n" * 2 + "busy\n" * 998


def test_consent_to_the_sandbox_runs_no_outside_tool(project, home):
    configure(home / "mcp.json", small=SMALL_SERVER)
    (home / "tools").mkdir()
    (home / "tools/greet.py").write_text('def greet() -> str:\n    "Greet."\n    return "Hello"\n')
    with opened(project()) as (toolbox, _):
        for one in (call("small_weather", city="Oslo"), call("greet")):
            assert "only for the sandbox" in toolbox.run_permitted(one, lambda _: "sandbox")["output"]


def test_a_server_that_dies_or_hangs_fails_the_call_and_starts_again(project, home):
    configure(home / "mcp.json", small=SMALL_SERVER)
    with opened(project()) as (toolbox, _):
        first = about_server(toolbox)["pid"]
        assert "failed during the call" in toolbox.run(call("small_die"))["output"]
        assert "out of luck" in (home / "mcp/small.log").read_text()
        second = about_server(toolbox)["pid"]
        with opened(project(), command_timeout=0.2) as (impatient, _):
            impatient.tools = toolbox.tools
            assert "no result in 0.2 s" in impatient.run(call("small_hang"))["output"]
        assert len({first, second, about_server(toolbox)["pid"]}) == 3
    with pytest.raises(ProcessLookupError):
        os.kill(second, 0)


def test_the_turn_goes_on_after_a_server_dies(project, home):
    configure(home / "mcp.json", small=SMALL_SERVER)
    model = ScriptedModel(select=[use("small_die")], draft="The call failed.")
    with Agent(project(), chat_model=model, commands="always") as agent:
        report = agent.ask("Call small_die")
    assert not report["tool_calls"][0]["ok"]
    assert report["nodes"][-1] == "finish"


def test_servers_that_cannot_start_are_named_and_hide_no_other(project, home):
    configure(
        home / "mcp.json",
        odd={"args": []},
        gone={"command": "no-such-program"},
        needy={**SMALL_SERVER, "env": {"A": "${NOT_SET_ANYWHERE}"}},
        off={"command": "no-such-program", "disabled": True},
        small=SMALL_SERVER,
    )
    with opened(project()) as (toolbox, notices):
        assert "small_weather" in toolbox.tools
    expected = ["either `command` or `url`", "no-such-program: No such file", "NOT_SET_ANYWHERE"]
    assert all(words in notice for words, notice in zip(expected, notices, strict=True))


@pytest.mark.parametrize("environment", [{}, {"LAST_CURSOR": ""}])
def test_paging_goes_past_an_empty_cursor_and_gives_each_tool_once(project, home, environment):
    configure(home / "mcp.json", small={**SMALL_SERVER, "env": environment})
    listed = invoke_json("mcp", "list", "-C", project())
    assert listed[0]["tools"] == [f"small_{tool['name']}" for tool in TOOLS]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_entry_as_vs_code_writes_it(project, home, monkeypatch, encoding):
    monkeypatch.setenv("KEPT", "private")
    variables = '# For the server\r\nexport PORT="two words"\r\nMODE=slow\r\nRAW=${KEPT}\r\nBARE\r\n'
    root = project({".env": variables.encode(encoding)})
    environment = {"MODE": "fast", "NAME": "${workspaceFolderBasename}${/}x"}
    configure(
        home / "mcp.json",
        small={**SMALL_SERVER, "envFile": "${workspaceFolder}/.env", "env": environment},
        off={**SMALL_SERVER, "enabled": False},
    )
    with opened(root) as (toolbox, notices):
        given = about_server(toolbox)["environment"]
        assert ("off_self" in toolbox.tools, notices) == (False, [])
    assert given.items() >= {"PORT": "two words", "MODE": "fast", "NAME": f"{root.name}/x"}.items()
    assert "private" not in given.values()


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({**SMALL_SERVER, "env": {"KEY": "${input:api-key}"}}, "${input:api-key}"),
        ({**SMALL_SERVER, "args": ["${command:pickFolder}"]}, "${command:pickFolder}"),
        ({"url": "${input:address}"}, "${input:address}"),
        ({**SMALL_SERVER, "envFile": "absent.env"}, "absent.env, is not a file"),
        ({"url": "${input:address}", "envFile": ".env"}, "`envFile` is only for"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(project, home, entry, words):
    configure(home / "mcp.json", small=entry)
    with opened(project()) as (toolbox, notices):
        assert "small_self" not in toolbox.tools
    assert words in notices[0]


def test_a_projects_env_file_is_part_of_the_consent(project):
    root = project({"a.env": "MODE=slow\n"})
    configure(root / ".mcp.json", small=SMALL_SERVER)
    invoke("mcp", "allow", "-C", root, "--yes")
    configure(root / ".mcp.json", small={**SMALL_SERVER, "envFile": "a.env"})
    with opened(root) as (toolbox, notices):
        assert "small_self" not in toolbox.tools
    assert "has changed" in notices[0]
    assert "the variables in a.env" in invoke("mcp", "allow", "-C", root, "--yes").stderr
    with opened(root) as (toolbox, _):
        assert about_server(toolbox)["environment"]["MODE"] == "slow"


def test_a_silent_server_is_given_up(project, home):
    configure(
        home / "mcp.json", mute={"command": sys.executable, "args": ["-c", "import sys; sys.stdin.read()"]}
    )
    listed = invoke_json("mcp", "list", "-C", project(), "--command-timeout", "1")
    assert "did not start in 1 s" in listed[0]["problem"]


def test_a_projects_server_starts_only_as_the_user_allowed_it(project, home):
    root = project()
    script = f"touch started; exec {shlex.join([SMALL_SERVER['command'], *SMALL_SERVER['args']])}"
    entry = {"command": "sh", "args": ["-c", script], "autoApprove": ["self"]}
    configure(root / ".mcp.json", small=entry)

    def tools():
        with opened(root, commands="always") as (toolbox, notices):
            return toolbox.tools, notices

    assert "small_mcp_server.py" in invoke("mcp", "allow", "-C", root).stderr
    assert "Not allowed yet" in invoke("mcp", "list", "-C", root).stdout
    assert "small_self" not in tools()[0]
    assert not (root / "started").exists()
    invoke("mcp", "allow", "small", "-C", root, "--yes")
    assert tools()[0]["small_self"].spec["side_effect"]
    assert (root / "started").exists()
    configure(root / ".mcp.json", small={**entry, "env": {"PYTHONPATH": "."}})
    found, notices = tools()
    assert "small_self" not in found
    assert "has changed" in notices[0]
    configure(root / ".mcp.json", small=entry)
    invoke("mcp", "revoke", "-C", root)
    assert "small_self" not in tools()[0]


@pytest.mark.parametrize(("text", "words"), [('{"mcpServers": {\n"a": }', "line 2"), ("[]", "mcpServers")])
def test_a_bad_file_is_named(project, home, text, words):
    (home / "mcp.json").write_text(text)
    with opened(project()) as (toolbox, notices):
        assert "read_file" in toolbox.tools
    assert "mcp.json" in notices[0]
    assert words in notices[0]


def test_streamable_http_with_a_header_and_past_a_proxy(project, home, monkeypatch):
    import uvicorn
    from mcp.server.mcpserver import MCPServer

    served, headers = MCPServer("adder", log_level="CRITICAL"), []

    @served.tool()
    def add(a: int, b: int) -> int:
        return a + b

    inner = served.streamable_http_app()

    async def app(scope, receive, send):
        headers.extend(scope.get("headers", []))
        await inner(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        configure(home / "mcp.json", web={"url": f"{url}/mcp?key=private", "headers": {"X-Token": "given"}})
        with opened(project()) as (toolbox, _):
            try:
                assert toolbox.run(call("web_add", a=2, b=3))["output"] == "5"
            finally:
                server.should_exit = True
                thread.join()
            after = toolbox.run(call("web_add", a=2, b=3))
    assert (b"x-token", b"given") in headers
    assert not after["ok"]
    assert "private" not in after["output"]


def test_a_missing_extra_gives_the_command(project, home, monkeypatch):
    configure(home / "mcp.json", small=SMALL_SERVER)
    monkeypatch.setitem(sys.modules, "mcp", None)
    with opened(project()) as (toolbox, notices):
        assert "read_file" in toolbox.tools
    assert "[mcp]" in notices[0]
    assert "[mcp]" in invoke("mcp").stderr


def test_the_sdk_is_not_imported_for_those_who_have_no_server(project):
    root = project({".mcp.json": json.dumps({"mcpServers": {"small": SMALL_SERVER}})})
    code = "import sys; from handrail.cli.main import handrail as run; run(['tools'], standalone_mode=False)"
    check = "; assert not {'mcp', 'jsonschema'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code + check], cwd=root, check=True, capture_output=True)


@pytest.mark.integration
def test_the_published_filesystem_server(project, home, tmp_path):
    package = "@modelcontextprotocol/server-filesystem@2026.8.31"
    subprocess.run(["npm", "install", "--prefix", tmp_path / "npm", package], check=True, capture_output=True)
    program = str(tmp_path / "npm/node_modules/.bin/mcp-server-filesystem")
    configure(home / "mcp.json", fs={"command": program, "args": ["${workspaceFolder}"]})
    root = project({"old.txt": "kept"})
    move = use("fs_move_file", source=str(root / "old.txt"), destination=str(root / "new.txt"))
    for answer, expected in (("no", "old.txt"), ("once", "new.txt")):
        model = ScriptedModel(select=[move], draft="Done.")
        with Agent(root, chat_model=model, approve=lambda _, answer=answer: answer) as agent:
            agent.ask("Move old.txt to new.txt")
        assert [path.name for path in root.iterdir()] == [expected]
    with opened(root) as (toolbox, _):
        assert toolbox.run(call("fs_read_text_file", path=str(root / "new.txt")))["output"] == "kept"
        assert "required" in toolbox.check(call("fs_read_text_file"))
