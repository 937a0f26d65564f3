"""docs/cli.md is made from `--help`. To write it again: `python tests/cli/test_reference.py`."""

from pathlib import Path

import click

from handrail.cli.main import handrail

PAGE = Path(__file__).parents[2] / "docs" / "cli.md"
INTRODUCTION = """\
# Command reference

This page is made from `--help` by `python tests/cli/test_reference.py`.
[Chat and ask](chat.md) has the exit codes and the rules for pipes, and [Settings](settings.md) the variables.
"""


def sections(command, name, parent=None):
    context = click.Context(command, parent, name, **command.context_settings | {"terminal_width": 100})
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from sections(command.get_command(context, child), child, context)


def reference():
    return "\n".join([INTRODUCTION, *sections(handrail, "handrail")])


def test_the_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run: python tests/cli/test_reference.py"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
