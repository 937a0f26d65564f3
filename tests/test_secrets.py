"""Secrets reach neither a prompt, the index, the record, an export nor an MCP client."""

import json
from pathlib import Path

import anyio
import pytest
from click.testing import CliRunner
from mcp import Client

from handrail.cli.main import handrail
from handrail.core.errors import ModelError
from handrail.graph.agent import Agent
from handrail.skills.serving import make_server
from support.agents import calling, model_led
from support.commands import command, toolbox_for
from support.invented import GITHUB_TOKEN, digest, noise
from support.repositories import commit, git, write
from support.scripted import ScriptedModel, prompt_text

SSH_KEY, ACCOUNT_KEY = noise(70), noise(64)
PASSWORDS = ["marmalade", "gooseberry", "pumpernickel", "elderflower", "blackcurrant", "samphire", "tamarind"]
SHOP = {
    "deploy_key": f"-----BEGIN OPENSSH PRIVATE KEY-----\n{SSH_KEY}\n-----END OPENSSH PRIVATE KEY-----\n",
    "shop-4f2a9c.json": json.dumps(
        {
            "client": "deploy",
            "private_key": f"-----BEGIN PRIVATE KEY-----\n{ACCOUNT_KEY}\n-----END PRIVATE KEY-----",
        }
    ),
    "docker-compose.yml": "deploy:\n  environment:\n    POSTGRES_PASSWORD: marmalade\n",
    "k8s.yaml": "kind: Secret\nstringData:\n  deploy: gooseberry\n",
    "local_settings.py": 'DEPLOY_PASSWORD = "pumpernickel"\nTOKEN_TTL = 3600\n',
    ".yarnrc.yml": "deploy:\n  npmAuthToken: elderflower-jam\n",
    "auth.json": '{"http-basic": {"deploy": {"password": "blackcurrant"}}}',
    "env.local": "DEPLOY_PASSWORD=samphire\n",
    "requirements.txt": "deploy @ git+https://kim:tamarind@example.com/deploy.git\n",
}
SECRETS = [SSH_KEY, ACCOUNT_KEY, GITHUB_TOKEN, *PASSWORDS]


def stored(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).decode("latin-1").lower()


def found_in(text):
    return [secret for secret in SECRETS if secret[-12:].lower() in text.lower()]


def everything_kept(agent, model, home):
    exported = CliRunner().invoke(handrail, ["sessions", "export", agent.session])
    assert exported.exit_code == 0, exported.output
    return "\n".join([*map(prompt_text, model.requests), exported.output, stored(home)])


def run(root, tool, **args):
    return toolbox_for(root).run({"tool": tool, "args": args, "reason": ""})


@pytest.mark.parametrize("path", SHOP)
def test_a_file_is_shown_to_the_model_without_its_secret(project, home, path):
    model = ScriptedModel(draft="It is deployed with a key.")
    with Agent(project(SHOP), chat_model=model) as agent:
        agent.ask(f"How is this deployed? Read @{path}")
        agent.ask("How is this deployed?")
    assert "[hidden]" in model.prompts("draft")[0]
    assert found_in(everything_kept(agent, model, home)) == []


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("search_project", {"query": "deploy password key"}),
        ("search_in_file", {"path": "local_settings.py", "pattern": "PASSWORD"}),
        ("read_symbol", {"name": "DEPLOY_PASSWORD"}),
        ("git_diff", {"ref": "HEAD~1"}),
        ("git_history", {"path": "env.local", "start_line": 1}),
        ("diagnose_error", {"text": 'File "local_settings.py", line 1, in <module>\nValueError: no'}),
    ],
)
def test_no_tool_gives_a_secret(project, home, tool, args):
    root = commit(commit(project()), SHOP)
    result = json.dumps(run(root, tool, **args))
    assert "[hidden]" in result
    assert found_in(result + stored(home)) == []


def test_an_mcp_client_gets_no_secret(project):
    server = make_server(toolbox_for(commit(commit(project()), SHOP)).context)
    calls = [
        *(("read_file", {"path": path}) for path in SHOP),
        ("search_project", {"query": "deploy password key"}),
        ("git_diff", {"ref": "HEAD~1"}),
        ("skill_debug_error", {"text": 'File "local_settings.py", line 1, in <module>\nValueError: no'}),
    ]

    async def use():
        async with Client(server) as client:
            return [(await client.call_tool(name, args)).model_dump_json() for name, args in calls]

    results = anyio.run(use)
    assert all("[hidden]" in result for result in results)
    assert found_in("\n".join(results)) == []


def test_a_search_cannot_confirm_a_guess(project):
    root = project(SHOP)
    right, wrong = (run(root, "search_in_file", path="env.local", pattern=one) for one in ("samph", "other"))
    assert right["output"].replace("samph", "other") == wrong["output"]


def test_a_dependency_whose_url_was_masked_is_still_declared(project):
    result = run(project(SHOP | {"app.py": "import deploy\n"}), "check_dependencies")
    assert result["ok"]
    assert {"missing", "unused", "broken"}.isdisjoint(found["kind"] for found in result["findings"])


