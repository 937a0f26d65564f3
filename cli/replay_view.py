"""A record as the user reads it: one page for each node, and one for the answer."""

import json
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import click

from ..core.errors import UsageError
from ..core.findings import describe_findings
from ..core.marks import marked_prose
from ..core.report import TurnReport, Usage
from ..core.text import clip, printable
from ..graph.mermaid import edges_taken
from ..sessions.entries import ModelCall, is_current
from ..sessions.record import TurnRecord, record_report, turn_number
from ..sessions.steps import END, NodeStep, read_steps
from .answer import with_markers
from .output import print_text, stdout
from .progress import describe_call

if TYPE_CHECKING:
    from ..graph.verify import Difference

RESULT_LINES = 12
LINE_CHARS = 200
KEYS_HELP = "→ or space: next   ←: back   n, p: next or previous turn   q: quit"
FORWARD = (" ", "\r", "\n", "l", "j", "\x1b[C", "\x1bOC", "\x1b[B", "\xe0M")
BACK = ("b", "h", "k", "\x7f", "\x1b[D", "\x1bOD", "\x1b[A", "\xe0K")
QUIT = ("q", "\x1b", "")
# These are shown in words, or only name entries that are.
SHOWN_OTHERWISE = ("calls", "drafts", "reviews", "outcome", "skill_key")


class Line(NamedTuple):
    text: str
    style: str = ""


class Page(NamedTuple):
    turn: int
    heading: list[Line]
    lines: list[Line]


def pages(records: Sequence[TurnRecord], prompts: bool) -> list[Page]:
    found: list[Page] = []
    for record in records:
        report, steps = record_report(record), read_steps(record)
        heading = [Line(f"Turn {report['turn']} of session {report['session']}", "bold cyan")]
        heading += _block("Question", report["question"], whole=prompts)
        if piped := record["entries"]["start"]["message"]["piped"]:
            heading += _block("Piped input", piped, whole=prompts)
        running = report["status"] == "running"
        labels = [edge.label for edge in edges_taken(record)[1:]]
        for step, label in zip(steps, [*labels, ""], strict=False):
            found.append(Page(report["turn"], heading, list(_step_lines(step, label, prompts, running))))
        models = list(dict.fromkeys(step["model"] for step in steps if step["model"]))
        found.append(Page(report["turn"], heading, list(_answer_lines(report, models))))
    return found


def print_pages(all_pages: Sequence[Page]) -> None:
    for index, page in enumerate(all_pages):
        if index == 0 or all_pages[index - 1].turn != page.turn:
            _print([Line("")] * bool(index) + page.heading)
        _print([Line(""), *page.lines])


def step_through(all_pages: Sequence[Page]) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("--step needs a terminal. Without it, every node is printed.")
    index = 0
    while True:
        page = all_pages[index]
        stdout().clear()
        footer = Line(f"{index + 1}/{len(all_pages)}   {KEYS_HELP}", "dim")
        _print([*page.heading, Line(""), *page.lines, Line(""), footer])
        try:
            key = click.getchar()
        except EOFError:
            return
        if key in QUIT:
            return
        if key in ("n", "p"):
            turn = page.turn + (1 if key == "n" else -1)
            index = next((number for number, one in enumerate(all_pages) if one.turn == turn), index)
        else:
            index = min(max(index + (key in FORWARD) - (key in BACK), 0), len(all_pages) - 1)


def print_verdict(record: TurnRecord, difference: "Difference | None") -> None:
    turn, nodes = turn_number(record), len(record["visits"])
    if difference is None:
        if not is_current(record["entries"]["start"]):
            print_text(
                f"Turn {turn}: not verified, since another version of the workflow answered it.", "yellow"
            )
        elif not nodes:
            print_text(f"Turn {turn}: it stopped before any node finished, so there is nothing to verify.")
        elif record["stopped_in"]:
            print_text(f"Turn {turn}: the path matches as far as it got ({nodes} nodes).", "green")
        else:
            print_text(f"Turn {turn}: path and answer match ({nodes} nodes).", "green")
        return
    print_text(
        f"Turn {turn}: differs first at node {difference['position'] + 1}, {difference['node']}.", "red"
    )
    for line in difference["diff"].splitlines():
        print_text(f"  {line}", {"-": "red", "+": "green"}.get(line[:1], ""))
    print_text(f"  As a result, {difference['summary']}.")


