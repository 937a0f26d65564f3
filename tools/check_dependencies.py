"""Declared, imported and installed packages, compared."""

from ..core.evidence import ToolResult, text_evidence, tool_result
from ..core.findings import describe_findings
from .dependencies.check import EcosystemCheck
from .dependencies.summary import summary
from .project.layout import Project
from .tool import ToolContext

_PROBLEMS = ("broken", "missing", "conflict", "not_installed", "stale_lock", "unused")
_ORDER = (*_PROBLEMS, "optional", "not_checked")


def check_dependencies(context: ToolContext) -> ToolResult:
    """Find missing, unused, not installed and conflicting npm and Python packages."""
    project = Project(context.workspace, context.stop)
    checks = [EcosystemCheck(project, "npm"), EcosystemCheck(project, "python")]
    findings = [found for check in checks for found in check.findings()] + project.files.broken
    findings.sort(key=lambda found: _ORDER.index(found["kind"]))
    states = [state for check in checks for state in check.states]
    problems = sum(found["kind"] in _PROBLEMS for found in findings)
    findings += summary(project, states, sum(len(check.sources) for check in checks), problems)
    output = describe_findings(findings)
    evidence = [text_evidence("note", "The dependency check", output)]
    return tool_result(output, evidence=evidence, findings=findings)
