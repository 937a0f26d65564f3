"""The template line behind a Django traceback, which has frames only for Python."""

import re

from .failure import Failure, Frame
from .places import Place, ProjectSources
from .scene import Cause, closest, code

_SUBJECT = re.compile(
    r"(?:Reverse for|Invalid block tag on line \d+:|Invalid filter:) '([\w.:-]+)'|'(\w+)' is not a registered"
    r"|TemplateDoesNotExist: (\S+)"
)
_UNKNOWN_URL = re.compile(r"Reverse for '([\w.:-]+)' not found")
_URL_NAME = re.compile(r"""\bname\s*=\s*['"]([\w.:-]+)['"]""")


def template_place(failure: Failure, project: ProjectSources) -> list[Place]:
    """The only line of any template with a tag that holds the error's subject."""
    subject = _SUBJECT.search(failure.headline)
    if subject is None or not any(
        re.search(r"django.template.base\.py$", one.path) for one in failure.frames
    ):
        return []
    name = next(filter(None, subject.groups()))
    tag = re.compile(rf"\{{[%{{][^}}]*(?<![\w-]){re.escape(name)}(?![\w-])")
    note = f"not from the trace: this is the only line of a template with {code(name)} in a tag"
    templates = filter(None, (project.open(path) for path in project.paths if "templates/" in path))
    places = [
        Place(source, number, Frame(source.path, number), note=note)
        for source in templates
        for number, line in enumerate(source.lines, 1)
        if name in line and tag.search(line)
    ]
    return places if len(places) == 1 else []


def unknown_url(failure: Failure, project: ProjectSources) -> Cause | None:
    if not (found := _UNKNOWN_URL.search(failure.headline)):
        return None
    name = found[1]
    files = filter(
        None, (project.open(path) for path in project.paths if re.search(r"urls(/\w+)?\.py$", path))
    )
    names = {
        named: (source.path, number)
        for source in files
        for number, line in enumerate(source.lines, 1)
        for named in _URL_NAME.findall(line)
    }
    if name in names:
        detail = f"{names[name][0]} has a pattern of this name, so it needs its namespace, or is not included"
        return Cause(name, detail, lines=[names[name]])
    if close := closest(name, names):
        return Cause(name, f"no URL pattern has this name; the closest is `{close}`", lines=[names[close]])
    return Cause(name, "no URL pattern has this name", lines=list(names.values())[:1])
