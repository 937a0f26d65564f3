"""The workflow, and the Python API that runs it."""
