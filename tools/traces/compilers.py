"""The TypeScript compiler's errors, plain and pretty, and `path:line` in any other text."""

import re
from itertools import pairwise, takewhile

from .failure import ERROR_NAME, NUMBER, Failure, Frame, is_underline, named_error

_TSC = re.compile(
    rf"\s*(?:.*: +)?(?P<path>\S.*?)(?:\((?P<line>{NUMBER}),(?P<column>{NUMBER})\):|:({NUMBER}):({NUMBER}) -)"
    r" error (?P<code>TS\d+): ?(?P<message>.*)"
)
_TSC_WITHOUT_PLACE = re.compile(r"\s*error (TS\d+): (.*)")

_PATH = r"(?<![\w./\\@+-])(?P<path>(?:[A-Za-z]:)?[\w./\\@+-]*(?:\.[A-Za-z]\w{0,7}|Makefile|Dockerfile))`?"
_PLACES = [
    re.compile(
        rf"at (?:\S+/)?(?P<package>(?:[a-z_]\w*\.)*)[\w$.<>]+\((?P<path>\w+\.\w+):(?P<line>{NUMBER})\)"
    ),
    re.compile(
        rf"{_PATH}(?::\[?|\(|,? (?:at |on )?line )(?P<line>{NUMBER})(?:[:,](?P<column>{NUMBER}))?[\])]?"
    ),
    re.compile(rf"line (?P<line>{NUMBER}) (?:of|in) `?{_PATH}"),
]
_HEADINGS = {
    re.compile(r"(?:^|: )(?:fatal )?(?P<name>error|panic)(?:\[(?P<code>\w+)\])?: (?P<message>.*)"): "",
    re.compile(r": (?P<message>No module named .*)"): "ModuleNotFoundError",
    re.compile(r"(?<![\w.-])(?P<message>[\w.-]+: (?:command )?not found)$"): "error",
    re.compile(r"(?P<message>Cannot find (?:module|package) ['\"].*)"): "Error",
    re.compile(
        r"(?<![\w$.])(?P<message>Cannot read propert(?:y|ies) .*|[\w$.]+ is not a function)"
    ): "TypeError",
}
_ADDRESS = re.compile(r"^(?:\w:)?//|\.(?:com|org|net|io|dev|app|local|internal)$")
_HARMLESS = re.compile(r"(?:^|: )(?:\w*[Ww]arning|note|help)(?:\[\w+\])?:")


def tsc_failures(lines: list[str]) -> list[Failure]:
    failures: list[Failure] = []
    for position, text in enumerate(lines):
        if "error TS" not in text:
            continue
        if match := _TSC.match(text):
            line, column = int(match["line"] or match[4]), int(match["column"] or match[5])
            below = lines[position + 1 : position + 9]
            reasons = [reason.strip() for reason in takewhile(lambda one: one.startswith("  "), below)]
            reasons = [reason for reason in reasons if "error TS" not in reason]
            frame = Frame(match["path"], line, column)
            for source, underline in pairwise(below):
                if source.lstrip().startswith(f"{line} ") and is_underline(underline) and not frame.quote:
                    frame.quote = source.lstrip().removeprefix(str(line)).strip()
            message = "\n".join([match["message"], *reasons[-1:]])
            failures.append(Failure(match["code"], message, [frame], position))
        elif match := _TSC_WITHOUT_PLACE.match(text):
            failures.append(Failure(match[1], match[2], position=position))
    return failures


def plain_failures(lines: list[str]) -> list[Failure]:
    """A place with a message of its own is an error. One without is a frame of the error above it."""
    failures: list[Failure] = []
    in_warning = False
    for position, text in enumerate(lines):
        place = next(filter(None, (pattern.search(text) for pattern in _PLACES)), None)
        heading = _heading(text)
        if place and _ADDRESS.search(place["path"]):
            place = None
        if place and not heading and (name := re.search(rf"\b{ERROR_NAME}\b", text[: place.start()])):
            heading = name[0], ""
        rest = text[place.end() :] if place else ""
        if place and not heading and (told := re.match(r"(?::| -)? (?!\+0x|~?\[)(.+)|:$", rest)):
            # A Rust panic has its message on the next line.
            heading = "error", told[1] or "".join(lines[position + 1 : position + 2]).strip()
        if heading or _HARMLESS.search(text):
            in_warning = bool(_HARMLESS.search(text))
        if in_warning:
            continue
        if heading or (place and not failures):
            failures.append(Failure(*(heading or ("error", text.strip())), position=position))
        if place:
            parts = place.groupdict()
            path = (parts.get("package") or "").replace(".", "/") + parts["path"]
            failures[-1].frames.append(Frame(path, int(parts["line"]), int(parts.get("column") or 0) or None))
    # Beside errors with places, one without is a closing remark such as "could not compile".
    return [failure for failure in failures if failure.frames] or failures


def _heading(text: str) -> tuple[str, str] | None:
    if named := named_error(text):
        return named
    for pattern, name in _HEADINGS.items():
        if match := pattern.search(text):
            parts = match.groupdict()
            return parts.get("code") or parts.get("name") or name, parts["message"]
    return None
