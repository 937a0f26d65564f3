"""The chat's commands, and how one is told from a message."""

from typing import TYPE_CHECKING, NamedTuple

from ..core.errors import UsageError
from ..core.report import TurnReport

if TYPE_CHECKING:
    from .agent import Agent


class ChatCommand(NamedTuple):
    argument: str
    help: str


COMMANDS = {
    "help": ChatCommand("", "Show the commands, skills and keys"),
    "fix": ChatCommand("[HINT]", "Make the project's tests pass"),
    "model": ChatCommand("[NAME]", "Show the model, or switch to another"),
    "pin": ChatCommand("[PATH]", "Keep a file in every turn, or list the pinned ones"),
    "unpin": ChatCommand("[PATH]", "Let go of a pinned file, or of all"),
    "undo": ChatCommand("", "Go back to before the last turn"),
    "retry": ChatCommand("", "Answer the last question again"),
    "continue": ChatCommand("", "Finish a turn that was cut off"),
    "sessions": ChatCommand("[WORDS]", "Resume one of this project's sessions"),
    "reset": ChatCommand("", "Start a new session"),
    "exit": ChatCommand("", "Leave"),
}
WITHOUT_SLASH = ("exit", "quit", "reset")
ALIASES = {"quit": "exit"}


def parse_command(text: str) -> tuple[str, str] | None:
    """The command's name and argument. `/etc/hosts is wrong` and `/help returns 404` are messages."""
    text = text.strip()
    word, _, argument = text.partition(" ")
    if "\n" in text or not (word.startswith("/") or text.lower() in WITHOUT_SLASH):
        return None
    name, argument = word.removeprefix("/").lower(), argument.strip()
    name = ALIASES.get(name, name)
    if name not in COMMANDS or (argument and not COMMANDS[name].argument):
        return None
    if name == "model" and " " in argument:
        return None
    return name, argument


def plain_path(argument: str) -> str:
    return argument.removeprefix("@").strip('"')


def run_message(agent: "Agent", text: str, *, piped: str = "") -> TurnReport:
    """One turn, outside the chat's loop. A command is never searched for as if it were a question."""
    match parse_command(text) if text.lstrip().startswith("/") else None:
        case None | ("fix", _):
            return agent.ask(text, piped=piped)
        case "continue", _:
            return agent.continue_turn()
        case "retry", _:
            return agent.retry()
        case name, _:
            raise UsageError(f"/{name} works only in the terminal's chat, which `handrail` starts.")
