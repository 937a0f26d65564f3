"""Running one file tool as the toolbox does."""

import pytest

from handrail.core.settings import Settings
from handrail.tools.tool import ToolContext
from handrail.tools.workspace import Workspace


def context_for(root, **settings):
    return ToolContext(Workspace(root), Settings(**settings))


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("this system cannot make links")
