"""Manifests, layout and a project's own commands."""
