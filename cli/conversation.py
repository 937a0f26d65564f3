"""The chat's loop, and what each of its commands does."""

import difflib
import re
import threading
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from ..core.errors import Cancelled, UsageError
from ..core.model import Model
from ..core.report import TurnReport
from ..core.text import clip
from ..graph.agent import Agent
from ..graph.slash import COMMANDS, parse_command, plain_path
from ..sessions.listing import find_session, list_sessions, listed
from ..sessions.record import read_turns
from ..skills.catalog import load_skills
from .answer import print_answer, print_stopped_calls
from .completer import ChatCompleter
from .editor import PROMPT, Editor
from .history import earlier_questions
from .main import describe_error
from .output import print_note, print_table, print_text
from .progress import Display
from .questions import pick
from .sessions import print_sessions

KEYS = {
    "@path": "Bring a file into this message",
    "Tab": "Complete a command or a path",
    "Alt-Enter": "Start a new line (a paste stays one message)",
    "Up, Ctrl-R": "Earlier questions about this project",
    "Ctrl-C": "Cancel the turn, or clear the line",
    "Ctrl-D": "Leave",
}
SESSIONS_LISTED = 15
# Ollama unloads a model after some idle minutes, so typing after a pause loads it again.
SECONDS_BETWEEN_WARMINGS = 60


