"""The settings that the evidence gives, and which of them a question is about.

Asked for one package's version, a small model will give its neighbour's. Pairing each value with its key
lets code see that.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ...core.words import key_words
from ..excerpts import MAX_LINE_CHARS
from ..question import Question
from .claims import NUMBER, Fact
from .support import Line, mentions, plain_number

_PAIR = re.compile(
    r"""(?: \(\s*["'](?P<argument>[\w .-]+)["'],                # set("key", value)
          | (?:["'](?P<quoted>[\w @./$:-]+)["']\]?|(?<![\w$@-])(?P<bare>[\w$@-]+))
            (?:\s*:\s*[A-Za-z][\w.\[\]| ]*?(?=\s*=[^=>]))?      # a type annotation
            \s*(?:[=<>~]=(?=\d|\ \d+\.\d)|=(?![=>])|:(?![:/=]))  # `==` only before a version
        )\s*
        (?P<value>"[^"]*"|'[^']*'|[-+^~<>=]*\d[\w.*+ -]*?(?=\s*(?:[,;)}\]"'\#]|//|$))
          |(?:true|false|none|null)\b)""",
    re.VERBOSE | re.IGNORECASE,
)
# In these files text needs no quotes.
_CONFIGURATION = (".cfg", ".conf", ".example", ".ini", ".properties", ".yaml", ".yml")
_UNQUOTED_PAIR = re.compile(r"\s*(?P<key>[\w.-]+)(?:\s*=\s*|: +)(?P<value>[A-Za-z/][^#]*?)\s*")


@dataclass(frozen=True)
class Setting:
    key: str
    value: str
    line: Line

    @cached_property
    def key_words(self) -> list[str]:
        return key_words(self.key)

    @property
    def is_switch(self) -> bool:
        return self.value.lower() in ("true", "false")

    @property
    def is_placeholder(self) -> bool:
        """No value at all, or a local variable's starting point."""
        is_local = re.fullmatch(r"\s+(?:let |var )?[a-z]\w* = 0;?", self.line.text)
        return bool(is_local) or self.value.lower() in ("none", "null")

    def holds(self, fact: Fact) -> bool:
        if fact.kind == "number":
            return plain_number(fact.text) in map(plain_number, NUMBER.findall(self.value))
        return fact.kind != "line" and fact.text.lower().strip("^~<>=") == self.value.lower().strip("^~<>=")

    def is_stated_in(self, text: str) -> bool:
        if re.fullmatch(r"[\W]*[\d._]+", self.value):
            stated = set(map(plain_number, NUMBER.findall(text)))
            return stated.issuperset(map(plain_number, NUMBER.findall(self.value)))
        return mentions(text, self.start)

    @property
    def start(self) -> str:
        """The start of a long value identifies it: a command by its program, a module by its package."""
        return re.split(r"(?<=[A-Za-z]{3})[ .]", self.value)[0].lstrip("^~<>= ")

    def __str__(self) -> str:
        return f"{self.key} is `{self.value}`" if " " in self.value else f"{self.key} is {self.value}"


def settings_in(lines: list[Line]) -> list[Setting]:
    unquoted = [
        Setting(pair["key"], pair["value"], line)
        for line in lines
        if (line.path or "").endswith(_CONFIGURATION)
        and (pair := _UNQUOTED_PAIR.fullmatch(line.text[:MAX_LINE_CHARS]))
    ]
    return unquoted + [
        Setting(pair["argument"] or pair["quoted"] or pair["bare"], pair["value"].strip("\"' "), line)
        for line in lines
        for pair in _PAIR.finditer(line.text[:MAX_LINE_CHARS])
        if pair["value"].strip("\"' ")
    ]


def asked_settings(question: Question, settings: list[Setting], spare: int = 0) -> list[Setting]:
    """The settings whose whole key the question names, and among those the ones with the closest owner.

    All but `spare` of the question's telling words must be accounted for, or the match is by chance.
    """
    words, subject = set(question.words), set(question.subject_words)

    def respelled(found: Iterable[str]) -> set[str]:
        return {word if word in words else question.spellings.get(word, word) for word in found}

    def may_fit(setting: Setting) -> bool:
        key = respelled(setting.key_words)
        is_named = bool(key) and key <= words and (not subject or bool(key & subject))
        return is_named and not setting.is_placeholder

    def fit(setting: Setting) -> tuple[int, int]:
        around = respelled(setting.line.words | setting.line.context_words)
        return len(subject & around), len(setting.key_words)

    fits = {one: fit(one) for one in settings if may_fit(one) and one.line.counts_for(question.text)}
    if not fits:
        return []
    best = max(fits.values())
    asked = [setting for setting in fits if fits[setting] == best]
    line = asked[0].line
    explained = respelled(line.words | line.context_words | set(key_words(line.path or "")))
    named = set(key_words(" ".join(question.names)))
    unexplained = subject.intersection(question.telling_words) - explained
    return asked if (named and named <= explained) or len(unexplained) <= spare else []
