"""The definitions that a message names."""

import re

from ..core.syntax import code_names
from ..index.symbols.model import FUNCTIONS, TYPES, Symbol
from ..index.symbols.naming import find_definitions
from ..index.symbols.resolving import Resolver

MAX_WORDS = 60
MAX_NAMESAKES = 3


def named_definitions(resolver: Resolver, words: str, *, plain_words: bool) -> list[Symbol]:
    """Those written as code. With `plain_words`, any word that is a function's or a class's whole name."""
    names = code_names(words)
    found = [one for name in names for one in find_definitions(resolver, name)[:MAX_NAMESAKES]]
    if plain_words:
        plain = [
            word for word in re.findall(r"(?<![\w./])[A-Za-z]{3,}(?![\w/]|\.\w)", words) if word not in names
        ]
        found += [
            one
            for word in plain[:MAX_WORDS]
            for one in find_definitions(resolver, word)[:MAX_NAMESAKES]
            # The first word of an order is mostly its verb, which many a function shares.
            if one.definition.kind in (TYPES if words.startswith(word) else FUNCTIONS | TYPES)
            or word.isupper()
            if resolver.index.role(one.path) != "example"
        ]
    own = [one for one in dict.fromkeys(found) if resolver.index.role(one.path) != "test"]
    return own or [one for one in dict.fromkeys(found) if one.definition.name in names]
