"""The commits that a question is about, by their messages and by what they did to some lines."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np

from ...core.syntax import QUOTED, code_names
from ...core.words import key_words
from ...index import embedding
from ...index.query import read_query
from ...index.ranking import MEANING
from .commits import Commit, describe
from .repository import Repository, literal

MOST_MESSAGES = 20_000
MESSAGE_CHARS = 400
CANDIDATES = 20
# In the points of the search's ranking.
MESSAGE_WORDS = 2.8
"""For the message that shares the rarest words. The others get their share."""
CHANGED_WORDS = 3.0
"""The same, for the words that a commit brought into the lines or took out of them."""
CHANGED_THE_LINES = 1.0
BEGAN_THE_LINES = 1.5
CHANGED_A_NAME = 2.0
"""For adding to the file, or removing from it, a name or a quotation of the query."""
MOST_NAMES = 2


def closest_commits(
    repository: Repository, query: str, path: str, patches: Mapping[Commit, str], most: int
) -> list[Commit]:
    """The best first. `patches` are of some lines in `path`, newest first.

    What changed a behaviour often changed other lines, so with patches every message is considered.
    """
    asked = set(key_words(" ".join(word.typed for word in read_query(query).words)))
    within = [] if path == "." else [literal(path)]
    limits = (f"--max-count={MOST_MESSAGES}", "--no-merges", "HEAD", "--", *([] if patches else within))
    log = repository.compare("log", "-z", "--format=%h %B", *limits).decode(errors="replace")
    entries = (entry[:MESSAGE_CHARS].partition(" ") for entry in log.split("\0")[:-1])
    shared = {short: asked.intersection(key_words(message)) for short, _, message in entries}
    holders = Counter(word for words in shared.values() for word in words)

    def rarity(words: set[str]) -> float:
        return math.fsum(math.log(1 + len(shared) / (1 + holders[word])) for word in words)

    fitting = sorted(filter(shared.get, shared), key=lambda short: -rarity(shared[short]))[:CANDIDATES]
    naming = _naming(repository, query, within) if patches else []
    if not (commits := list(dict.fromkeys([*patches, *describe(repository, [*fitting, *naming])]))):
        return []
    said = np.array([rarity(shared.get(one.id, set())) for one in commits])
    changed = np.array([rarity(asked & _changed_words(patches.get(one, ""))) for one in commits])
    points = (MESSAGE_WORDS * said + CHANGED_WORDS * changed) / (max(said.max(), changed.max()) or 1)
    points += CHANGED_THE_LINES * np.array([one in patches for one in commits])
    points += BEGAN_THE_LINES * np.array([[one] == list(patches)[-1:] for one in commits])
    points += CHANGED_A_NAME * np.array([one.id in naming for one in commits])
    messages = [f"{one.subject}\n{one.body}"[:MESSAGE_CHARS] for one in commits]
    if (vectors := embedding.embed([query, *messages])) is not None:
        points += MEANING / 2 * (vectors[1:] @ vectors[0])
    # A commit that was picked onto another branch stands there again under the same subject.
    distinct: dict[str, Commit] = {}
    for at in map(int, np.argsort(-points, kind="stable")):
        distinct.setdefault(commits[at].subject, commits[at])
    return list(distinct.values())[:most]


def _naming(repository: Repository, query: str, within: list[str]) -> list[str]:
    names = [*(found[0].strip("`") for found in QUOTED.finditer(query)), *code_names(query)]
    return [
        short
        for name in list(dict.fromkeys(filter(str.isprintable, names)))[:MOST_NAMES]
        for short in repository.compare("log", "--format=%h", f"-S{name}", f"-{CANDIDATES}", "--", *within)
        .decode()
        .split()
    ]


def _changed_words(patch: str) -> set[str]:
    added, removed = (
        set(key_words(" ".join(line for line in patch.split("\n") if line.startswith(mark)))) for mark in "+-"
    )
    return added ^ removed
