"""The real paths that a text may be about."""

import math
from collections import Counter
from itertools import islice

from ..core.words import key_words
from .files import Files
from .roles import role_of, role_points

MAX_FILES = 50_000


def paths_like(workspace: Files, text: str, limit: int) -> list[str]:
    """The files whose paths share the rarest words with the text, then the ones nearest the top folder."""
    asked = set(key_words(text))
    points = role_points(text)
    paths = list(islice(workspace.walk(), MAX_FILES))
    words = {
        name: asked.intersection(key_words(name))
        for name in {name for path in paths for name in path.split("/")}
    }
    shared = {
        path: found for path in paths if (found := {word for name in path.split("/") for word in words[name]})
    }
    spread = Counter(word for found in shared.values() for word in found)

    def order(path: str) -> tuple[float, int, bool]:
        name = path.rpartition("/")[2]
        worth = math.fsum(
            math.log(1 + len(paths) / spread[word]) * (1 if word in words[name] else 0.5)
            for word in shared.get(path, ())
        )
        return -worth * 1.3 ** points[role_of(path)] if worth else 0, path.count("/"), name.startswith(".")

    return sorted(paths, key=order)[:limit]
