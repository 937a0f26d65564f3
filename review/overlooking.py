"""Whether an answer passes over the very line that was asked about. A small model echoes the question."""

from collections.abc import Sequence

from ..core.evidence import Evidence, FinishedCall
from ..core.report import Status
from ..core.state import Reading
from ..core.words import key_words
from ..evidence.gathering import ENOUGH
from ..evidence.ledger import Ledger
from ..evidence.values import corrections, lone_lines, settling_lines, tells_values
from .explanation import Explanation

# An answer with no more words of its own than "the code really shows" only repeats the question.
ECHO_WORDS = 3


def overlooked(
    said: Explanation, status: Status, ledger: Ledger, reading: Reading, calls: Sequence[FinishedCall]
) -> list[Evidence]:
    """The lines to give in the answer's place, if any."""
    if status == "unchecked" or reading["kind"] not in ("look_up", "premise"):
        return []
    text = said.text
    # A message may name a file and a definition without claiming that one holds the other.
    is_echo = len(set(key_words(text)).difference(key_words(reading["own"]))) <= ECHO_WORDS
    lines = (corrections(calls) if is_echo else []) or lone_lines(ledger)
    if reading["kind"] == "premise":
        lines = lines or settling_lines(reading, calls, is_lenient=said.is_doubted)
        # What the message gets right need not be said again.
        text = f"{text} {reading['own']}"
    elif status == "grounded" and (ledger["shows"] or 0) >= ENOUGH:
        return []
    return [] if tells_values(text, lines) else lines
