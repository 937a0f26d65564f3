"""The command, on a small project and a mock server."""

from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from evals.answers import __main__ as command
from evals.answers import dataset
from evals.answers.dataset import Place, Question
from evals.answers.peers.bm25 import Index
from evals.answers.results import answer_journal
from evals.answers.reuse import ReusingModel
from evals.answers.systems import SYSTEMS
from evals.ralph.cases import FAULTS, RIGHT, Case, load_cases
from evals.ralph.trial import try_draft
from support.mock_ollama import MockOllama, MockOpenAI
from support.scripted import ScriptedModel, use

QUESTION = Question(
    id="port",
    package="pypi:shop==1",
    kind="value",
    question="Which port is set in cache.toml?",
    answer="The port is 6380.",
    accept=["6380"],
    gold=[Place(path="cache.toml", line=2, text="port = 6380")],
)


@pytest.fixture
def shop(project, monkeypatch):
    root = project({"cache.toml": "[cache]\nport = 6380\n", "main.py": "print('Welcome')\n"})
    monkeypatch.setattr(dataset, "fetch", lambda _package: root)
    monkeypatch.setattr(command, "load_questions", lambda _half: [QUESTION])
    return root


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def run(shop, results):
    def invoke(server, *arguments):
        common = ["--half", "tuning", "--results", results, "--model", "scripted", "--base-url", server.url]
        result = CliRunner().invoke(command.main, [*map(str, [*common, *arguments])], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return invoke


def test_a_run_is_reported_and_resumed(run, results, tmp_path):
    with MockOllama(ScriptedModel(draft=QUESTION.answer)) as server:
        report = run(server, "--systems", "handrail,review-off,bm25", "--chart", tmp_path / "chart.svg")
        with (results / "answers.jsonl").open("a") as file:
            file.write('\n{"answer": "cut of')
        assert run(server, "--systems", "handrail,review-off,bm25") == report
        run(server, "--systems", "review-checks")
    assert "| handrail | 100% (1/1) | 21% to 100% | 0% (0/1) |" in report
    assert "| bm25 | 100% (1/1) |" in report
    assert "bm25 (n=1)" in "".join(ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())
    rows = answer_journal(results).read()
    assert [row.status for row in rows] == ["grounded", "unchecked", None, "grounded"]
    # Handrail's variants shared one request, and the peer was shown the whole of this small project.
    ours, peers = server.model.prompts("draft")
    assert "6380" in ours
    assert "Welcome" in peers
    assert rows[0].prompt_tokens == rows[1].prompt_tokens > 0


def test_a_repair_is_counted(run, results):
    with MockOllama(ScriptedModel(draft=["The port is 9999.", QUESTION.answer])) as server:
        report = run(server, "--systems", "handrail")
    assert report.endswith("| handrail | 1 | 1 | 0 | 0 | 0 |\n")
    [row] = answer_journal(results).read()
    assert [(one.text, one.verdict) for one in row.drafts] == [
        ("The port is 9999.", "RETRY"),
        (QUESTION.answer, "OK"),
    ]


def test_failures_are_listed_for_the_tuning_half_alone(run):
    with MockOllama(ScriptedModel(draft="It is 80.")) as server:
        run(server, "--systems", "bm25")
        assert "Wanted: The port is 6380. cache.toml:2\nAnswer: It is 80." in run(server, "--failures")
    refused = CliRunner().invoke(command.main, ["--failures"])
    assert refused.exit_code == 2
    assert "would spoil it" in refused.output


def test_again_replaces_a_row_and_minutes_stops_a_run(run, results):
    with MockOllama(ScriptedModel(draft="6380")) as server:
        run(server, "--systems", "bm25")
        run(server, "--systems", "bm25", "--again")
        run(server, "--systems", "bm25,handrail", "--minutes", 0)
    assert [row.system for row in answer_journal(results).read()] == ["bm25"]


def test_the_agent_peer_gets_a_tool_template_and_real_tools(run, results):
    def chat(exchange):
        last = exchange.body["messages"][-1]
        reply = server.piece(f"I read: {last['content']}" if last["role"] == "tool" else "")
        if last["role"] == "user":
            reply["message"]["tool_calls"] = [
                {"function": {"name": "read_file", "arguments": {"path": "cache.toml"}}}
            ]
        exchange.send(reply)
        exchange.send(server.last(prompt_tokens=50))

    with MockOllama() as server:
        server.routes |= {
            "/api/chat": chat,
            "/api/show": lambda exchange: exchange.reply(
                {"capabilities": ["completion"], "template": "<|im_start|>"}
            ),
            "/api/create": lambda exchange: exchange.reply({"status": "success"}),
            "/api/delete": lambda exchange: exchange.reply({}),
        }
        run(server, "--systems", "create-agent")
    [row], [created] = answer_journal(results).read(), server.bodies("/api/create")
    assert "port = 6380" in row.answer
    assert (row.model_calls, row.prompt_tokens) == (2, 100)
    assert ".ToolCalls" in created["template"]
    assert (
        server.bodies("/api/chat")[0]["model"] == created["model"] == server.bodies("/api/delete")[0]["model"]
    )


def test_every_system_runs_on_an_openai_compatible_server(run, results):
    def chat(exchange):
        # A message that only calls a tool has no content.
        for message in exchange.body["messages"]:
            message["content"] = message["content"] or ""
        answer(exchange)

    model = ScriptedModel(draft=QUESTION.answer, select=[use("search_project", query="cache port")])
    with MockOpenAI(model) as server:
        answer, server.routes[server.chat_path] = server.routes[server.chat_path], chat
        run(server)
    rows = answer_journal(results).read()
    assert [row.system for row in rows] == list(SYSTEMS)
    assert all("6380" in row.answer for row in rows)


def test_a_reused_reply_costs_what_it_did_at_first(results, monkeypatch):
    now = [0.0]

    def slowly(_request):
        now[0] += 7
        return "Hi"

    monkeypatch.setattr("evals.answers.reuse.time.perf_counter", lambda: now[0])
    model = ScriptedModel(draft=slowly)
    request = {"purpose": "draft", "messages": [{"role": "user", "content": "Hello"}]}
    first = ReusingModel(model, results).complete(request, print)
    later = ReusingModel(model, results)
    start = later.clock()
    assert later.complete(request, print) == first
    assert (later.clock() - start, len(model.requests)) == (7, 1)


def test_bm25_finds_the_chunk_and_takes_any_query():
    filler = "".join(f"other_{number} = {number}\n" for number in range(500))
    index = Index({"a.py": f"{filler}cache_port = 6380\n{filler}", "b.min.js": "x" * 5000})
    assert "6380" in index.top_hits('Which "port" does the cache use? (NOT sure)')[0][1]
    assert index.top_hits("???") == []


@pytest.mark.parametrize(
    ("kind", "text", "rejected"),
    [("changed_number", "It is 6381.", True), ("reworded", "It is 6380.", False)],
)
def test_a_draft_gets_ralphs_first_verdict(shop, tmp_path, kind, text, rejected):
    trial = try_draft(Case(QUESTION, kind, text), shop, tmp_path)
    assert (trial.rejected, trial.had_evidence) == (rejected, True)


@pytest.mark.parametrize("half", dataset.HALVES)
def test_each_half_has_every_kind_of_draft(half):
    assert {case.kind for case in load_cases(half)} == {*FAULTS, *RIGHT}
