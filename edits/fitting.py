"""From the code that a model wrote to splices.

A small model repeats imports, wraps a method in its class, drops comments and adds examples. Only the
definition, its new helpers and its new imports are taken.
"""

import re
from collections.abc import Sequence
from itertools import count, dropwhile, takewhile

from ..core.edits import Rewrite, Target
from ..index.symbols.languages import language_of
from ..index.symbols.model import FUNCTIONS, Definition
from ..index.symbols.parsing import parse_file
from .errors import EditError
from .indenting import indent_of, reindented, step_of
from .objections import TEST_NAME, is_test_file
from .parts import rewritten_part
from .remarks import rows_of, with_remarks
from .signs import COMMENT, IMPORT, leading_remarks
from .splicing import Splice


def splices_for(rewrite: Rewrite, file: Sequence[str], *, is_fix: bool) -> list[Splice]:
    """`file` is the target's file as it is read, with its secrets hidden."""
    target, lines = rewrite["target"], _trimmed(rewrite["code"].split("\n"))
    path, shown = target["path"], target["text"].split("\n")
    if not lines:
        raise EditError("The code block is empty.")
    if target["shape"] == "file":
        return [Splice(1, [], lines)]
    imports: list[str] = []
    # Where imports are among the lines to rewrite, the reply's stay where they stand.
    own = shown if target["shape"] == "lines" else shown[:1]
    if language_of(path) and not any(IMPORT.match(line.strip()) for line in own):
        imports, lines = _without_imports(lines, path)
    if target["shape"] == "end":
        imports = [*target.get("imports", []), *imports]
        lines = _trimmed(list(takewhile(lambda line: not line.startswith("if __name__"), lines)))
        main = _into_class(lines, target, file) or _at_the_end(lines, target, file)
    elif part := _only_part(lines, target):
        old = shown[part.start : part.stop]
        new = _indented(lines, path, indent_of(old[0]), file, shown)
        main = Splice(target["first"] + part.start, old, with_remarks(new, old, path, is_fix))
    else:
        if target["shape"] == "definition":
            lines = _definition(lines, target, file)
        base = next((indent_of(line) for line in shown if line.strip()), "")
        lines = _indented(lines, path, base, file, shown)
        lines = _with_comma(lines, shown, path)
        lines = _with_docstring(lines, shown, path, is_fix) if target["shape"] == "definition" else lines
        main = Splice(
            target["first"], shown, with_remarks(lines, shown, path, is_fix) if language_of(path) else lines
        )
    return [*_import_splices(imports, main, path, file), main]


def _only_part(lines: Sequence[str], target: Target) -> range | None:
    """Told to write it all, a model often writes only the lines that it changes."""
    is_whole = target["shape"] == "definition" and _mentions(lines, target["name"].rpartition(".")[2])
    return None if is_whole else rewritten_part(lines, target["text"].split("\n"))


