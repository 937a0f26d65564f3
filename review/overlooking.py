"""Whether an answer passes over the very line that was asked about. A small model echoes the question."""

from collections.abc import Sequence

from ..core.evidence import Evidence, FinishedCall
from ..core.numbers import numbers_in
from ..core.ports import Ports
from ..core.report import Status
from ..core.state import Reading
from ..core.syntax import quotations
from ..core.words import key_words
from ..evidence.gathering import ENOUGH
from ..evidence.ledger import Ledger
from ..evidence.values import corrections, lone_lines, settling_lines, tells_values
from .explanation import Explanation

CLAIM_WORDS = 3


def overlooked(
    said: Explanation,
    status: Status,
    ledger: Ledger,
    reading: Reading,
    calls: Sequence[FinishedCall],
    ports: Ports,
) -> list[Evidence]:
    """The lines to give in the answer's place, if any."""
    if status == "unchecked" or reading["kind"] not in ("look_up", "premise"):
        return []
    text, own = said.text, reading["own"]
    is_weak = said.is_doubted or ports.settings.has_tiny_model
    if notes := [note for note in corrections(calls) if _only_restates(text, note)]:
        lines = notes
    elif reading["kind"] == "premise":
        has_a_value = numbers_in(own) or quotations(own)
        lines = settling_lines(reading, calls, is_lenient=said.is_doubted) if has_a_value or is_weak else []
        # What the message gets right need not be said again.
        text = f"{text} {own}"
    else:
        lines = lone_lines(ledger)
        is_confirmed = status == "grounded" and (ledger["shows"] or 0) >= ENOUGH
        # Of several questions, one may want more than its line.
        if is_confirmed or (len(lines) > 1 and not is_weak):
            return []
    return [] if tells_values(text, lines) else lines


def _only_restates(text: str, note: Evidence) -> bool:
    """A message may name a file and a definition without claiming that one holds the other."""
    words = set(key_words(text))
    return len(words) >= CLAIM_WORDS and words.issubset(key_words(note["text"]))
