"""A second hop for a look-up: the model names what the shown code leads to, and code fetches its lines."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from ..core.evidence import Evidence, FinishedCall
from ..core.ports import Ports
from ..core.state import Step
from ..index.symbols.naming import name_parts
from ..models.structured import Decision, Refused, decide
from .ledger import Ledger, candidates, prompt, value_lines
from .steps import bound, step

FOLLOWED = "The code that was found leads to it."
# Asked whether anything is missing, a small model says no even where the value is not shown.
WHICH_NAME = (
    "The code above does not show the whole answer. Which name in it would you look up next? "
    'Reply in JSON: {"name": "..."}'
)


class Lead(Decision):
    name: Annotated[str, Field(max_length=60)]


def following_step(ledger: Ledger, question: str, ports: Ports) -> Step | None:
    """None if the model gives no name that the ledger uses without defining it."""
    asked = prompt(ledger, f"Question: {question}", WHICH_NAME)
    try:
        written = decide(ports.complete, Lead, "follow", asked, max_tokens=40).name
    except Refused:
        return None
    parts = name_parts(written.replace("[", " "))
    pieces = ledger["pieces"]
    if not parts or not any(_holds(one["text"], parts[-1]) for one in pieces):
        return None
    if any(_is_of(parts[-1], one) for one in pieces):
        return None
    return step(f"Look up {parts[-1]}", bound("search_project", FOLLOWED, query=f"`{parts[-1]}`"))


def is_followed(done: FinishedCall) -> bool:
    return done["call"]["reason"] == FOLLOWED


def followed(calls: Sequence[FinishedCall]) -> list[list[Evidence]]:
    """Only what defines the name or gives it a value. Search finds its uses too."""
    return [
        parts
        for done in calls
        for name in [done["call"]["args"]["query"].strip("`")]
        for parts in [*value_lines([done]), *candidates([done])[:2]]
        if _is_of(name, parts[0])
    ]


def _is_of(name: str, piece: Evidence) -> bool:
    if "gives_value" in piece:
        return _holds(piece["text"], name)
    return piece["label"].rpartition(".")[2] == name


def _holds(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", text))
