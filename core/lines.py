"""Lines as the file tools count and show them."""

MAX_LINE_CHARS = 400


def split_lines(text: str) -> list[str]:
    """Only a newline ends a line, as in an editor. `str.splitlines` would split at a form feed too."""
    return text.removesuffix("\n").split("\n") if text else []


def excerpt(line: str, position: int = 0) -> str:
    """The line, or of a very long one the part around the position."""
    if len(line) <= MAX_LINE_CHARS:
        return line
    start = max(min(position - MAX_LINE_CHARS // 3, len(line) - MAX_LINE_CHARS), 0)
    end = start + MAX_LINE_CHARS
    return ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")


def numbered(first: int, lines: list[str]) -> str:
    return "\n".join(f"{number}: {line}" for number, line in enumerate(lines, first))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())