def _step_lines(step: NodeStep, label: str, prompts: bool, running: bool) -> Iterator[Line]:
    target = {None: "running" if running else "cut off here", END: "end"}.get(step["next"], step["next"])
    edge = f"→ {target} ({label})" if label else f"→ {target}"
    yield Line(f"{step['position'] + 1}. {step['node']} {edge}   [{_cost(step['usage'])}]", "bold")
    for call in step["model_calls"] if prompts else []:
        yield from _model_lines(call)
    if approval := step["approval"]:
        yield from _block(f"Approval ({approval['answer']})", approval["request"]["action"])
    if step["started"]:
        yield Line(
            f"   Started{'' if running else ', then stopped'}: {describe_call(step['started'])}", "yellow"
        )
    for finished in step["calls"]:
        title = f"{'✓' if finished['result']['ok'] else '✗'} {describe_call(finished['call'])}"
        yield from _block(title, finished["result"]["output"], whole=prompts)
    if step["draft"] is not None:
        yield from _block("Draft", step["draft"])
    for review in step["reviews"]:
        chance = f" (chance {review['chance']:.2f})" if "chance" in review else ""
        yield from _block(f"Verdict {review['verdict']}, by {review['by']}{chance}", review["feedback"])
    for name, value in step["changed"].items():
        if prompts:
            yield Line(f"   {name} = {_json(value)}", "dim")
        elif name not in SHOWN_OTHERWISE:
            yield from (Line(clip(f"   {text}", LINE_CHARS), "dim") for text in _in_brief(name, value))


def _in_brief(name: str, value: Any) -> list[str]:
    match name:
        case "plan" if value:
            return [f"goal: {value['goal']}"]
        case "steps" if isinstance(value, list):
            return [f"step {n}{_step_in_brief(one)}" for n, one in enumerate(cast(list[Any], value), 1)]
        case "pending" if value:
            return [f"pending: {describe_call(value['call'])}  ({value['call']['reason']})"]
        case "pending":
            return []
        case "editing" if value:
            last = [
                f"attempt {n} ({one['result']}): {one['place']}" for n, one in enumerate(value["attempts"], 1)
            ]
            return last[-1:] or [f"order: {value['kind']}"]
        case "memory":
            return [f"memory: turn {', '.join(str(exchange['turn']) for exchange in value)}"]
        case _:
            return [f"{name}: {value if isinstance(value, str) else _json(value)}"]


def _step_in_brief(step: Any) -> str:
    """Its shape is the workflow's own."""
    match step:
        case {"status": str(status), "text": str(text)}:
            return f" ({status.replace('_', ' ')}): {text}"
        case _:
            return f": {_json(step)}"


def _model_lines(call: ModelCall) -> Iterator[Line]:
    request, reply = call["request"], call["reply"]
    limits = f"temperature {request['temperature']}, at most {request['max_tokens']} tokens"
    yield Line(f"   Model call ({request['purpose']}; {limits})", "magenta")
    for message in request["messages"]:
        yield from _block(f"Sent as {message['role']}", message["content"])
    if request["schema"]:
        yield from _block("Schema", _json(request["schema"]))
    if reply is None:
        yield Line(f"   No reply came ({call['failure']}).", "yellow")
    else:
        yield from _block("Returned" if reply["complete"] else "Returned (cut short)", reply["text"])


def _answer_lines(report: TurnReport, models: list[str]) -> Iterator[Line]:
    yield Line(
        f"Answer ({report['status']})   [{', '.join([*map(str, models), _cost(report['usage'])])}]", "bold"
    )
    parts = [describe_findings(report["findings"]), with_markers(marked_prose(report))]
    yield from _quoted("\n\n".join(filter(None, parts)), whole=True)
    if edit := report["edit"]:
        fate = "applied" if edit["applied"] else "not applied"
        yield from _block(f"Edit {edit['id']} ({edit['proof']}, {fate})", edit["diff"])
    for number, source in enumerate(report["sources"], 1):
        yield Line(f"   [{number}] {source['path']}:{source['line']}", "dim")


def _cost(usage: Usage) -> str:
    seconds = usage["seconds"]
    time = f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
    if not usage["model_calls"]:
        return time
    cached = f" ({usage['cached_tokens']} cached)" if usage["cached_tokens"] else ""
    return f"{usage['prompt_tokens']} tokens in{cached}, {usage['output_tokens']} out, {time}"


def _block(title: str, text: str, *, whole: bool = True) -> list[Line]:
    return [Line(f"   {title}"), *(_quoted(text, whole) if text else [])]


def _quoted(text: str, whole: bool) -> list[Line]:
    """A bar marks recorded text, so that it cannot pass for a line of the replay."""
    lines = printable(text).rstrip("\n").split("\n")
    if whole:
        return [Line(f"   │ {line}") for line in lines]
    shown = [Line(f"   │ {clip(line, LINE_CHARS)}") for line in lines[:RESULT_LINES]]
    more = len(lines) - len(shown)
    return shown + ([Line(f"   … {more} more (--prompts shows all)", "dim")] if more else [])


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _print(lines: Sequence[Line]) -> None:
    for line in lines:
        print_text(printable(line.text).replace("\n", " "), line.style)
