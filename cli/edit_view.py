"""An edit in the terminal: its diff, its proof, and the question."""

import sys

from ..core.edits import Edit, EditAnswer, EditOffer, Proof, keep_edit
from ..edits.wording import PROOFS, diff_lines
from .output import print_markdown, print_note, print_text, stderr, transient
from .questions import can_ask, pick

PROOF_STYLES: dict[Proof, str] = {
    "proved": "green",
    "passes": "green",
    "failed": "red",
    "unchecked": "yellow",
}
_DIFF_STYLES = {"--- ": "bold", "+++ ": "bold", "@@": "cyan", "+": "green", "-": "red"}
_CHOICES = {"y": "apply", "n": "discard", "r": "try again, with a hint"}
_on_screen: set[str] = set()


def was_shown(edit: Edit) -> bool:
    """Whether the question has just put it on the screen that the answer goes to."""
    shown = edit["id"] in _on_screen
    _on_screen.clear()
    return shown


def print_diff(diff: str, *, to_stderr: bool = False) -> None:
    for line in diff_lines(diff):
        style = next((style for start, style in _DIFF_STYLES.items() if line.startswith(start)), "")
        (print_note if to_stderr else print_text)(line, style)


def describe_proof(proof: Proof) -> str:
    return f"Proof: {proof} ({PROOFS[proof]})"


def ask_about_edit(offer: EditOffer) -> EditAnswer:
    if not can_ask():
        return keep_edit(offer)
    edit, keys = offer["edit"], [key for key in _CHOICES if key != "r" or offer["can_retry"]]
    with transient(None):
        print_note("")
        print_diff(edit["diff"], to_stderr=True)
        print_note("")
        print_markdown(offer["summary"], stderr())
        print_note(f"\n{describe_proof(edit['proof'])}\n", PROOF_STYLES[edit["proof"]])
        if sys.stdout.isatty():
            _on_screen.add(edit["id"])
        for key in keys:
            print_note(f"  {key}  {_CHOICES[key]}")
        key = pick(f"Apply this edit? [{'/'.join(keys).replace('n', 'N')}]", keys, "n")
        if key != "r":
            return {"choice": "apply" if key == "y" else "discard"}
        stderr().print("Hint: ", style="bold", end="")
        return {"choice": "retry", "hint": sys.stdin.buffer.readline().decode(errors="replace")}
