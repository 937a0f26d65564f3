"""`handrail skills`: listing, running, making and checking skills."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .options import json_option, setting_options, workspace_option
from .skills_install import add, remove, update
from .tools import open_tools

if TYPE_CHECKING:
    from ..skills.skill import Problem

LISTED_DESCRIPTION_CHARS = 200


@click.group(invoke_without_command=True, commands=[add, update, remove])
@click.pass_context
def skills(context: click.Context) -> None:
    """List, run, make, install and check skills."""
    if context.invoked_subcommand is None:
        context.invoke(list_skills)


@skills.command("list")
@workspace_option
@json_option
def list_skills(workspace: Path | None, as_json: bool) -> None:
    """List the skills that this project can use."""
    from ..core.text import clip
    from ..skills.catalog import load_skills
    from ..skills.installed import read_pin
    from ..tools.workspace import Workspace
    from .output import print_json, print_note, print_table

    catalog = load_skills(Workspace(workspace or "."))
    listed: list[dict[str, Any]] = []
    rows: list[tuple[str, str, str]] = []
    for name, skill in sorted(catalog.skills.items()):
        origin = skill.folder.origin
        pin = read_pin(skill.folder.path) if origin == "user" else None
        listed.append(
            {
                "name": name,
                "description": skill.description,
                "origin": origin,
                "path": str(skill.folder.path),
                "steps": [step["call"] for step in skill.steps],
                "source": pin and {"url": pin.url, "ref": pin.ref, "commit": pin.commit},
            }
        )
        source = f"git {pin.commit[:7]}" if pin else origin
        rows.append((name, source, clip(skill.description, LISTED_DESCRIPTION_CHARS)))
    if as_json:
        print_json(listed)
    else:
        print_table(("Skill", "From", "Does"), rows)
    for problem in catalog.problems:
        print_note(str(problem), "yellow")


@skills.command()
@click.argument("name")
@click.argument("text", nargs=-1)
@workspace_option
@json_option
@setting_options("commands", "command_timeout", "max_turn_calls", "max_file_chars")
def run(name: str, text: tuple[str, ...], workspace: Path | None, as_json: bool, **flags: Any) -> None:
    """Run a skill's steps with no model, and print its findings.

    With no TEXT, or with -, piped input is the text.

    \b
      handrail skills run analyze-project
      pytest 2>&1 | handrail skills run debug-error
    """
    from ..skills.catalog import load_skills
    from ..skills.running import describe_run, run_skill, skill_report
    from ..skills.steps import takes_input
    from ..tools.workspace import Workspace
    from .output import print_json, print_markdown, print_note, print_text
    from .piped import is_piped, read_standard_input
    from .questions import ask_approval

    skill = load_skills(Workspace(workspace or ".")).require(name)
    piped = text == ("-",) or (not text and is_piped() and takes_input(skill.steps))
    given = read_standard_input() if piped else " ".join(text)
    with open_tools(workspace, flags) as toolbox:
        finished = run_skill(skill, given, toolbox, ask_approval)
    if as_json:
        print_json(skill_report(skill, finished))
    elif finished:
        findings, outputs = describe_run(finished)
        for show, part in ((print_markdown, findings), (print_text, outputs)):
            if part:
                show(part)
    if not finished:
        print_note(f'{skill.name} has no steps. It guides the model: handrail ask "/{skill.name} …"')
    elif not any(one["result"]["ok"] or one["result"]["findings"] for one in finished):
        raise click.exceptions.Exit(1)


@skills.command()
@click.argument("name")
@click.option(
    "--project", is_flag=True, help="Put it in the project's .agents/skills, not in your own folder."
)
@workspace_option
@json_option
def new(name: str, project: bool, workspace: Path | None, as_json: bool) -> None:
    """Write a small working skill to start from."""
    from ..skills.template import write_template
    from ..tools.outside.skill_folders import user_skills_folder
    from ..tools.workspace import Workspace
    from .output import print_json, print_text

    place = Workspace(workspace or ".").root / ".agents" / "skills" if project else user_skills_folder()
    folder = write_template(place, name)
    if as_json:
        print_json({"name": folder.name, "path": str(folder)})
    else:
        print_text(
            f"Made {folder}\nEdit SKILL.md and workflow.toml there. Try it: handrail skills run {folder.name}"
        )


@skills.command()
@click.argument("targets", metavar="[NAME|PATH]...", nargs=-1)
@workspace_option
@json_option
def check(targets: tuple[str, ...], workspace: Path | None, as_json: bool) -> None:
    """Check skills, and give the file, line and fix of each fault. Default: all of them."""
    from ..skills.checking import check_skills
    from .output import print_json, print_text

    with open_tools(workspace, {}) as toolbox:
        count, problems = check_skills(targets, toolbox)
    faults = sum(problem.level != "note" for problem in problems)
    if as_json:
        print_json({"checked": count, "problems": [_problem_json(problem) for problem in problems]})
    else:
        print_text("\n".join([*map(str, problems), f"Skills checked: {count}. Faults: {faults or 'none'}."]))
    raise click.exceptions.Exit(1 if faults else 0)


def _problem_json(problem: "Problem") -> dict[str, Any]:
    return vars(problem) | {"path": str(problem.path)}
