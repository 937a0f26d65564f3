"""The record and the models, in the shapes that the page draws."""

from collections.abc import Mapping
from typing import Any

from ..core.marks import marked_prose, sources_to_list
from ..core.report import TurnReport
from ..core.settings import Settings
from ..edits.wording import PROOFS, describe_fate, diff_lines
from ..graph.mermaid import edges_taken
from ..models import catalog, connect, inventory
from ..sessions.beginning import unfinished_turn
from ..sessions.database import Database
from ..sessions.entries import entry_key, is_current, opening_state
from ..sessions.listing import Session, listed
from ..sessions.record import TurnRecord, read_turns
from ..sessions.steps import read_steps


def caps(settings: Mapping[str, Any]) -> dict[str, Any]:
    """How often the nodes that close a loop may run."""
    return {"execute": settings.get("max_turn_calls"), "review": settings.get("max_reviews")}


def session_view(database: Database, session: Session, first_turn: int) -> dict[str, Any]:
    numbers = range(first_turn, session["turns"] + 1)
    cut = unfinished_turn(database, session, session["workspace"])
    unfinished = cut is not None and is_current(cut.start())
    return {
        "session": listed(database, [session])[0],
        "turns": [
            _turn_view(report) for turn in numbers for report in read_turns(database, session["id"], turn)
        ],
        "unfinished": unfinished,
        "held_by": database.live_holder(session["id"]) if unfinished else None,
    }


def steps_view(record: TurnRecord) -> dict[str, Any]:
    entries = record["entries"]
    return {
        "state": opening_state(entries["start"]),
        "message": entries["start"]["message"],
        "caps": caps(entries.get(entry_key(0, "run"), {}).get("settings", {})),
        "steps": read_steps(record),
        "edges": [edge._asdict() for edge in edges_taken(record)],
    }


def models_view(settings: Settings) -> dict[str, Any]:
    server = connect.existing_server(settings)
    installed = inventory.installed(server) if server else []
    default = server and connect.default_model(server, installed, settings)
    names = [model.name for model in installed if not model.unsuitable]
    can_download = server is None or server.kind == "ollama"
    return {
        "default": default.name if default else settings.model,
        "installed": names,
        "downloads": [
            {"name": offer.name, "size": offer.download, "note": offer.note}
            for offer in catalog.SUGGESTIONS
            if can_download and offer.name not in names
        ],
    }


def _turn_view(report: TurnReport) -> dict[str, Any]:
    """`prose` is the answer without the findings, which the page shows as tables, and with its marks."""
    view = {**report, "prose": (prose := marked_prose(report)), "listed": sources_to_list(report)}
    if edit := report["edit"]:
        # The page's buttons say whether it is applied now.
        view["prose"] = prose.removesuffix(describe_fate(edit))
        view["shown_diff"] = "\n".join(diff_lines(edit["diff"]))
        view["proof_means"] = PROOFS.get(edit["proof"], "")
    return view
