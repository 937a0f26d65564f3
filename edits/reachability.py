"""Python that can never run. No test fails for it, so a change that is made there only seems to pass."""

import ast
import warnings


def dead_ends(source: str) -> int:
    """How many blocks go on after a statement that always leaves them."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        blocks = [getattr(node, part, None) for node in ast.walk(tree) for part in ("body", "orelse")]
        return sum(isinstance(block, list) and _leaves(block[:-1]) for block in blocks)  # pyright: ignore[reportUnknownArgumentType]
    except (SyntaxError, ValueError, RecursionError):
        return 0


def _leaves(block: list[ast.stmt]) -> bool:
    return any(map(_always_leaves, block))


def _always_leaves(statement: ast.stmt) -> bool:
    match statement:
        case ast.Return() | ast.Raise() | ast.Continue() | ast.Break():
            return True
        case ast.If(body=body, orelse=otherwise):
            return _leaves(body) and _leaves(otherwise)
        case ast.Try(body=body, orelse=otherwise, handlers=handlers):
            return _leaves([*body, *otherwise]) and all(_leaves(handler.body) for handler in handlers)
        case _:
            return False
