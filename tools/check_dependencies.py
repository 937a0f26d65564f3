"""Declared, imported and installed packages, compared."""

from ..core.evidence import Finding, ToolResult, finding, text_evidence, tool_result
from ..core.findings import describe_findings
from .dependencies.check import EcosystemCheck, summary
from .project.layout import Project
from .project.wording import code, listed
from .tool import ToolContext

_PROBLEMS = ("broken", "missing", "conflict", "not_installed", "stale_lock", "unused")
_ORDER = (*_PROBLEMS, "optional")


def check_dependencies(context: ToolContext) -> ToolResult:
    """Find missing, unused, not installed and conflicting npm and Python packages."""
    project = Project(context.workspace, context.stop)
    checks = [EcosystemCheck(project, "npm"), EcosystemCheck(project, "python")]
    findings = [found for check in checks for found in check.findings()] + project.files.broken
    findings.sort(key=lambda found: _ORDER.index(found["kind"]))
    if states := [state for check in checks for state in check.states]:
        problems = sum(found["kind"] in _PROBLEMS for found in findings)
        findings += summary(project, states, sum(len(check.sources) for check in checks), problems)
    findings += _not_checked(project)
    output = describe_findings(findings)
    evidence = [text_evidence("note", "The dependency check", output)]
    return tool_result(output, evidence=evidence, findings=findings)


def _not_checked(project: Project) -> list[Finding]:
    others = [code(one.manifest) for one in project.packages if one.ecosystem not in ("npm", "python")]
    if others:
        return [finding("not_checked", "", f"{listed(others, 3)}. Only npm and Python packages are checked.")]
    detail = (
        "there is no package.json, pyproject.toml, setup.py, Pipfile or requirements file to compare with"
    )
    return [] if project.packages else [finding("not_checked", "", detail)]
