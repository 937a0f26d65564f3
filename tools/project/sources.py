"""Reading every source file of a project."""

from collections.abc import Callable
from typing import Literal

from ...index.symbols.languages import MAX_PARSED_CHARS
from .files import ending_of, folder_of, name_of, within
from .layout import Project
from .python_imports import read_notebook, read_python
from .roles import is_test_input
from .script_imports import read_component, read_script, read_styles
from .source import Source

Checked = Literal["npm", "python"]
Reader = Callable[[str, str], Source]
_READERS: dict[Checked, dict[str, Reader]] = {
    "python": {".py": read_python, ".pyw": read_python, ".pyi": read_python, ".ipynb": read_notebook},
    "npm": {
        **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"), read_script),
        **dict.fromkeys((".vue", ".svelte", ".astro", ".html"), read_component),
        **dict.fromkeys((".css", ".scss", ".sass", ".less", ".mdx"), read_styles),
    },
}
_SETTINGS_ENDINGS = (".json", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".sh")
_INTERPRETERS: dict[Checked, tuple[str, Reader]] = {
    "python": ("python", read_python),
    "npm": ("node", read_script),
}


def read_sources(project: Project, ecosystem: Checked) -> list[Source]:
    """Broken ones are reported, and give the imports that can still be made out."""
    readers = _READERS[ecosystem]
    paths = [path for path in project.files.paths if ending_of(path) in readers or _may_be_script(path)]
    # Build output repeats the sources, perhaps old ones. It is read only where it is all there is.
    with_sources = {
        project.home(path)
        for path in paths
        if project.role(path) == "product" and within(project.home(path), folder_of(path)) not in ("", "bin")
    }
    wanted = (
        path for path in paths if project.role(path) != "generated" or project.home(path) not in with_sources
    )
    return [source for path in wanted if (source := _read_source(project, ecosystem, path))]


def may_use_packages(ecosystem: Checked, path: str) -> bool:
    """Whether a file, or a folder that ends in a slash, could hold an import or a tool's settings."""
    return path.endswith("/") or ending_of(path) in (*_READERS[ecosystem], *_SETTINGS_ENDINGS)


def _read_source(project: Project, ecosystem: Checked, path: str) -> Source | None:
    role, ending = project.role(path), ending_of(path)
    matters = role not in ("sample", "generated") and ending not in ("", ".html")
    text = project.files.read(path, required=matters, raw=True)
    interpreter, read = _INTERPRETERS[ecosystem]
    if not ending and not (text.startswith("#!") and interpreter in text.partition("\n")[0]):
        return None
    source = _READERS[ecosystem].get(ending, read)(path, text)
    is_input = (
        role == "test" and is_test_input(path, text) and not _is_run_by_a_script(project, ecosystem, path)
    )
    source.role = "sample" if is_input else role
    if matters and source.role != "sample":
        if len(text) > MAX_PARSED_CHARS:
            project.files.report_unread(path, f"it has over {MAX_PARSED_CHARS:,} characters")
        elif source.error_line:
            why = "has a syntax error, so some of its imports may be missed"
            project.files.report_broken(path, source.error_line, why)
    return source


def _is_run_by_a_script(project: Project, ecosystem: Checked, path: str) -> bool:
    over = project.packages_over(ecosystem, folder_of(path))
    return any(within(package.folder, path) in line for package in over for line in package.scripts.values())


def _may_be_script(path: str) -> bool:
    return not ending_of(path) and name_of(folder_of(path)) in ("bin", "scripts")
