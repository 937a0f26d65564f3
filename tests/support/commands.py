"""Running tools as the command line does, with no model."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest

from handrail.core.events import ignore
from handrail.core.settings import load_settings
from handrail.tools.tool import ToolContext
from handrail.tools.toolbox import Toolbox
from handrail.tools.workspace import Workspace

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")

PYTHON = shlex.quote(sys.executable)


def toolbox_for(root, emit=ignore, **settings):
    return Toolbox(ToolContext(Workspace(root), load_settings(**settings), emit))


def command(text):
    return {"tool": "run_command", "args": {"command": text}, "reason": ""}


def output_of(root, *arguments):
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    run = subprocess.run(
        arguments, cwd=root, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    assert run.returncode != 0
    return run.stdout.decode()


def diagnose(root, text):
    result = toolbox_for(root).run({"tool": "diagnose_error", "args": {"text": text}, "reason": ""})
    assert result["ok"], result["output"]
    return result


def of_kind(result, kind):
    return [found for found in result["findings"] if found["kind"] == kind]


def frames(result):
    return [(found["path"], found["line"]) for found in of_kind(result, "frame")]
