"""A Jupyter notebook as Python source in the percent format: its cells, without their outputs."""

import ast
import json
import re
import warnings
from collections.abc import Iterator

import msgspec

# The cell magics whose body is still Python.
_PYTHON_CELLS = frozenset({"time", "timeit", "capture", "prun", "debug", "python", "python3", "px", "memit"})
_CELL_MAGIC = re.compile(r"\A(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(\w+)")
_TIMED = re.compile(r"(\s*)(%time(?:it)?) +([^-\s!%].*)")
_ASSIGNED = re.compile(r"(\s*[\w.,()\[\] ]+=) *([!%].*)")
_MAGIC = re.compile(
    r"(\s*)(%{1,2}[A-Za-z].*|!(?!=).*|\?.*|[\w.*]+\?{1,2}\s*"
    # IPython takes these without their percent sign.
    r"|(?:pip|conda|cd|ls|pwd|cat|mkdir|run|load_ext|matplotlib) +[\w./~-].*)"
)


class _Cell(msgspec.Struct):
    cell_type: str = "code"
    source: str | list[str] = ""
    input: str | list[str] = ""
    """Where format 3 keeps a cell's code."""


class _Sheet(msgspec.Struct):
    cells: list[_Cell] = []


class _Language(msgspec.Struct):
    language: str | None = None
    name: str | None = None


class _Metadata(msgspec.Struct):
    kernelspec: _Language | None = None
    language_info: _Language | None = None


class _Notebook(_Sheet):
    worksheets: list[_Sheet] = []
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def cells_as_source(text: str) -> str:
    """Whatever is not Python becomes a comment, where a search still finds it. Raises `ValueError`."""
    # Jupyter writes NaN and half emojis into outputs, which only the standard parser accepts.
    notebook = msgspec.convert(json.loads(text), _Notebook)
    kernel, info = notebook.metadata.kernelspec, notebook.metadata.language_info
    language = (kernel and kernel.language) or (info and info.name) or "python"
    blocks: list[str] = []
    for cell in (cell for sheet in (notebook, *notebook.worksheets) for cell in sheet.cells):
        source = re.sub(r"\r\n?", "\n", "".join(cell.source or cell.input)).rstrip()
        if cell.cell_type != "code":
            blocks.append(f"# %% [{'raw' if cell.cell_type == 'raw' else 'markdown'}]\n{_commented(source)}")
        else:
            blocks.append(f"# %%\n{_python(source) if 'python' in language.lower() else _commented(source)}")
    return "\n".join(block.rstrip() + "\n" for block in blocks).encode(errors="replace").decode()


def _commented(source: str) -> str:
    # Markdown carries its pasted pictures inline.
    source = re.sub(r"(?<=;base64,)[\w+/=]{100,}", "…", source)
    return "\n".join(f"# {line}".rstrip() for line in source.split("\n")) if source else ""


def _python(source: str) -> str:
    if (magic := _CELL_MAGIC.match(source)) and magic[1] not in _PYTHON_CELLS:
        return _commented(source)
    neutral = "\n".join(_without_magics(source.split("\n")))
    # A line of a string or of a long expression can look like a magic.
    return source if neutral == source or _parses(source) else neutral


def _without_magics(lines: list[str]) -> Iterator[str]:
    continued = False
    for line in lines:
        if continued:
            yield f"# {line}"
        elif timed := _TIMED.fullmatch(line):
            yield f"{timed[1]}{timed[3]}  # {timed[2]}"
        elif assigned := _ASSIGNED.fullmatch(line):
            yield f"{assigned[1]} ...  # {assigned[2]}"
        elif magic := _MAGIC.fullmatch(line):
            # An indented one may be all that its block holds.
            yield f"{magic[1]}pass  # {magic[2]}" if magic[1] else f"# {line}"
        else:
            yield line
            continue
        continued = line.endswith("\\")


def _parses(source: str) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            ast.parse(source)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
    return True
