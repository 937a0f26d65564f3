"""`handrail web`: the local web page."""

from pathlib import Path
from typing import Any

import click

from .options import FLAGS, setting_options, workspace_option


@click.command()
@workspace_option
@click.option("--no-open", is_flag=True, help="Print the address without opening a browser.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: a free one.")
@setting_options(*(name for name in FLAGS if name != "session"))
def web(workspace: Path | None, no_open: bool, port: int, **flags: Any) -> None:
    """Chat, watch the graph and replay sessions in a browser.

    The page is served to this machine only. Its address, with the token that it needs, is the first line
    of stdout.
    """
    from ..core.extras import require_extra

    require_extra("web", "starlette")
    require_extra("web", "uvicorn")
    import threading
    import webbrowser

    from ..core.settings import load_settings
    from ..tools.workspace import Workspace
    from ..web.server import WebServer
    from .output import print_note, print_text

    with WebServer(Workspace(workspace or "."), load_settings(**flags), port) as server:
        print_text(server.url)
        print_note("Whoever has this address can use your sessions and approve commands. Ctrl-C stops it.")
        if not no_open:
            # Some browsers hold their caller until they close.
            threading.Thread(target=webbrowser.open, args=[server.opening_url], daemon=True).start()
        server.run()
