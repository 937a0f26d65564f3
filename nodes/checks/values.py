"""The settings that the evidence gives, and which of them a question is about.

Asked for one package's version, a small model will give its neighbour's. Pairing each value with its key
lets code see that.
"""

import re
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
        (?P<value>(?:"[^"]*"|'[^']*')(?!\s*[+%.])  # not the start of a longer expression
          |[-+^~<>=]*\d[\w.*+ -]*?(?=\s*(?:[,;)}\]"'\#]|//(?!\ )|$))
          |(?:true|false|none|null)\b)""",
    re.VERBOSE | re.IGNORECASE,
)
_FUNCTION = re.compile(r"\b(?:def|function|func|fn)\b")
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
        """No value at all, or only what a local variable holds at one point."""
        is_local = re.fullmatch(r"\s+(?:let |var )?[a-z]\w* = .*[^,]", self.line.text)
        return bool(is_local and _FUNCTION.search(self.line.context)) or self.value.lower() in (
            "none",
            "null",
        )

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
        for pair in _PAIR.finditer(line.code[:MAX_LINE_CHARS])
        if pair["value"].strip("\"' ")
    ]


def asked_settings(question: Question, settings: list[Setting], spare: int = 0) -> list[Setting]:
    """The settings whose whole key the question names, and among those the ones with the closest owner.

    All but `spare` of the question's telling words must be accounted for, or the match is by chance.
    """
    words, subject = set(question.words), set(question.subject_words)

    def around(setting: Setting) -> set[str]:
        found = setting.line.words | setting.line.context_words
        return {word if word in words else question.spellings.get(word, word) for word in found}

    fits = {
        setting: (len(subject & around(setting)), len(setting.key_words))
        for setting in settings
        if _is_named(setting, question) and not setting.is_placeholder and _is_in_scope(setting, question)
    }
    best = max(fits.values(), default=None)
    asked = [setting for setting in fits if fits[setting] == best]
    if not asked:
        return []
    explained = around(asked[0]).union(key_words(asked[0].line.path or ""))
    return asked if len(subject.intersection(question.telling_words) - explained) <= spare else []


def _is_named(setting: Setting, question: Question) -> bool:
    """By the key itself, or by all of its words. A word inside some other identifier does not count."""
    if any(setting.key.lower() == name.rpartition(".")[2].lower() for name in question.names):
        return True
    plain = question.plain_words
    key = {word if word in plain else question.spellings.get(word, word) for word in setting.key_words}
    if not key or not key <= plain:
        return False
    # An everyday word such as "name" or "max" is a key only where nothing else is asked, or a value is.
    return (
        bool(key.intersection(question.telling_words)) or not question.subject_words or question.wants_value
    )


def _is_in_scope(setting: Setting, question: Question) -> bool:
    """It is in the file that the question names, and belongs to every identifier that the question has."""
    line = setting.line
    in_file = (
        question.presumes
        or not question.files
        or any(f"/{line.path}".endswith(f"/{file}") for file in question.files)
    )
    owned = all(mentions(f"{line.context} {line.text}", name.rpartition(".")[2]) for name in question.names)
    return in_file and owned and line.counts_for(question.text)
