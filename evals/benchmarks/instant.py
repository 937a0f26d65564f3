"""A model that takes no time, so that a benchmark measures only Handrail."""

import json
from collections.abc import Callable

from handrail.core.model import ModelReply, ModelRequest

DECISIONS: dict[str, dict[str, object]] = {
    "skill": {"skill": "none"},
    "follow": {"name": ""},
    "plan": {"goal": "Answer", "steps": [], "requires_tools": False},
    "select": {"reason": "Enough is known.", "use_tool": False, "tool": None, "args": {}},
}


class InstantModel:
    name = "instant"
    window = 4096

    def __init__(self, draft: str) -> None:
        self._draft = draft

    def complete(self, request: ModelRequest, on_text: Callable[[str], None]) -> ModelReply:
        text = self._reply(request)
        on_text(text)
        return {"text": text, "complete": True, "prompt_tokens": 0, "output_tokens": 0, "seconds": 0}

    def warm(self) -> None:
        pass

    def _reply(self, request: ModelRequest) -> str:
        purpose, schema = request["purpose"], request["schema"]
        if schema is None:
            return {"draft": self._draft, "read": "no"}.get(purpose, "yes")
        return json.dumps(DECISIONS.get(purpose) or {"pick": schema["properties"]["pick"]["enum"][0]})
