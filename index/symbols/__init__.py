"""Definitions and their uses, found by one tree-sitter query file a language."""
