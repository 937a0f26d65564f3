"""The lines that give a value to something that a query names: defaults, settings, constants and versions.

Such a line is too small a part of its definition to make that rank well.
"""

import math
import re
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..core.evidence import Sureness
from ..core.paths import looks_like_file
from ..core.words import split_words
from .by_words import Scores
from .passages import Passage
from .query import Query, Word
from .ranking import Ranking
from .roles import role_of
from .store import Index
from .symbols.model import FUNCTIONS, Definition
from .terms import terms_of, word_term

KEY = 4.0
"""Times the worth of the query's words in the name that gets the value, where its rarest word has 1."""
WHOLE_KEY = 2.0
"""Times the share of that name that the query holds."""
AROUND = 3.5
"""Times the share of the query that is in the line, its definition's name or its path."""
PLACE = 0.45
"""Times the logarithm of its passage's chance."""
LEAST_CHANCE = 0.002
EMPTY = -2.0
"""For a zero or an empty string, which mostly starts a count."""
NUMBER = 1.0
IN_A_BODY = -1.2
"""Defaults stand in signatures, in constructors and outside functions."""
LEAST_POINTS = 2.0
LIKELY_POINTS = 3.5
SURE_POINTS = 4.5
MARGIN = 2.5
"""A further line is given if it comes this close to the best."""
MOST_LINES = 2
LINE_CHARS = 200
OPTION_LINES = 6

_LITERAL = r"""(?:-?\d|["'`]|[\[(]\s*["'\d]|(?:[Tt]rue|[Ff]alse)\b)"""
_NAME = r"""(?<![\w$-])[\w$-]+(?!["'])|(?<=["'])[\w.:/@-]+(?: [\w-]+)?(?=["'])"""
# `a = 1`, `a: int = 1`, `"a": 1`, `set("a", 1)`, `a || 1` and `a == null ? 1`.
_TYPE = r"[^=,\[]+(?:\[[^=]*\][^=,\[]*)?"
_GIVES = rf""":{_TYPE}=|:=|[:=]|(?<=["']),|\|\||\?\?|or |[!=]==? ?(?:null|undefined) \?(?:[^:]*:)?"""
_SETTING = re.compile(rf"""({_NAME})["']?\]?\s*(?:{_GIVES})\s*(?={_LITERAL})""")
_REQUIREMENT = re.compile(r"""["']([\w.-]+)(?:\[[^\]]*\])?\s*[<>~=!]=(?=\s*\d)""")
_ENTRY = re.compile(r"""\s*["']?([\w.-]+)(?:\[[^\]]*\])?\s*(?:[<>~=!]=|[:=] *(?=\w))""")
_VALUE = re.compile(r"""[\s\[(]*(?:(["'`])(?P<quoted>.*?)\1|(?P<bare>-?\w+(?:\.\w+)*))""")
_OPTION = re.compile(r"""["'](--[a-z][\w-]+)["'/]""")
_COMMENT = re.compile(r"\s*(?:#|//|/?\*|>>>)")
_EMPTY = re.compile(r"""[=:]\s*(?:0|''|"")\W*$""")
_NUMBER = re.compile(r"(?<![\w.])(?:[2-9]|\d\d)")


class ValueLine(NamedTuple):
    points: float
    path: str
    line: int
    label: str
    value: str
    """Without its quotes. Of a list or a product, the first part."""

    @property
    def how(self) -> Sureness:
        if self.points >= SURE_POINTS:
            return "surely"
        return "likely" if self.points >= LIKELY_POINTS else "maybe"


def value_lines(index: Index, ranking: Ranking, query: Query) -> list[ValueLine]:
    chances = {(hit.path, hit.passage): hit.chance for hit in ranking.hits}
    places = dict.fromkeys([*chances, *ranking.holders])
    asked = _Asked(ranking.words, query)
    found = [
        one._replace(points=one.points + PLACE * math.log(chances.get(place, 0) + LEAST_CHANCE))
        for place in places
        for one in _lines_of(index, *place, asked)
    ]
    best = sorted(found, key=lambda one: -one.points)[:MOST_LINES]
    return [one for one in best if one.points >= max(LEAST_POINTS, best[0].points - MARGIN)]


class _Asked:
    def __init__(self, words: list[Word], query: Query) -> None:
        self._words = words
        self._terms = {term for word in words for term, share in word.forms.items() if share == 1}
        # A file's name says where to look, and not for what.
        paths = [path for path, _ in query.places if looks_like_file(path)]
        elsewhere = reduce(lambda text, path: text.replace(path, " "), paths, query.text)
        self._terms -= set(terms_of(" ".join(paths))) - set(terms_of(elsewhere))
        self.weights: Scores = np.array([word.weight for word in words])

    def held_by(self, text: str) -> Scores:
        """For each word, the share with which the text holds it."""
        terms = set(terms_of(text))
        return np.array(
            [max(map(word.forms.__getitem__, terms & word.forms.keys()), default=0) for word in self._words]
        )

    def share_of(self, name: str) -> float:
        parts = split_words(name)
        return sum(word_term(part) in self._terms for part in parts) / max(len(parts), 1)


def _lines_of(index: Index, path: str, passage: Passage, asked: _Asked) -> Iterator[ValueLine]:
    # By the path alone, since a list of requirements that a program wrote still pins them.
    role, weights = role_of(path), asked.weights
    if role not in ("source", "settings"):
        return
    holder = index.symbols(path).definitions[passage.definition] if passage.definition >= 0 else None
    lines = index.lines(path)
    for number, line in enumerate(lines[passage.first - 1 : passage.last], passage.first):
        is_docstring = holder and holder.signature_end < number <= holder.doc_end
        if len(line) > LINE_CHARS or is_docstring or _COMMENT.match(line):
            continue
        values = _values_in(line, is_settings=role == "settings")
        label = passage.label
        # `default = 30` is that of the option being declared, or of the class that stands for a setting.
        if "default" in values:
            options = _OPTION.findall("\n".join(lines[max(number - OPTION_LINES, 0) : number]))
            label = options[-1] if options else label
            values[label.removesuffix(".default")] = values["default"]
        points = {
            key: share * (WHOLE_KEY + KEY * float(asked.held_by(key) @ weights / weights.max()))
            for key in values
            if (share := asked.share_of(key))
        }
        if points:
            key = max(points, key=points.__getitem__)
            around = asked.held_by(f"{line} {label} {path}")
            total = (
                points[key]
                + AROUND * float(around @ weights / weights.sum())
                + EMPTY * bool(_EMPTY.search(line))
                + NUMBER * bool(_NUMBER.search(line))
                + IN_A_BODY * bool(holder and _is_in_body(holder, number))
            )
            yield ValueLine(total, path, number, label, values[key])


def _values_in(line: str, *, is_settings: bool) -> dict[str, str]:
    """By the name that gets each."""
    keys = [*_SETTING.finditer(line), *_REQUIREMENT.finditer(line)]
    if not keys and is_settings and (entry := _ENTRY.match(line)):
        keys = [entry]
    values = {key[1]: _VALUE.match(line, key.end()) for key in keys}
    return {key: (one["quoted"] or one["bare"] or "") if one else "" for key, one in values.items()}


def _is_in_body(holder: Definition, line: int) -> bool:
    sets_up = holder.kind == "constructor" or holder.name == "__init__"
    return holder.kind in FUNCTIONS and not sets_up and line > holder.signature_end
