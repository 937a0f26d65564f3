"""Single lines that may settle a look-up, and whether a text tells what they give."""

import re
from collections.abc import Sequence

from ..core.evidence import Evidence, FinishedCall
from ..core.numbers import numbers_in, plain_number
from ..core.state import Reading
from .ledger import Ledger, value_lines
from .pieces import only_lines
from .steps import queries_of, reads_named_symbol

WITH_VALUES = ("look_up", "explain", "premise")


def settling_lines(reading: Reading, calls: Sequence[FinishedCall], *, is_lenient: bool) -> list[Evidence]:
    """One for each question of the message, or none. Leniently, a likely line will do."""
    questions = [reading["own"]] if reading["follows_up"] else queries_of(reading)
    may_place = reading["kind"] == "look_up" and len(questions) > 1
    enough = ("surely", "likely") if is_lenient else ("surely",)
    lines: list[Evidence] = []
    for question in questions if reading["kind"] in WITH_VALUES else ():
        values = (one for one in _value_lines(question, reading, calls) if one.get("gives_value") in enough)
        if not (line := next(values, None) or (may_place and _defining_line(question, calls))):
            return []
        lines.append(line)
    return lines


def corrections(calls: Sequence[FinishedCall]) -> list[Evidence]:
    """Notes that a name is in another file than the message says."""
    pieces = (one for done in calls for one in done["result"]["evidence"])
    return [one for one in pieces if one["kind"] == "note" and "value" in one]


def lone_lines(ledger: Ledger) -> list[Evidence]:
    """The ledger's pieces, if such lines are all that was shown."""
    return ledger["pieces"] if all("gives_value" in one for one in ledger["pieces"]) else []


def tells_values(text: str, lines: Sequence[Evidence]) -> bool:
    return all(tells(text, one.get("value", "")) for one in lines)


def tells(text: str, value: str) -> bool:
    """Signs around a value, as in `^1.2.0`, may be left out, and a number may be written in any way."""
    if plain_number(value.strip()) in numbers_in(text):
        return True
    # Of a product or a list, all the parts are wanted.
    parts = re.findall(r"(?:(?<![\w.])[-.](?=\d))?\w+(?:[.-]\w+)*", value)
    return all(re.search(rf"(?<![^\W_]){re.escape(part)}(?![^\W_])", text, re.IGNORECASE) for part in parts)


def describe_lines(lines: Sequence[Evidence]) -> str:
    if lines[0]["kind"] == "note":
        return lines[0]["text"]
    described = [
        f"`{one['text'].strip().rstrip(',;{').strip()}`{within} at `{one['path']}:{one['line']}`"
        for one in lines
        for within in [f" in `{one['label']}`" if one["label"] not in one["text"] else ""]
    ]
    opening = "The lines that fit best are" if lines[1:] else "The line that fits best is"
    return f"{opening} {', and '.join(described)}."


def _value_lines(question: str, reading: Reading, calls: Sequence[FinishedCall]) -> list[Evidence]:
    named = {done["call"]["args"].get("path") for done in calls if done["call"]["tool"] == "read_file"}
    # A follow-up's wider searches hold the last question's words, and so find its line again.
    searches = [
        done
        for done in calls
        for args in [done["call"]["args"]]
        if args.get("query") == question and ("path" in args or not reading["follows_up"])
    ]
    return [one for (one,) in value_lines(searches) if not named or one["path"] in named]


def _defining_line(question: str, calls: Sequence[FinishedCall]) -> Evidence | None:
    """It shows where a name is defined, and what that takes or is built on."""
    for done in filter(reads_named_symbol, calls):
        call, pieces = done["call"], done["result"]["evidence"]
        if pieces and call["args"]["name"].rpartition(".")[2] in question:
            for line in only_lines(pieces[0], pieces[0].get("hits", [])):
                return {**line, "gives_value": "likely", "value": (line["path"] or "").rpartition("/")[2]}
    return None
