"""The imports of Python files and notebooks."""

import re
from collections.abc import Iterator
from functools import cache

from tree_sitter import Language, Node, Query, QueryCursor

from .setuptools_manifest import parse_python
from .source import Import, Need, Source, line_of, parse, text_of

_DOTTED_NAME = re.compile(r"[A-Za-z_][\w.:-]{1,120}")
_COMPUTED_NAME = re.compile(r"""["'](\w[\w.]*[._])\{""")
_LOADERS: dict[str, Need] = {
    "import_module": "required",
    "__import__": "required",
    "importorskip": "optional",
    "find_spec": "optional",
}
_CATCHES_IMPORT_ERROR = re.compile(r"\b(ImportError|ModuleNotFoundError|(Base)?Exception)\b|except\s*:")

_SUPPLIED_TO_NOTEBOOKS = frozenset({"IPython", "google.colab", "kaggle_secrets", "databricks.sdk.runtime"})
# Magics are comments by now.
_WRITTEN_MODULE = re.compile(r"^# %%(?:writefile|file) (?:.*[ /])?(\w+)\.py$", re.MULTILINE)
_INSTALLED = re.compile(r"# [%!]?(?:\S+ -m |uv )?(?:pip3?|conda|mamba) install (.*)")
_NAME = re.compile(r"""(?:(?<=^["'])|^)\w[\w.-]*""")
_RUN = re.compile(r"# (?:%(?:re)?load_ext +|!|%{1,2})(\w[\w-]*)")


@cache
def _query(language: Language) -> Query:
    return Query(language, "[(import_statement) (import_from_statement)] @import (string) @string")


def read_python(path: str, text: str) -> Source:
    source = Source(path, text)
    tree = parse("a.py", text)
    if tree is None:
        return source
    captured = QueryCursor(_query(tree.language)).captures(tree.root_node)
    for node in captured.get("import", []):
        need = _need(node)
        source.imports += [Import(module, line_of(node), need) for module in _modules(node)]
    for node in captured.get("string", []):
        name = text_of(node)[1:-1]
        if _DOTTED_NAME.fullmatch(name):
            source.names.add(name)
            if need := _need_of_loader(node):
                source.imports.append(Import(name, line_of(node), need))
        elif (computed := _COMPUTED_NAME.match(name)) and _need_of_loader(node):
            source.beginnings.add(computed[1])
    source.imports.sort(key=lambda one: one.line)
    if re.search(r"^# /// script$", text, re.MULTILINE):  # It declares its own dependencies.
        source.imports = [Import(one.module, one.line, "optional") for one in source.imports]
    if tree.root_node.has_error:
        # The grammar has gaps, and this interpreter may be older than the code. Both must object.
        try:
            parse_python(text)
        except SyntaxError as error:
            source.error_line = error.lineno or 1
    return source


def read_notebook(path: str, text: str) -> Source:
    """A half-written cell is no fault, and what the notebook installs or writes for itself is not missing."""
    source = read_python(path, text)
    source.error_line = None
    supplied = _SUPPLIED_TO_NOTEBOOKS | {*_WRITTEN_MODULE.findall(text)}
    source.imports = [
        one for one in source.imports if not any(f"{one.module}.".startswith(f"{name}.") for name in supplied)
    ]
    source.installs = {
        name[0] for line in _INSTALLED.findall(text) for word in line.split() if (name := _NAME.search(word))
    }
    source.commands = {"ipython", *_RUN.findall(text)}
    return source


def _modules(statement: Node) -> Iterator[str]:
    def dotted(node: Node | None) -> str:
        return re.sub(r"[\s\\]", "", text_of(node))

    origin = dotted(statement.child_by_field_name("module_name"))
    names = statement.children_by_field_name("name")
    for name in names:
        joiner = "." if origin.strip(".") else ""
        yield origin + joiner + dotted(name.child_by_field_name("name") or name)
    if origin and not names:
        yield origin


def _need_of_loader(string: Node) -> Need | None:
    arguments = string.parent
    if not arguments or arguments.type != "argument_list" or arguments.named_child(0) != string:
        return None
    need = _LOADERS.get(text_of(arguments.prev_sibling).rpartition(".")[2])
    return _need(string) if need == "required" else need


def _need(node: Node) -> Need:
    need: Need = "required"
    is_conditional = False
    while parent := node.parent:
        is_conditional |= parent.type == "if_statement"
        if parent.type == "function_definition":
            # Imported only when a function takes a certain branch: a feature that its user chooses.
            if is_conditional:
                return "optional"
            need = "lazy"
        elif parent.type == "try_statement" and node.type in ("block", "else_clause", "except_clause"):
            handlers = [child for child in parent.children if child.type == "except_clause"]
            if any(_CATCHES_IMPORT_ERROR.search(text_of(one).partition("\n")[0]) for one in handlers):
                return "optional"
        elif parent.type == "with_statement" and node.type == "block":
            opening = text_of(parent.named_child(0))
            if "suppress" in opening and _CATCHES_IMPORT_ERROR.search(opening):
                return "optional"
        elif parent.type == "if_statement" and node.type == "block":
            condition = text_of(parent.child_by_field_name("condition"))
            if re.fullmatch(r"(\w+\.)?TYPE_CHECKING|False|MYPY", condition):
                return "types"
        node = parent
    return need
