"""`handrail sessions`: list, rename, delete, prune and export stored sessions."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .options import json_option, setting_options, yes_option

if TYPE_CHECKING:
    from ..sessions.database import Database
    from ..sessions.listing import Listed, Session

DAY = 86_400
AGE_UNITS = {"year": 365 * DAY, "month": 30 * DAY, "day": DAY, "hour": 3600, "minute": 60}
LISTED_FIELDS = ("id", "title", "workspace", "turns", "created", "updated", "parent", "latest", "running")
QUESTION_CHARS_IN_TERMINAL = 40

# The folder need not exist, since sessions outlive their project.
project_option = click.option(
    "-C", "--workspace", type=click.Path(path_type=Path), metavar="DIR", help="Only this project's sessions."
)


class _ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = bool(args) and (not args[0].startswith("-") or args[0] in ctx.help_option_names)
        return super().parse_args(ctx, args if named or ctx.resilient_parsing else ["list", *args])


@click.group(cls=_ListsByDefault)
def sessions() -> None:
    """List, rename, delete, prune and export stored sessions."""


@sessions.command("list")
@click.argument("words", nargs=-1)
@project_option
@json_option
@setting_options("database")
def list_command(words: tuple[str, ...], workspace: Path | None, as_json: bool, **flags: Any) -> None:
    """List sessions, newest first.

    With WORDS, only those that have them all in their id, project's path, questions or answers.
    """
    from ..sessions.listing import list_sessions, listed
    from .output import print_json, print_note

    with _open(flags) as database:
        found = listed(database, list_sessions(database, " ".join(words), workspace))
    if as_json:
        print_json([{name: value for name, value in one.items() if name in LISTED_FIELDS} for one in found])
    elif found:
        print_sessions(found)
    else:
        print_note("No session matches." if words or workspace else "No session is stored yet.")


@sessions.command()
@click.argument("session", metavar="ID")
@click.argument("name")
@json_option
@setting_options("database")
def rename(session: str, name: str, as_json: bool, **flags: Any) -> None:
    """Give a session a name, which is its id from then on."""
    from ..sessions.renaming import rename_session
    from .output import print_json, print_text

    with _open(flags) as database:
        rename_session(database, session, name)
    if as_json:
        print_json({"session": name, "was": session})
    else:
        print_text(f"Session {session} is now {name}.")


@sessions.command()
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@yes_option
@json_option
@setting_options("database")
def delete(names: tuple[str, ...], yes: bool, as_json: bool, **flags: Any) -> None:
    """Delete sessions for good. Their forks stay."""
    from ..sessions.deleting import delete_sessions
    from ..sessions.listing import get_session

    with _open(flags) as database:
        _agree([get_session(database, name) for name in dict.fromkeys(names)], yes)
        _report(delete_sessions(database, names), as_json)


@sessions.command()
@click.option(
    "--older-than",
    "days",
    type=click.IntRange(min=0, max=100_000),
    default=30,
    metavar="DAYS",
    help="Days since the last turn. Default: 30.",
)
@project_option
@yes_option
@json_option
@setting_options("database")
def prune(days: int, workspace: Path | None, yes: bool, as_json: bool, **flags: Any) -> None:
    """Delete the sessions that have not been used for a while."""
    from ..sessions.deleting import delete_sessions
    from ..sessions.listing import list_sessions

    since = time.time() - days * DAY
    with _open(flags) as database:
        old = [one for one in list_sessions(database, workspace=workspace) if one["updated"] <= since]
        if old:
            _agree(old, yes)
        _report(delete_sessions(database, [one["id"] for one in old], unused_since=since), as_json)


@sessions.command()
@click.argument("session", metavar="ID")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["markdown", "json"]),
    help="Default: json for a FILE that ends in .json, else markdown.",
)
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help="A new file to write.")
@json_option
@setting_options("database")
def export(session: str, kind: str | None, output: Path | None, as_json: bool, **flags: Any) -> None:
    """Print a session as Markdown, or as JSON that `replay` opens.

    The JSON holds every prompt and tool result, so it holds parts of the project.
    """
    from ..core.errors import UsageError
    from ..core.folders import private_file
    from ..sessions.exporting import export_session, export_text
    from ..sessions.transcript import transcript
    from .output import print_text

    if output and output.exists():
        raise UsageError(f"{output} exists already. Remove it or choose another name.")
    with _open(flags) as database:
        exported = export_session(database, session)
    as_json = as_json or (kind or (output and output.suffix.lower().lstrip("."))) == "json"
    text = export_text(exported) if as_json else transcript(exported)
    if output:
        private_file(output).write_text(f"{text}\n", encoding="utf-8")
    else:
        print_text(text)


def print_sessions(found: Sequence["Listed"], *, numbered: bool = False) -> None:
    """A column that is empty in every row is left out. The chat's numbered list is of one project."""
    from ..core.text import clip
    from .output import print_table, stdout

    def brief(question: str) -> str:
        return clip(question, QUESTION_CHARS_IN_TERMINAL) if stdout().is_terminal else question

    rows = [
        {
            "": str(number) if numbered else "",
            "ID": one["id"],
            "Title": brief(one["title"]),
            "Latest question": brief(one.get("latest", "")) if one["turns"] > 1 else "",
            "Fork of": one["parent"] or "",
            "Project": "" if numbered else Path(one["workspace"]).name,
            "Age": "running" if one["running"] else describe_age(one["updated"]),
            "Turns": str(one["turns"]),
        }
        for number, one in enumerate(found, 1)
    ]
    headers = [header for header in rows[0] if any(row[header] for row in rows)]
    print_table(headers, ([row[header] for header in headers] for row in rows))


def describe_age(then: float) -> str:
    seconds = time.time() - then
    for unit, length in AGE_UNITS.items():
        if seconds >= length:
            return f"{_count(int(seconds // length), unit)} ago"
    return "just now"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _open(flags: dict[str, Any]) -> AbstractContextManager["Database"]:
    from ..core.settings import load_settings
    from ..sessions.database import open_database

    return open_database(load_settings(**flags))


def _agree(doomed: Sequence["Session"], yes: bool) -> None:
    from .output import print_note
    from .questions import confirm

    if yes:
        return
    for session in doomed:
        print_note(f"{session['id']}  {session['title']}", "")
    if not confirm(f"Delete {_count(len(doomed), 'session')} for good?"):
        print_note("Nothing was deleted.")
        raise click.exceptions.Exit(1)


def _report(deleted: list[str], as_json: bool) -> None:
    from .output import print_json, print_text

    if as_json:
        print_json({"deleted": deleted})
    else:
        print_text(f"Deleted {_count(len(deleted), 'session')}.")
