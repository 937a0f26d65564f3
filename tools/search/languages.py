"""The languages that are parsed, by file ending."""

from functools import cache
from importlib import import_module
from typing import cast

from tree_sitter import Language, Parser, Tree

# Beyond this a file is generated, and its tree would take hundreds of megabytes.
MAX_PARSED_CHARS = 1_000_000

LANGUAGES = {
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
}
_BY_ENDING = {ending: language for language, endings in LANGUAGES.items() for ending in endings.split()}


def file_ending(path: str) -> str:
    """`src/App.TSX` gives tsx, and `Makefile` gives nothing."""
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""


def language_of(path: str) -> str | None:
    return _BY_ENDING.get(file_ending(path))


@cache
def grammar(language: str) -> Language:
    is_typescript = language in ("typescript", "tsx")
    module = import_module(f"tree_sitter_{'typescript' if is_typescript else language}")
    capsule = cast(object, getattr(module, f"language_{language}" if is_typescript else "language")())
    return Language(capsule)


def parse(path: str, text: str) -> Tree | None:
    """The syntax tree of the text as UTF-8, or None for another language or a giant file."""
    language = language_of(path)
    if language is None or len(text) > MAX_PARSED_CHARS:
        return None
    return Parser(grammar(language)).parse(text.encode(errors="replace"))
