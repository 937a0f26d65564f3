"""Any other output: places and messages, on one line or on two, in either order."""

import re
from itertools import takewhile

from .failure import ERROR_NAME, Failure, Frame, Stage, add_cause, is_underline, named_error
from .mentions import Mention, add_importer, file_alone, mention_in

REACH = 6
"""How many lines may lie between a place and a message that is worded as an error. For others it is two."""

_LINT_RULE = r"[A-Z]{1,4}\d{3,4}"
_HEADINGS = {
    re.compile(
        r"(?P<message>(?:Module not found: |(?:Failed to|Could not) resolve (?:import )?['\"]).*)"
    ): "error",
    re.compile(r"^\s*\[(?P<code>[A-Z]+_[A-Z_]+)\] (?:Error: )?(?P<message>.*)"): "",
    re.compile(r"(?:^\s*|: )(?:\w+ )?(?P<name>error|panic)(?:\[(?P<code>\w+)\])?: +(?P<message>.*)"): "",
    re.compile(r"^\s*(?:[✘✖×x] \[ERROR\]|×) (?P<message>.*)"): "error",  # noqa: RUF001
    re.compile(rf"^(?P<code>{_LINT_RULE}) (?P<message>.*)"): "",
    re.compile(r": (?P<message>No module named .*)"): "ModuleNotFoundError",
    re.compile(r"(?<![\w.-])(?P<message>[\w.-]+: (?:command )?not found)$"): "error",
    re.compile(r"(?P<message>Cannot find (?:module|package) ['\"].*)"): "Error",
    re.compile(
        r"(?<![\w$.])(?P<message>Cannot read propert(?:y|ies) .*|[\w$.]+ is not a function)"
    ): "TypeError",
}
_HARMLESS = re.compile(
    r"(?:^\s*|: | - )(?:\w*[Ww]arning|note|help|information)(?:\[\w+\])?:|^\W*(?:WARN(?:ING)?|INFO|DEBUG)\b"
)
_MESSAGE_AFTER = re.compile(r"(?::in .+?['`]:|:| -)? (?!\+0x|~?\[|\]$)(?:error: )?(.+)")
_OUTER_FRAME = re.compile(r"\s*(?:at |from |#\d+ |@ )")
_POINTS_BACK = re.compile(r"\s*(?:-->|╭─|┌─|[Ff]ile: )")
_LEADS = re.compile(r"ERROR(?:\[\w+\])? in |.*\bpanicked at ")
_NOT_PROSE = re.compile(r"\s*(?:>?\s*\d*\s*[|│╵]|\d+: |Plugin: |```|[\W\d]*$)")
_DETAIL = re.compile(r"\s+(?:symbol|required|found|left|right): +\S")
_CAUSED_BY = re.compile(r"\s*Caused by:\s*(.*)")
_NUMBERED = re.compile(r"\s+(?:\d+: )?(\S.*)")


