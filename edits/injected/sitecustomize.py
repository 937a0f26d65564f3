"""Loaded by the project's own Python during a check.

The files of this folder must run on old versions of Python, and import nothing of Handrail's.
"""

import importlib.machinery
import importlib.util
import os
import sys

if "CHECK_COPY_FOLDER" in os.environ:
    import check_in_copy  # noqa: F401
if "CHECK_TRACED_TESTS" in os.environ:
    import check_tracing  # noqa: F401

sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
shadowed = importlib.machinery.PathFinder.find_spec("sitecustomize")
if shadowed:
    shadowed.loader.exec_module(importlib.util.module_from_spec(shadowed))
