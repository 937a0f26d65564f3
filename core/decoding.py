"""The one place where a file's bytes become text."""

import re

import charset_normalizer


def decode(data: bytes) -> str | None:
    """The text with `\\n` line ends and no byte order mark, or None for binary data."""
    match = charset_normalizer.from_bytes(data).best()
    if match is None or "\0" in (text := str(match)):
        return None
    return re.sub(r"\r\n?", "\n", text)
