"""Ralph's reading of a draft: the checks in code, and then the model's odds."""

import re
from collections.abc import Sequence

from ..core.model import ChatMessage
from ..core.ports import Ports
from ..evidence.ledger import Ledger, prompt
from ..evidence.pieces import numbered_lines
from ..index.roles import role_of
from ..models.odds import chance_of_yes
from .citing import Citer
from .facts import Shown
from .statements import TRUSTED, Statement, Written, keeping, split_draft

MAX_JUDGED = 6
WHOLE = "Is every statement in your answer shown by the code above? Reply yes or no."
ONE = 'Is this statement shown by the code above? "{}" Reply yes or no.'
CHANGES_TEST = "Does your answer advise changing the test? Reply yes or no."

_ASSERTION = re.compile(r"\b(?:assert(?:[\w.]*\(| [^`\n]*[=<>])|expect\()[^`\n]*")


def shown_for(written: Written, ledger: Ledger, ports: Ports) -> Shown:
    """Ralph's own feedback names what was invented, so it vouches for nothing."""
    messages = prompt(ledger, *written["asked"], ports.message["question"])[1:]
    numbers = [number for piece in ledger["pieces"] if piece["path"] for number in numbered_lines(piece)]
    return Shown("\n".join(message["content"] for message in messages), numbers)


def checked(written: Written, ledger: Ledger, ports: Ports) -> list[Statement]:
    """A block of code is no claim: one that is not a quotation is given as a proposal."""
    shown, citer = shown_for(written, ledger, ports), Citer(ledger["pieces"], ports.message["question"])
    statements = split_draft(written)
    for one in statements:
        if not one["is_block"]:
            one["faults"] = shown.lacks(one["text"], citer.lines_around(one["text"]))
    return statements


def judge(statements: Sequence[Statement], written: Written, ledger: Ledger, ports: Ports) -> float | None:
    """Gives each sound sentence its chance, and returns that of the whole."""
    sound = [one for one in statements if not one["faults"]]
    asked = _after(keeping(written["text"], statements, sound), written, ledger)

    def ask(question: str) -> float | None:
        if ports.out_of_time():
            return None
        return chance_of_yes(ports.complete, "review", [*asked, {"role": "user", "content": question}])

    whole = ask(WHOLE)
    claims = [one for one in sound if not one["is_block"]]
    one_by_one = whole is not None and whole < TRUSTED and len(claims) > 1
    for position, one in enumerate(claims):
        alone = ask(ONE.format(one["text"])) if one_by_one and position < MAX_JUDGED else None
        one["chance"] = whole if alone is None else alone
    return whole


def changes_a_test(text: str, written: Written, ledger: Ledger, ports: Ports) -> bool:
    """Whether advice on a failure would alter the test that shows it."""
    tests = [
        piece["text"] for piece in ledger["pieces"] if piece["path"] and role_of(piece["path"]) == "test"
    ]
    if not tests:
        return False
    if any(found.strip(" .") not in "\n".join(tests) for found in _ASSERTION.findall(text)):
        return True
    asked: list[ChatMessage] = [*_after(text, written, ledger), {"role": "user", "content": CHANGES_TEST}]
    return (chance_of_yes(ports.complete, "review", asked) or 0) >= TRUSTED


def _after(text: str, written: Written, ledger: Ledger) -> list[ChatMessage]:
    """Going on from the draft's own prompt lets the server reuse all that it has read."""
    return [*prompt(ledger, *written["asked"]), {"role": "assistant", "content": text}]
