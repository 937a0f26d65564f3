"""A draft as Ralph reads it: sentences and blocks of code, each with what was found wrong."""

import re
from collections.abc import Sequence
from typing import TypedDict

from ..core.report import Status
from ..core.syntax import sentences

# Below this chance from the model that a sentence is shown by the evidence, the sentence is doubted.
TRUSTED = 0.4

_BLOCK = re.compile(r"^[ \t]*(`{3,})[^\n`]*\n.*?(?:^[ \t]*\1[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)


class Written(TypedDict):
    """A draft as the record keeps it."""

    text: str
    complete: bool
    asked: list[str]
    """What followed the evidence in its prompt."""
    thought: bool
    status: Status | None
    """Set where no check against the project applies: code wrote it, or it is not about the project."""


class Statement(TypedDict):
    text: str
    """Exactly as it stands in the draft."""
    is_block: bool
    faults: list[str]
    """What it states that the ledger and the conversation lack."""
    chance: float | None


def split_draft(written: Written) -> list[Statement]:
    """Without the last one, if the draft was cut off in it, and without what led up to that one."""
    text, at = written["text"], 0
    found: list[tuple[str, bool]] = []
    for block in _BLOCK.finditer(text):
        found += [*((one, False) for one in sentences(text[at : block.start()])), (block[0].strip(), True)]
        at = block.end()
    found += [(one, False) for one in sentences(text[at:])]
    if len(found) > 1 and found[0][0].endswith(":") and not found[1][1]:
        # A lead-in says nothing without what it leads to.
        end = text.index(found[1][0], text.index(found[0][0]) + len(found[0][0])) + len(found[1][0])
        found[:2] = [(text[:end].strip(), False)]
    whole = found if written["complete"] else found[:-1]
    if not written["complete"] and whole and whole[-1][0].endswith(":"):
        whole.pop()
    return [{"text": one, "is_block": is_block, "faults": [], "chance": None} for one, is_block in whole]


def is_doubted(statement: Statement) -> bool:
    return statement["chance"] is not None and statement["chance"] < TRUSTED


def worth(statements: Sequence[Statement]) -> float:
    """How far a draft can be trusted, by its first statement, which carries the answer."""
    if not statements or statements[0]["faults"]:
        return -1
    chance = statements[0]["chance"]
    return TRUSTED if chance is None else chance


def keeping(text: str, statements: Sequence[Statement], kept: Sequence[Statement]) -> str:
    """The draft's text with only the kept statements, in its own paragraphs and lists."""
    result, at, gap = "", 0, ""
    for statement in statements:
        start = text.index(statement["text"], at)
        gap = max(gap, text[at:start], key=lambda space: (space.count("\n"), len(space)))
        at = start + len(statement["text"])
        if any(statement is one for one in kept):
            result, gap = result + gap + statement["text"], ""
    return result.strip()