def _mentions(lines: Sequence[str], name: str) -> bool:
    return bool(re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", "\n".join(lines)))


def _trimmed(lines: Sequence[str]) -> list[str]:
    written = [at for at, line in enumerate(lines) if line.strip()]
    return list(lines[written[0] : written[-1] + 1]) if written else []


def _import_spans(lines: Sequence[str], path: str) -> list[range]:
    """The imports at the top, each with all its lines."""
    language, code = language_of(path), "\n".join(lines)
    spans: list[range] = []
    for node in language.parse(language.code(code)).root_node.children if language else []:
        first, (last, column) = node.start_point[0], node.end_point
        if IMPORT.match(lines[first]) or node.type == "import_statement":
            spans.append(range(first, last + bool(column)))
        elif spans and "comment" not in node.type:
            break
    return spans


def _without_imports(lines: list[str], path: str) -> tuple[list[str], list[str]]:
    spans = _import_spans(lines, path)
    taken = {at for span in spans for at in span}
    imports = ["\n".join(lines[span.start : span.stop]) for span in spans]
    return imports, _trimmed([line for at, line in enumerate(lines) if at not in taken])


def _import_splices(imports: list[str], main: Splice, path: str, file: Sequence[str]) -> list[Splice]:
    text, code = "\n".join(file), "\n".join(main.new)
    symbols = parse_file(path, text)
    bound = {one.alias for one in symbols.imports} | {
        one.name for one in symbols.definitions if one.parent < 0
    }
    new: list[str] = []
    for statement in imports:
        names = {one.alias for one in parse_file(path, statement).imports if one.alias}
        is_needed = any(re.search(rf"(?<![\w.]){re.escape(name)}\b", code) for name in names - bound)
        if statement.strip(";") not in (line.strip(";") for line in file) and (is_needed or not names):
            new += statement.split("\n")
            bound |= names
    if not new:
        return []
    spans = [span for span in _import_spans(file, path) if span.stop < main.first]
    if spans:
        return [Splice(spans[-1].stop + 1, [], new)]
    first = min(_first_code_line(file, path), main.first)
    return [Splice(first, [], [*new, *[""] * _gap(path)])]


def _first_code_line(file: Sequence[str], path: str) -> int:
    """Below the opening comments and docstring, and above the comments of the first definition."""
    language, text = language_of(path), "\n".join(file)
    assert language is not None
    for node in language.parse(language.code(text)).root_node.children:
        is_text = node.type == "string" or [one.type for one in node.named_children] == ["string"]
        if not (
            is_text or "comment" in node.type or node.type.startswith(("hash_bang", "package", "php_tag"))
        ):
            line = node.start_point[0] + 1
            above = [one.first_line for one in parse_file(path, text).definitions if one.first_line <= line]
            first = min([line, *above])
            return line if re.match(r"#!|#.*coding[:=]", file[first - 1]) else first
    return len(file) + 1


def _gap(path: str) -> int:
    return 2 if path.endswith(".py") else 1


def _code_of(lines: Sequence[str], one: Definition) -> list[str]:
    # A remark at the end of a body is no part of it for the parser, and may stand for code that is left out.
    depth = len(indent_of(lines[one.line - 1]))
    below = takewhile(lambda line: not line.strip() or len(indent_of(line)) > depth, lines[one.last_line :])
    own = _trimmed([*lines[one.first_line - 1 : one.last_line], *filter(COMMENT.match, below)])
    return own[leading_remarks(own[: one.line - one.first_line]) :]


def _definition(lines: list[str], target: Target, file: Sequence[str]) -> list[str]:
    path, shown = target["path"], target["text"].split("\n")
    name = target["name"].rpartition(".")[2]
    written = parse_file(path, "\n".join(lines)).definitions
    main = next((one for one in written if one.name == name and one.kind != "attribute"), None)
    if main is None:
        if not lines:
            return shown
        # A method does not parse alone. Its comment stands above the lines that are replaced.
        lines = [row.text for row in dropwhile(lambda row: not row.code, rows_of(lines, path))]
        if not _mentions(lines, name):
            raise EditError(f"The code block does not hold {name}. Write all of it, under that name.")
        return lines
    code = _code_of(lines, main)
    decorators = shown[: next((at for at, line in enumerate(shown) if not line.lstrip().startswith("@")), 0)]
    if not code[0].lstrip().startswith("@") and all(
        line.count("(") == line.count(")") for line in decorators
    ):
        code = [*(indent_of(code[0]) + line.lstrip() for line in decorators), *code]
    if shown[0].startswith("export ") and not code[0].startswith("export "):
        code[0] = ("export default " if shown[0].startswith("export default ") else "export ") + code[0]
    known = {one.name for one in parse_file(path, "\n".join(file)).definitions}
    for one in reversed(written):
        is_beside = one.parent == main.parent and one.name not in known and one.last_line != main.last_line
        if is_beside and re.search(rf"\b{re.escape(one.name)}\b", "\n".join(code)):
            code = [*_code_of(lines, one), *[""] * (1 if indent_of(shown[0]) else _gap(path)), *code]
    return code


def _into_class(lines: list[str], target: Target, file: Sequence[str]) -> Splice | None:
    """Asked for a new test or method, a model often writes it bare, or inside a copy of an existing class."""
    path, wanted = target["path"], target.get("holder", "")
    # In most languages a method does not parse outside a class.
    if (
        wanted
        and not path.endswith((".py", ".rb"))
        and not re.search(rf"\bclass {re.escape(wanted)}\b", "\n".join(lines))
    ):
        lines = [f"class {wanted} {{", *lines, "}"]
    definitions, written = (parse_file(path, "\n".join(text)).definitions for text in (file, lines))
    classes = {one.name: one for one in definitions if one.kind == "class" and one.parent < 0}
    outer = [one for one in written if one.parent < 0]
    holder = next((classes[one.name] for one in outer if one.name in classes), None)
    if holder:
        members = [one for one in written if one.owner == holder.name and one.kind in FUNCTIONS]
    elif holder := classes.get(wanted):
        members = [one for one in outer if one.kind in FUNCTIONS]
    else:
        holder = next(reversed(classes.values()), None)
        members = [one for one in outer if re.search(r"\bdef \w+\(self\b", lines[one.line - 1])]
    own = [one for one in definitions if holder and one.owner == holder.name and one.kind in FUNCTIONS]
    new = [one for one in members if one.name not in {old.name for old in own}]
    own = own or [one for one in definitions if holder and one.owner == holder.name]
    if not (own and new):
        return None
    base = indent_of(file[own[-1].line - 1])
    code = [line for one in new for line in ["", *_indented(_code_of(lines, one), path, base, file, [])]]
    return Splice(own[-1].last_line + 1, [], code)


def _at_the_end(lines: list[str], target: Target, file: Sequence[str]) -> Splice:
    path = target["path"]
    if not language_of(path):
        return Splice(len(file) + 1, [], [""] * (path.endswith((".md", ".rst")) and bool(file)) + lines)
    symbols = parse_file(path, "\n".join(file))
    known = {one.name: one for one in symbols.definitions if one.parent < 0 and one.kind != "test"}
    # Whatever the file has already would be shadowed, and a test must not bring its own copy of its subject.
    borrowed = {one.alias for one in symbols.imports} | {target["name"].partition(".")[0]}
    for one in reversed(parse_file(path, "\n".join(lines)).definitions):
        if one.parent < 0 and one.kind != "test" and one.name in {*known, *borrowed}:
            old = _code_of(file, known[one.name]) if one.name in known else None
            if not old or "".join(old).split() == "".join(_code_of(lines, one)).split():
                del lines[one.first_line - 1 : one.last_line]
            elif is_test_file(path) and TEST_NAME.match(one.name):
                # Nothing calls a test by its name, and a small model keeps choosing the one that is taken.
                free = next(name for number in count(2) if (name := f"{one.name}_{number}") not in known)
                lines[one.line - 1] = lines[one.line - 1].replace(one.name, free, 1)
            else:
                raise EditError(f"{path} already has {one.name}. Give the new code another name.")
    if not (lines := _trimmed(lines)):
        raise EditError("The code block holds nothing new.")
    lines = _indented(lines, path, "", file, [])
    # What follows a script's main block is defined too late for it.
    main_block = next((at for at, line in enumerate(file) if line.startswith("if __name__")), None)
    if main_block is not None:
        return Splice(main_block + 1, [], [*lines, "", ""])
    return Splice(len(file) + 1, [], [""] * (_gap(path) if file else 0) + lines)


def _indented(lines: list[str], path: str, base: str, file: Sequence[str], shown: Sequence[str]) -> list[str]:
    language = language_of(path)
    if language is None:
        return reindented(lines, base, step_of(lines))
    # The inside of a long string is data. Where it was copied as it stood, it must not move.
    root = language.parse(language.code("\n".join(lines))).root_node
    copied = [
        at
        for at, line in enumerate(lines)
        if line in shown and (node := root.descendant_for_point_range((at, 0), (at, 0)))
        for holder in [node if node.start_point[0] < at else node.parent]
        if holder and holder.start_point[0] < at and re.search("string|heredoc", holder.type)
    ]
    return reindented(lines, base, step_of(shown) or step_of(file), copied)


def _with_comma(lines: list[str], shown: Sequence[str], path: str) -> list[str]:
    """A member of a list or an object needs the comma after it, which a model takes for a stray one."""
    if not (language_of(path) or path.endswith(".json")):
        return lines
    old, new = rows_of(shown, path)[-1], rows_of(lines, path)[-1]
    is_lost = old.code.endswith(",") and new.code and not new.code.endswith(",")
    return [*lines[:-1], f"{new.code},{new.rest}"] if is_lost else lines


def _with_docstring(lines: list[str], shown: Sequence[str], path: str, is_fix: bool) -> list[str]:
    """The model is told to leave it out. In a fix it stays as it was, since it may hold tests."""
    old, new = _docstring_span(shown, path), _docstring_span(lines, path)
    if not old or new is None or (new and not is_fix):
        return lines
    return [*lines[: new.start], *shown[old.start : old.stop], *lines[new.stop :]]


def apart_from_docstring(code: str, path: str) -> tuple[str, str]:
    """A definition without its docstring, and the docstring."""
    lines = code.split("\n")
    span = _docstring_span(lines, path) or range(0)
    return "\n".join([*lines[: span.start], *lines[span.stop :]]), "\n".join(lines[span.start : span.stop])


def _docstring_span(lines: Sequence[str], path: str) -> range | None:
    """Empty, at the place where one would go, for a function that has none."""
    found = [one for one in parse_file(path, "\n".join(lines)).definitions if one.parent < 0]
    if not found or found[-1].kind not in FUNCTIONS or found[-1].signature_end == found[-1].last_line:
        return None
    return range(found[-1].signature_end, found[-1].doc_end)
