"""Secrets whose very values are known, so that they can be hidden wherever they stand."""

import json
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from .values import is_secret_value, looks_random, strength_of

if TYPE_CHECKING:
    from ..settings import Settings

# Anything plainer, such as `postgres` or `not-needed`, may be an ordinary word of the project too.
_DISTINCT = re.compile(r".{16}|(?=.*\d).{8}")
_SETTING = re.compile(r"""(?<![\w.-])([\w.-]+)["']?[ \t]*[:=](.+)""")
_URL_PASSWORD = re.compile(r"://[^/:@]*:([^/]+)@|[?&]password=([^&]+)")


def in_settings(settings: "Settings") -> list[str]:
    """The API key, and the passwords in the URLs."""
    key, database = (one.get_secret_value() if one else "" for one in (settings.api_key, settings.database))
    return spellings([key, *_url_passwords(database), *_url_passwords(settings.base_url or "")])


def in_environment() -> list[str]:
    return _in_environment(tuple(os.environ.items()))


def in_variables(variables: Iterable[tuple[str, str]]) -> list[str]:
    """The values of those that look secret."""
    found: list[str] = []
    for name, value in variables:
        found += _url_passwords(value)
        if (strength := strength_of(name)) and is_secret_value(name, value, strength, "settings"):
            found.append(value)
    return spellings(found)


def in_secret_file(text: str) -> list[str]:
    """The values of its secret-looking names, and whatever in it looks random."""
    settings = [(name, value.strip("\"', \t")) for name, value in _SETTING.findall(text)]
    words = [word for word in re.findall(r"[\w+/.~-]{16,}=*", text) if looks_random(word)]
    alone = text.split() if len(text.split()) == 1 and not settings else []
    return [*in_variables(settings), *spellings([*words, *alone])]


def spellings(secrets: Iterable[str]) -> list[str]:
    """The distinct ones, as plain text, JSON and URLs write them, longest first."""
    written = {
        spelling
        for secret in secrets
        if _DISTINCT.match(secret)
        for spelling in (
            secret,
            unquote(secret),
            quote(secret, safe="", errors="replace"),
            json.dumps(secret)[1:-1],
        )
    }
    return sorted(written, key=len, reverse=True)


@lru_cache(maxsize=1)
def _in_environment(variables: tuple[tuple[str, str], ...]) -> list[str]:
    return in_variables(variables)


def _url_passwords(url: str) -> list[str]:
    return ["".join(groups) for groups in _URL_PASSWORD.findall(url)]
