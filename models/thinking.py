"""Keeping a model's thinking out of its reply, where the server passes it on as text."""

import re

_OPEN, _CLOSE = "<think>", "</think>"
# Some chat templates put the opening tag in the prompt, so the reply has only the closing one.
_UNOPENED = re.compile(r"\A(?:(?!<think>|```).)*?^</think>\s*$", re.DOTALL | re.MULTILINE)


class ReplyText:
    """Gathers a streamed reply. A tag counts only at the start, since an answer may be about such tags."""

    def __init__(self) -> None:
        self._raw = ""
        self._shown = 0

    def __len__(self) -> int:
        return len(self._raw)

    def add(self, piece: str) -> str:
        """What the piece adds to the text that may be shown."""
        self._raw += piece
        visible = self._visible()
        fresh, self._shown = visible[self._shown :], len(visible)
        return fresh

    def thought(self) -> str:
        """The thinking so far, while it is still open."""
        text = self._raw.lstrip()
        return text.removeprefix(_OPEN) if text.startswith(_OPEN) and _CLOSE not in text else ""

    def final(self) -> str:
        return _UNOPENED.sub("", self._visible()).strip()

    def _visible(self) -> str:
        text = self._raw.lstrip()
        while text.startswith(_OPEN):
            text = text.partition(_CLOSE)[2].lstrip()
        return "" if _OPEN.startswith(text) else text
