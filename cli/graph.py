"""`handrail graph`: the workflow as Mermaid text."""

from typing import Any

import click

from .options import json_option, setting_options


@click.command()
@click.option("--session", metavar="ID", help="Mark the path that this session took, with counts.")
@click.option("--turn", type=click.IntRange(min=1), metavar="N", help="Mark only this turn of the session.")
@json_option
@setting_options("database")
def graph(session: str | None, turn: int | None, as_json: bool, **flags: Any) -> None:
    """Print the workflow as Mermaid text."""
    if turn and session is None:
        raise click.UsageError("--turn needs --session.")
    from ..graph.mermaid import edges, mermaid
    from .output import print_json, print_text

    paths = [] if session is None else _paths_taken(session, turn, flags)
    if as_json:
        print_json({"mermaid": mermaid(paths), "edges": [edge._asdict() for edge in edges()], "paths": paths})
    else:
        print_text(mermaid(paths).rstrip("\n"))


def _paths_taken(session: str, turn: int | None, flags: dict[str, Any]) -> list[list[str]]:
    from ..core.settings import load_settings
    from ..sessions.database import open_database
    from ..sessions.record import read_turns

    with open_database(load_settings(**flags)) as database:
        return [report["nodes"] for report in read_turns(database, session, turn)]
