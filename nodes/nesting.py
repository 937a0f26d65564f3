"""What each line of a text belongs to, judged by indentation, so that a value keeps its owner."""

_COMMENT_MARKS = ("#", "//", "/*", "*")


def owners(lines: dict[int, str]) -> dict[int, list[int]]:
    """For each line, nearest first: the comment right above it, then the blocks and the table around it."""
    found: dict[int, list[int]] = {}
    blocks: list[tuple[int, int]] = []
    comment: list[int] = []
    for index, text in lines.items():
        stripped = text.lstrip()
        # A table's header owns the lines below it, though they are not indented.
        depth = -1 if text.startswith("[") else len(text) - len(stripped)
        while stripped and blocks and blocks[-1][0] >= depth:
            blocks.pop()
        found[index] = [*reversed(comment), *(opener for _, opener in reversed(blocks))]
        comment = [*comment[-2:], index] if stripped.startswith(_COMMENT_MARKS) else []
        if stripped and not comment:
            blocks.append((depth, index))
    return found
