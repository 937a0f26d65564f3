"""The marks of signs.toml."""

import re
from collections.abc import Sequence

from ..tools.project.documents import read_facts

_FACTS = read_facts(__file__, "signs.toml")
COMMENT = re.compile(_FACTS["comment"])
IMPORT = re.compile(_FACTS["import"])
PLACEHOLDER = re.compile(_FACTS["placeholder"])
ASSERTION = re.compile(_FACTS["assertion"])
EVASION = re.compile(_FACTS["evasion"])
TEST_SETTINGS = re.compile(_FACTS["test_settings"])
TEST_PATHS = re.compile(_FACTS["test_paths"])
BUILT_IN_MEMBERS: frozenset[str] = frozenset(_FACTS["built_in_members"].split())


def leading_remarks(lines: Sequence[str]) -> int:
    """How many lines at the start are comments. Those inside a block comment need no mark of their own."""
    is_open = False
    for at, line in enumerate(lines):
        if not (is_open or COMMENT.match(line) or (at and not line.strip())):
            return at
        is_open = (is_open or line.lstrip().startswith("/*")) and "*/" not in line
    return len(lines)
