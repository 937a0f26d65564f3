"""`handrail chat`: the interactive chat."""

from pathlib import Path
from typing import Any

import click

from .ask import ask
from .options import continue_option, setting_options, workspace_option


@click.command(context_settings={"allow_extra_args": True})
@workspace_option
@continue_option
@setting_options()
@click.pass_context
def chat(context: click.Context, workspace: Path | None, latest: bool, **flags: Any) -> None:
    """Chat about the project (the default command).

    Type /help in the chat for its commands. Piped input is answered as one message.
    """
    if context.args:
        context.fail(
            f'Unexpected {context.args[0]!r}. Options follow the command, as in: handrail ask -C DIR "…"'
        )
    from .piped import is_piped
    from .progress import Display
    from .starting import open_agent

    if is_piped():
        context.invoke(ask, text=("-",), workspace=workspace, latest=latest, **flags)
        return
    display = Display(prints_findings=True)
    with display.showing("Starting"):
        from .conversation import Conversation

        agent = context.with_resource(open_agent(workspace, display.emit, latest, flags))
    Conversation(agent, display).run()
