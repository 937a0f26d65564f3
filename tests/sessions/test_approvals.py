"""An approval covers one attempt, in one session and one folder."""

import os
import shutil
import signal

import pytest

from handrail.core.errors import UsageError
from handrail.core.events import NodeStarted, ToolFinished
from handrail.graph.verify import verify_turn
from handrail.sessions.forking import fork_session
from handrail.sessions.listing import get_session
from handrail.sessions.steps import read_steps
from support.agents import Asked, chatty, child, commanding, exit_code, raising, records, reports, runs

pytestmark = pytest.mark.usefixtures("either_database")


def kill_during_command(root, **options):
    """Gives the command, which appends a line and then kills Handrail, the first time only."""
    command = "echo ran >> log; if [ -e pid ]; then mv pid used; kill -9 $(cat used); fi"

    def ask():
        (root / "pid").write_text(str(os.getpid()))
        with commanding(root, command, session="s", approve=Asked("once"), **options) as agent:
            agent.ask("Run it")

    with child(ask) as process:
        assert exit_code(process) == -signal.SIGKILL
    assert runs(root) == 1
    return command


def stop_before_execute(root, **options):
    stop = raising(KeyboardInterrupt(), NodeStarted, node="execute")
    with commanding(root, session="s", on_event=stop, **options) as agent:
        assert agent.ask("Run it")["status"] == "cancelled"
    assert runs(root) == 0


def test_replay_verify_and_fork_run_no_command(root):
    with commanding(root, session="s", approve=Asked("once")) as agent:
        agent.ask("Run it")
        agent.ask("Run it")
        fork_session(agent.database, get_session(agent.database, "s"), 1)
    for record in records("s"):
        assert [step["approval"]["answer"] for step in read_steps(record) if step["approval"]] == ["once"]
        assert verify_turn(record) is None
    assert runs(root) == 2


def test_a_new_message_drops_a_turn_that_was_killed_in_a_command(root):
    kill_during_command(root)
    asked = Asked("once")
    with chatty(root, session="s", approve=asked) as agent:
        assert agent.unfinished() == "Run it"
        report = agent.ask("hi")
        assert agent.unfinished() is None
    assert (report["answer"], report["tool_calls"], asked, runs(root)) == ("Hello.", [], [], 1)
    assert [one["status"] for one in reports("s")] == ["cancelled", "general"]
    assert read_steps(records("s")[0])[-1]["started"]["tool"] == "run_command"


@pytest.mark.parametrize("commands", ["ask", "always"])
@pytest.mark.parametrize(("answer", "total"), [("no", 1), ("once", 2)])
def test_a_command_that_was_cut_off_is_asked_about_again(root, commands, answer, total):
    command = kill_during_command(root, commands=commands)
    asked = Asked(answer)
    with commanding(root, command, session="s", approve=asked, commands=commands) as agent:
        report = agent.continue_turn()
    assert (report["turn"], report["nodes"][-1], len(asked), runs(root)) == (1, "finish", 1, total)
    assert verify_turn(records("s")[0]) is None


def test_a_stored_result_is_used_when_its_node_was_cut_off(root):
    asked = Asked("once")
    with commanding(root, approve=asked, on_event=raising(KeyboardInterrupt(), ToolFinished)) as agent:
        assert agent.ask("Run it")["status"] == "cancelled"
        assert agent.continue_turn()["tool_calls"][0]["ok"]
    assert (len(asked), runs(root)) == (1, 1)


def test_an_interrupted_question_is_asked_again_and_no_means_no(root):
    asked = Asked("once", KeyboardInterrupt(), "no")
    with commanding(root, approve=asked) as agent:
        agent.ask("Run it")
        assert agent.ask("Run it")["status"] == "cancelled"
        assert not agent.continue_turn()["tool_calls"][0]["ok"]
        with pytest.raises(UsageError, match="no unfinished turn"):
            agent.continue_turn()
    assert (len(asked), runs(root)) == (3, 1)


@pytest.mark.parametrize(("commands", "questions"), [("ask", 1), ("never", 0)])
def test_a_continued_turn_obeys_the_policy_of_today(root, commands, questions):
    stop_before_execute(root, commands="always")
    asked = Asked("no")
    with commanding(root, session="s", approve=asked, commands=commands) as agent:
        assert agent.continue_turn()["nodes"][-1] == "finish"
    assert (len(asked), runs(root)) == (questions, 0)
    assert verify_turn(records("s")[0]) is None


def test_an_approval_for_the_session_holds_in_no_fork_and_no_other_folder(root, tmp_path):
    asked = Asked("session", "no")
    with commanding(root, session="s", approve=asked) as agent:
        agent.ask("Run it")
    with commanding(root, session="s", approve=asked) as agent:
        agent.ask("Run it")
        assert (len(asked), runs(root)) == (1, 2)
        agent.retry()
        agent.ask("Run it")
        assert (len(asked), runs(root)) == (3, 2)
    copy = shutil.copytree(root, tmp_path / "copy")
    with commanding(copy, session="s", approve=asked) as agent:
        agent.ask("Run it")
    assert (len(asked), runs(copy)) == (4, 2)


def test_a_fork_cannot_use_an_approval_that_its_parent_left_unused(root):
    stop_before_execute(root, approve=Asked("once"))
    with commanding(root, session="s") as agent:
        agent.resume(fork_session(agent.database, get_session(agent.database, "s"), 1)["id"])
        assert agent.unfinished() is None


@pytest.mark.parametrize("answer", [False, None, "No", True])
def test_only_a_known_answer_is_consent(root, answer):
    with commanding(root, approve=Asked(answer)) as agent:
        assert agent.ask("Run it")["nodes"][-1] == "finish"
    assert runs(root) == 0
