"""The numbers in a text, and those that a reader would work out from them."""

import math
import re
from collections.abc import Iterable
from itertools import permutations

UNITS = (8, 60, 100, 1000, 1024, 3600, 60_000, 86_400, 1_000_000, 1024**2, 3_600_000, 86_400_000, 1024**3)
DIGITS = 6

_NUMBER = re.compile(
    r"(?<![A-Za-z_\d])(?:0[xo][\da-fA-F]+|(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:_\d+)*)(?:\.\d+)?(?:e-?\d{1,2})?)"
)
_SUM = re.compile(r"(\d+) *(\*\*|<<) *(\d{1,2})\b")
_PRODUCT = re.compile(r"\d[\d_.]*(?: *\* *\d[\d_.]*)+")


def numbers_in(text: str) -> set[float]:
    return set(map(_value, _NUMBER.findall(text)))


def plain_number(text: str) -> float | None:
    """Its value, with or without a type after it, as in `5000L`. None for `3.10`, which may be a version."""
    found = re.fullmatch(rf"({_NUMBER.pattern})(?:[LlUuFfn]{{1,3}}|_?[iuf](?:\d+|size))?;?", text)
    if not found or re.fullmatch(r"\d+\.\d+0", text):
        return None
    is_rounded_away = not _value(found[1]) and re.search("[1-9]", found[1])
    return None if is_rounded_away else _value(found[1])


def derived_numbers(lines: Iterable[str], stated: set[float]) -> set[float]:
    """Products and powers in the lines, their values in other units, and arithmetic on the stated ones."""
    found = set(stated)
    for line in lines:
        found |= numbers_in(line)
        found |= {math.prod(map(_value, _NUMBER.findall(product))) for product in _PRODUCT.findall(line)}
        for base, operator, power in _SUM.findall(line):
            found.add(
                _value(base[:6]) ** int(power[:2])
                if operator == "**" and len(base) < 4
                else _value(base) * 2 ** int(power)
            )
    # A factor of 0.9 is 10% off, and one of 1.2 is 20% more.
    found |= {abs(1 - number) for number in found if 0 < number < 2 and number != 1}
    converted = {value for number in found for unit in UNITS for value in (number * unit, number / unit)}
    worked = {value for a, b in permutations(stated, 2) for value in (a + b, a - b, a * b, a / (b or 1))}
    return {round(number, DIGITS) for number in found | converted | worked} - {0}


def _value(number: str) -> float:
    try:
        return round(
            float(int(number[:40], 0) if number[:2] in ("0x", "0o") else number.replace(",", "")), DIGITS
        )
    except ValueError:
        return 0
