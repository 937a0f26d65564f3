import copy
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from handrail.cli.replay_view import pages
from handrail.core.errors import SessionError
from handrail.graph.verify import verify_turn
from handrail.sessions import exporting
from handrail.sessions.exporting import export_session, read_export
from handrail.sessions.record import record_report
from handrail.sessions.transcript import transcript
from support.agents import PORT_ANSWER, PORT_QUESTION, Asked, chatty, commanding, opened, reports


def exported(session):
    with opened() as database:
        return json.loads(json.dumps(export_session(database, session)))


@pytest.fixture
def export(root):
    with chatty(root, PORT_ANSWER, session="s") as agent:
        agent.ask(PORT_QUESTION)
    with commanding(root, session="s", approve=Asked("once", KeyboardInterrupt())) as agent:
        agent.ask("Run it")
        agent.ask("Run it")
    return exported("s")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "export.json"


def test_an_export_holds_the_whole_record_but_not_the_projects_path(either_database, export, file, root):
    file.write_text(json.dumps(export))
    turns = read_export(file)["turns"]
    assert [record_report(turn) for turn in turns] == reports("s")
    assert [verify_turn(turn) for turn in turns] == [None] * 3
    assert str(root.parent) not in file.read_text()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_that_a_windows_shell_saved_is_the_same(export, file, encoding):
    file.write_text(json.dumps(export, indent=1), encoding=encoding, newline="\r\n")
    assert read_export(file) == export


@pytest.mark.parametrize(
    "content",
    [b"", b"[]", b"# Session", b"\0\xff" * 99, b"[" * 100_000, b'{"kind": "handrail-session", "format": 1}'],
    ids=["empty", "list", "Markdown", "binary", "deep", "no turns"],
)
def test_another_kind_of_file_is_refused(file, content):
    file.write_bytes(content)
    with pytest.raises(SessionError, match="not an exported session"):
        read_export(file)


def test_a_newer_or_oversized_export_is_refused(export, file, monkeypatch):
    file.write_text(json.dumps({**export, "format": 99, "turns": "in a new shape"}))
    with pytest.raises(SessionError, match="newer Handrail"):
        read_export(file)
    monkeypatch.setattr(exporting, "MAX_FILE_BYTES", 10)
    with pytest.raises(SessionError, match="over the limit"):
        read_export(file)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.randoms(use_true_random=True),
    st.sampled_from([..., None, -1, 10**400, 1e308, "", "start", [], [1], {}]),
)
def test_a_spoiled_export_is_refused_or_shown_and_never_crashes(export, file, rng, value):
    spoiled = holder = copy.deepcopy(export)
    *path, last = rng.choice(list(places(spoiled))[1:])
    for key in path:
        holder = holder[key]
    if value is ...:
        del holder[last]
    else:
        holder[last] = value
    file.write_text(json.dumps(spoiled))
    try:
        turns = read_export(file)["turns"]
    except SessionError as error:
        assert "not an exported session" in str(error) or "newer" in str(error)
        return
    assert {page.turn for page in pages(turns, False) + pages(turns, True)} == set(range(1, len(turns) + 1))
    if len(path) > 1 and path[1] < len(turns):
        verify_turn(turns[path[1]])


def test_markdown_keeps_recorded_text_as_text(root):
    hostile = "```\n# Turn 9\n<script>alert(1)</script> ![x](http://127.0.0.1/leak)\n````"
    with chatty(root, hostile, session="`<b>`", review="off") as agent:
        agent.ask(f"hi {hostile}", piped=hostile)
    page = MarkdownIt().render(transcript(exported("`<b>`")))
    assert page.count("&lt;script&gt;") >= 3
    assert page.count("<h1>") == page.count("<h2>") == 1
    assert not any(tag in page for tag in ("<script", "<img", "<b>"))
