"""Fitting written guidance, a skill's body or a project's `AGENTS.md`, into a small prompt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from ..core.errors import ToolError
from ..core.text import clip, estimate_tokens
from ..tools.closeness import telling_words
from ..tools.workspace import Workspace

AGENTS_FILE = "AGENTS.md"
PROJECT_TOKENS = 200
MAX_GUIDANCE_CHARS = 200_000
MAX_PASSAGE_CHARS = 600
MAX_NAMED_PATHS = 10
QUESTION_CHARS = 2000

_FENCE = re.compile(r"\s*(```|~~~)")
_LIST_ITEM = re.compile(r"([-*+]|\d+[.)]) ")


@dataclass(frozen=True)
class _Passage:
    heading: str
    text: str


def project_guidance(workspace: Workspace, text: str) -> str:
    """A short `AGENTS.md` whole, and of a long one the passages that share words with the text."""
    question = text[:QUESTION_CHARS]
    written: list[str] = []
    for path in _agents_files(question):
        try:
            written.append(workspace.read_text(path).strip())
        except ToolError:
            continue
    return excerpt("\n\n".join(written), question, PROJECT_TOKENS, fill=False)


def excerpt(markdown: str, text: str, tokens: int, *, fill: bool = True) -> str:
    """The passages that bear most on the text, in order. With `fill`, the opening takes what is left."""
    markdown = markdown[:MAX_GUIDANCE_CHARS]
    if estimate_tokens(markdown) <= tokens:
        return markdown
    asked = telling_words(text)
    passages = list(_passages(markdown))
    shared = [len(asked & telling_words(f"{one.heading}\n{one.text}")) for one in passages]
    kept: list[int] = []
    headings: set[str] = set()
    for index in sorted(range(len(passages)), key=lambda index: -shared[index]):
        passage = passages[index]
        cost = estimate_tokens(f"{'' if passage.heading in headings else passage.heading}\n{passage.text}\n")
        if cost <= tokens and (fill or shared[index]):
            kept.append(index)
            headings.add(passage.heading)
            tokens -= cost
    lines: list[str] = []
    for passage in (passages[index] for index in sorted(kept)):
        if passage.heading and passage.heading not in lines:
            lines.append(passage.heading)
        lines.append(passage.text)
    return "\n".join(lines)


def _agents_files(text: str) -> list[str]:
    """Those of the folders around each path in the text, nearest first, and then the project's own."""
    paths = [PurePosixPath(word) for word in re.findall(r"[\w.@/-]+", text) if "/" in word][:MAX_NAMED_PATHS]
    folders = {folder for path in paths for folder in (path, *path.parents) if not path.is_absolute()}
    nearest_first = sorted(folders | {PurePosixPath()}, key=lambda folder: (-len(folder.parts), folder))
    return [str(folder / AGENTS_FILE) for folder in nearest_first]


def _passages(markdown: str) -> Iterator[_Passage]:
    """Paragraphs and list items under their headings. A block of code stays with the words before it."""
    heading, fenced, after_blank = "", False, False
    lines: list[str] = []
    for line in [*markdown.split("\n"), None]:
        fence = line is not None and bool(_FENCE.match(line))
        prose = line is not None and not (fenced or fence)
        is_heading = line is not None and prose and line.startswith("#")
        if lines and (line is None or is_heading or (prose and (after_blank or _LIST_ITEM.match(line)))):
            yield _Passage(heading, clip("\n".join(lines), MAX_PASSAGE_CHARS))
            lines = []
        if line and is_heading:
            heading = line
        elif line and line.strip():
            lines.append(line)
        fenced ^= fence
        after_blank = not (line or "").strip()
