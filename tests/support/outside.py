"""A toolbox with outside tools, and a small MCP server that misbehaves on request."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

from handrail.core.events import Notice
from handrail.core.settings import load_settings
from handrail.tools.tool import ToolContext
from handrail.tools.toolbox import open_toolbox
from handrail.tools.workspace import Workspace

SMALL_SERVER = {"command": sys.executable, "args": [str(Path(__file__).with_name("small_mcp_server.py"))]}


@contextmanager
def opened(root, **settings):
    """Gives the toolbox and the list that its notices go to."""
    notices = []

    def emit(event):
        if isinstance(event, Notice):
            notices.append(event.text)

    with open_toolbox(ToolContext(Workspace(root), load_settings(**settings), emit)) as toolbox:
        yield toolbox, notices


def call(tool, **args):
    return {"tool": tool, "args": args, "reason": ""}


def configure(path, **servers):
    path.write_text(json.dumps({"mcpServers": servers}))
