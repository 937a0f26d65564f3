"""What a name and a value say about themselves."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from . import rules

Span = tuple[int, int]
Syntax = Literal["source", "settings", "translations", "text"]
"""In source a literal has quotes, and in settings it needs none. Text may hold some of each."""
Strength = Literal["password", "token", "random"]
"""Which values of a name are secrets: all, those that are no plain word, or only random ones."""

STEMS = tuple(rules.NAME_STEMS.split())
_PASSWORD_WORDS = frozenset(rules.PASSWORD_WORDS.split())
_TOKEN_WORDS = frozenset(rules.TOKEN_WORDS.split())
_OTHER_WORDS = frozenset(rules.OTHER_WORDS.split())
_NOT_VALUES = frozenset(rules.NOT_VALUES.split())
_STAGE_WORDS = frozenset(rules.STAGE_WORDS.split())
_REFERENCE = re.compile("|".join(rules.REFERENCES.values()))
_TEMPLATE = re.compile(rules.TEMPLATE)
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PROSE = re.compile(r"^[^a-z]\S* \D*$|[.:?!]$|^\s|\s$|(?i:pass|secret)")
_COMMAND = re.compile(r" (?:--?\w|[|&]|run )|\w/\w|\.[a-z]{2,3}\b")
_LETTER_AND_DIGIT = re.compile(r"(?=.*[^\W\d_])(?=.*\d)")


class Name(NamedTuple):
    """A name in a text, whose value may be a secret."""

    text: str
    end: int
    before: str
    """What precedes it on its line."""
    strength: Strength


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name)]


@lru_cache(maxsize=4096)
def strength_of(name: str) -> Strength | None:
    words = words_of(name)
    while words and words[-1] in _STAGE_WORDS:
        words.pop()
    if not words or name in ("PWD", "OLDPWD"):
        return None
    endings = {"".join(words[-count:]) for count in (1, 2, 3)}
    if endings & _PASSWORD_WORDS or words[-1].endswith(("password", "passwd", "secret")):
        # Compilers and renderers have passes too.
        return "token" if words[-1] == "pass" and name[-4:] == "Pass" else "password"
    if endings & _TOKEN_WORDS or words[-1].endswith(("token", "apikey")):
        return "token"
    own = words_of(name.rpartition(".")[2])
    if _OTHER_WORDS.isdisjoint(own) and any(word.startswith(STEMS) or word.endswith(STEMS) for word in own):
        return "random"
    return None


def looks_random(value: str) -> bool:
    """Whether it changes between digits, capitals and small letters more often than names and words do."""
    if len(value) < 16 or not value.isascii() or value.count(" ") * 12 > len(value):
        return False
    start = value[:200]
    kinds = [(one.isdigit(), one.isupper()) for one in start if one.isalnum()]
    changes = sum(one != other and one != (False, True) for one, other in pairwise(kinds))
    in_words = sum(map(len, re.findall(r"[A-Za-z][a-z]{3,}", start)))
    is_hex = re.fullmatch(r"[0-9a-fA-F-]{24,}", start) and len(set(start)) > 8
    return bool(is_hex) or (changes >= max(len(kinds) * 0.17, 4) and in_words < len(kinds) * 0.6)


def is_mixed(value: str) -> bool:
    """Whether it is more than words: random, or letters with digits."""
    return (len(value) >= 6 and bool(_LETTER_AND_DIGIT.match(value[:200]))) or looks_random(value)


def is_reference(value: str) -> bool:
    """Whether it says where a secret is, or stands in for one."""
    start = value[:500]
    # A long random key may hold a template's marks by chance.
    is_template = _TEMPLATE.search(start) and not (len(value) >= 40 and looks_random(value))
    return value.lower() in _NOT_VALUES or bool(is_template or _REFERENCE.search(start))


def is_secret_value(name: str, value: str, strength: Strength, syntax: Syntax) -> bool:
    if len(value) < 3 or is_reference(value):
        return False
    if looks_random(value):
        return True
    if strength == "random":
        return False
    if strength == "token":
        long_setting = syntax == "settings" and len(value) >= 12 and not value.isdigit()
        return " " not in value and (long_setting or (len(value) >= 8 and is_mixed(value)))
    if " " in value:
        return syntax == "settings" or not (_PROSE.search(value) or _COMMAND.search(value))
    # `PASSWORD = "password"` gives a field its name.
    return (
        syntax == "settings" or is_mixed(value) or not set(words_of(value) or [value]) <= set(words_of(name))
    )
