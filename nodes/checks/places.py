"""Where the evidence defines or uses a name."""

import re

from ...core.words import key_words
from ..question import Question
from .support import Line

_DECLARING = (
    r"\b(?:def|class|function\*?|func(?: \([^)]*\))?|fn|struct|enum|trait|interface|type|record) +NAME\b"
)
_DEFINING = _DECLARING + (
    r"|\b(?:const|let|var|static(?: final)? \S+) +NAME\b(?!.*\brequire\()"
    r"|^\s*(?:[\w$]+\.)*NAME\s*(?::[^=]+)?=(?![=>])(?!.*\brequire\(|.*,\s*$|\s*NAME\b)"
    r"|^\s*(?:(?:public|private|protected|static|async|final) +)*(?:[\w<>\[\]]+ +)?NAME\([^)]*\)[^;=]*\{\s*$"
)
_IMPORT = re.compile(r"^\s*(?:import|from|use|export \{)|\brequire\(")


def defines(line: Line, name: str) -> bool:
    return bool(re.search(_DEFINING.replace("NAME", re.escape(name.rpartition(".")[2])), line.text))


def asked_places(question: Question, lines: list[Line]) -> list[Line]:
    """For a question about one name, the lines that define it, or that use it where that is asked."""
    name = question.sole_name
    # "The base class of Cache" and the like ask about something else than the name.
    if name is None or question.plain_words.intersection(question.telling_words) - set(key_words(name)):
        return []
    mention = re.compile(rf"(?<![\w$]){re.escape(name.rpartition('.')[2])}(?![\w$])")
    holding = [line for line in lines if line.counts_for(question.text) and mention.search(line.text)]
    if not question.names and not any(
        re.search(_DECLARING.replace("NAME", name), line.text) for line in holding
    ):
        return []
    if question.is_about_use:
        holding = [line for line in holding if not mention.search(line.label)]
        holding = [line for line in holding if not _IMPORT.search(line.text)] or holding
    return [line for line in holding if defines(line, name) != question.is_about_use]
