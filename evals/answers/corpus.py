"""A project's text, read without Handrail's own code, so that changing Handrail moves no label or peer."""

from functools import cache
from pathlib import Path


@cache
def project_texts(root: Path) -> dict[str, str]:
    """Each text file by its relative path."""
    contents = {path: path.read_bytes() for path in sorted(root.rglob("*")) if path.is_file()}
    return {
        path.relative_to(root).as_posix(): content.decode(errors="replace")
        for path, content in contents.items()
        if b"\0" not in content
    }
