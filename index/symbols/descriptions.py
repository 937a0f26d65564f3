"""What a file or a definition says about itself, in its own first sentence."""

import re
from itertools import takewhile
from typing import NamedTuple

from .model import Definition

_QUOTES = ('"""', "'''")
_COMMENT = re.compile(r"\s*(//|/\*|\*|#(?![\[!]|\s*(include|define|if|pragma|import|undef|endif|region)))")
_MARKS = re.compile(
    r"""^\s*(?:[rRuU]?(?:\"\"\"|''')|//[/!]?|/\*[*!]?|\*(?!/)|#+)|(?:\*/|\"\"\"|''')\s*$|</?summary>"""
)
# Licences, authors and orders to tools stand where a description would.
_BOILERPLATE = re.compile(
    r"copyright|licen[cs]e|spdx|\(c\)|\bauthors?\b|coding[:=]|eslint|prettier|@ts-|@flow|noqa|pylint|ruff:"
    r"|mypy:|type: |frozen_string|go:build|\+build|<reference|rubocop|module (dependencies|exports)|\btodo\b",
    re.IGNORECASE,
)
_NOT_PROSE = re.compile(r"@|:\w+(?: \w+)*:(?!`)|\.\. |# |```|>>>")
_SENTENCE = re.compile(r".*?(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\.)[.!?](?=\s|$)|.*")
_OPENING_LINES = 60


class Description(NamedTuple):
    text: str
    first: int
    last: int


def describe_file(lines: list[str], definitions: list[Definition]) -> Description | None:
    """From the docstring or the comments that open it, unless they belong to its first definition."""
    end = min(definitions[0].first_line - 1 if definitions else len(lines), _OPENING_LINES)
    row = 0
    while row < end:
        line = lines[row].lstrip("rRuU")
        if line.startswith(_QUOTES):
            rest = [line[3:], *lines[row + 1 : _OPENING_LINES]]
            length = len(list(takewhile(lambda one, mark=line[:3]: mark not in one, rest)))
            return _first_sentence(lines, row + 1, row + 1 + length)
        if length := len(list(takewhile(_COMMENT.match, lines[row:end]))):
            is_boilerplate = _BOILERPLATE.search("\n".join(lines[row : row + length]))
            if not is_boilerplate and (found := _first_sentence(lines, row + 1, row + length)):
                return found
        elif line.strip() and not line.startswith(("#!", "<?php", "'use ", '"use ')):
            return None
        row += length or 1
    return None


def describe_definition(lines: list[str], one: Definition) -> Description | None:
    if one.doc_end > one.signature_end:
        return _first_sentence(lines, one.signature_end + 1, one.doc_end)
    length = len(list(takewhile(_COMMENT.match, lines[one.first_line - 1 : one.line - 1])))
    return _first_sentence(lines, one.first_line, one.first_line + length - 1)


def _first_sentence(lines: list[str], first: int, last: int) -> Description | None:
    """Of the first paragraph that is more than a title."""
    paragraph: list[str] = []
    for number, line in enumerate([*lines[first - 1 : last], ""], first):
        text = _MARKS.sub("", line).strip()
        if re.search(r"\w", text) and not _NOT_PROSE.match(text):
            paragraph.append(text)
            continue
        sentence = _SENTENCE.findall(" ".join(paragraph))[0]
        if len(sentence.split()) >= 2 and not _BOILERPLATE.search(sentence):
            return Description(sentence, number - len(paragraph), number - 1)
        if _NOT_PROSE.match(text) and not text.startswith(("#", ".")):
            break
        paragraph = []
    return None
