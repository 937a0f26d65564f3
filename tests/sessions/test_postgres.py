import pytest

from handrail.core.errors import SessionError, UsageError
from handrail.graph.verify import verify_turn
from support.agents import chatty, opened, records, reports
from support.postgres import PASSWORD

pytestmark = pytest.mark.integration


def test_a_restart_in_mid_turn_loses_no_finished_turn(root, cluster, postgres):
    def restart(_request):
        cluster.stop()
        cluster.start()
        return "Lost."

    with chatty(root, ["First.", restart, "Second."], session="s") as agent:
        first = agent.ask("hi")
        with pytest.raises(SessionError, match="Finished turns are safe"):
            agent.ask("hello")
        assert agent.unfinished() == "hello"
        second = agent.continue_turn()
    assert second["answer"] == "Second."
    assert reports("s") == [first, second]
    assert not any(map(verify_turn, records("s")))


def test_a_restart_between_turns_goes_unnoticed(root, cluster, postgres):
    with chatty(root) as agent:
        agent.ask("hi")
        cluster.stop()
        try:
            with pytest.raises(SessionError, match=f"PostgreSQL at 127.0.0.1:{cluster.port}"):
                agent.ask("hello")
        finally:
            cluster.start()
        assert agent.ask("hello")["turn"] == 2


def test_a_writer_that_lost_its_lock_writes_no_more(root, cluster, postgres):
    def be_overtaken(_request):
        with cluster.connect() as admin:
            admin.execute("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'")
        with chatty(root, "From the other machine.", session="s") as other:
            other.continue_turn()
        return "Too late."

    with chatty(root, be_overtaken, session="s") as agent, pytest.raises(SessionError):
        agent.ask("hi")
    assert [report["answer"] for report in reports("s")] == ["From the other machine."]
    assert verify_turn(records("s")[0]) is None


def test_nothing_of_a_session_stays_on_this_machine(root, postgres, home):
    with chatty(root) as agent:
        agent.ask("hi")
    assert list(home.glob("sessions*")) == []


def test_a_newer_format_is_refused(root, cluster, postgres):
    with opened(), cluster.connect(postgres) as connection:
        connection.execute("UPDATE handrail_format SET version = 99")
    with pytest.raises(SessionError, match="format 99, from a newer Handrail"):
        chatty(root)


@pytest.mark.parametrize(
    ("password", "error", "message"),
    [
        ("wrong-hunter2", SessionError, "password authentication failed"),
        ("a@hunter2", UsageError, "%40"),
        ("hunter2/b", UsageError, "%2F"),
        ("hunter2%zz", UsageError, "%25"),
    ],
)
def test_no_message_holds_the_password(root, cluster, password, error, message):
    with pytest.raises(error, match=message) as raised:
        chatty(root, database=cluster.url().replace(PASSWORD, password))
    assert "hunter2" not in str(raised.value)
