"""A project at a glance."""

import re
from functools import partial

from ..core.evidence import Evidence, Finding, ToolResult, file_evidence, tool_result
from ..core.findings import describe_findings
from ..core.text import clip
from ..index.store import Index
from ..index.symbols.centrality import centrality
from ..index.symbols.resolving import Resolver
from .indexed import with_index
from .project.core_files import core_files, core_findings, description_evidence, from_the_top
from .project.files import ProjectFiles
from .project.layout import Project
from .project.overview import main_packages, overview
from .project.parts import part_findings
from .project.places import line_holding
from .tool import ToolContext

_README = re.compile(r"readme(\.(md|markdown|rst|txt))?", re.IGNORECASE)
# Headings, badges, markup and link targets come before the first sentence.
_NOT_PROSE = re.compile(r"\s*([#<|>:=*-]|\[?!\[|\.\. |```|\[[^\]]*\]:|\[[^\]]*\]\([^)]*\)\W*$)|    ")
_OPENING_CHARS = 500
_CORE_FILES = 6


def describe_project(context: ToolContext) -> ToolResult:
    """Describe the whole project: languages, layout, core files, entry points, dependencies and tests."""
    project = Project(context.workspace, context.stop)
    facts = overview(project)
    core, descriptions = with_index(context, partial(_core, context))
    identity = [one for one in facts if one["kind"] == "project"]
    # A newcomer wants the way in before the inventory.
    findings = [*identity, *core, *(one for one in facts if one not in identity), *project.files.broken]
    output = describe_findings(findings)
    evidence = _readme_opening(project.files)
    for package in main_packages(project):
        text = project.files.read(package.manifest, required=False)
        if package.description and (line := line_holding(text, package.description[:40])):
            evidence.append(file_evidence(package.manifest, line, clip(text.split("\n")[line - 1], 300)))
    return tool_result(output, evidence=evidence + descriptions, findings=findings)


def _core(context: ToolContext, index: Index) -> tuple[list[Finding], list[Evidence]]:
    ranks = centrality(Resolver(index), context.stop)
    files = from_the_top(index, ranks, core_files(index, ranks, ".", _CORE_FILES))
    findings = [*core_findings(files, ranks), *part_findings(index, ranks)]
    return findings, [one for file in files for one in description_evidence(index, file)]


def _readme_opening(files: ProjectFiles) -> list[Evidence]:
    for path in filter(_README.fullmatch, files.paths):
        text = files.read(path, required=False)
        for paragraph in re.finditer(r"(?:^(?!#).*\S.*\n?)+", text, re.MULTILINE):
            if len(paragraph[0].split()) >= 4 and not _NOT_PROSE.match(paragraph[0]):
                line = text.count("\n", 0, paragraph.start()) + 1
                return [file_evidence(path, line, clip(paragraph[0].rstrip(), _OPENING_CHARS))]
    return []
