"""Handrail answers questions about a code project with a small local model."""
