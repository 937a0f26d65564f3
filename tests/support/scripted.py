"""A model that says what the test tells it to."""

import json

from handrail.core.text import estimate_tokens

DEFAULTS = {
    "skill": {"skill": "none"},
    "select": {"reason": "Enough is known.", "use_tool": False, "tool": None, "args": {}},
    "read": lambda request: (
        {"pick": request["schema"]["properties"]["pick"]["enum"][0]} if request["schema"] else "no"
    ),
    "locate": {"place": 1},
    "gauge": "yes",
    "follow": {"name": ""},
    "review": 0.95,
    "plan": {"goal": "Answer", "steps": [], "requires_tools": False},
}


class ScriptedModel:
    """`ScriptedModel(draft="Hi", select=[first, second])`: replies by purpose.

    A list is used up in order. After that the default is given, or the last draft or edit again.
    A reply is text, a dictionary (sent as JSON), an exception to raise, a function of the request,
    or a float, which is the chance of "yes".
    """

    name = "scripted"

    def __init__(self, window=4096, **replies):
        self.window = window
        self.replies = {
            purpose: list(reply) if isinstance(reply, list) else reply for purpose, reply in replies.items()
        }
        self.requests = []

    def complete(self, request, on_text):
        self.requests.append(request)
        reply = self._next(request["purpose"])
        if callable(reply):
            reply = reply(request)
        if isinstance(reply, BaseException):
            raise reply
        odds = {"odds": {"yes": reply, "no": 1 - reply}} if isinstance(reply, float) else {}
        text = "yes" if odds else reply if isinstance(reply, str) else json.dumps(reply)
        on_text(text)
        return {
            "text": text,
            "complete": True,
            "prompt_tokens": estimate_tokens(prompt_text(request)),
            "output_tokens": estimate_tokens(text),
            "seconds": 0.0,
            **odds,
        }

    def warm(self):
        pass

    def prompts(self, purpose):
        return [prompt_text(request) for request in self.requests if request["purpose"] == purpose]

    def _next(self, purpose):
        script = self.replies.get(purpose, [])
        if not isinstance(script, list):
            return script
        if purpose in ("draft", "edit"):
            assert script, f"The test scripted no {purpose}."
            return script.pop(0) if len(script) > 1 else script[0]
        return script.pop(0) if script else DEFAULTS[purpose]


def prompt_text(request):
    return "\n".join(message["content"] for message in request["messages"])


def use(tool, **args):
    """A selector's reply that chooses a call."""
    return {"reason": "It is needed.", "use_tool": True, "tool": tool, "args": args}


def plan(*steps):
    return {"goal": "Answer the question", "steps": list(steps), "requires_tools": bool(steps)}
