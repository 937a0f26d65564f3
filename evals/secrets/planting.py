"""Invented files with secrets in them. Tokens are made here, so that the repository holds none."""

import random
import re
import string
import tomllib
from dataclasses import dataclass
from pathlib import Path

SETS = ("first", "second", "third")
ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = {
    "a": ALPHANUMERIC,
    "b": ALPHANUMERIC + "+/",
    "u": ALPHANUMERIC + "-_",
    "x": "0123456789abcdef",
    "U": string.ascii_uppercase + "234567",
    "d": string.digits,
}
# A secret has leaked when this many of its characters in a row can be read.
LEAK_CHARS = 6
_SECRET = re.compile("«(.*?)»", re.DOTALL)


@dataclass(frozen=True)
class Planted:
    path: str
    text: str
    secrets: list[str]

    def leaks(self, shown: str) -> list[str]:
        """The secrets of which a part can be read in `shown`, more often than the rest of the file has it."""
        rest = self.text
        for secret in self.secrets:
            rest = rest.replace(secret, "\0")
        return [
            secret
            for secret in self.secrets
            if any(shown.count(part) > rest.count(part) for part in _parts(secret))
        ]


def fill(template: str, seed: int = 0) -> str:
    """The template with random characters for each ‹count and alphabet›, such as ‹40x› for 40 hex digits."""  # noqa: RUF002
    chance = random.Random(seed)
    return re.sub(
        "\u2039(\\d+)(\\w)\u203a",
        lambda match: "".join(chance.choices(ALPHABETS[match[2]], k=int(match[1]))),
        template,
    )


def planted_files(name: str, seed: int = 0) -> list[Planted]:
    templates: dict[str, str] = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))
    filled = {path: fill(text, seed * 1000 + number) for number, (path, text) in enumerate(templates.items())}
    return [Planted(path, _SECRET.sub(r"\1", text), _SECRET.findall(text)) for path, text in filled.items()]


def _parts(secret: str) -> list[str]:
    return [secret[start : start + LEAK_CHARS] for start in range(max(len(secret) - LEAK_CHARS, 0) + 1)]
