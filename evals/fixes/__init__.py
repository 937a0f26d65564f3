"""Measuring edits: fixes and small changes, judged by tests that Handrail never saw."""
