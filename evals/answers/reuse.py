"""Answering a repeated model request from the record, at the cost that it had the first time.

With a fixed seed the reply would be the same, so a run that was cut off need not ask again.
"""

import hashlib
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from pydantic import BaseModel

from handrail.core.model import Model, ModelReply, ModelRequest

from ..journal import Journal


class Recorded(BaseModel):
    key: str
    reply: dict[str, Any]
    first_word_seconds: float
    seconds: float


class ReusingModel:
    def __init__(self, model: Model, folder: Path) -> None:
        self.name, self.window, self.warm = model.name, model.window, model.warm
        self._model = model
        self._journal = Journal(folder / "replies.jsonl", Recorded)
        self._recorded = {entry.key: entry for entry in self._journal.read()}
        self._skipped = 0.0

    def clock(self) -> float:
        """Seconds, running as if every request had really been made."""
        return time.perf_counter() + self._skipped

    def complete(self, request: ModelRequest, on_text: Callable[[str], None]) -> ModelReply:
        identity = json.dumps([self.name, self.window, request], sort_keys=True)
        key = hashlib.sha256(identity.encode()).hexdigest()
        if recorded := self._recorded.get(key):
            self._skipped += recorded.first_word_seconds
            on_text(recorded.reply["text"])
            self._skipped += recorded.seconds - recorded.first_word_seconds
            return cast(ModelReply, dict(recorded.reply))

        start = self.clock()
        word_times: list[float] = []

        def listen(text: str) -> None:
            if text.strip():
                word_times.append(self.clock() - start)
            on_text(text)

        reply = self._model.complete(request, listen)
        seconds = self.clock() - start
        self._recorded[key] = Recorded(
            key=key, reply=dict(reply), first_word_seconds=min(word_times, default=seconds), seconds=seconds
        )
        self._journal.add(self._recorded[key])
        return reply
