"""What a draft states about the project: its paths, names, numbers and quotations, sentence by sentence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ...core.paths import looks_like_file, path_tokens
from ..question import code_names

_FENCE = re.compile(r"```[^\n]*\n(.*?)(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`\"])|\n+")
_LIST_MARK = re.compile(r"^[ \t]*(?:[-*#>]+|\d+[.)])[ \t]+", re.MULTILINE)
_QUOTED = re.compile(r"`([^`\n]+)`|\"([^\"\n]+)\"|(?<!\w)'([^'\n]+)'(?!\w)")
NUMBER = re.compile(r"(?<![\w.])(?<!RFC )(?<![A-Z]{2}-)(?<!\d-)v?(\d+(?:[.,_]\d+)*)(?!\d|[_.]\d)")
_FOLDER = re.compile(r"(?<!\S)[~.]?/[\w./-]*\w")
_IN_FOLDER = re.compile(r"[\w.-]+(?:/[\w.-]+)*/[\w-]+\.[a-z]{2,6}")
_LINE_NUMBER = re.compile(r"\blines? \d+(?:\s*(?:-|to|and)\s*\d+)?|(?<=[a-z]):\d+\b", re.IGNORECASE)
# Sentences that propose something new, or speak of the world at large, claim nothing about the project.
_NOT_A_CLAIM = re.compile(
    r"^(?:try|consider|add|change|replace|rename|install|remove|wrap|fix|propos\w+|suggest\w*|to \w+|use)\b"
    r"|^(?:if you (?:want|need|prefer)|alternatively|otherwise|for (?:comparison|reference)|by contrast)\b"
    r"|^On (?:Linux|Windows|macOS|Unix)\b|^In (?-i:[A-Z][A-Za-z]*|(?:most )?[a-z]+s), "
    r"|\byou (?:could|can|should|might|may|would|need|will need)\b"
    r"|\b(?:for example|for instance|e\.g\.)|\bI(?: would|'d)? (?:suggest|recommend|propose)\b"
    r"|\b(?:a|one|possible|the) fix\b"
    r"|\b(?:in general|generally|typically|usually|commonly|by (?:\w+ )?convention)\b",
    re.IGNORECASE,
)

_COMMENT = re.compile(r"(?:^|\s)(?:#|//) .*")
_EXAMPLE = re.compile(
    r"\b(?:examples?|usage|like (?:this|so)|use|call it|run|write|pass|enable)\b", re.IGNORECASE
)
_GENERALITY = re.compile(r"\b(?:generally|typically|usually|commonly)\b", re.IGNORECASE)

FactKind = Literal["path", "name", "number", "quotation", "line"]


@dataclass(frozen=True)
class Fact:
    kind: FactKind
    text: str
    sentence: str


def sentences(draft: str) -> list[str]:
    """The draft's prose. Code blocks are left out."""
    pieces = _SENTENCE_END.split(_LIST_MARK.sub("", _FENCE.sub("\n", draft)))
    return [sentence for piece in pieces if (sentence := piece.strip())]


def claims(draft: str, *, proposes: bool) -> list[str]:
    """Unless a proposal was asked for, the first sentence is the answer, however it is hedged."""
    return [
        sentence
        for index, sentence in enumerate(sentences(draft))
        if not _NOT_A_CLAIM.search(sentence) or not (index or proposes)
    ]


def facts(draft: str, *, proposes: bool) -> list[Fact]:
    """Where a proposal was asked for, a code block is new code and no quotation."""
    found = [fact for sentence in claims(draft, proposes=proposes) for fact in facts_in(sentence)]
    # A hedge does not excuse a path in the project's folders.
    hedged = [
        fact for sentence in sentences(draft) if _GENERALITY.search(sentence) for fact in facts_in(sentence)
    ]
    found += [fact for fact in hedged if fact.kind == "path" and re.match(r"\w+/", fact.text)]
    for block in () if proposes else _FENCE.finditer(draft):
        before = sentences(draft[: block.start()])
        if not (before and (_NOT_A_CLAIM.search(before[-1]) or _EXAMPLE.search(before[-1]))):
            lines = [_COMMENT.sub("", line).strip() for line in block[1].split("\n")]
            found += [Fact("quotation", line, line) for line in lines if re.search(r"\w", line)]
    return list({(fact.kind, fact.text): fact for fact in found}.values())


def facts_in(sentence: str) -> list[Fact]:
    found: list[Fact] = []

    def add(kind: FactKind, texts: Iterable[str]) -> None:
        found.extend(Fact(kind, text, sentence) for text in texts)

    paths = [
        token for token in path_tokens(sentence) if looks_like_file(token) or _IN_FOLDER.fullmatch(token)
    ]
    add("path", paths)
    add("line", NUMBER.findall(" ".join(_LINE_NUMBER.findall(sentence))))
    rest = _LINE_NUMBER.sub(" ", sentence)
    for path in paths:
        rest = rest.replace(path, " ")
    for match in _QUOTED.finditer(rest):
        text = next(filter(None, match.groups())).strip(" .,;:\"'").removesuffix("()")
        if text and not NUMBER.fullmatch(text):
            add("name" if re.fullmatch(r"[A-Za-z_$][\w$.]*", text) else "quotation", [text])
    unquoted = _QUOTED.sub(" ", rest)
    add("quotation", _FOLDER.findall(unquoted))
    add("number", NUMBER.findall(rest))
    add("name", code_names(unquoted))
    return found
