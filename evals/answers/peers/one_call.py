"""One model call for each turn, with excerpts in its prompt."""

from collections.abc import Callable

from handrail.core.model import ChatMessage, Model

from ..results import Answer
from . import HOW_TO_ANSWER, reply_to

INSTRUCTIONS = (
    f"You answer a developer's questions about a code project, from excerpts of it. {HOW_TO_ANSWER}"
)


class OneCall:
    """`find` gives the excerpts for the user's turns so far. Earlier turns stay, without their excerpts."""

    def __init__(self, model: Model, find: Callable[[list[str]], list[str]]) -> None:
        self._model, self._find = model, find
        self._turns: list[str] = []
        self._messages: list[ChatMessage] = [{"role": "system", "content": INSTRUCTIONS}]

    def __call__(self, turn: str) -> Answer:
        self._turns.append(turn)
        excerpts = "\n\n".join(self._find(self._turns)) or "A search of the project found nothing on this."
        prompt: ChatMessage = {"role": "user", "content": f"{excerpts}\n\nQuestion: {turn}"}
        text = reply_to(self._model, [*self._messages, prompt])
        self._messages += [{"role": "user", "content": turn}, {"role": "assistant", "content": text}]
        return Answer(answer=text)
