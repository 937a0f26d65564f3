"""A project's text, read without Handrail's own code, so that changing Handrail moves no label or peer."""

from functools import cache
from pathlib import Path


@cache
def project_texts(root: Path) -> dict[str, str]:
    """Each text file by its relative path."""
    files = (path for path in sorted(root.rglob("*")) if ".git" not in path.relative_to(root).parts)
    contents = {path: path.read_bytes() for path in files if path.is_file()}
    return {
        path.relative_to(root).as_posix(): content.decode(errors="replace")
        for path, content in contents.items()
        if b"\0" not in content
    }
