"""What rules a candidate out before anything is run, and whether it touches the tests."""

import ast
import json
import re
import tomllib
import warnings
from collections import Counter
from collections.abc import Callable, Sequence

import yaml

from ..core.masking import HIDDEN
from ..core.text import clip
from ..index.roles import role_of
from ..index.symbols.languages import language_of
from ..index.symbols.lookup import definitions_around
from ..index.symbols.parsing import parse_file
from ..tools.git.hunks import edits
from ..tools.project.documents import parse_commented_json, parse_yaml_documents
from .document import Document
from .errors import EditError
from .reachability import dead_ends
from .signs import ASSERTION, COMMENT, EVASION, PLACEHOLDER, TEST_PATHS, TEST_SETTINGS
from .splicing import secrets_of, shown_after

_INTERPRETED = (
    r"(?:^|[;&|]|\b(?:python[\d.]*|node|tsx|bun|(?:ba|z)?sh|ruby|php|perl)\s)\s*(?:-\S+\s+)*(?:\./)?"
)
TEST_NAME = re.compile(r"[Tt]ests?(?:$|[_A-Z])")
_PARSERS: dict[str, list[Callable[[str], object]]] = {
    "py": [ast.parse],
    "toml": [tomllib.loads],
    "json": [json.loads, parse_commented_json],
    "yml": [parse_yaml_documents],
    "yaml": [parse_yaml_documents],
}


def require_sound(old: Document, new: Document, *, is_fix: bool) -> None:
    """Raises `EditError`, in words that the model is shown too."""
    removed, added = _difference(old, new)
    lost = sum(map(_is_code, removed)) - sum(map(_is_code, added))
    has_remark = any(COMMENT.match(line) for line in added)
    # However a remark words it, code that gives way to one was left out and not rewritten.
    if language_of(new.path) and (
        (any(map(PLACEHOLDER.match, added)) and (lost > 0 or not old.lines or is_fix))
        or (has_remark and (lost > 2 or (lost > 0 and not any(map(_is_code, added)))))
    ):
        raise EditError("It leaves code out behind a remark. Write every line.")
    if fault := _syntax_fault(old, new):
        raise EditError(f"It does not parse: {fault}.")
    if new.path.endswith(".py") and dead_ends(new.text) > dead_ends(old.text):
        raise EditError("It has lines after a return, where they can never run. Put them before it.")
    if not is_fix:
        return
    if evasions := Counter(EVASION.findall("\n".join(added))) - Counter(EVASION.findall("\n".join(removed))):
        raise EditError(f"It adds `{next(iter(evasions))}`, which could end or silence the check.")
    if any(ASSERTION.match(line) for line in removed):
        raise EditError("It changes an assertion. Mend the code that is tested.")
    if loses_a_secret(old, new):
        raise EditError(f"It drops a value that is shown as {HIDDEN}. Keep such lines as they are.")


def loses_a_secret(old: Document, new: Document) -> bool:
    """A masked diff cannot show this, where another value takes its place."""
    return bool(Counter(secrets_of(old)) - Counter(secrets_of(new)))


def is_test_file(path: str) -> bool:
    return role_of(path) == "test" or bool(TEST_PATHS.search(path))


def judges(path: str, check: str) -> bool:
    """Whether the file is a test, configures the tests, or is the script that the check runs."""
    is_script = re.search(rf"{_INTERPRETED}{re.escape(path)}(?!\S)", check)
    return is_test_file(path) or bool(TEST_SETTINGS.search(path) or is_script)


def changes_tests(old: Document, new: Document, check: str) -> bool:
    if judges(old.path, check) or any(ASSERTION.match(line) for line in _difference(old, new)[0]):
        return True
    # Tests may stand beside the code, as Rust's do.
    symbols = parse_file(old.path, old.text)
    return any(
        one.kind == "test" or TEST_NAME.match(one.name)
        for edit in edits(old.texts, new.texts)
        for one in definitions_around(symbols, edit.old.start + bool(edit.old))
    )


def _difference(old: Document, new: Document) -> tuple[list[str], list[str]]:
    """The lines removed and added. One that only moved or was indented is neither."""
    before, after = (Counter(line.strip() for line in one.texts) for one in (old, new))
    return list((before - after).elements()), list((after - before).elements())


def _is_code(line: str) -> bool:
    return bool(line) and line != "pass" and not (COMMENT.match(line) or PLACEHOLDER.match(line))


def _syntax_fault(old: Document, new: Document) -> str:
    """Only a parser that took the old text may judge the new, since the project's language may be newer."""
    parsers = _PARSERS.get(new.path.rpartition(".")[2].lower(), [])
    for parse in parsers:
        if not old.lines or not _fault(parse, old.text):
            return _fault(parse, new.text)
    before, after = _broken_lines(old), _broken_lines(new)
    if len(after) <= len(before):
        return ""
    return f"line {after[0]}, `{clip(shown_after(old, new)[after[0] - 1].strip(), 80)}`"


def _fault(parse: Callable[[str], object], text: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            parse(text)
    except (SyntaxError, ValueError, RecursionError, yaml.YAMLError) as error:
        return clip(str(error).replace("<unknown>, ", "").partition("\n")[0], 160)
    return ""


def _broken_lines(document: Document) -> Sequence[int]:
    language = language_of(document.path)
    waiting = [language.parse(language.code(document.text)).root_node] if language else []
    found: list[int] = []
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            found.append(min(node.start_point[0] + 1, len(document.lines)))
        waiting += [child for child in node.children if child.has_error]
    return sorted(found)
