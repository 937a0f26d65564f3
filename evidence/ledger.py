"""The ledger: exactly what the model is shown in a turn. It only grows, so each token is read once."""

import json
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TypedDict

from ..core.evidence import Evidence, FinishedCall, text_evidence
from ..core.model import ChatMessage
from ..core.ports import Ports
from ..core.state import State
from ..core.text import clip, clip_middle
from .pieces import cut, definitions, numbered_lines, only_lines, render, tokens, united

SYSTEM = "You explain a software project to a developer, using only the excerpts that you are shown."
SMALLEST_CUT = 120
LEANED_ON_TOKENS = 90
OUTPUT_CHARS = 4000


class Ledger(TypedDict):
    history: list[ChatMessage]
    """The earlier turns that this one builds on."""
    question: str
    """It stands before the pieces too, so that the model reads them knowing what is wanted."""
    pieces: list[Evidence]
    calls: int
    """How many of the turn's calls it has drawn on."""
    shows: float | None
    """The model's chance that the pieces show the answer, where it was asked."""


def new_ledger(history: list[ChatMessage], question: str = "") -> Ledger:
    return {"history": history, "question": question, "pieces": [], "calls": 0, "shows": None}


def ledger_of(state: State, ports: Ports) -> Ledger:
    return ports.kept(state["ledger"])


def calls_of(state: State, ports: Ports) -> list[FinishedCall]:
    return [{"call": made, "result": ports.result(made["result"])} for made in state["calls"]]


def prompt(ledger: Ledger, *sections: str) -> list[ChatMessage]:
    """What differs between a turn's calls comes last, after the pieces that the server has already read."""
    opening = f"Question: {ledger['question']}" if ledger["pieces"] and ledger["question"] else ""
    text = "\n\n".join(filter(None, [opening, render(ledger["pieces"]), *sections]))
    return [{"role": "system", "content": SYSTEM}, *ledger["history"], {"role": "user", "content": text}]


def candidates(calls: Sequence[FinishedCall], *, whole: bool = False) -> list[list[Evidence]]:
    """Each call's best definition, then each one's second best, and so on.

    `whole` is for following what code does. That takes all that there is of a definition, and no imports.
    """
    found = [[one for one in _evidence(done) if "gives_value" not in one] for done in calls]
    if whole:
        found = [united(one for one in pieces if one["label"] or "leaned_on" not in one) for pieces in found]
    ranked = zip_longest(*(_with_leaned_on(definitions(pieces)) for pieces in found), fillvalue=())
    return [parts for families in ranked for family in families for parts in family]


def value_lines(calls: Sequence[FinishedCall]) -> list[list[Evidence]]:
    return [[one] for done in calls for one in done["result"]["evidence"] if "gives_value" in one]


def extended(
    ledger: Ledger,
    offered: Iterable[list[Evidence]],
    question: str,
    *,
    enough: int,
    most: int,
    each: int = sys.maxsize,
) -> Ledger:
    """Adds whole definitions until the ledger has `enough` tokens.

    One that would pass `most`, or is longer than `each`, is cut. What it leans on comes on top.
    """
    pieces, is_user_shown = list(ledger["pieces"]), False
    for whole in offered:
        used, is_leaned_on = tokens(pieces), whole[0].get("leaned_on")
        if used >= enough and not is_leaned_on:
            break
        parts = [rest for part in whole for rest in _not_shown(part, pieces)]
        room = min(most - used, each)
        if is_leaned_on:
            parts = parts if is_user_shown else []
            parts = cut(parts, question, LEANED_ON_TOKENS) if tokens(parts) > LEANED_ON_TOKENS else parts
        else:
            if parts and tokens(parts) > room:
                parts = cut(parts, question, room) if room >= SMALLEST_CUT or not pieces else []
            is_user_shown = bool(parts) or any(_not_shown(part, pieces) != [part] for part in whole)
        pieces += parts
    return {**ledger, "pieces": pieces}


def shrunk(ledger: Ledger, question: str) -> Ledger:
    """A third of it, for a server that refused the whole as too long."""
    third = tokens(ledger["pieces"]) // 3
    return extended(
        {**ledger, "pieces": []}, definitions(ledger["pieces"]), question, enough=third, most=third
    )


def is_whole(piece: Evidence, ledger: Ledger) -> bool:
    return not _not_shown(piece, ledger["pieces"])


def _with_leaned_on(found: Iterable[list[Evidence]]) -> list[list[list[Evidence]]]:
    """Each definition, followed by those that it leans on."""
    families: list[list[list[Evidence]]] = []
    for parts in found:
        if not (families and parts[0].get("leaned_on")):
            families.append([])
        families[-1].append(parts)
    return families


def _evidence(done: FinishedCall) -> list[Evidence]:
    """A call that gave nothing to cite still has to be seen, or the model would choose it again."""
    call, result = done["call"], done["result"]
    if result["evidence"] or result["findings"] or result["follow_ups"] or not result["output"]:
        return result["evidence"]
    arguments = clip(json.dumps(call["args"], ensure_ascii=False), 120)
    return [
        text_evidence("note", f"{call['tool']} {arguments} gave", clip_middle(result["output"], OUTPUT_CHARS))
    ]


def _not_shown(piece: Evidence, shown: Sequence[Evidence]) -> list[Evidence]:
    def text_of(one: Evidence) -> tuple[str, str | None]:
        return one["kind"], one["path"] if one["kind"] == "file" else one["label"]

    seen = {number for one in shown if text_of(one) == text_of(piece) for number in numbered_lines(one)}
    lines = numbered_lines(piece).keys()
    return [piece] if seen.isdisjoint(lines) else only_lines(piece, lines - seen)
