"""`handrail fork`: a new session from the end of a turn."""

from typing import Any

import click

from .options import json_option, setting_options


@click.command()
@click.argument("session", metavar="ID")
@click.option("--turn", type=click.IntRange(min=1), metavar="N", help="The last turn to keep. Default: all.")
@json_option
@setting_options("database")
def fork(session: str, turn: int | None, as_json: bool, **flags: Any) -> None:
    """Make a new session from the end of a turn, and print its id.

    The fork outlives its parent and inherits no approval. It can go on with any model.
    """
    from ..core.settings import load_settings
    from ..sessions.database import open_database
    from ..sessions.forking import fork_session
    from ..sessions.listing import get_session
    from ..sessions.turns import StoredTurn, check_turn
    from .output import print_json, print_note, print_text, stderr

    with open_database(load_settings(**flags)) as database:
        parent = get_session(database, session)
        running = StoredTurn(database, parent, parent["turns"]).is_running() if parent["turns"] else False
        turn = turn or max(parent["turns"] - running, 1)
        check_turn(turn, parent["turns"], session)
        name = fork_session(database, parent, turn)["id"]
    if as_json:
        print_json({"session": name, "parent": session, "turn": turn})
        return
    print_text(name)
    if stderr().is_terminal:
        print_note(f"Go on with: handrail chat --session {name}")
