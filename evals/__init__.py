"""Measurements of Handrail. They run from the repository root and are not installed with it."""
