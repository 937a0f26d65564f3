"""Having the project's own Python load injected/sitecustomize.py."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from .runners import Command

INJECTED = Path(__file__).with_name("injected")


def injected(command: Command, environment: Mapping[str, str]) -> Command:
    """Also where the command sets PYTHONPATH itself."""
    own = f"{shlex.quote(str(INJECTED))}{os.pathsep}"
    line = re.sub(r"(?<![^\s;&(])PYTHONPATH=", lambda found: found[0] + own, command.line)
    search_path = os.pathsep.join(filter(None, [str(INJECTED), environment.get("PYTHONPATH")]))
    return Command(line, {**command.variables, "PYTHONPATH": search_path})
