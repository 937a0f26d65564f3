"""Declared, installed and imported packages."""
