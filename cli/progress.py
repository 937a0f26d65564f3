"""The event stream on stderr: a few lasting lines, and a live area that is wiped in the end."""

import json
import sys
import time
from collections.abc import Generator
from contextlib import contextmanager

from rich.console import Group, RenderableType
from rich.filesize import decimal
from rich.progress_bar import ProgressBar
from rich.segment import SegmentLines
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from ..core import events
from ..core.evidence import Call, Finding
from ..core.findings import describe_findings
from ..core.text import clip, printable
from ..sessions.interrupts import interrupt_deferred
from .output import print_markdown, print_note, print_text, stderr, transient

NODE_LABELS = {
    "detect_skill": "Looking for a skill",
    "plan": "Planning",
    "select_tool": "Choosing a tool",
    "approve": "Waiting for approval",
    "execute": "Running a tool",
    "draft": "Drafting",
    "review": "Ralph is reviewing",
    "reproduce": "Running the check",
    "locate": "Looking for the place",
    "propose": "Writing an attempt",
    "check": "Checking the attempt",
    "offer": "Offering the edit",
    "apply": "Applying the edit",
    "finish": "Finishing",
}
# Only the end of a draft fits the screen, and drawing all of a long one would take time from the model.
DRAFT_CHARS_DRAWN = 6000


def describe_call(call: Call) -> str:
    values = {name: json.dumps(value, ensure_ascii=False) for name, value in call["args"].items()}
    return " ".join([call["tool"], *(f"{name}={clip(value, 70)}" for name, value in values.items())])


class Display:
    def __init__(self, *, prints_findings: bool = False) -> None:
        """A pipe gets the findings with the answer, so that it holds one whole reply."""
        self._prints_findings = prints_findings and sys.stdout.isatty()
        self._spinner = Spinner("dots", style="cyan")
        self._is_showing = False
        self._clear()

    def _clear(self) -> None:
        self._doing, self._started = "Working", time.monotonic()
        self._node = self._draft = self._feedback = ""
        self.findings: list[Finding] = []
        """Those of this turn that are on the screen already."""
        self._has_shown_source = False
        self._bars: dict[str, events.Progress] = {}
        self._tenths_printed: dict[str, int] = {}

    @contextmanager
    def showing(self, doing: str = "Working") -> Generator[None]:
        self._clear()
        self._doing, self._is_showing = doing, True
        try:
            with transient(self._draw):
                yield
        finally:
            self._is_showing = False

    def emit(self, event: events.Event) -> None:
        """Events from work in the background are dropped while the user is typing."""
        if not self._is_showing:
            return
        match event:
            case events.NodeStarted(node):
                self._node, self._doing, self._bars = node, NODE_LABELS.get(node, node), {}
                if node == "draft":
                    self._draft = ""
            case events.Planned(plan, skill) if plan["steps"]:
                _print_brief(f"{f'Skill {skill}' if skill else 'Plan'}: {'; '.join(plan['steps'])}")
            case events.ToolStarted(call):
                self._doing = f"Running {describe_call(call)}"
            case events.ToolFinished() if self._node == "check":
                pass  # The attempt's own line sums its runs up.
            case events.ToolFinished(call, ok, output, ran):
                _print_brief(f"  {'✓' if ok else '✗' if ran else '○'} {describe_call(call)}")
                if not ok:
                    _print_brief("    " + output.strip().partition("\n")[0])
            case events.Found():
                self._show(event)
            case events.DraftText(text):
                self._draft += text
            case events.Reviewed(review) if review["verdict"] == "RETRY":
                # The feedback quotes the draft, so it does not stay on the screen either.
                self._draft, self._feedback = "", review["feedback"]
                _print_brief("  ↻ Ralph rejected a draft")
            case events.Attempted(number, place, ok, outcome):
                _print_brief(f"  {'✓' if ok else '✗'} Attempt {number}, {place}: {outcome}")
            case events.Progress():
                self._advance(event)
            case events.Notice(text):
                print_note(text, "yellow")
            case events.TurnFinished():
                self._draft = self._feedback = ""
            case _:
                pass

    def _show(self, found: events.Found) -> None:
        if found.sources and not self._has_shown_source:
            self._has_shown_source, first = True, found.sources[0]
            quote = first["text"].strip().partition("\n")[0]
            _print_brief(f"  → {first['path']}:{first['line']}  {quote}")
        new = [one for one in found.findings if one not in self.findings]
        if new and self._prints_findings:
            # Ctrl-C between printing and noting them would have them printed again.
            with interrupt_deferred():
                print_text("")
                print_markdown(describe_findings(new))
                self.findings += new

    def _advance(self, progress: events.Progress) -> None:
        # The drawing thread reads the dictionary, so it is replaced and not changed.
        others = {label: bar for label, bar in self._bars.items() if label != progress.label}
        self._bars = others if progress.ended else self._bars | {progress.label: progress}
        tenths = 10 * progress.done // progress.total if progress.total else 0
        # With no unit there is nothing to count, and only the start is told.
        step = tenths if progress.unit else 0
        if not stderr().is_terminal and self._tenths_printed.get(progress.label) != step:
            self._tenths_printed[progress.label] = step
            print_note(f"{progress.label}: {_amount(progress)}" if progress.unit else progress.label)

    def _draw(self) -> RenderableType:
        rows: list[RenderableType] = [_one_line(f"Ralph: {self._feedback}")] if self._feedback else []
        if self._draft.strip():
            rows.append(self._draw_draft())
        for progress in self._bars.values():
            bar = ProgressBar(progress.total or None, progress.done, width=24)
            rows.append(_row(_one_line(progress.label), bar, Text(_amount(progress), "dim")))
        seconds = int(time.monotonic() - self._started)
        rows.append(
            _row(self._spinner, _one_line(self._doing), Text(f"{seconds} s" if seconds else "", "dim"))
        )
        return Group(*rows)

    def _draw_draft(self) -> RenderableType:
        """Lines that scroll off the screen cannot be wiped, so only the last ones are drawn."""
        from .markdown import markdown_lines

        console = stderr()
        lines = markdown_lines(console, printable(self._draft)[-DRAFT_CHARS_DRAWN:])
        return SegmentLines([[], *lines[-max(console.height - 6, 1) :], []], new_lines=True)


@contextmanager
def show_progress() -> Generator[events.Emit]:
    display = Display()
    with display.showing():
        yield display.emit


def _one_line(text: str) -> Text:
    return Text(clip(" ".join(printable(text).split()), max(stderr().width - 12, 20)), no_wrap=True)


def _print_brief(text: str) -> None:
    room = stderr().width if stderr().is_terminal else 200
    print_note(clip(printable(text).replace("\n", " "), room))


def _row(*cells: RenderableType) -> Table:
    row = Table.grid(padding=(0, 1))
    row.add_row(*cells)
    return row


def _amount(progress: events.Progress) -> str:
    if not progress.unit:
        return ""
    counts = [progress.done, progress.total] if progress.total else [progress.done]
    if progress.unit in ("B", "bytes"):
        return " of ".join(map(decimal, counts))
    return f"{' of '.join(f'{count:,}' for count in counts)} {progress.unit}"
