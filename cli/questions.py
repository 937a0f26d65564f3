"""Questions to the user. They go to stderr, and are asked only where both it and stdin are a terminal."""

import sys
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from ..core.approvals import ApprovalAnswer, ApprovalRequest
from ..core.errors import UsageError
from ..core.text import printable
from .keyboard import drop_typed_ahead
from .output import print_note, stderr, transient

if TYPE_CHECKING:
    from ..models.catalog import Offer

APPROVALS: dict[str, tuple[ApprovalAnswer, str]] = {
    "y": ("once", "yes, once"),
    "a": ("session", "always allow exactly this in this session"),
    "s": ("sandbox", "in a sandbox: no network, writes thrown away"),
    "n": ("no", "no"),
}
LONG_ANSWERS = {"yes": "y", "once": "y", "always": "a", "session": "a", "sandbox": "s", "no": "n"}


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask_approval(request: ApprovalRequest) -> ApprovalAnswer:
    if not can_ask():
        print_note("There is no terminal to ask on. --commands sets what may run without asking.")
        return "no"
    keys = [key for key in APPROVALS if key != "s" or request["can_sandbox"]]
    with transient(None):
        print_note("\nRun this command?" if request["tool"] == "run_command" else "\nMake this call?", "bold")
        print_note(f"  {request['action']}", "bold yellow")
        for detail in request["details"]:
            print_note(f"  {detail}", "")
        print_note("")
        for key in keys:
            print_note(f"  {key}  {APPROVALS[key][1]}")
        return APPROVALS[pick(f"Allow? [{'/'.join(keys).replace('n', 'N')}]", keys, "n")][0]


def confirm(question: str, yes: bool = False) -> bool:
    if yes:
        return True
    if not can_ask():
        raise UsageError(f"{question} There is no terminal to ask on. Add --yes to agree.")
    return pick(f"{question} [y/N]", ("y", "n"), "n") == "y"


def choose_model(offers: Sequence["Offer"]) -> str | None:
    if not can_ask():
        return None
    numbered = {str(number): offer for number, offer in enumerate(offers, 1)}
    width = max(len(offer.name) for offer in offers)
    with transient(None):
        print_note(
            "No suitable model is installed. One of these can be downloaded, "
            "with an embedding model for search (99 MB):",
            "bold",
        )
        for number, offer in numbered.items():
            print_note(f"  {number}  {offer.name:{width}}  {offer.download:>7}  {offer.note}", "")
        chosen = pick("Which one? [number, or Enter for none]", numbered, "")
    return numbered[chosen].name if chosen else None


def pick(question: str, keys: Collection[str], default: str) -> str:
    """Ask until the answer is one of the keys. Enter alone and the end of input give the default."""
    with transient(None):
        while True:
            # What was typed while the model worked is no answer to a question that was not yet shown.
            drop_typed_ahead()
            stderr().print(f"{printable(question)} ", style="bold", end="", soft_wrap=True)
            line = ""
            try:
                line = sys.stdin.buffer.readline().decode(errors="replace")
            finally:
                if not line.endswith("\n"):
                    print_note("")
            answer = line.strip().lower()
            if not answer:
                return default
            if (key := LONG_ANSWERS.get(answer, answer)) in keys:
                return key
