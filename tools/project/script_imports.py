"""The imports of JavaScript and TypeScript, also inside components, pages and style sheets."""

import re
from functools import cache
from html.parser import HTMLParser

from tree_sitter import Language, Node, Query, QueryCursor, Tree

from .files import ending_of
from .source import Import, Need, Source, line_of, parse, text_of
from .syntax_errors import error_line

_SPECIFIER = re.compile(r"[\w@#$~./!-][^\s{}]{0,300}")
_COMPUTED_NAME = re.compile(r"([\w@][\w@./-]*[/-])\$\{")
_LOADERS: dict[str, Need] = {
    "require": "required",
    "import": "required",
    "require.resolve": "required",
    "import.meta.resolve": "required",
    "jest.requireActual": "required",
    "vi.importActual": "required",
    "jest.mock": "optional",
    "vi.mock": "optional",
}
_LOADS_BY_NAME = re.compile(r"(transform|plugin|require|import|load|spawn|exec)\w*$", re.IGNORECASE)
_TYPE_NODES = frozenset({"type_annotation", "type_alias_declaration", "type_query", "type_arguments"})
_TYPES_ONLY = re.compile(
    r"(import|export)\s+type\s+(?!from\b|,)|(import|export)\s*\{(\s*type\s+\w[^,}]*+,?)+\s*\}"
)
_IN_COMMENT = re.compile(
    r"""(?:<reference\s+types=|@import\s[^'"@]*|@\w+\s+\{[^'"@]*?\bimport\()["']([^"'\s]+)["']"""
    r"|@jsxImportSource\s+(\S+)"
)
_IN_STYLES = re.compile(r"""@(?:import|use|forward|plugin)\s+(?:url\()?["']~?([^"'\s]+)""")
_IN_MARKDOWN = re.compile(r"""^(?:import|\})\s[^'"\n]*["']([^"'\s]+)["']""", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\s*---\n(.*?)^---", re.DOTALL | re.MULTILINE)
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "text/typescript", "text/babel")


@cache
def _query(language: Language) -> Query:
    return Query(language, "[(string) (template_string)] @string (comment) @comment")


def read_script(path: str, text: str) -> Source:
    source = Source(path, text)
    _read_code(source, text, ending_of(path) or ".js", 0)
    if re.search(r"\.d\.[cm]?ts$", path):
        source.imports = [
            Import(one.module, one.line, "types") if one.need == "required" else one for one in source.imports
        ]
    return source


def read_component(path: str, text: str) -> Source:
    """A Vue, Svelte or Astro component, or an HTML page."""
    source = read_styles(path, text)
    if ending_of(path) == ".astro" and (front := _FRONT_MATTER.match(text)):
        _read_code(source, front[1], ".ts", text.count("\n", 0, front.start(1)))
    for block in _ScriptBlocks(text).blocks:
        _read_code(source, *block)
    if ending_of(path) == ".html":
        # A page may be a template, and may get its modules from an import map.
        source.imports = [Import(one.module, one.line, "optional") for one in source.imports]
        source.error_line = None
    return source


def read_styles(path: str, text: str) -> Source:
    """A style sheet or an MDX page. A bare name there may as well be a file beside it."""
    pattern = _IN_MARKDOWN if ending_of(path) == ".mdx" else _IN_STYLES
    uncommented = re.sub(r"(?m)/\*[^*]*\*/|^[ \t]*//.*", "", text)
    return Source(path, text, names={f"{name}/" for name in pattern.findall(uncommented)})


def _read_code(source: Source, code: str, ending: str, lines_before: int) -> None:
    tree = _parse(code, ending)
    if tree is None:
        return
    captured = QueryCursor(_query(tree.language)).captures(tree.root_node)
    for node in captured.get("string", []):
        name = text_of(node)[1:-1]
        if node.is_named and _SPECIFIER.fullmatch(name):
            if need := _need(node):
                source.imports.append(Import(name, lines_before + line_of(node), need))
            else:
                source.names.add(_loaded_name(node, name))
        elif (computed := _COMPUTED_NAME.match(name)) and _need(node):
            source.beginnings.add(computed[1])
    for node in captured.get("comment", []):
        for match in _IN_COMMENT.finditer(text_of(node)):
            source.names.add(f"{match[1] or match[2]}/")
    source.imports.sort(key=lambda one: one.line)
    if line := error_line(tree.root_node, code, typed="ts" in ending or "@flow" in code):
        source.error_line = source.error_line or lines_before + line


def _loaded_name(string: Node, name: str) -> str:
    """A closing slash marks a plain word as a package's name, where it is handed to a loader of plug-ins."""
    arguments = string.parent
    if (
        arguments
        and arguments.type == "arguments"
        and _LOADS_BY_NAME.search(text_of(arguments.prev_sibling)[-30:])
    ):
        return f"{name}/"
    return re.sub(r".*node_modules/(\.bin/)?(.*)", r"\2/", name) if "node_modules/" in name else name


def _parse(code: str, ending: str) -> Tree | None:
    tree = parse(f"a{ending}", code)
    if tree and tree.root_node.has_error and "ts" not in ending:
        # Projects that use Babel write types in .js files too.
        typed = parse("a.tsx", code)
        return typed if typed and not typed.root_node.has_error else tree
    return tree


def _need(string: Node) -> Need | None:
    """How the string is needed when it names an imported module, or None when it is only a string."""
    parent = string.parent
    if parent is None:
        return None
    if parent.type == "import_require_clause":
        return "required"
    if parent.type == "arguments":
        first = next(child for child in parent.named_children if child.type != "comment")
        call = parent.parent.child_by_field_name("function") if parent.parent and first == string else None
        need = _LOADERS.get(text_of(call)) if call and call.end_byte - call.start_byte < 20 else None
        return _need_in_context(parent) if need == "required" else need
    # Told by the keyword before it, so that this also works in a statement that failed to parse.
    if parent.type in ("import_statement", "export_statement", "ERROR"):
        before = string.prev_sibling
        while before and before.type == "comment":
            before = before.prev_sibling
        if text_of(before) in ("from", "import"):
            return "types" if _TYPES_ONLY.match(text_of(parent)) else "required"
    return None


def _need_in_context(node: Node) -> Need:
    while parent := node.parent:
        if parent.type in _TYPE_NODES:
            return "types"
        if parent.type == "try_statement" and parent.child_by_field_name("handler"):
            if node.type == "statement_block":
                return "optional"
        elif (
            parent.type == "member_expression" and text_of(parent.child_by_field_name("property")) == "catch"
        ):
            return "optional"
        elif parent.type == "statement_block" and parent.parent and "function" in parent.parent.type:
            break
        node = parent
    return "required"


class _ScriptBlocks(HTMLParser):
    """Each script element's code, the file ending for its language, and the lines before it."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.blocks: list[tuple[str, str, int]] = []
        self._ending: str | None = None
        # The parser rejects a marked section that it does not know, and none holds a script.
        self.feed(text.replace("<![", "<! "))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        named = dict(attrs)
        is_script = tag == "script" and (named.get("type") or "") in _SCRIPT_TYPES
        language = named.get("lang") or "js"
        self._ending = "." + language.replace("typescript", "ts") if is_script else None

    def handle_endtag(self, tag: str) -> None:
        self._ending = None

    def handle_data(self, data: str) -> None:
        if self._ending:
            self.blocks.append((data, self._ending, self.getpos()[0] - 1))
