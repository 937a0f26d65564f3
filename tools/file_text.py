"""A file's bytes as the lines that every tool sees, whether they come from the disk or from a commit."""

from ..core.decoding import decode
from ..core.errors import ToolError
from ..core.masking import RULES_VERSION
from .notebook import cells_as_source, is_notebook

TEXT_VERSION = f"2 {RULES_VERSION}"
"""Changes whenever the same bytes give other lines, so that what was built on them is built again."""
MAX_TEXT_BYTES = 10_000_000
# Nearly all of a large notebook is pictures, which are left out.
MAX_NOTEBOOK_BYTES = 100_000_000


class BinaryFileError(ToolError):
    """The file holds no text."""


class LargeFileError(ToolError):
    """The file is text, and too large to read."""


class NotebookError(ToolError):
    """The file is named as a notebook, and is none."""


class SecretFileError(ToolError):
    """The file is known to hold secrets."""


def byte_limit(path: str) -> int:
    return MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_TEXT_BYTES


def text_of(path: str, data: bytes, size: int) -> str:
    """Decoded, with `\\n` line ends. A notebook gives its cells. Past the limit, `data` is only the start."""
    text = decode(data)
    if text is None:
        raise BinaryFileError(
            f"{path} is binary ({size:,} bytes), or UTF-16 without a byte order mark, so it is not read."
        )
    if size > byte_limit(path):
        raise LargeFileError(f"{path} has {size:,} bytes, over the limit of {byte_limit(path):,}.")
    if is_notebook(path) and text.strip():
        try:
            text = cells_as_source(text)
        except (ValueError, RecursionError) as error:
            raise NotebookError(f"{path} is not a valid notebook: {error}.") from None
    return text
