"""Running a skill's steps with no model."""

from typing import TypedDict

from ..core.approvals import Approver
from ..core.evidence import Finding, FinishedCall
from ..core.findings import describe_findings, findings_of
from ..core.report import ReportedCall
from ..tools.toolbox import Toolbox
from .skill import Skill
from .steps import fill_input


class SkillReport(TypedDict):
    """What `skills run --json` prints."""

    skill: str
    tool_calls: list[ReportedCall]
    findings: list[Finding]


def run_skill(skill: Skill, text: str, toolbox: Toolbox, approve: Approver) -> list[FinishedCall]:
    return toolbox.run_all([fill_input(step["call"], text) for step in skill.steps], approve)


def skill_report(skill: Skill, finished: list[FinishedCall]) -> SkillReport:
    calls: list[ReportedCall] = [
        {**one["call"], "ok": one["result"]["ok"], "output": one["result"]["output"]} for one in finished
    ]
    return {"skill": skill.name, "tool_calls": calls, "findings": findings_of(finished)}


def describe_run(finished: list[FinishedCall]) -> tuple[str, str]:
    """The findings as Markdown, and the plain output of the calls that gave none and led to no other."""
    results = [one["result"] for one in finished]
    plain = [
        result["output"].strip() for result in results if not (result["findings"] or result["follow_ups"])
    ]
    return describe_findings(findings_of(finished)), "\n\n".join(filter(None, plain))
