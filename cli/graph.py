"""`handrail graph`: the workflow as Mermaid text."""

from typing import TYPE_CHECKING, Any

import click

from .options import json_option, setting_options

if TYPE_CHECKING:
    from ..sessions.record import TurnRecord


@click.command()
@click.option("--session", metavar="ID", help="Mark the path that this session took, with counts.")
@click.option("--turn", type=click.IntRange(min=1), metavar="N", help="Mark only this turn of the session.")
@json_option
@setting_options("database")
def graph(session: str | None, turn: int | None, as_json: bool, **flags: Any) -> None:
    """Print the workflow as Mermaid text."""
    if turn and session is None:
        raise click.UsageError("--turn needs --session.")
    from ..graph.mermaid import edges, edges_taken, mermaid
    from .output import print_json, print_text

    records = [] if session is None else _read(session, turn, flags)
    text = mermaid([edges_taken(record) for record in records])
    if as_json:
        paths = [[visit["node"] for visit in record["visits"]] for record in records]
        print_json({"mermaid": text, "edges": [edge._asdict() for edge in edges()], "paths": paths})
    else:
        print_text(text.rstrip("\n"))


def _read(session: str, turn: int | None, flags: dict[str, Any]) -> list["TurnRecord"]:
    from ..core.settings import load_settings
    from ..sessions.database import open_database
    from ..sessions.record import read_records

    with open_database(load_settings(**flags)) as database:
        return read_records(database, session, turn)
