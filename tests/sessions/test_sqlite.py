import resource
import sqlite3
import threading
from contextlib import closing

import ormsgpack
import pytest

from handrail.core.errors import SessionError, UsageError
from handrail.graph.verify import verify_turn
from handrail.sessions.deleting import delete_sessions
from handrail.sessions.serializer import Serializer
from support.agents import calling, chatty, child, exit_code, model_led, opened, records, reports


@pytest.fixture
def file(root, home):
    """A database with one turn in session `s`."""
    with chatty(root, session="s") as agent:
        agent.ask("Hi, my name is Alex")
    return home / "sessions.db"


def execute(file, statement):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def test_every_file_is_private(root, tmp_path):
    folder = tmp_path / "data"
    modes = {}

    def look(_request):
        modes.update({path.name: path.stat().st_mode & 0o077 for path in [folder, *folder.rglob("*")]})
        return "Hello."

    with chatty(root, look, database=str(folder / "mine.db")) as agent:
        agent.ask("hi")
    assert {"mine.db", "mine.db-wal", "mine.db-shm"} <= set(modes)
    assert set(modes.values()) == {0}


def scribble(file):
    content = file.read_bytes()
    file.write_bytes(content[:8192] + b"\xaa" * 8192 + content[16384:])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file.write_bytes(b"not a database, " * 500), "damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:10_000]), "damaged"),
        (scribble, "damaged"),
        (lambda file: execute(file, "PRAGMA user_version = 99"), "format 99, from a newer Handrail"),
        (lambda file: execute(file, "PRAGMA application_id = 0"), "not a Handrail database"),
    ],
    ids=["garbage", "cut short", "bad pages", "newer", "another program's"],
)
def test_a_file_that_cannot_be_used_is_named_and_left_untouched(root, file, spoil, message):
    spoil(file)
    before = file.read_bytes()
    with pytest.raises(SessionError, match=message) as raised:
        chatty(root)
    assert str(file) in str(raised.value)
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE checkpoints SET checkpoint = x'c1c1'",
        "UPDATE store SET value = '{' WHERE key = 'start'",
        "UPDATE store SET value = '{\"json\": \"[\"}' WHERE key = 'start'",
        "DELETE FROM store WHERE key IN ('start', 'report')",
        "DELETE FROM store WHERE key LIKE '%:kept:%' OR key = 'report'",
    ],
)
def test_a_damaged_row_gets_a_message_and_spares_other_sessions(root, file, statement):
    execute(file, statement)
    with pytest.raises(SessionError, match="damaged"):
        reports("s")
    with chatty(root) as agent:
        assert agent.ask("hi")["answer"] == "Hello."
        assert delete_sessions(agent.database, ["s"]) == ["s"]


@pytest.mark.parametrize(
    "address", ["mysql://me:hunter2@host/x", "host=x password=hunter2", "sqlite:///a.db"]
)
def test_an_unknown_address_is_refused_without_repeating_it(root, address):
    with pytest.raises(UsageError, match="--database") as raised:
        chatty(root, database=address)
    assert address not in str(raised.value)


def test_a_folder_that_cannot_be_made_gets_a_message(root):
    with pytest.raises(SessionError, match="Cannot use"):
        chatty(root, database=str(root / "conf/cache.toml/sessions.db"))


def test_deleted_text_is_gone_from_the_files_while_another_process_has_them_open(project, home):
    root = project({"notes.txt": "the xylophone code\n" * 400})

    def content():
        return b"".join(path.read_bytes() for path in home.glob("sessions.db*") if path.is_file())

    with chatty(root, session="kept") as bystander:
        with model_led(root, calling("read_file", path="notes.txt"), session="zebra") as agent:
            for _ in range(3):
                agent.ask("Where is the quokka?")
                bystander.ask("hi")
            packed = execute(
                home / "sessions.db", "SELECT checkpoint FROM checkpoints ORDER BY rowid LIMIT 5"
            )
            traces = [b"xylophone", b"quokka", b"zebra", packed[-1][0][-100:]]
            assert all(trace in content() for trace in traces)
            delete_sessions(agent.database, ["zebra"])
        assert [trace for trace in traces if trace in content()] == []
        assert bystander.ask("hi")["turn"] == 4


def test_it_waits_while_another_program_holds_the_write_lock_for_eight_seconds(root, file):
    with closing(sqlite3.connect(file, isolation_level=None, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        release = threading.Timer(8, other.rollback)
        release.start()
        with chatty(root, session="s") as agent:
            given = agent.ask("hello")
        release.join()
    assert given["answer"] == "Hello."
    assert reports("s")[1] == given


def test_a_disk_that_fills_at_any_point_of_a_turn_loses_nothing(root, file):
    first = reports("s")[0]

    def fill_ever_later():
        failures = 0
        with chatty(root, session="s") as agent:
            for room in range(0, 10_000_000, 20_000):
                log_size = file.with_name("sessions.db-wal").stat().st_size
                resource.setrlimit(resource.RLIMIT_FSIZE, (log_size + room, resource.RLIM_INFINITY))
                try:
                    assert agent.ask("hello")["answer"] == "Hello."
                    break
                except SessionError as error:
                    assert "free space" in str(error)
                    failures += 1
                finally:
                    resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
                if agent.unfinished():
                    assert agent.continue_turn()["answer"] == "Hello."
        assert failures > 4

    with child(fill_ever_later) as process:
        assert exit_code(process) == 0
    assert reports("s")[0] == first
    assert {report["answer"] for report in reports("s")} == {"Hello."}
    assert not any(map(verify_turn, records("s")))


def test_a_cursor_left_by_a_failed_write_may_be_collected_during_a_later_one(file):
    insert = "INSERT INTO numbers VALUES (?)"

    class Collecting:
        def __conform__(self, _protocol):
            left_over.clear()
            return 2

    with opened() as database:
        connection = database.saver.conn
        connection.execute("CREATE TEMPORARY TABLE numbers (number)")
        left_over = [connection.executemany(insert, [(1,)])]
        connection.executemany(insert, [(Collecting(),), (3,)])
        assert connection.execute("SELECT * FROM numbers").fetchall() == [(1,), (2,), (3,)]


def test_a_session_grows_in_a_straight_line(project, home):
    root = project({"big.txt": "".join(f"line {number} of the file, {number**3}\n" for number in range(640))})
    sizes = []
    for _half in range(2):
        model = calling("read_file", path="big.txt")
        with model_led(root, model, session="s", max_file_chars=20_000) as agent:
            for _ in range(50):
                assert len(agent.ask("Read it")["tool_calls"][0]["output"]) > 18_000
        sizes.append((home / "sessions.db").stat().st_size)
    assert 1.9 < sizes[1] / sizes[0] < 2.1
    assert sizes[1] / 100 < 100_000


def test_a_checkpoint_cannot_name_code_to_run(tmp_path):
    made = tmp_path / "made"
    call = ormsgpack.Ext(1, ormsgpack.packb(["os", "mkdir", [str(made)]]))
    Serializer().loads_typed(("msgpack", ormsgpack.packb(call)))
    assert not made.exists()


def test_an_empty_file_is_a_new_database(home):
    (home / "sessions.db").touch()
    with opened() as database:
        assert database.under(()) == []
    assert (home / "sessions.db").stat().st_mode & 0o077 == 0
