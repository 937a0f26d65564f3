"""The search index and its parsers."""
