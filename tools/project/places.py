"""The line on which a key or a value stands, which the JSON and TOML parsers do not tell."""

import json
import re

Keys = tuple[str, ...]
_JSON_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*")(\s*:)?|[{}]')
_TOML_PART = r"""[\w-]+|"[^"\n]*"|'[^'\n]*'"""
_TOML_KEY = rf"(?:{_TOML_PART})(?:\s*\.\s*(?:{_TOML_PART}))*"
_TOML_HEADER = re.compile(rf"\s*\[\[?\s*({_TOML_KEY})\s*\]\]?\s*(?:#.*)?$")
_TOML_ASSIGNMENT = re.compile(rf"\s*({_TOML_KEY})\s*=")


def json_key_lines(text: str) -> dict[Keys, int]:
    """The line of each key of valid JSON. Of a repeated key the last counts, as it does for the parser."""
    lines: dict[Keys, int] = {}
    keys: list[str] = []
    line, counted = 1, 0
    for token in _JSON_TOKEN.finditer(text):
        if token[0] == "{":
            keys.append("")
        elif token[0] == "}":
            keys.pop()
        elif token[2]:
            line += text.count("\n", counted, token.start())
            counted = token.start()
            keys[-1] = json.loads(token[1])
            lines[tuple(keys)] = line
    return lines


class TomlLines:
    def __init__(self, text: str) -> None:
        self._lines: list[tuple[Keys, str]] = []
        header: Keys = ()
        keys: Keys = ()
        for line in text.split("\n"):
            if match := _TOML_HEADER.match(line):
                header = keys = _split(match[1])
            elif match := _TOML_ASSIGNMENT.match(line):
                keys = header + _split(match[1])
            self._lines.append((keys, "" if line.lstrip().startswith("#") else line))

    def find(self, keys: Keys, value: str = "") -> int | None:
        """The line of the string `value` under the keys, or else of the closest key that is written out."""
        # Quotes inside a value may be escaped in the file, so only what precedes them is compared.
        start = re.split("[\"']", value)[0]
        written = re.compile(f"[\"']{re.escape(start)}[\"'\\\\]" if value else "")
        for depth in range(len(keys), 0, -1):
            under = [
                (number, line)
                for number, (at, line) in enumerate(self._lines, 1)
                if at[:depth] == keys[:depth]
            ]
            if under:
                return next((number for number, line in under if written.search(line)), under[0][0])
        return None


def _split(dotted: str) -> Keys:
    return tuple(part.strip("\"'") for part in re.findall(_TOML_PART, dotted))


def line_holding(text: str, needle: str) -> int | None:
    at = text.find(needle)
    return text.count("\n", 0, at) + 1 if at >= 0 else None
