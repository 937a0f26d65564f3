"""Record the sessions in tests/fixtures/ with a real model: python -m evals.record_fixtures --model NAME

Run it when a change to the graph or the checks rightly alters a recorded path or answer.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

import click

from handrail.core.approvals import ApprovalAnswer, ApprovalRequest
from handrail.core.model import Model
from handrail.core.settings import load_settings
from handrail.core.state import FORMAT
from handrail.graph.agent import Agent
from handrail.sessions.database import Database, open_database, to_json
from handrail.sessions.exporting import export_session
from handrail.sessions.record import read_turns

from .options import base_url_option, connect_model, model_option, plain_errors

FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures"
STORED_PLACE = "/projects/kiosk"
PROJECT = {
    "README.md": "# Kiosk\n\nA till for a newspaper stand.\n",
    "pyproject.toml": '[project]\nname = "kiosk"\nversion = "2.4.1"\ndependencies = ["redis>=5"]\n',
    "conf/cache.toml": "[cache]\nport = 6380\nttl_seconds = 90\n\n[web]\nport = 8080\n",
    "kiosk/prices.py": (
        "VAT_RATE = 0.19\n\n\ndef with_vat(net):\n    return round(net * (1 + VAT_RATE), 2)\n\n\n"
        "def average(prices):\n    return sum(prices) / len(prices)\n"
    ),
}
TRACE = """Traceback (most recent call last):
  File "/srv/app/kiosk/prices.py", line 9, in average
    return sum(prices) / len(prices)
ZeroDivisionError: division by zero
"""
APPROVED = "cat README.md"
SESSIONS = {
    "look-ups": [
        "Which port does the cache use in conf/cache.toml?",
        "Where is with_vat defined?",
        "What is the value of MAX_DISCOUNT?",
    ],
    "conversation": ["Hi, my name is Alex", f"Run `{APPROVED}`", "Run `ls conf`", "What is my name?"],
    "skill": [f"Why does this fail?\n{TRACE}"],
}


def _approve(request: ApprovalRequest) -> ApprovalAnswer:
    return "once" if request["action"] == APPROVED else "no"


def _record(project: Path, model: Model) -> None:
    for path, text in PROJECT.items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text)
    for session, questions in SESSIONS.items():
        with Agent(project, chat_model=model, approve=_approve, session=session) as agent:
            for question in questions:
                report = agent.ask(question)
                click.echo(f"{session} {report['turn']} ({report['status']}): {report['answer']}")
                if report["status"] in ("failed", "cancelled"):
                    raise click.ClickException("A turn did not finish, so the fixtures were not changed.")


def _move_project(database: Database, project: Path) -> None:
    """Put a made-up path for the real one, and make sure that no other path of this machine is stored."""
    database.put(
        *(
            (namespace, key, json.loads(to_json(value).replace(str(project), STORED_PLACE)))
            for namespace, key, value in database.under(())
        )
    )
    database.erase_deleted()
    stored = repr([database.under(()), list(database.saver.list(None))])
    for place in (project.parent, FIXTURES.parents[1], Path(os.environ["HOME"])):
        if str(place) in stored:
            raise click.ClickException(f"The record holds the path {place}, so it was not kept.")


def _write(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1) + "\n")


@click.command()
@model_option
@base_url_option
@click.option(
    "--replace-format",
    is_flag=True,
    help="Also replace the stored fixture of this format. Never do that once the format is released.",
)
def main(model: str | None, base_url: str | None, replace_format: bool) -> None:
    """The regression sessions are always replaced. The fixture of this format is written if it is missing."""
    stored = FIXTURES / f"format-{FORMAT}"
    with plain_errors(), tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        connected = connect_model(model, base_url, seed=1)
        # None of the user's own settings or skills may get into the record.
        for variable in [
            one for one in os.environ if one.startswith("HANDRAIL_") and one != "HANDRAIL_CACHE"
        ]:
            del os.environ[variable]
        os.environ.update(HANDRAIL_HOME=str(folder / "home"), HOME=str(folder / "user"))
        _record(folder / "kiosk", connected)
        with open_database(load_settings()) as database:
            _move_project(database, folder / "kiosk")
            exports = {session: export_session(database, session) for session in SESSIONS}
            reports = {session: read_turns(database, session) for session in SESSIONS}
        for session, export in exports.items():
            _write(FIXTURES / "recorded" / f"{session}.json", export)
        if replace_format or not stored.exists():
            _write(stored / "reports.json", reports)
            _write(stored / "export.json", exports["conversation"])
            shutil.copyfile(folder / "home" / "sessions.db", stored / "sessions.db")


if __name__ == "__main__":
    main()
