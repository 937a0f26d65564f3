"""`evals` is not installed, and putting the repository on the path would expose `core` and `cli` too."""

import importlib.util
import sys
from pathlib import Path

spec = importlib.util.spec_from_file_location("evals", Path(__file__).parents[2] / "evals" / "__init__.py")
sys.modules["evals"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["evals"])