class Conversation:
    def __init__(self, agent: Agent, display: Display) -> None:
        self._agent, self._display = agent, display
        self._editor = Editor(earlier_questions(agent.database, agent.workspace.root), self._warm)
        self._model: Model | None = None
        self._warmed_at: float | None = None
        self._next_input = ""
        self._commands: dict[str, Callable[[str], None]] = {
            "help": lambda _: self._help(),
            "fix": lambda text: self._turn(lambda: agent.ask(f"/fix {text}")),
            "model": self._use_model,
            "pin": self._pin,
            "unpin": self._unpin,
            "undo": lambda _: self._undo(),
            "retry": lambda _: self._turn(agent.retry),
            "continue": lambda _: self._turn(agent.continue_turn),
            "sessions": self._resume,
            "reset": lambda _: self._reset(),
        }

    def run(self) -> None:
        self._survive(self._connect)
        self._banner()
        self._survive(self._recap)
        while (text := self._read()) is not None and parse_command(text) != ("exit", ""):
            self._survive(lambda text=text: self._handle(text))
        if find_session(self._agent.database, self._agent.session):
            print_note(f"Session {self._agent.session} is saved. `handrail -c` continues it.")

    def _survive(self, action: Callable[[], None]) -> None:
        """Whatever goes wrong, the prompt comes back."""
        try:
            action()
        except (KeyboardInterrupt, Cancelled):
            print_note("Cancelled.", "yellow")
        except Exception as error:
            print_note(f"Error: {describe_error(error)}", "red")

    def _read(self) -> str | None:
        while True:
            default, self._next_input = self._next_input, ""
            try:
                print_text("")
                completer = ChatCompleter(self._agent.workspace, self._skills, self._agent.pins)
                return self._editor.read(completer, default)
            except KeyboardInterrupt:
                print_note("To leave, type exit or press Ctrl-D.")
            except EOFError:
                return None

    def _handle(self, text: str) -> None:
        if command := parse_command(text):
            name, argument = command
            self._commands[name](argument)
            return
        word = text.strip()
        is_lone_command = re.fullmatch(r"/[\w-]*", word) and not (word[1:] and Path(word).exists())
        if is_lone_command and not load_skills(self._agent.workspace).find(word[1:]):
            close = difflib.get_close_matches(word[1:], [*COMMANDS, *self._skills()], n=1)
            advice = f"Did you mean /{close[0]}?" if close else "/help lists them."
            raise UsageError(f"There is no command or skill {word}. {advice}")
        self._turn(lambda: self._agent.ask(text))

    def _turn(self, run: Callable[[], TurnReport]) -> None:
        with self._display.showing():
            report = run()
        print_answer(report, self._agent.workspace.root, self._display.findings)
        if report["usage"]["model_calls"]:
            self._model, self._warmed_at = self._agent.connect(), time.monotonic()

    def _connect(self) -> None:
        with self._display.showing("Finding the model"):
            self._model, self._warmed_at = self._agent.connect(), None
        self._warm()

    def _warm(self) -> None:
        now = time.monotonic()
        if self._model and (self._warmed_at is None or now - self._warmed_at > SECONDS_BETWEEN_WARMINGS):
            self._warmed_at = now
            threading.Thread(target=self._model.warm, daemon=True).start()

    def _skills(self) -> dict[str, str]:
        return {name: skill.description for name, skill in load_skills(self._agent.workspace).skills.items()}

    def _banner(self) -> None:
        root, home = self._agent.workspace.root, Path.home()
        project = Path("~", root.relative_to(home)) if root.is_relative_to(home) else root
        model = self._model.name if self._model else "no model yet"
        print_text(f"Handrail {version('handrail')} · {model} · {project}", "bold")
        print_text("Ask about the project. /help lists the commands, and exit leaves.", "dim")

    def _recap(self) -> None:
        """Where a resumed session stands."""
        agent = self._agent
        session = find_session(agent.database, agent.session)
        if not (session and session["turns"]):
            return
        (last,) = read_turns(agent.database, agent.session, session["turns"])
        print_text(f"\nSession {agent.session}, turn {last['turn']}:", "dim")
        print_text(PROMPT + clip(" ".join(last["question"].split()), 300))
        if last["status"] == "running" or agent.unfinished() is None:
            print_answer(last, agent.workspace.root)
        else:
            print_stopped_calls(last)
            print_note(
                "This turn did not finish. /continue finishes it, and a new message drops it.", "yellow"
            )
        if agent.pins:
            self._pin("")

    def _help(self) -> None:
        commands = [(f"/{name} {one.argument}", one.help) for name, one in COMMANDS.items()]
        skills = [(f"/{name}", clip(about.partition(". ")[0], 160)) for name, about in self._skills().items()]
        for headers, rows in (("Command", commands), ("Skill", skills), ("Key", KEYS.items())):
            print_text("")
            print_table((headers, "Does"), rows)

    def _use_model(self, name: str) -> None:
        if name:
            with self._display.showing("Finding the model"):
                self._agent.use_model(name)
        self._connect()
        advice = "" if name else " /model NAME switches, and `handrail models` lists the installed ones."
        print_text(f"The model is {self._agent.connect().name}.{advice}")

    def _pin(self, path: str) -> None:
        if path:
            self._agent.pin(plain_path(path))
        pins = ", ".join(self._agent.pins)
        print_text(f"Pinned: {pins}" if pins else "Nothing is pinned. /pin PATH keeps a file in every turn.")

    def _unpin(self, path: str) -> None:
        for pin in [plain_path(path)] if path else list(self._agent.pins):
            self._agent.unpin(pin)
        self._pin("")

    def _undo(self) -> None:
        before = self._agent.session
        if (question := self._agent.undo()) is None:
            raise UsageError("There is no turn to undo yet.")
        self._next_input = question
        print_text(f"Went back one turn. Session {before} still has it, and no file was changed back.")

    def _reset(self) -> None:
        self._agent.reset()
        print_text("A new session has started.")

    def _resume(self, words: str) -> None:
        agent = self._agent
        if words and find_session(agent.database, clip(words, 100)):
            chosen = words
        elif not (chosen := self._choose_session(words)):
            return
        root = agent.workspace.root
        agent.resume(chosen)
        if agent.workspace.root != root:
            self._banner()
        self._recap()

    def _choose_session(self, words: str) -> str | None:
        found = list_sessions(self._agent.database, words, self._agent.workspace.root)
        if not found:
            print_text(f"This project has no session {f'with {words}' if words else 'yet'}.")
            return None
        shown = listed(self._agent.database, found[:SESSIONS_LISTED])
        numbered = {str(number): session for number, session in enumerate(shown, 1)}
        print_sessions(shown, numbered=True)
        if len(found) > len(numbered):
            print_text(
                f"{len(found) - len(numbered)} older ones are left off. /sessions WORDS searches.", "dim"
            )
        key = pick("Resume which? [number, or Enter to stay]", numbered, "")
        return numbered[key]["id"] if key else None