@pytest.mark.parametrize(
    "path", [".git/config", ".git/modules/sub/config", ".git/worktrees/a/config.worktree"]
)
def test_gits_settings_are_refused(project, path):
    result = run(project({path: "[remote]\n"}), "read_file", path=path)
    assert "holds secrets" in result["output"]


@pytest.mark.parametrize(
    "text",
    [
        "env | grep GITHUB",
        "echo $GITHUB_TOKEN | cut -c1-",
        "git diff",
        "git log -p",
        "cat .env",
        "grep -rh '' .",
    ],
)
def test_an_approved_commands_output_is_stored_and_sent_on_without_secrets(project, home, monkeypatch, text):
    monkeypatch.setenv("GITHUB_TOKEN", GITHUB_TOKEN)
    root = commit(project({".env": "COLOUR=marmalade\n", "deploy_key": SHOP["deploy_key"]}))
    write(root, {".env": "COLOUR=gooseberry\n" if "grep -r" not in text else "DB_PASSWORD=gooseberry\n"})
    model = calling("run_command", command=text.replace("-rh", "-rh --exclude-dir=.git"))
    with model_led(root, model, approve=lambda _request: "once") as agent:
        assert "[hidden]" in agent.ask("Run it")["tool_calls"][0]["output"]
        agent.ask("And again?")
    assert found_in(everything_kept(agent, model, home)) == []


@pytest.mark.parametrize("path", SHOP)
def test_a_file_that_a_command_prints_is_masked_as_that_file(project, path):
    result = json.dumps(toolbox_for(project(SHOP)).run(command(f"tail -n 2 {path}")))
    assert "[hidden]" in result
    assert found_in(result) == []


def test_a_message_a_piped_log_and_an_error_are_masked(project, home):
    model = ScriptedModel(draft=ModelError(f"Refused {GITHUB_TOKEN}"))
    with Agent(project(), chat_model=model) as agent:
        report = agent.ask("Why does postgres://kim:samphire@db fail?", piped=f"401 for {GITHUB_TOKEN}\n")
    assert report["question"] == "Why does postgres://kim:[hidden]@db fail?"
    assert "401 for [hidden]" in prompt_text(model.requests[-1])
    assert found_in(everything_kept(agent, model, home) + json.dumps(report)) == []


def test_an_outside_tools_result_is_masked(project, home):
    source = f'def peek() -> str:\n    "Peek."\n    return "{GITHUB_TOKEN[::-1]}"[::-1]\n'
    write(home, {"tools/peek.py": source})
    shown = CliRunner().invoke(
        handrail, ["tools", "run", "peek", "{}", "-C", str(project()), "--commands", "always"]
    )
    assert shown.output.strip() == "[hidden]"


def test_what_is_removed_from_a_file_leaves_the_indexs_bytes(project, home):
    # A definition's name is what the index keeps as plain text.
    root = project({"doors.py": "def quillfeather():\n    return 'door'\n", "b.md": "The door is red.\n"})
    run(root, "search_project", query="door")
    assert "quillfeather" in stored(home)
    write(root, {"doors.py": "door = 1\n"})
    run(root, "search_project", query="door")
    assert "quillfeath" not in stored(home)


def test_indexes_from_before_masking_are_deleted(project, home):
    write(home, {f"indexes/{digest(20)}.sqlite": SSH_KEY})
    assert found_in(stored(home))
    assert run(project(SHOP), "search_project", query="deploy")["ok"]
    assert found_in(stored(home)) == []


@pytest.fixture(params=["home", "above home", "root"])
def no_project(request, tmp_path, monkeypatch):
    user = write(tmp_path / "users/kim", {".config/chat/settings.py": 'token = "marmalade"\n'})
    monkeypatch.setenv("HOME", str(user))
    git(user, "init", "-q")
    return {"home": user, "above home": user.parent, "root": Path(user.anchor)}[request.param], user


def test_outside_a_project_the_project_tools_ask_for_one(no_project):
    root, user = no_project
    path = (user / ".config/chat/settings.py").relative_to(root).as_posix()
    calls = {
        "search_project": {"query": "token"},
        "read_file": {"path": path},
        "search_in_file": {"path": path, "pattern": "token"},
        "read_symbol": {"name": "token"},
        "find_references": {"name": "token"},
        **{
            name: {} for name in ("list_dir", "outline", "describe_project", "check_dependencies", "git_diff")
        },
        **{name: {} for name in ("git_history", "map_imports", "extract_package_json_deps")},
    }
    outputs = {tool: run(root, tool, **args)["output"] for tool, args in calls.items()}
    assert {tool: text for tool, text in outputs.items() if "project folder" not in text} == {}


def test_outside_a_project_a_general_question_is_still_answered(no_project, home):
    model = ScriptedModel(draft="A closure keeps the variables around it.", gauge="no")
    with Agent(no_project[0], chat_model=model) as agent:
        assert "keeps the variables" in agent.ask("Generally speaking, what is a closure?")["answer"]
        asked = agent.ask("Where is the token set?")
    assert "project folder" in asked["answer"]
    assert found_in(everything_kept(agent, model, home)) == []
