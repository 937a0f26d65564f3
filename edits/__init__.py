"""Changing files: locate, splice, stage, check, apply and undo."""
