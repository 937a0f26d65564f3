import pytest

from handrail.edits import checking
from handrail.tools.commands.sandbox import NoSandbox
from support.editing import use_this_python


@pytest.fixture(autouse=True)
def runners(tmp_path_factory, monkeypatch):
    use_this_python(tmp_path_factory.mktemp("programs"), monkeypatch)
    monkeypatch.setattr(checking, "MAX_REPEATS", 1)


@pytest.fixture
def no_sandbox(monkeypatch):
    def refuse(root):
        raise NoSandbox("There is no sandbox: bubblewrap (bwrap) is not installed. It needs Linux.")

    monkeypatch.setattr(checking, "find_sandbox", refuse)
