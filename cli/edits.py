"""`handrail edits`: list, show, apply and undo this project's edits."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .options import json_option, workspace_option, yes_option

if TYPE_CHECKING:
    from ..edits.history import Edits
    from ..edits.journal import Entry

id_argument = click.argument("edit_id", metavar="[ID]", required=False)


@click.group(invoke_without_command=True)
@workspace_option
@json_option
@click.pass_context
def edits(context: click.Context, workspace: Path | None, as_json: bool) -> None:
    """List, show, apply and undo this project's edits."""
    context.obj = workspace
    if context.invoked_subcommand is None:
        context.invoke(list_edits, workspace=workspace, as_json=as_json)


@edits.command("list")
@workspace_option
@json_option
def list_edits(workspace: Path | None, as_json: bool) -> None:
    """List them, newest first (the default)."""
    from .output import print_json, print_table, print_text
    from .sessions import describe_age

    entries = _open(workspace).list()
    if as_json:
        print_json([_as_json(entry) for entry in entries])
    elif not entries:
        print_text("This project has no edits yet. `handrail fix` makes one.")
    else:
        rows = [
            (one["id"], describe_age(one["created"]), one["state"], one["proof"], _files(one), one["title"])
            for one in entries
        ]
        print_table(("Edit", "Age", "State", "Proof", "Files", "Request"), rows)


@edits.command()
@id_argument
@click.option("--patch", is_flag=True, help="Only the diff, in the files' own bytes, with no secret hidden.")
@workspace_option
@json_option
def show(edit_id: str | None, patch: bool, workspace: Path | None, as_json: bool) -> None:
    """Show an edit's diff and proof. Default: the newest."""
    from .output import print_json

    history = _open(workspace)
    entry = history.get(edit_id)
    if patch:
        click.echo(history.patch(entry["id"]), nl=False)
    elif as_json:
        print_json({**_as_json(entry), "diff": history.diff(entry["id"])})
    else:
        _print(history, entry)


@edits.command()
@id_argument
@workspace_option
@yes_option
def apply(edit_id: str | None, workspace: Path | None, yes: bool) -> None:
    """Apply an edit. Default: the newest."""
    from .output import print_text

    history = _open(workspace)
    entry = history.get(edit_id)
    if entry["state"] != "applied":
        _require_consent("Apply", history, entry, yes)
    history.apply(entry["id"])
    print_text(f"Applied {entry['id']} to {_files(entry)}. `handrail edits undo` takes it back.")


@edits.command()
@id_argument
@workspace_option
@yes_option
def undo(edit_id: str | None, workspace: Path | None, yes: bool) -> None:
    """Take an edit back. Default: the last one applied."""
    from .output import print_text

    history = _open(workspace)
    entry = history.get(edit_id) if edit_id else history.last_applied()
    if entry["state"] == "applied":
        _require_consent("Undo", history, entry, yes)
    history.undo(entry["id"])
    print_text(f"Undid {entry['id']} in {_files(entry)}.")


def _open(workspace: Path | None) -> "Edits":
    from ..edits.history import Edits
    from ..tools.workspace import Workspace

    return Edits(Workspace(workspace or click.get_current_context().obj or ".").root)


def _require_consent(verb: str, history: "Edits", entry: "Entry", yes: bool) -> None:
    from .output import print_text
    from .questions import can_ask, confirm

    if not yes and can_ask():
        _print(history, entry)
    if not confirm(f"{verb} edit {entry['id']}?", yes):
        print_text("Nothing was changed.")
        raise click.exceptions.Exit(1)


def _print(history: "Edits", entry: "Entry") -> None:
    from .edit_view import PROOF_STYLES, describe_proof, print_diff
    from .output import print_text

    print_text(f"Edit {entry['id']} ({entry['state']}): {entry['title']}", "bold")
    if entry["check"]:
        print_text(f"Check: {' '.join(entry['check'].split())}")
    print_text(describe_proof(entry["proof"]) + "\n", PROOF_STYLES[entry["proof"]])
    print_diff(history.diff(entry["id"]))


def _as_json(entry: "Entry") -> dict[str, object]:
    shown = {name: value for name, value in entry.items() if name not in ("format", "folders")}
    return {**shown, "applied": entry["state"] == "applied"}


def _files(entry: "Entry") -> str:
    first, *others = entry["paths"]
    return f"{first} and {len(others)} more" if others else first
