"""The cause when a command fails for a program that is not there: exit code 127 alone says little."""

import re

from ...core.evidence import Finding, finding
from ..dependencies.fixes import install
from ..project.layout import Project
from ..tool import ToolContext
from .process import Run

MAX_PROGRAMS = 3
_NAME = r"(?P<name>[\w./@+-]{1,200})"
_SHELL = r"(?:(?:\S*[/-])?(?:ba|da|a|k)?sh|\S+(?=: (?:line )?\d+: ))(?:: (?:line )?\d+)?"
# As dash, bash, zsh, make, env and Python say it.
_NOT_FOUND = [
    re.compile(rf"^(?:{pattern})$", re.MULTILINE)
    for pattern in (
        rf"{_SHELL}: {_NAME}: (?:command )?not found",
        rf"zsh:(?:\d+:)? command not found: {_NAME}",
        rf"(?:g?make(?:\[\d+\])?|\S*env): \W?{_NAME}\W?: (?:No such file or directory|Command not found)",
        rf"\S*python[\d.]*: No module named {_NAME}",
    )
]
# The package that brings a program of another name.
_PACKAGES = {
    "tsc": "typescript",
    "ng": "@angular/cli",
    "nest": "@nestjs/cli",
    "playwright": "@playwright/test",
    "babel": "@babel/cli",
    "vue-cli-service": "@vue/cli-service",
    "django-admin": "django",
}


def missing_programs(run: Run, context: ToolContext) -> list[Finding]:
    said = {match["name"]: match.group() for pattern in _NOT_FOUND for match in pattern.finditer(run.output)}
    if not said:
        return []
    project = Project(context.workspace, context.stop) if context.workspace.is_project else None
    return [_explain(name, said[name], project, context.sandboxed) for name in list(said)[:MAX_PROGRAMS]]


def _explain(name: str, line: str, project: Project | None, sandboxed: bool) -> Finding:
    program = name.rpartition("/")[2]
    for package in project.packages if project else []:
        for declared in package.declarations:
            if package.key(declared.name) in (package.key(program), _PACKAGES.get(program)):
                detail = f"`{line}`. The project declares {declared.name}, but the command did not find it."
                if package.ecosystem in ("npm", "python"):
                    detail += f" To install it, run {install(package, declared)}."
                return finding("missing_program", program, detail, declared.path, declared.line)
    where = " or what the sandbox shows" if sandboxed else ""
    detail = f"`{line}`. It is not installed, or lies outside the command's search path{where}."
    return finding("missing_program", program, detail)
