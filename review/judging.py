"""Ralph's reading of a draft: the checks in code, and then the model's odds."""

import re
from collections.abc import Sequence

from ..core.ports import Ports
from ..evidence.gathering import THIN
from ..evidence.ledger import Ledger, prompt
from ..evidence.pieces import numbered_lines
from ..index.roles import role_of
from ..models.odds import chance_of_yes
from .citing import Citer
from .facts import Shown
from .statements import TRUSTED, Statement, Written, keeping, split_draft

MAX_JUDGED = 6
IS_SHOWN = "Is every statement of the proposed answer shown by the code? Answer yes or no."
CHANGES_TEST = "Does the proposed answer say to change the test itself? Answer yes or no."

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
    claims = [one for one in sound if not one["is_block"]]
    # On evidence that does not show the answer, the model passes what it has made up.
    is_thin = ledger["shows"] is not None and ledger["shows"] < THIN
    whole = (
        0.0
        if is_thin
        else _ask(IS_SHOWN, keeping(written["text"], statements, sound), written, ledger, ports)
    )
    one_by_one = whole is not None and whole < TRUSTED and len(claims) > 1 and not is_thin
    for one in sound:
        one["chance"] = whole
    for one in claims[: MAX_JUDGED if one_by_one else 0]:
        if (alone := _ask(IS_SHOWN, one["text"], written, ledger, ports)) is not None:
            one["chance"] = alone
    return whole


def changes_a_test(text: str, written: Written, ledger: Ledger, ports: Ports) -> bool:
    """Whether advice on a failure would alter the test that shows it."""
    tests = [one["text"] for one in ledger["pieces"] if one["path"] and role_of(one["path"]) == "test"]
    if not tests:
        return False
    if any(found.strip(" .") not in "\n".join(tests) for found in _ASSERTION.findall(text)):
        return True
    return (_ask(CHANGES_TEST, text, written, ledger, ports) or 0) >= 0.5


def _ask(question: str, answer: str, written: Written, ledger: Ledger, ports: Ports) -> float | None:
    """The answer takes the place of the draft's instruction. Shown as its own turn, it gets even odds."""
    if ports.out_of_time():
        return None
    asked = prompt(ledger, *written["asked"][:-1], f"Proposed answer: {answer}", question)
    return chance_of_yes(ports.complete, "review", asked)
