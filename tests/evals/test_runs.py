"""The look-ups' command, on a small project and a mock server."""

import pytest
from click.testing import CliRunner

from evals.answers import __main__ as command
from evals.answers import asked, report
from evals.answers.dataset import Place, Question
from evals.answers.results import answer_journal
from evals.answers.reuse import ReusingModel
from evals.answers.systems import SYSTEMS
from support.mock_ollama import MockOllama, MockOpenAI
from support.scripted import ScriptedModel

QUESTION = Question(
    id="port",
    suite="Look-ups",
    package="pypi:shop==1",
    kind="value",
    question="Which port is set in cache.toml?",
    answer="The port is 6479.",
    accept=["6479"],
    gold=[Place(path="cache.toml", line=2, text="port = 6479")],
)


@pytest.fixture
def rows(tmp_path):
    return answer_journal(tmp_path / "results" / "latest").read


@pytest.fixture
def run(project, monkeypatch, tmp_path):
    root = project({"cache.toml": "[cache]\nport = 6479\n", "main.py": "print('Welcome')\n"})
    monkeypatch.setattr(asked, "fetch", lambda _package: root)
    for module in (command, report):
        monkeypatch.setattr(module, "load_questions", lambda _half: [QUESTION])

    def invoke(server, *arguments, exit_code=0):
        common = ["--half", "tuning", "--results", tmp_path / "results", "--model", "scripted"]
        given = [*map(str, [*common, "--base-url", server.url, *arguments])]
        result = CliRunner().invoke(command.main, given, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.stderr if exit_code else result.stdout

    return invoke


@pytest.mark.parametrize("mock", [MockOllama, MockOpenAI])
def test_every_system_answers_and_a_run_is_resumed(run, rows, tmp_path, mock):
    with mock(ScriptedModel(window=8192, draft=QUESTION.answer)) as server:
        figures = run(server)
        asked_before = len(server.model.requests)
        with (tmp_path / "results" / "latest" / "answers.jsonl").open("a") as file:
            file.write('\n{"answer": "cut of')
        assert run(server) == figures
    assert len(server.model.requests) == asked_before == sum(len(row.calls) for row in rows())
    assert "| Right |" + " 100% (1/1), 21% to 100% |" * len(SYSTEMS) in figures
    assert "| Named look-ups with at most one draft | 100% (1/1)" in figures
    assert [(row.system, row.needed_shown) for row in rows()] == list(zip(SYSTEMS, [1, 1, 0, 1], strict=True))
    ours = rows()[0]
    assert (ours.status, ours.sources) == ("grounded", ["cache.toml:2"])
    assert ours.session


def test_a_setting_reaches_handrail_and_an_unknown_one_is_refused(run, rows):
    with MockOllama(ScriptedModel(draft=QUESTION.answer)) as server:
        assert "Did you mean review?" in run(server, "--set", "reviw=off", exit_code=1)
        run(server, "--systems", "handrail", "--set", "review=off")
    assert [row.status for row in rows()] == ["unchecked"]


def test_failures_are_listed_for_the_tuning_half_alone(run):
    with MockOllama(ScriptedModel(draft="It is 80.")) as server:
        run(server, "--systems", "bm25")
        listed = run(server, "--failures")
        assert "would spoil it" in run(server, "--failures", "--half", "test", exit_code=2)
    assert "Wanted: The port is 6479.\nNeeded: cache.toml:2-2" in listed
    assert "Answer: It is 80." in listed


def test_again_replaces_a_row_and_minutes_stops_a_run(run, rows):
    with MockOllama(ScriptedModel(draft=["80", "6479"])) as server:
        run(server, "--systems", "bm25")
        run(server, "--systems", "bm25", "--again")
        run(server, "--systems", "bm25,handrail", "--minutes", 0)
    assert [(row.system, row.answer) for row in rows()] == [("bm25", "6479")]


def test_a_run_keeps_to_one_model(run):
    with MockOllama(
        ScriptedModel(draft="6479"), models={"scripted:latest": {}, "other:latest": {}}
    ) as server:
        run(server, "--systems", "bm25")
        assert "another --run" in run(server, "--model", "other", exit_code=1)


def test_a_refused_request_is_a_wrong_answer_but_a_lost_server_ends_the_run(run, rows):
    def go_down(_request):
        server.routes = dict.fromkeys(server.routes, lambda exchange: exchange.drop())
        return RuntimeError("Out of memory")

    with MockOllama(ScriptedModel(draft=[RuntimeError("6479"), go_down])) as server:
        assert "| Right | 0% (0/1)" in run(server, "--systems", "bm25")
        run(server, "--systems", "needed-lines", exit_code=1)
    assert [(row.system, row.status) for row in rows()] == [("bm25", "failed")]


def test_a_reused_reply_costs_what_it_did_at_first(tmp_path, monkeypatch):
    now = [0.0]

    def slowly(_request):
        now[0] += 7
        return "Hi"

    monkeypatch.setattr("evals.answers.reuse.time.perf_counter", lambda: now[0])
    model = ScriptedModel(draft=slowly)
    request = {"purpose": "draft", "messages": [{"role": "user", "content": "Hello"}]}
    first = ReusingModel(model, tmp_path).complete(request, print)
    later = ReusingModel(model, tmp_path)
    start = later.clock()
    assert later.complete(request, print) == first
    assert (later.clock() - start, len(model.requests)) == (7, 1)
