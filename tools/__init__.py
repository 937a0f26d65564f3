"""The tools, their registry and the workspace guard."""
