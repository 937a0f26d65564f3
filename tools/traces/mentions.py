"""A place that a line of text mentions, in whatever form and with whatever characters in its path."""

import re
from dataclasses import dataclass
from itertools import islice

from .failure import NUMBER, Failure, Frame

MAX_ADDRESSES = 5
"""How many of `host.com:80` may stand before a place on its line."""

_ENDING = r"(?:(?<=[^\s.])\.[A-Za-z]\w{0,7}|Makefile|Dockerfile)"
# A path may hold nearly anything, so it is found from its end.
_PATH_END = re.compile(
    rf"(?P<ending>{_ENDING})[`'\"]?"
    rf"(?::\[?|\(|,? (?:error )?(?:at |on )?line |:line | \(?(?={NUMBER}:\d))"
    rf"(?P<line>{NUMBER})(?:[:,](?P<column>{NUMBER})(?:[:-]\d+)*)?[\])]?"
)
_LINE_FIRST = re.compile(
    rf"line (?P<line>{NUMBER}) (?:of|in) [`'\"]?(?P<path>[^`'\"]{{1,300}}?{_ENDING})(?![\w/\\]|\.\w)"
)
_BEFORE_PATH = re.compile(r".*(?:: |\t|[`\"]|(?<!\w)'|─\[|-->|[⨯✖✘×│])")  # noqa: RUF001
_ROOTED = re.compile(r"(?:^|(?<=[ (]))(?:\.{0,2}/|[A-Za-z]:[\\/]|[a-z-]+://)")
_ADDRESS = re.compile(r"(?:^| )(?:\w+:)?//[^/]*$|\.(?:com|org|net|io|dev|app|local|internal)$")
_FILE_ALONE = re.compile(
    rf"\s*(?:ERROR(?:\[\w+\])? in )?((?:\.{{0,2}}/|[A-Za-z]:\\|[^\s/\\]+[/\\])[^:]*{_ENDING})$"
)
_IMPORTER = re.compile(
    r"""(?:Cannot find (?:module|package)|to resolve import|Could not resolve) ['"][^'"]+['"] """
    r"""(?:imported )?from ['"]?(?P<path>[^'"]+?\.\w+)(?:['"]|$)"""
)


@dataclass(frozen=True)
class Mention:
    frame: Frame
    """Its path may start with words that are not part of it. Only the project's files can tell."""
    before: str
    after: str


def mention_in(text: str) -> Mention | None:
    for end in islice(_PATH_END.finditer(text), MAX_ADDRESSES):
        lead = _BEFORE_PATH.match(text, 0, end.start())
        start = lead.end() if lead else 0
        # Slices, because `^` does not match at a search's starting position.
        if rooted := list(_ROOTED.finditer(text[start : end.start()])):
            start += rooted[-1].start()
        path = text[start : end.end("ending")].strip()
        if not _ADDRESS.search(path):
            frame = Frame(path, int(end["line"]), int(end["column"] or 0) or None)
            return Mention(frame, text[: end.start()], text[end.end() :])
    if found := _LINE_FIRST.search(text):
        return Mention(Frame(found["path"], int(found["line"])), text[: found.start()], text[found.end() :])
    return None


def file_alone(text: str) -> str | None:
    """A line that is only a path, as bundlers and linters print above a file's errors."""
    found = _FILE_ALONE.match(text)
    return found and found[1]


def add_importer(failure: Failure) -> None:
    """A failed import's message may name the file that holds it, where the stack does not."""
    if found := _IMPORTER.search(failure.headline):
        path = found["path"]
        if not any(path.endswith(one.path) or one.path.endswith(path) for one in failure.frames):
            failure.frames.insert(0, Frame(path, None))
