"""`handrail replay`: show a stored session, or check it against the graph."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .options import json_option, setting_options

if TYPE_CHECKING:
    from ..sessions.record import TurnRecord


@click.command()
@click.argument("session", metavar="ID|FILE")
@click.option("--turn", type=click.IntRange(min=1), metavar="N", help="Only this turn.")
@click.option("--step", is_flag=True, help="One node at a time, forward and back by key.")
@click.option("--prompts", is_flag=True, help="Show what the model was sent and returned, and whole results.")
@click.option("--verify", is_flag=True, help="Run the graph on the record. Exit 1 if path or answer differs.")
@json_option
@setting_options("database")
def replay(
    session: str, turn: int | None, step: bool, prompts: bool, verify: bool, as_json: bool, **flags: Any
) -> None:
    """Show a session node by node, with no model or tool.

    FILE is a session that was exported as JSON.
    """
    if step and (verify or as_json):
        raise click.UsageError("--step does not go with --verify or --json.")
    from ..sessions.record import record_report
    from ..sessions.steps import read_steps
    from .output import print_json, print_note
    from .replay_view import pages, print_pages, step_through

    records = _read(session, turn, flags)
    if verify:
        raise click.exceptions.Exit(0 if _verify(records, as_json) else 1)
    if as_json:
        print_json(
            [{**record_report(one), **({"steps": read_steps(one)} if prompts else {})} for one in records]
        )
    elif not records:
        print_note("The session has no turns.")
    elif step:
        step_through(pages(records, prompts))
    else:
        print_pages(pages(records, prompts))


def _read(name: str, turn: int | None, flags: dict[str, Any]) -> list["TurnRecord"]:
    from ..core.settings import load_settings
    from ..sessions.database import open_database
    from ..sessions.exporting import read_export
    from ..sessions.listing import find_session, is_session_name
    from ..sessions.record import read_records
    from ..sessions.turns import check_turn

    path = Path(name)
    is_file = path.exists() and not path.is_dir()
    # A file that is plainly an export needs no database. Otherwise a session goes before a file of its name.
    if not (is_file and (path.suffix.lower() == ".json" or not is_session_name(name))):
        with open_database(load_settings(**flags)) as database:
            if not (is_file or path.suffix.lower() == ".json") or find_session(database, name):
                return read_records(database, name, turn)
    export = read_export(path)
    if turn is None:
        return export["turns"]
    check_turn(turn, len(export["turns"]), export["session"])
    return [export["turns"][turn - 1]]


def _verify(records: list["TurnRecord"], as_json: bool) -> bool:
    from ..graph.verify import can_verify, verify_turn
    from ..sessions.record import record_report
    from .output import print_json
    from .replay_view import print_verdict

    differences = [verify_turn(record) for record in records]
    checked = list(zip(records, differences, strict=True))
    if as_json:
        print_json(
            [
                {
                    **record_report(one),
                    "verified": not found if can_verify(one) else None,
                    "difference": found,
                }
                for one, found in checked
            ]
        )
    else:
        for record, difference in checked:
            print_verdict(record, difference)
    return not any(differences)