def plain_failures(lines: list[str]) -> list[Failure]:
    """A place with no message on its line takes the nearest one, or is a frame of the error above it."""
    reader = _Reader(lines)
    for position in range(len(lines)):
        reader.read(position)
    for failure in reader.failures:
        add_importer(failure)
    # Beside errors with places, one without is a closing remark such as "could not compile".
    placed = [one for one in reader.failures if one.frames or (one.earlier and one.earlier.frames)]
    return placed or reader.failures


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.mentions = [mention_in(line) for line in lines]
        self.failures: list[Failure] = []
        self.latest: Failure | None = None
        """The last error or cause, to which frames are added."""
        self.taken: set[int] = set()
        """The lines that are already some place's message."""
        self.in_warning = False

    def read(self, position: int) -> None:
        if position in self.taken:
            return
        text, mention = self.lines[position], self.mentions[position]
        if _HARMLESS.search(text):
            self.in_warning = True
        elif self.failures and (caused := _CAUSED_BY.match(text)):
            self._read_cause(position, caused[1])
        elif mention and (told := _told_beside(text, mention)):
            self._add(told, position, mention.frame)
        elif mention:
            self._read_bare_place(position, mention.frame)
        elif (path := file_alone(text)) and (_LEADS.match(text) or self._weight(position + 1) > 1):
            self._read_bare_place(position, Frame(path, None))
        elif heading := _heading(text):
            self._add(heading, position)

    def _read_bare_place(self, position: int, frame: Frame) -> None:
        text, latest = self.lines[position], self.latest
        is_outer = bool(_OUTER_FRAME.match(text)) or text.startswith("\t")
        points_back = bool(_POINTS_BACK.match(text))
        if self.in_warning and (is_outer or (points_back and not self._weight(position - 1))):
            return
        known = latest.frames[-1:] if latest else []
        if any(one.line == frame.line and frame.path.endswith(one.path) for one in known):
            return
        if latest and is_outer and (latest.frames or position - latest.position <= REACH):
            latest.frames.append(frame)
            return
        above = None if _LEADS.match(text) else self._nearest(position, -1)
        below = None if is_outer or points_back else self._nearest(position, 1)
        told = max(
            (one for one in (above, below) if one is not None),
            key=lambda one: (self._weight(one), abs(one - position) == 1),
            default=position,
        )
        self.taken.add(told)
        if latest and told in (latest.position, position):
            latest.frames.append(frame)
        else:
            self._add(_heading(self.lines[told]) or ("error", self.lines[told].strip()), told, frame)

    def _read_cause(self, position: int, text: str) -> None:
        """The cause stands on the same line, or the causes are listed below with the root last."""
        told = position
        while not text and (listed := _NUMBERED.match("".join(self.lines[told + 1 : told + 2]))):
            told += 1
            self.taken.add(told)
            if not _NUMBERED.match("".join(self.lines[told + 1 : told + 2])):
                text = listed[1]
        if text:
            self.latest = Failure(*(_heading(text) or ("error", text)), position=told)
            self.latest.frames = [one.frame for one in self.mentions[told : told + 1] if one]
            add_cause(self.failures[-1], self.latest)

    def _add(self, told: tuple[str, str], position: int, frame: Frame | None = None) -> None:
        name, message = told
        below = takewhile(lambda line: line.startswith(" "), self.lines[position + 1 : position + 5])
        message = "\n".join([message, *(" ".join(line.split()) for line in below if _DETAIL.match(line))])
        stage: Stage = "build" if re.fullmatch(r"error|[A-Z][A-Z\d_]+", name) else "run"
        # Rust's codes look like a linter's rules, but do not start their line.
        stage = "check" if re.match(rf"{_LINT_RULE} ", self.lines[position]) else stage
        self.latest = Failure(name, message, [frame] if frame else [], position, stage=stage)
        self.failures.append(self.latest)
        self.in_warning = False

    def _nearest(self, position: int, step: int) -> int | None:
        """The first line that way that may be a message, unless another place comes before it."""
        for distance in range(1, REACH + 1):
            other = position + distance * step
            if not 0 <= other < len(self.lines) or other in self.taken or self.mentions[other]:
                return None
            if self._weight(other) > (distance > 2):
                return other
        return None

    def _weight(self, position: int) -> int:
        """0 for a line that is no message, 1 for any text, and 2 for one that is worded as an error."""
        text = "".join(self.lines[position : position + 1])
        if _NOT_PROSE.match(text) or is_underline(text) or _HARMLESS.search(text):
            return 0
        # An unknown line that asks something is the user's own.
        return 2 if _heading(text) else int(not text.endswith("?"))


def _told_beside(text: str, mention: Mention) -> tuple[str, str] | None:
    if _OUTER_FRAME.match(text):
        return None
    if heading := _heading(text):
        return heading
    if name := re.search(rf"(?<![\w/\\]){ERROR_NAME}(?= )", mention.before):
        return name[0], ""
    told = _MESSAGE_AFTER.match(mention.after)
    return told and ("error", told[1])


def _heading(text: str) -> tuple[str, str] | None:
    if (named := named_error(text)) and "Module not found" not in text:
        return named
    for pattern, name in _HEADINGS.items():
        if match := pattern.search(text):
            parts = match.groupdict()
            return parts.get("code") or parts.get("name") or name, parts["message"]
    return None
