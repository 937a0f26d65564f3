"""Finding the lines of evidence on which a stated fact stands."""

import re
from dataclasses import dataclass
from functools import cached_property

from ...core.evidence import Source
from ...core.text import clip
from ...core.words import key_words
from ...tools.search.roles import PROSE_ROLES, role_of
from ..excerpts import MAX_LINE_CHARS, Excerpt
from ..question import code_names
from .claims import NUMBER, Fact

_EXAMPLE_ROLES = frozenset({"changelog", "docs", "generated", "lock", "readme", "test", "translation"})
# TLSv1_2, sha256 and 0o644 are spoken of as 1.2, 256 and 644.
_IN_NAME = re.compile(r"[A-Za-z]v(\d+)[._](\d+)|\b(?:0o|[a-z]{3})(\d{3})\b")
TEXT = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\])+)\1""")
_FOLDER_START = re.compile(r"[~.]?/\w")
_PROSE = re.compile(r"^\s*(?:#|//|/?\*|>>>|\.\. |:\w+[ :])|:\w+:`|``")


@dataclass(frozen=True)
class Line:
    text: str
    path: str | None
    number: int
    label: str
    context: str
    """What the line belongs to: its definition or table, and the lines that lead up to it."""

    @property
    def place(self) -> tuple[str | None, int]:
        return self.path, self.number

    @cached_property
    def words(self) -> set[str]:
        return set(key_words(self.text))

    @cached_property
    def context_words(self) -> set[str]:
        return set(key_words(self.context))

    @cached_property
    def numbers(self) -> set[str]:
        in_names = {".".join(filter(None, found)) for found in _IN_NAME.findall(self.text)}
        return in_names | {plain_number(number) for number in NUMBER.findall(self.text)}

    @cached_property
    def code(self) -> str:
        """Without a comment at its end. In Python `//` divides."""
        marks = "#" if (self.path or "").endswith((".py", ".pyi")) else "#|//"
        outside_texts = TEXT.sub(lambda text: "x" * len(text[0]), self.text[:MAX_LINE_CHARS])
        comment = re.search(rf"\S\s+(?:{marks}) ", outside_texts)
        return self.text[: comment.start() + 1] if comment else self.text

    @property
    def is_prose(self) -> bool:
        return bool(_PROSE.search(self.text)) or role_of(self.path or "") in PROSE_ROLES

    def counts_for(self, question: str) -> bool:
        """Tests, docs and comments show examples, so they settle nothing unless the file is named."""
        if self.path is None:
            return False
        is_named = self.path.rpartition("/")[2].lower() in question.lower()
        return (is_named or role_of(self.path) not in _EXAMPLE_ROLES) and not _PROSE.search(self.text)

    def closeness(self, words: set[str]) -> float:
        """Shared words count most on the line itself, and a short line that has them is the more telling."""
        shared = len(words & self.words) + len(words & self.context_words - self.words) / 2
        return shared - len(self.words - words) / 20

    def source(self) -> Source | None:
        if self.path is None:
            return None
        return {"path": self.path, "line": self.number, "text": clip(self.text.strip(), 200)}


def lines_of(excerpts: list[Excerpt], *other_texts: str) -> list[Line]:
    lines: list[Line] = []
    for excerpt in excerpts:
        evidence = excerpt.evidence
        path = evidence["path"] if evidence["kind"] == "file" else None
        for index, text in excerpt.lines.items():
            context = " ".join([evidence["label"], *(excerpt.lines[at] for at in excerpt.owners[index])])
            lines.append(Line(text, path, excerpt.number(index), evidence["label"], context))
    return lines + [Line(line, None, 0, "", "") for text in other_texts for line in text.splitlines()]


def mentions(text: str, name: str) -> bool:
    """Whether the name stands in the text whole, in any case."""
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE))


def plain_number(text: str) -> str:
    """`10,000`, `10_000` and `10000.0` are one number."""
    return re.sub(r"^(\d+)\.0$", r"\1", re.sub(r"_|,(?=\d{3})", "", text))


def supporting(fact: Fact, lines: list[Line]) -> list[Line]:
    match fact.kind:
        case "path":
            path = fact.text.removeprefix("./").lower()
            in_file = [line for line in lines if f"/{line.path}".lower().endswith(f"/{path}")]
            return in_file + [line for line in lines if path in line.text.lower()]
        case "line":
            return [line for line in lines if fact.text == str(line.number) or fact.text in line.numbers]
        case "number":
            # A version may be given without its last zero.
            spellings = {plain_number(fact.text), *([f"{fact.text}.0"] if "." in fact.text else [])}
            return [line for line in lines if spellings & line.numbers]
        case "name":
            return _holding_name(fact.text, lines)
        case "quotation":
            return _holding_quotation(fact.text, lines)


def _holding_name(name: str, lines: list[Line]) -> list[Line]:
    def holding(part: str) -> list[Line]:
        in_text = [line for line in lines if mentions(line.text, part)]
        return in_text or [line for line in lines if mentions(f"{line.path or ''} {line.context}", part)]

    # `Cache.connect` stands in the evidence as a class and its method.
    parts = [holding(part) for part in name.split(".") if part]
    # And `app.silent` as `this.silent`: a caller has its own name for the object.
    own = re.fullmatch(r"[a-z]\w*(\.\w+)", name)
    inside = (holding(f"this{own[1]}") or holding(f"self{own[1]}")) if own else []
    return holding(name) or inside or (parts[-1] if parts and all(parts) else [])


def _holding_quotation(text: str, lines: list[Line]) -> list[Line]:
    quoted = _squeezed(text)
    if found := [line for line in lines if quoted in _squeezed(f"{line.text} {line.path or ''}")]:
        return found
    if quoted in _squeezed("".join(line.text for line in lines)):
        return [line for line in lines if _squeezed(line.text) and _squeezed(line.text) in quoted] or lines[
            :1
        ]
    # A call is often written shorter than it is declared.
    call = re.fullmatch(r"(?:new )?([\w$.]+)\([\w$, .]*\)", text)
    return _holding_name(call[1], lines) if call else []


def _squeezed(text: str) -> str:
    return re.sub(r"[\s'\"`;:\\]", "", text).lower()


def is_common_term(fact: Fact, lines: list[Line]) -> bool:
    """Whether it may be a word of the trade, such as `True`, `npm test` or SQLite."""
    if fact.kind not in ("name", "quotation") or fact.text == fact.sentence or _FOLDER_START.match(fact.text):
        return False
    shown = _squeezed("".join(line.text for line in lines))
    return all(name.lower() in shown for name in code_names(fact.text))
