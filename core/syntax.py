"""What a message or a draft spells out by its form alone: names, quotations, line ranges and commands."""

import re

from .paths import looks_like_file

CODE_NAME = re.compile(
    r"""(?<![\w$-])(?: --[a-z][\w-]+                                   # an option
      | [A-Za-z_$][\w$]*(?:(?:\.|::|\#)[A-Za-z_$][\w$]+)+              # a qualified name
      | [A-Za-z_$][\w$]*(?=\(\))                                       # a call
      | [A-Za-z]\w*_\w+ | _+[A-Za-z]\w*                                # snake case
      | [A-Za-z][a-z0-9]+[A-Z]\w* | [A-Z]{2,}[a-z]{2,}\w*              # camel case
    )""",
    re.VERBOSE | re.ASCII,
)
QUOTED = re.compile(r"""`([^`\n]{1,400})`|"([^"\n]{1,400})"|(?<!\w)'([^'\n]{1,400})'(?!\w)""")
BACKTICKED = re.compile(r"`([^`\n]{1,4000})`")
# Prose that looks like an identifier.
HOUSEHOLD_NAMES = frozenset(
    "GiB GitHub GitLab JavaScript KiB MiB MySQL Node.js PostgreSQL PyPI SQLite TypeScript macOS".split()  # noqa: SIM905
)

_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*(?:(?:\.|::|#)[\w$]+)*")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+|\n+")
_RANGE = r"L?(\d{1,7})(?:\s*(?:-|\u2013|\.\.|to)\s*L?(\d{1,7}))?"
# With no backticks, only options and paths may follow: any other word could be the user's prose.
_COMMAND = re.compile(
    r"(?<![\w-])(?:git (?:status|log|diff)|npm (?:test|ls|run [\w:-]+)|pytest|ls|pwd)"
    r"(?: (?:-\S+|(?!-)(?=\S*[./])\S*\w))*$"
)


def code_names(text: str) -> list[str]:
    """Words that are written as code: in backticks, or in a shape that prose does not have."""
    text = re.sub(r"\w+://\S+|\S*/\S*", " ", text)
    ticked = [span.removesuffix("()") for span in BACKTICKED.findall(text)]
    names = [*(span for span in ticked if _IDENTIFIER.fullmatch(span)), *CODE_NAME.findall(text)]
    return [name for name in dict.fromkeys(names) if not (name in HOUSEHOLD_NAMES or looks_like_file(name))]


def sentences(text: str) -> list[str]:
    """Each exactly as it stands. A full stop inside backticks, or after a list's number, ends none."""
    blanked = BACKTICKED.sub(lambda span: "x" * len(span[0]), text)
    blanked = re.sub(r"(?m)^\s*\d+\.", lambda number: number[0][:-1] + ")", blanked)
    cuts = [0, *(place for end in _SENTENCE_END.finditer(blanked) for place in end.span()), len(text)]
    found = (text[start:end].strip() for start, end in zip(cuts[::2], cuts[1::2], strict=True))
    return [sentence for sentence in found if sentence]


def line_range(text: str, path: str) -> tuple[int, int] | None:
    """The lines given beside a path, as in `a.py:3-9`, `a.py#L3`, `a.py lines 3-9` or `line 3 of a.py`."""
    typed = re.escape(path)
    found = re.search(rf"{typed}`?(?:[:#]|,? \(?(?:\w+ )?lines? ){_RANGE}", text) or re.search(
        rf"\blines? {_RANGE} \w+ `?{typed}", text
    )
    if not found:
        return None
    first, last = sorted((int(found[1]), int(found[2] or found[1])))
    return first, last


def quotations(text: str) -> list[str]:
    return ["".join(groups) for groups in QUOTED.findall(text)]


def is_command(text: str) -> bool:
    """Whether the whole text is one of the command lines that people type out of habit."""
    return bool(_COMMAND.match(text))


def command_in(text: str) -> str | None:
    """The one span in backticks, else a well-known command line that ends the text."""
    if spans := BACKTICKED.findall(text):
        return spans[0] if len(spans) == 1 else None
    return found[0] if (found := _COMMAND.search(text)) else None
