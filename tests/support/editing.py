"""Small projects with a bug, and a model that is told what to write."""

import os
import shutil
import sys
from typing import get_args

import pytest

from evals.traces.planting import install_runners, work_folder
from handrail.core.edits import EditKind
from handrail.graph.agent import Agent
from support.commands import PYTHON
from support.scripted import ScriptedModel

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")

CHECK = f"{PYTHON} -m unittest"
BUGGY = 'def levy(amount):\n    """A fifth."""\n    # Rounded down.\n    return amount // 4\n'
MENDED = BUGGY.replace("// 4", "// 5")
HALF = "\n\ndef half(amount):\n    return amount // 2\n"
TESTS = """import unittest

from calc import half, levy


class Calc(unittest.TestCase):
    def test_levy(self):
        self.assertEqual(levy(100), 20)

    def test_half(self):
        self.assertEqual(half(8), 4)
"""
CALC = {"calc.py": BUGGY + HALF, "test_calc.py": TESTS}


def use_this_python(folder, monkeypatch):
    """The sandbox shows what is on PATH, and a project's `python` is this one, which has pytest."""
    (folder / "linked-python").symlink_to(sys.executable)
    (folder / "python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    (folder / "python").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_ADDOPTS", "--disable-plugin-autoload")


def with_runners(root, script, monkeypatch):
    """Makes it an npm project with that test script, and with Jest, Vitest and tsc installed."""
    install_runners()
    (root / "package.json").write_text(f'{{"scripts": {{"test": "{script}"}}}}')
    (root / "node_modules").symlink_to(work_folder() / "node_modules")
    monkeypatch.setenv("PATH", f"{work_folder() / 'node_modules/.bin'}{os.pathsep}{os.environ['PATH']}")
    return root


def reply(code, cause="It divides by the wrong number."):
    return f"{cause}\n\n```python\n{code}\n```"


def levy(expression):
    return reply(f"def levy(amount):\n    return {expression}")


RIGHT = levy("amount // 5")


def agreeing(request):
    """Takes a message for an order where it can."""
    names = request["schema"]["properties"]["pick"]["enum"]
    orders = [name for name in names if name in ("code", *get_args(EditKind))]
    return {"pick": (orders or names)[0]}


def writing(*replies, **others):
    return ScriptedModel(**{"edit": list(replies), "read": agreeing, **others})


def editor(root, model, **options):
    """Code would find most of these bugs by itself, so only its own tests let it try."""
    return Agent(root, chat_model=model, **{"commands": "always", "swap_seconds": 0, **options})


def fix(root, *replies, check=CHECK, text="", piped="", **options):
    with editor(root, writing(*replies), **options) as agent:
        return agent.fix(text, check=check, piped=piped)


def order(root, words, *replies, model=None, **options):
    with editor(root, model or writing(*replies), **options) as agent:
        return agent.ask(words)


def snapshot(root):
    return {
        str(path.relative_to(root)): path.is_file() and (path.read_bytes(), path.stat().st_mode)
        for path in root.rglob("*")
    }


class Deciding(list):
    """Keeps the offers, and gives the answers in turn."""

    def __init__(self, *answers):
        self.answers = [{"choice": one} if isinstance(one, str) else one for one in answers]

    def __call__(self, offer):
        self.append(offer)
        return self.answers[len(self) - 1]
