"""The lines of evidence that are about the thing asked.

That a value stands somewhere in the evidence shows little, since a small model copies whatever it sees.
"""

import re

from ..question import Question
from .support import Line, mentions

# A value often stands a line or two from the words that describe it.
REACH = 2
_ASSIGNED = re.compile(r"""\s*(?:export |const |let |var )*["']?([\w@/-]{3,})["']?\s*[=:]""")


def lines_about(question: Question, lines: list[Line]) -> list[Line]:
    """The lines that hold its names or most of its words, and the definitions that those lines refer to."""
    anchors = _holding_names(question, lines) or _holding_words(question, lines)
    referred_to = "\n".join(line.text for line in anchors)
    chosen = set(anchors)
    return [line for line in lines if line in chosen or _is_defined_for(line, referred_to)]


def _holding_names(question: Question, lines: list[Line]) -> list[Line]:
    names = [name.rpartition(".")[2] for name in question.names]
    return [line for line in lines if any(mentions(f"{line.context} {line.text}", name) for name in names)]


def _holding_words(question: Question, lines: list[Line]) -> list[Line]:
    wanted = {*question.subject_words, *question.spellings}
    found = {line.place: wanted & (line.words | line.context_words) for line in lines}

    def share(line: Line) -> int:
        near = (found.get((line.path, line.number + step), ()) for step in range(-REACH, REACH + 1))
        return len({word for words in near for word in words})

    most = max(map(share, lines), default=0)
    return [line for line in lines if 2 * share(line) >= most]


def _is_defined_for(line: Line, text: str) -> bool:
    """Whether the line sets a key, or lies in a definition, that the text refers to."""
    assigned = _ASSIGNED.match(line.text)
    names = [*([assigned[1]] if assigned else []), *re.findall(r"[\w$]{3,}$", line.label)]
    return any(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text) for name in names)
