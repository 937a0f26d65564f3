"""Whether the line that a draft rests on is the one that answers the question, where search is unsure.

Asked to check its own draft, a small model passes nearly anything. So it is not shown the draft. It picks
among the likely lines, and has to arrive at the draft's line again.
"""

from ..core.ports import Ports
from ..core.report import Review
from ..core.text import clip
from ..models.structured import Decision, Refused, decide
from .checks.leads import Likely
from .checks.reading import Reading
from .prompting import prompt

CHOICES = 4
MAX_LINE_CHARS = 120
INSTRUCTIONS = """Pick the line of code that answers the question, or 0 if none of them does.
Reply in JSON: {"line": its number}"""
DOUBT = "The line that the answer rests on may be about something else."


class Pick(Decision):
    line: int


def second_opinion(reading: Reading, ports: Ports) -> Review | None:
    """None when there is nothing to pick from, or the model gives no usable pick."""
    verdict: Review | None = None
    for number in reading.doubted_parts:
        part, told = reading.case.parts[number], reading.told[number]
        rivals = [one for one in reading.case.likely[number] if not one.is_told_by(reading.draft, part)]
        if told is None:
            return {"verdict": "RETRY", "by": "checks", "feedback": DOUBT}
        if not rivals:
            continue
        # A model that only guesses takes the first or the last, so the draft's line is neither.
        choices = rivals[: CHOICES - 1]
        choices[2:2] = [told]
        try:
            picked = _pick(part.text, choices, ports)
        except Refused:
            return None
        if picked is not told:
            return {"verdict": "RETRY", "by": "model", "feedback": DOUBT}
        verdict = {"verdict": "OK", "by": "model", "feedback": ""}
    return verdict


def _pick(question: str, choices: list[Likely], ports: Ports) -> Likely | None:
    listing = "\n".join(
        f"{number}. {one.statement.first.label or one.statement.first.path}: "
        + " ... ".join(clip(statement.text, MAX_LINE_CHARS) for statement in one.statements[:2])
        for number, one in enumerate(choices, 1)
    )
    allowed = list(range(len(choices) + 1))
    schema = Pick.model_json_schema()
    schema["properties"]["line"] = {"enum": allowed}
    pick = decide(
        ports.complete,
        Pick,
        "review",
        prompt(INSTRUCTIONS, listing, f"Question: {question}"),
        max_tokens=20,
        schema=schema,
        objection=lambda pick: None if pick.line in allowed else f"pick a number up to {len(choices)}",
    )
    return choices[pick.line - 1] if pick.line else None
