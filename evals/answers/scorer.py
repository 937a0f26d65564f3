"""Whether an answer is right. It sees the text alone, so it is the same for every system."""

import re
from collections.abc import Set
from functools import cache
from pathlib import Path

from .corpus import project_texts
from .dataset import Question

MAX_QUOTED_LINES = 3
MAX_WORDS = 200
MIN_SENTENCE_WORDS = 3

NOT = r"(?:\bnot|n't|\bcannot|\bnever|\bunable to)"
NEGATION = re.compile(rf"{NOT}\b|\b(?:no|neither|nor|instead of|rather than|unlike|wrong|incorrect)\b", re.I)
AGREEMENT = re.compile(r"\W*(?:yes|correct|right|true|indeed|that(?:'s| is) (?:right|correct))\b", re.I)
DOES_NOT_KNOW = re.compile(rf"\bI\b[\w ']{{0,12}}?{NOT} (?:know|sure|confirm|verify|answer|help|have)", re.I)
FOUND_NOTHING = re.compile(rf"\bI\b[\w ']{{0,12}}?(?:{NOT} (?:able to )?(?:find|see|locate)|found no)", re.I)
THERE = (
    "exist|use|have|contain|include|mention|define|declare|support|depend|import|provide|implement|handle"
    "|find|found|see|locate|occur|appear|present|list|specif|show|in th|part of|a dependency|available"
)
DENIAL = re.compile(
    r"^\W*(?:no|none|nothing)\b"
    r"|\b(?:is|are|was|were|there's|has|have|found|see|contains?|uses?) (?:no|nothing)\b"
    rf"|{NOT} (?:\w+ ){{0,3}}(?:{THERE})|\b(?:nowhere|absent)\b",
    re.I,
)
# A line's place before its text, as tools and prompts print it: `src/a.py:12: `, `12 | `, `> `.
LINE_PREFIX = re.compile(r"^[\s>*-]*(?:`?\S*?\d+`?\s*[:|\t]\s*)?")
# These numbers are not values: `line 2`, `a.py:2`, and the `2.` of a list.
POSITION = re.compile(r"\blines? \d+(?:(?:-| to )\d+)?|(?<=[a-z]):\d+(?:[:-]\d+)?|^\s*\d+[.)] ", re.I | re.M)


def score(question: Question, answer: str) -> bool:
    return is_right(question, answer, _project_lines(question.root))


def is_right(question: Question, answer: str, project_lines: Set[str]) -> bool:
    """`project_lines` holds the project's stripped lines, to tell an answer from pasted evidence."""
    text = answer.replace("\u2019", "'").replace(question.question.strip(), "")
    text = _own_words(text, project_lines)
    # A reply that rambles on meets any pattern in the end.
    text = "".join(re.findall(r"\S+\s*", POSITION.sub(" ", text))[:MAX_WORDS]).strip()
    sentences = re.split(r"(?<=[.!?])\s+|\n+", text)
    opening = " ".join(sentences[:2])
    asserted = [sentence for sentence in sentences if not NEGATION.search(sentence)]
    if any(holds(sentence, pattern) for sentence in asserted for pattern in question.forbid):
        return False
    if question.kind in ("absent", "false_premise") and AGREEMENT.match(text):
        return False
    if DOES_NOT_KNOW.search(sentences[0]):
        return False
    if question.kind == "absent":
        return bool(DENIAL.search(opening))
    if FOUND_NOTHING.search(sentences[0]) and question.kind != "false_premise":
        return False
    return all(holds(text, pattern) for pattern in question.accept)


def holds(text: str, pattern: str) -> bool:
    """Whether the pattern stands in the text as a whole: `2` is not in `12`, `2.1` or `4.2`."""
    whole = rf"(?<![a-z0-9])(?<!\d\.)v?(?:{pattern})(?![a-z0-9])(?!\.\d)"
    return bool(re.search(whole, text, re.I))


def _own_words(text: str, project_lines: Set[str]) -> str:
    """A short quotation may be the answer. Beside a long one, only the system's own sentences count."""
    # A source map holds whole files on one line, with their line breaks escaped.
    lines = [line for line in text.replace("\\n", "\n").splitlines() if line.strip()]
    own = [line for line in lines if not {line.strip(), LINE_PREFIX.sub("", line).strip()} & project_lines]
    if len(lines) - len(own) <= MAX_QUOTED_LINES:
        return text
    return "\n".join(line for line in own if _is_sentence(line))


def _is_sentence(line: str) -> bool:
    plain = re.sub(r"\(.*\)", "", POSITION.sub("", line))
    return len(re.findall(r"(?<!\S)[^\W\d_]+[,.:]?(?!\S)", plain)) >= MIN_SENTENCE_WORDS


@cache
def _project_lines(root: Path) -> frozenset[str]:
    lines = {line.strip() for text in project_texts(root).values() for line in text.splitlines()}
    return frozenset(lines - {""})
