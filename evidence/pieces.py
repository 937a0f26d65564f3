"""Pieces of evidence: their lines, how they are shown to the model, and how a long one is cut."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from ..core.evidence import Evidence
from ..core.text import clip, estimate_tokens, fence_for
from ..core.words import key_words

LINE_CHARS = 400
# How much of a line's worth its neighbour gets, so that a cut keeps runs of lines.
NEIGHBOUR_SHARE = 0.85

COMMENT = re.compile(r'\s*(?:#|//|/?\*|""")')


def numbered_lines(piece: Evidence) -> dict[int, str]:
    return dict(enumerate(piece["text"].split("\n"), piece["line"] or 1))


def last_line(piece: Evidence) -> int:
    return (piece["line"] or 1) + piece["text"].count("\n")


def definitions(pieces: Iterable[Evidence]) -> list[list[Evidence]]:
    """The pieces, with the consecutive parts of one definition or text together.

    A part that lies further up starts anew, or the code would seem to run in another order.
    """
    found: list[list[Evidence]] = []
    for piece in pieces:
        if not (found and _goes_on(found[-1][-1], piece)):
            found.append([])
        found[-1].append(piece)
    return found


def _goes_on(before: Evidence, piece: Evidence) -> bool:
    is_same = all(before[key] == piece[key] for key in ("kind", "path", "label"))
    return is_same and (piece["line"] or 1) >= (before["line"] or 1)


def united(pieces: Iterable[Evidence]) -> list[Evidence]:
    """Each definition's parts in the file's order, at the place of the first. Search gives some later."""
    found: dict[object, list[Evidence]] = {}
    for at, piece in enumerate(pieces):
        is_part = piece["kind"] == "file" and piece["label"]
        found.setdefault((piece["path"], piece["label"], "leaned_on" in piece) if is_part else at, []).append(
            piece
        )
    return [part for parts in found.values() for part in sorted(parts, key=lambda one: one["line"] or 0)]


def render(pieces: Iterable[Evidence]) -> str:
    """Adding a piece leaves the text of the earlier ones as it was, so the server need not read it again."""
    return "\n\n".join(map(_render_definition, definitions(pieces)))


def tokens(pieces: Iterable[Evidence]) -> int:
    return estimate_tokens(render(pieces))


def wrapped(text: str) -> str:
    """Text that has no line numbers to keep, in lines short enough for a cut to choose among."""
    return re.sub(rf"[^\n]{{{LINE_CHARS}}}(?=[^\n])", "\\g<0>\n", text)


def only_lines(piece: Evidence, keep: Iterable[int]) -> list[Evidence]:
    """One piece for each run of the kept lines."""
    lines = numbered_lines(piece)
    parts: list[Evidence] = []
    for _, pairs in groupby(enumerate(sorted(keep)), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        text = "\n".join(clip(lines[number], LINE_CHARS) for number in run)
        hits = [number for number in piece.get("hits", []) if run[0] <= number <= run[-1]]
        if text.strip():
            parts.append({**piece, "line": run[0], "text": text, "hits": hits})
    return parts


def cut(parts: Sequence[Evidence], question: str, budget: int) -> list[Evidence]:
    """The lines around the hits and the question's words, and the first line, within the budget."""
    lines = [(index, *line) for index, part in enumerate(parts) for line in numbered_lines(part).items()]
    asked = set(key_words(question))
    shared = [asked.intersection(key_words(text[:LINE_CHARS])) for _, _, text in lines]
    holders = Counter(word for words in shared for word in words)
    worth = [
        sum(math.log(1 + len(lines) / holders[word]) for word in sorted(words))
        + 3 * (number in parts[index].get("hits", []))
        for words, (index, number, _) in zip(shared, lines, strict=True)
    ]
    # Output and pasted text come to their point at the end.
    worth[0 if parts[0]["kind"] == "file" else -1] += 1
    for order in (range(1, len(worth)), range(len(worth) - 2, -1, -1)):
        for at in order:
            worth[at] = max(worth[at], worth[at - order.step] * NEIGHBOUR_SHARE)
    room = budget - tokens([{**parts[0], "text": ""}])
    kept: list[int] = []
    for at in dict.fromkeys([0, *sorted(range(len(lines)), key=lambda at: -worth[at])]):
        room -= estimate_tokens(lines[at][2][:LINE_CHARS]) + 1
        if room < 0 and len(kept) > 1:
            break
        kept.append(at)
    return [
        run
        for index, part in enumerate(parts)
        for run in only_lines(part, [lines[at][1] for at in kept if lines[at][0] == index])
    ]


def _render_definition(parts: list[Evidence]) -> str:
    first = parts[0]
    heading = first["label"]
    if first["kind"] == "file":
        heading = f"{first['path']}:{first['line']}" + (f" ({heading})" if heading else "")
    text = first["text"]
    for before, part in pairwise(parts):
        text += ("\n" if part["line"] == last_line(before) + 1 else "\n...\n") + part["text"]
    fence = fence_for(text, 3)
    return f"{heading}\n{fence}\n{text}\n{fence}"
