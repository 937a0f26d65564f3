"""Waiting for an outside tool, and turning what it gives into a result."""

import json
import time
from collections.abc import Sequence
from concurrent.futures import Future, wait
from typing import Any

from ...core.errors import Cancelled, ToolError
from ...core.evidence import ToolResult, text_evidence, tool_result
from ...core.masking import mask
from ...core.masking.known import in_settings
from ...core.text import clip, clip_middle, printable
from ..tool import ToolContext

STOP_CHECK_SECONDS = 0.1
LABEL_CHARS = 200


def refuse_sandbox(context: ToolContext) -> None:
    if context.sandboxed:
        raise ToolError("It was not run: it was approved only for the sandbox, and outside tools have none.")


def finishes(future: Future[Any], context: ToolContext, seconds: float) -> bool:
    """Whether the work ends in time. Raises `Cancelled` when the user stops the turn."""
    deadline = time.monotonic() + seconds
    while not wait([future], timeout=STOP_CHECK_SECONDS).done and not future.done():
        if context.stop.is_set():
            raise Cancelled
        if time.monotonic() > deadline:
            return False
    return True


def too_slow(context: ToolContext) -> str:
    return f"gave no result in {context.settings.command_timeout:g} s (--command-timeout)"


def text_result(
    context: ToolContext,
    tool: str,
    args: dict[str, Any],
    text: str,
    ok: bool = True,
    known: Sequence[str] = (),
) -> ToolResult:
    # Before it is cut, since half a secret is not recognised.
    masked = mask(printable(text), known=[*known, *in_settings(context.settings)])
    output = clip_middle(masked, context.settings.max_file_chars) or "(no output)"
    label = clip(f"Result of {tool} {json.dumps(args, ensure_ascii=False, default=str)}", LABEL_CHARS)
    return tool_result(output, ok=ok, evidence=[text_evidence("note", label, output)] if ok else [])
