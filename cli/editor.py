"""The chat's input line."""

import os
from collections.abc import Callable, Sequence

from prompt_toolkit import PromptSession
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import Completer, ThreadedCompleter
from prompt_toolkit.filters import is_searching
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.styles import DummyStyle, Style

from ..graph.slash import parse_command

PROMPT = "> "
_STYLE = Style.from_dict({"prompt": "ansicyan bold"})


class Editor:
    def __init__(self, history: Sequence[str], on_typing: Callable[[], None]) -> None:
        plain = bool(os.environ.get("NO_COLOR"))
        self._session = PromptSession[str](
            PROMPT,
            multiline=True,
            prompt_continuation=" " * len(PROMPT),
            history=InMemoryHistory(history),
            key_bindings=_keys(),
            reserve_space_for_menu=6,
            enable_suspend=True,
            style=DummyStyle() if plain else _STYLE,
            color_depth=ColorDepth.MONOCHROME if plain else None,
        )

        def typed(_buffer: Buffer) -> None:
            on_typing()

        self._session.default_buffer.on_text_insert += typed

    def read(self, completer: Completer, default: str = "") -> str:
        """Raises `EOFError` for Ctrl-D, and `KeyboardInterrupt` for Ctrl-C on an empty line."""
        return self._session.prompt(completer=ThreadedCompleter(completer), default=default)


def _keys() -> KeyBindings:
    keys = KeyBindings()
    keys.add("enter", filter=~is_searching)(_enter)
    keys.add("escape", "enter")(_new_line)
    keys.add("c-c", filter=~is_searching)(_interrupt)
    return keys


def _enter(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    chosen = buffer.complete_state.current_completion if buffer.complete_state else None
    # Text that arrives with the Enter was pasted without the terminal marking it, as happens during a turn.
    waiting = "".join(key.data for key in event.key_processor.input_queue if key.key != Keys.CPRResponse)
    if waiting.strip() and not (parse_command(buffer.text) or parse_command(waiting)):
        buffer.insert_text("\n")
    elif chosen and not parse_command(buffer.text):
        buffer.complete_state = None
    elif buffer.text.strip():
        buffer.validate_and_handle()


def _new_line(event: KeyPressEvent) -> None:
    event.current_buffer.insert_text("\n")


def _interrupt(event: KeyPressEvent) -> None:
    if event.current_buffer.text:
        event.current_buffer.reset()
    else:
        event.app.exit(exception=KeyboardInterrupt)
