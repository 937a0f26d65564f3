"""How a diff compares with the request that it is to carry out."""

import re

from ..core.syntax import QUOTED, code_names
from ..core.words import key_words


def brought_in(diff: str) -> set[str]:
    """The words that its code gains."""
    remark = "#.*" if re.search(r"(?m)^\+\+\+ .*\.py", diff) else "(?:#|//).*"
    rows = re.sub(remark, "", diff).split("\n")[2:]
    added, removed = (
        {word for row in rows if row[:1] == sign for word in re.findall(r"\w+", row)} for sign in "+-"
    )
    return added - removed


def only_sets_a_value(diff: str, request: str) -> bool:
    """Whether it changes one line, and brings in nothing but a number or words that the request gives."""
    signs = [row[:1] for row in diff.split("\n")[2:]]
    gained = {word.lower() for word in brought_in(diff)}
    given = {*re.findall(r"\w+", request.lower()), "true", "false"}
    is_given = all(word in given or word.isdecimal() for word in gained)
    return signs.count("+") == signs.count("-") == 1 and bool(gained) and is_given


def dropped_code(diff: str, request: str) -> list[str]:
    """What is gone although the request does not speak of it."""
    return [*_dropped_calls(diff, request), *_names_lost_to_a_value(diff, request)]


def _names_lost_to_a_value(diff: str, request: str) -> list[str]:
    """A new default for `env.PORT || 80` is to replace the 80 alone."""
    rows = [re.sub(r"\s(?:#|//).*", "", QUOTED.sub(" ", row)) for row in diff.split("\n")[2:]]
    new, old = ([code_names(row) for row in rows if row[:1] == sign] for sign in "+-")
    has_fallback = re.search(r"(?m)^-(?!--).*(?:\|\||\?\?| or )", diff)
    if not (has_fallback and only_sets_a_value(diff, request) and set(new[0]) <= set(old[0])):
        return []
    return [name for name in old[0] if name not in new[0] and name.rpartition(".")[2] not in request]


def _dropped_calls(diff: str, request: str) -> list[str]:
    """Statements that only call or raise something."""
    rows = diff.split("\n")[2:]
    kept, said = "\n".join(row for row in rows if row[:1] == "+"), key_words(request)
    calls = (re.fullmatch(r"-\s*(((?:raise |throw new )?[\w.]+)\(.*\));?\s*", row) for row in rows)
    return [
        call[1] for call in calls if call and call[2] not in kept and set(key_words(call[2])).isdisjoint(said)
    ]
