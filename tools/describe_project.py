"""A project at a glance."""

import re

from ..core.evidence import Evidence, ToolResult, file_evidence, tool_result
from ..core.findings import describe_findings
from ..core.text import clip
from .project.files import ProjectFiles
from .project.layout import Project
from .project.overview import main_packages, overview
from .project.places import line_holding
from .tool import ToolContext

_README = re.compile(r"readme(\.(md|markdown|rst|txt))?", re.IGNORECASE)
# Headings, badges, markup and link targets come before the first sentence.
_NOT_PROSE = re.compile(r"\s*([#<|>:=*-]|\[?!\[|\.\. |```|\[[^\]]*\]:|\[[^\]]*\]\([^)]*\)\W*$)|    ")
_OPENING_CHARS = 500


def describe_project(context: ToolContext) -> ToolResult:
    """Describe the whole project: languages, layout, entry points, scripts, dependencies and tests."""
    project = Project(context.workspace, context.stop)
    findings = overview(project) + project.files.broken
    output = describe_findings(findings)
    evidence = _readme_opening(project.files)
    for package in main_packages(project):
        text = project.files.read(package.manifest, required=False)
        if package.description and (line := line_holding(text, package.description[:40])):
            evidence.append(file_evidence(package.manifest, line, clip(text.split("\n")[line - 1], 300)))
    return tool_result(output, evidence=evidence, findings=findings)


def _readme_opening(files: ProjectFiles) -> list[Evidence]:
    for path in filter(_README.fullmatch, files.paths):
        text = files.read(path, required=False)
        for paragraph in re.finditer(r"(?:^(?!#).*\S.*\n?)+", text, re.MULTILINE):
            if len(paragraph[0].split()) >= 4 and not _NOT_PROSE.match(paragraph[0]):
                line = text.count("\n", 0, paragraph.start()) + 1
                return [file_evidence(path, line, clip(paragraph[0].rstrip(), _OPENING_CHARS))]
    return []
