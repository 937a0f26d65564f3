import json

import pytest

from evals.answers.peers import MAX_CONTEXT_CHARS
from evals.answers.peers.agent import MAX_TOOL_CALLS, TOOLS, AgentPeer
from evals.answers.peers.bm25 import Index
from evals.answers.peers.one_call import OneCall
from support.scripted import ScriptedModel

READ = json.dumps({"name": "read_file", "arguments": {"path": "cache.toml"}})


@pytest.fixture
def shop(project):
    return project({"cache.toml": "[cache]\nport = 6479\n"})


def test_bm25_finds_the_chunk_and_takes_any_query():
    filler = "".join(f"other_{number} = {number}\n" for number in range(500))
    index = Index({"a.js": f"{filler}cachePort = 6479\n{filler}", "b.min.js": "x" * 5000})
    for query in ('Which "port" does the cache use? (NOT sure)', "cachePort"):
        [(path, text)] = index.top_hits(query)
        assert (path, len(text.splitlines()), "cachePort = 6479" in text) == ("a.js", 30, True)
    assert index.top_hits("???") == []
    assert MAX_CONTEXT_CHARS - 30 < sum(len(text) for _, text in index.top_hits("other")) <= MAX_CONTEXT_CHARS


def test_bm25_puts_the_source_before_tests_and_prose():
    texts = {"docs/a.md": "port port", "a_test.go": "port port", "latest.go": "port = 1"}
    index = Index(texts | {f"{number}.go": "other" for number in range(9)})
    assert index.top_hits("port")[0][0] == "latest.go"


def test_one_call_keeps_the_conversation_and_puts_the_latest_turns_hit_last():
    index = Index({"a.py": "cache = 1", "b.py": "mail = 2", "c.py": "x = 3", "d.py": "y = 4"})
    model = ScriptedModel(draft=["One.", "Two."])
    say = OneCall(model, index.excerpts)
    assert [say("cache?").answer, say("and mail?").answer] == ["One.", "Two."]
    assert [message["content"] for message in model.requests[1]["messages"][1:]] == [
        "cache?",
        "One.",
        "File a.py:\ncache = 1\n\nFile b.py:\nmail = 2\n\nQuestion: and mail?",
    ]


@pytest.mark.parametrize("call", [f"<tool_call>\n{READ}\n</tool_call>", f"I will look {{here}}. {READ}"])
def test_the_agent_runs_real_tools_and_only_extends_its_prompt(shop, call):
    model = ScriptedModel(draft=[call, 'It is {"port": 6479}.'])
    answer = AgentPeer(model, shop)("Which port?")
    assert (answer.answer, answer.tool_calls) == (
        'It is {"port": 6479}.',
        ["read_file {'path': 'cache.toml'}"],
    )
    first, second = model.prompts("draft")
    assert all(f'{{"name": "{name}", "description"' in first for name in TOOLS)
    assert "port = 6479" in second.removeprefix(first).partition("<tool_response>")[2]
    assert second.startswith(first)


def test_the_agent_is_told_when_to_answer_and_is_then_stopped(shop):
    model = ScriptedModel(draft=READ)
    AgentPeer(model, shop)("Which port?")
    warned = ["Answer the question now." in prompt for prompt in model.prompts("draft")]
    assert warned == [False] * MAX_TOOL_CALLS + [True]
