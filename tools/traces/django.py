"""Django's debug page, as a browser copies it or in its copy-and-paste view."""

import re

from .failure import NUMBER, Failure, Frame

_TITLE = re.compile(r"\s*(?:.* )?(\w+) at /\S*$")
_TYPE = re.compile(r"\s*Exception Type:\s*(\w+)")
_VALUE = re.compile(r"\s*Exception Value:\s*(.*)")
_LOCATION = re.compile(rf"\s*Exception Location:\s*(.+?)(?:, | in \S+, )line ({NUMBER})")
_TEMPLATE = re.compile(rf"\s*In template (.+), error at line ({NUMBER})")
_FRAME = re.compile(rf'\s*(?:File ")?(\S.*?)"?, line ({NUMBER}), in (\S+)$')
_CHAIN = re.compile(r"\s*(?:The above exception|During handling of the above exception) \((.*)\)(,| was)")


def django_failures(lines: list[str]) -> list[Failure]:
    if not any(_TYPE.match(line) or _TEMPLATE.match(line) or "Request Method:" in line for line in lines):
        return []
    filled = [line for line in lines if line.strip()]
    failure = Failure("", "")
    template: list[Frame] = []
    location: list[Frame] = []
    for position, (line, below) in enumerate(zip(filled, [*filled[1:], ""], strict=True)):
        if (found := _TITLE.match(line)) and "Request Method:" in "".join(filled[position : position + 8]):
            failure.name, failure.message = found[1], below.strip()
        elif found := _TYPE.match(line):
            failure.name = found[1]
        elif found := _VALUE.match(line):
            failure.message = found[1] or ("" if _LOCATION.match(below) else below.strip())
        elif found := _LOCATION.match(line):
            location = [Frame(found[1], int(found[2]))]
        elif found := _TEMPLATE.match(line):
            template = [Frame(found[1], int(found[2]), quote=_listed(filled[position:][:30], found[2]))]
            failure.message = failure.message or below.strip()
        elif found := _FRAME.match(line):
            quote = (
                below.strip().removesuffix(" …") if below.startswith("  ") and not _FRAME.match(below) else ""
            )
            failure.frames.insert(0, Frame(found[1], int(found[2]), function=found[3], quote=quote))
        elif found := _CHAIN.match(line):
            failure.earlier = failure.earlier or Failure("Error", found[1], failure.frames)
            failure.frames, failure.wraps = [], found[2] != ","
    if not (failure.name or template):
        return []
    failure.name = failure.name or "Error"
    failure.frames = template + (failure.frames or location)
    # What a template's tag raised on the way says less than the template's line.
    failure.earlier = None if template else failure.earlier
    return [failure]


def _listed(lines: list[str], number: str) -> str:
    """The template's line, from the numbered listing below its name."""
    listed = (re.match(rf"\s*{number}(?:\t| : )(.*)", line) for line in lines)
    return next((found[1].strip() for found in listed if found), "")
