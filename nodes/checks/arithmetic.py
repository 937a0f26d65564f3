"""Numbers that a draft worked out, which stand in no file."""

import math
import re
from collections import Counter
from itertools import permutations

from ...core.words import key_words
from ..excerpts import Excerpt
from ..nesting import owners
from .claims import NUMBER, Fact
from .support import Line, plain_number

# Changes of unit that a right answer makes without saying so: time, bytes, percent.
_UNIT_FACTORS = (24, 60, 100, 1000, 1024, 3600, 60_000, 86_400, 1024**2)
_PLAIN = re.compile(r"\d+(?:\.\d+)?")
_FACTOR = r"(?:\d{1,3} ?(?:\*\*|<<) ?\d{1,2}|\d{1,9})(?!\d)"
_PRODUCT = re.compile(rf"(?<![\w.])(?=\d+ ?[*<]){_FACTOR}(?: ?\* ?{_FACTOR}){{0,5}}")


def is_arithmetic(fact: Fact, known: set[str], lines: list[Line]) -> bool:
    """Whether a number follows from those that its sentence rests on, or from a product in the code."""
    try:
        value = float(plain_number(fact.text))
    except ValueError:
        return False
    stated = [plain_number(number) for number in NUMBER.findall(fact.sentence) if number.count(".") < 2]
    others = [number for number in dict.fromkeys([*stated, *known]) if number != plain_number(fact.text)]
    others = [number for number in others if _PLAIN.fullmatch(number)]
    given = [float(number) for number in others if number in known]
    pairs = [(float(a), float(b)) for a, b in permutations(others, 2) if a in known or b in known]
    results = [result for a, b in pairs for result in (a + b, a - b, a - b + 1, a * b, a / (b or 1))]
    return any(abs(result - value) < 0.01 for result in [*results, *_conversions(given, lines)])


def is_conversion(number: str, known: set[str], lines: list[Line]) -> bool:
    """Whether it is a known number in another unit, or what a product in the code comes to."""
    if not _PLAIN.fullmatch(plain := plain_number(number)):
        return False
    given = [float(one) for one in known if _PLAIN.fullmatch(one)]
    return any(math.isclose(result, float(plain)) for result in _conversions(given, lines))


def _conversions(given: list[float], lines: list[Line]) -> list[float]:
    results = [result for a in given for factor in _UNIT_FACTORS for result in (a * factor, a / factor)]
    for product in (found for line in lines for found in _PRODUCT.findall(line.text)):
        total = math.prod(map(_factor, re.split(r"(?<!\*)\*(?!\*)", product)))
        results += [total, *(total / factor for factor in _UNIT_FACTORS)]
    return results


def _factor(text: str) -> float:
    """`60`, `2**16` or `1 << 20`."""
    base, *power = map(int, re.findall(r"\d+", text))
    return float(base << power[0] if "<" in text else base ** (power[0] if power else 1))


def counts(excerpts: list[Excerpt], words: set[str]) -> set[str]:
    """How many entries each block or table has whose opening line holds one of the words."""
    found: set[str] = set()
    for excerpt in excerpts:
        lines = dict(enumerate(excerpt.evidence["text"].split("\n")))
        entries = Counter(
            owned_by[0] for at, owned_by in owners(lines).items() if owned_by and re.search(r"\w", lines[at])
        )
        found |= {str(count) for at, count in entries.items() if words.intersection(key_words(lines[at]))}
    return found
