"""A decision from the model: decoded under a schema, parsed strictly, and asked for again if malformed."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ..core.model import ChatMessage, ModelReply, ModelRequest, Purpose
from ..core.text import clip
from .errors import PromptTooLong

ATTEMPTS = 2


class Decision(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Refused(Exception):
    """The model gave no usable decision. The message says what was wrong with its last reply."""


Kind = TypeVar("Kind", bound=Decision)


def decide(
    complete: Callable[[ModelRequest], ModelReply],
    kind: type[Kind],
    purpose: Purpose,
    messages: list[ChatMessage],
    *,
    max_tokens: int,
    schema: dict[str, Any] | None = None,
    objection: Callable[[Kind], str | None] = lambda _decision: None,
) -> Kind:
    """`schema` narrows the kind's own schema. `objection` says why a well-formed decision is not allowed."""
    schema = {**(schema or kind.model_json_schema()), "title": purpose}
    problem = ""
    for _ in range(ATTEMPTS):
        try:
            reply = complete(
                {
                    "purpose": purpose,
                    "messages": messages,
                    "schema": schema,
                    "temperature": 0,
                    "max_tokens": max_tokens,
                }
            )
        except PromptTooLong:
            raise Refused("the prompt did not fit the model's window") from None
        try:
            decision = _parse(kind, reply)
            if refusal := objection(decision):
                raise Refused(refusal)
        except Refused as refused:
            problem = str(refused)
        else:
            return decision
        messages = [
            *messages,
            {"role": "assistant", "content": clip(reply["text"], 400)},
            {"role": "user", "content": f"Refused: {problem}\nReply again, with the JSON object alone."},
        ]
    raise Refused(problem)


def pick_one(
    complete: Callable[[ModelRequest], ModelReply],
    kind: type[Kind],
    purpose: Purpose,
    instructions: str,
    asked: str,
    *,
    choices: Sequence[str | int],
    max_tokens: int,
) -> Kind | None:
    """A decision whose only field is one of the choices. None when the model gives no such reply."""
    (field,) = kind.model_fields
    schema = kind.model_json_schema()
    schema["properties"][field] = {"enum": list(choices)}
    advice = f"pick one of {', '.join(map(str, choices))}"
    try:
        return decide(
            complete,
            kind,
            purpose,
            [{"role": "system", "content": instructions}, {"role": "user", "content": asked}],
            max_tokens=max_tokens,
            schema=schema,
            objection=lambda decision: None if getattr(decision, field) in choices else advice,
        )
    except Refused:
        return None


def _parse(kind: type[Kind], reply: ModelReply) -> Kind:
    if not reply["complete"]:
        raise Refused("the reply was cut off")
    # A server that ignores the schema lets the model put a code fence around its JSON.
    text = reply["text"].strip().removeprefix("```json").strip("`")
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise Refused(" ".join([*map(str, first["loc"]), first["msg"]])) from None
