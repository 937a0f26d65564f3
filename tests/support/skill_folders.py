"""Writing skills, and running the commands that manage them."""

import json

from click.testing import CliRunner

from handrail.cli.main import handrail


def skill_text(name, description="Does one thing.", body="Do it."):
    return f"---\nname: {name}\ndescription: {description}\n---\n\n{body}\n"


def write_skill(place, name, description="Does one thing.", body="Do it.", workflow=None, files=None):
    written = {"SKILL.md": skill_text(name, description, body), **(files or {})}
    if workflow is not None:
        written["workflow.toml"] = workflow
    for path, content in written.items():
        target = place / name / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content if isinstance(content, bytes) else content.encode())
    return place / name


def invoke(*arguments, given=""):
    return CliRunner().invoke(handrail, [str(argument) for argument in arguments], input=given)


def invoke_json(*arguments, given=""):
    return json.loads(invoke(*arguments, "--json", given=given).stdout)
