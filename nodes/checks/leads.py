"""The lines that search thinks likeliest to be the answer, and whether a draft rests on one.

That a value stands in the evidence shows little, since a small model copies whatever it sees.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from ...core.evidence import Lead, LineAt
from ...core.text import clip, fence_for
from ...core.vocabulary import UNTELLING_WORDS
from ...core.words import key_words
from ..question import Question
from .claims import NUMBER
from .support import TEXT, Line, mentions, plain_number

# From this chance on, a line is taken for the answer.
SURE = 0.5
MAX_STATEMENT_LINES = 8
MAX_QUOTED_CHARS = 200

NUMERIC = re.compile(r"[\^~<>= v]*[\d._,]+")
_NUMBER_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SWITCH = re.compile(r"\b(?:true|false)\b", re.IGNORECASE)
_DEFINES_FUNCTION = re.compile(r"\b(?:def|function|func|fn)\b|\) ?(?:: [\w<>\[\] |]+)?(?:=> )?\{$")
_KEYWORDS = frozenset(
    key_words("class const def else export extends false if import let new null require self var")
)


@dataclass(frozen=True)
class Statement:
    """A line, with those that its open bracket holds."""

    lines: tuple[Line, ...]

    @property
    def first(self) -> Line:
        return self.lines[0]

    @cached_property
    def text(self) -> str:
        return " ".join(line.code.strip() for line in self.lines)

    @property
    def opens_function(self) -> bool:
        return bool(_DEFINES_FUNCTION.search(self.first.text))

    def values(self, question: Question) -> list[str]:
        """Its texts, numbers and switches, less those that the question has. `"qs": "6.1"` has only 6.1."""
        code = re.sub(r"""["'][^"']+["']: """, "", self.text)
        texts = [found[2] for found in TEXT.finditer(code)]
        rest = TEXT.sub(" ", code)
        found = [*texts, *NUMBER.findall(rest), *_SWITCH.findall(rest)]
        return [value for value in found if not (value.isspace() or states(question.text, value))]

    def is_told_by(self, draft: str, question: Question) -> bool:
        """Whether the draft takes a value, a telling word or the asked file from it."""
        if question.wants_place and mentions(draft, (self.first.path or "").rpartition("/")[2]):
            return True
        words = set(key_words(self.text)) - set(key_words(question.text)) - UNTELLING_WORDS - _KEYWORDS
        names = (name for name in re.findall(r"[\w$]{2,}", self.text) if words.intersection(key_words(name)))
        return any(states(draft, text) for text in (*self.values(question), *names))

    def quoted(self) -> str:
        text = clip(self.text.rstrip(",;"), MAX_QUOTED_CHARS)
        return f"{_span(text)} in {_span(self.first.path or '')}"


@dataclass(frozen=True)
class Likely:
    chance: float
    statement: Statement
    trail: tuple[Statement, ...]
    """What it refers to."""

    @property
    def is_sure(self) -> bool:
        return self.chance >= SURE

    @property
    def statements(self) -> tuple[Statement, ...]:
        return (self.statement, *self.trail)

    def onward(self, question: Question) -> tuple[Statement, ...]:
        """As much of the trail as the answer needs. A line with a value of its own seldom needs any."""
        wishes = question.wishes
        if "parent" in wishes:
            return self.trail[:1] if question.wants_place or "beyond_parent" in wishes else ()
        if wishes & {"package", "version"} or (self.statement.first.path or "").endswith("package.json"):
            return self.trail[:2]
        if question.wants_place or self.statement.values(question):
            return ()
        # Up to the first value.
        return self.trail[: 1 if self.trail and self.trail[0].values(question) else 2]

    def has_value_in(self, draft: str, question: Question) -> bool:
        return any(states(draft, value) for one in self.statements for value in one.values(question))

    def is_told_by(self, draft: str, question: Question) -> bool:
        return any(one.is_told_by(draft, question) for one in self.statements)


def likely_lines(leads: list[Lead], evidence: list[Line]) -> list[Likely]:
    """The leads that the evidence holds."""
    lines = {line.place: line for line in evidence}

    def statement(at: LineAt) -> Statement | None:
        held: list[Line] = []
        while (line := lines.get((at["path"], at["line"] + len(held)))) and len(held) < MAX_STATEMENT_LINES:
            held.append(line)
            following = lines.get((at["path"], at["line"] + len(held)))
            if not (_is_open(held) or (following and following.text.lstrip().startswith("extends "))):
                break
        return Statement(tuple(held)) if held else None

    return [
        Likely(lead["chance"], own, tuple(filter(None, map(statement, lead["trail"]))))
        for lead in leads
        if (own := statement(lead))
    ]


def states(text: str, value: str) -> bool:
    """A number or a version may be written another way, and a long text may be given in part."""
    if NUMERIC.fullmatch(value):
        stated = set(map(plain_number, NUMBER.findall(text)))
        stated |= {str(number) for number, word in enumerate(_NUMBER_WORDS, 2) if mentions(text, word)}
        return stated.issuperset(map(plain_number, NUMBER.findall(value)))
    start = " ".join(value.split()[:3])
    return mentions(text, start) or mentions(text.replace("-", ""), start)


def _span(text: str) -> str:
    fence = fence_for(text, 1)
    space = " " if len(fence) > 1 else ""
    return f"{fence}{space}{text}{space}{fence}"


def _is_open(lines: list[Line]) -> bool:
    code = TEXT.sub("text", " ".join(line.code for line in lines))
    # A brace after anything but an assignment opens a body, which is no part of the statement.
    brackets = "([{" if re.search(r"[=:] ?\{$", lines[0].text) else "(["
    closers = brackets.translate(str.maketrans("([{", ")]}"))
    return sum(map(code.count, brackets)) > sum(map(code.count, closers)) or code.rstrip().endswith("=")
