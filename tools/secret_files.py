"""Moved to `core.secret_files`."""

from ..core.secret_files import is_secret

__all__ = ["is_secret"]
