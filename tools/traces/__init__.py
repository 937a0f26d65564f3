"""Parsers for traces, compiler and test output."""
