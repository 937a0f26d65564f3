"""Completion in the chat: `/commands`, `/skills` and the project's paths."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from ..core.errors import HandrailError
from ..core.text import clip, printable
from ..graph.slash import COMMANDS
from ..tools.workspace import Workspace

MAX_COMPLETIONS = 200
_LAST_WORD = re.compile(r"""(?:^|(?<=[\s(]))(@?)("[^"\n]*|[^\s"(]*)\Z""")


class ChatCompleter(Completer):
    """Commands and `@paths` are offered while typing, and plain paths on Tab."""

    def __init__(
        self, workspace: Workspace, skills: Callable[[], Mapping[str, str]], pins: Sequence[str]
    ) -> None:
        self._workspace, self._skills, self._pins = workspace, skills, pins

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        # The project's folder may be gone. The next turn says so, and here it would be a traceback.
        with suppress(HandrailError, OSError):
            yield from islice(self._offer(document.text_before_cursor, complete_event), MAX_COMPLETIONS)

    def _offer(self, text: str, event: CompleteEvent) -> Iterator[Completion]:
        command, space, argument = text.partition(" ")
        if re.fullmatch(r"/[\w-]*", text):
            commands = {name: one.help for name, one in COMMANDS.items()}
            described = commands | {
                name: text for name, text in self._skills().items() if name not in commands
            }
            for name in described:
                if name.startswith(text[1:].lower().replace("_", "-")):
                    about = clip(" ".join(printable(described[name]).split()), 60)
                    yield Completion(f"/{name}", -len(text), display_meta=about)
        elif space and command == "/unpin":
            yield from (Completion(pin, -len(argument)) for pin in self._pins if pin.startswith(argument))
        elif space and command == "/pin":
            yield from (Completion(path, -len(argument)) for path in self._matches(argument.lstrip("@")))
        elif (word := _LAST_WORD.search(text[-500:])) and (word[1] or event.completion_requested):
            for path in self._matches(word[2].lstrip('"')):
                closing = "" if path.endswith("/") else '"'
                yield Completion(f'"{path}{closing}' if " " in path else path, -len(word[2]), display=path)

    def _matches(self, typed: str) -> Iterable[str]:
        """What the typed folder holds, then the files anywhere whose name starts as typed."""
        typed = typed.removeprefix("./").lower()
        found: dict[str, None] = {}
        for path in self._paths:
            if path.lower().startswith(typed):
                end = path.find("/", len(typed))
                found[path if end < 0 else path[: end + 1]] = None
        if typed and "/" not in typed:
            found |= {path: None for path in self._paths if path.rpartition("/")[2].lower().startswith(typed)}
        return found

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(path for path in self._workspace.walk() if path.isprintable())
