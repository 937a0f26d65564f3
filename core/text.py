"""Making text safe to show, and keeping it within a size."""

import re

_ESCAPE_SEQUENCE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])"
)
# Controls other than tab and newline, lone surrogates, and the marks that reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_TOKEN_PIECE = re.compile(r"[A-Z]?[a-z]{1,7}|[A-Z]{1,3}|\n[ \t]*|[^\w\s]{1,2}|\S")


def printable(text: str) -> str:
    """The text without anything that a terminal would act on."""
    return _UNPRINTABLE.sub("", _ESCAPE_SEQUENCE.sub("", re.sub(r"\r+\n?", "\n", text)))


def clip(text: str, limit: int) -> str:
    """The start of the text, with an ellipsis where it was cut."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def clip_middle(text: str, limit: int) -> str:
    """Both ends of the text, since an error or a question may stand at either."""
    if len(text) <= limit:
        return text
    half = max(limit // 2 - 20, 1)
    return f"{text[:half]}\n[… {len(text) - 2 * half} characters left out …]\n{text[-half:]}"


def estimate_tokens(text: str) -> int:
    """About what a small model's tokenizer would count, erring high for code and other scripts."""
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return len(_TOKEN_PIECE.findall(text)) + extra_bytes * 3 // 4


def fence_for(text: str, shortest: int) -> str:
    """Backticks for a Markdown code span or block, more than any run of them in the text."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def fenced(output: str, language: str = "text") -> str:
    """A code block that no backticks inside it can end."""
    fence = fence_for(output, 3)
    return f"{fence}{language}\n{output}\n{fence}" if output else ""
