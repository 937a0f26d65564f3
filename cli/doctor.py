"""`handrail doctor`: what is wrong with the set-up, and what the server supports."""

from pathlib import Path
from typing import Any

import click

from .options import json_option, setting_options, workspace_option


@click.command()
@workspace_option
@json_option
@setting_options("base_url", "model", "window", "timeout", "database")
@click.pass_context
def doctor(context: click.Context, workspace: Path | None, as_json: bool, **flags: Any) -> None:
    """Check the set-up, and try the server and model.

    Nothing is downloaded. The exit code is 1 when there is a problem.
    """
    from dataclasses import asdict

    from .diagnosis import diagnose
    from .output import print_json, print_table
    from .progress import show_progress

    with show_progress() as emit:
        checks = list(diagnose(workspace or Path.cwd(), flags, emit))
    healthy = all(check.status != "problem" for check in checks)
    if as_json:
        print_json({"ok": healthy, "checks": [asdict(check) for check in checks]})
    else:
        print_table(("Check", "Status", "Detail"), [(one.name, one.status, one.detail) for one in checks])
    context.exit(0 if healthy else 1)
