"""A file's lines with all that is needed to write the very same bytes back."""

import codecs
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..core.decoding import decode_with_encoding
from .errors import EditError

# UTF-32's little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf_32_le",
    codecs.BOM_UTF32_BE: "utf_32_be",
    codecs.BOM_UTF16_LE: "utf_16_le",
    codecs.BOM_UTF16_BE: "utf_16_be",
    codecs.BOM_UTF8: "utf_8",
}
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")


class Line(NamedTuple):
    text: str
    end: str
    """Empty for a new line, and for a last line that has none."""


@dataclass(frozen=True)
class Document:
    path: str
    lines: tuple[Line, ...] = ()
    encoding: str = "utf_8"
    mark: bytes = b""

    @classmethod
    def of(cls, path: str, data: bytes | None) -> "Document":
        if not data:
            return cls(path)
        found = decode_with_encoding(data)
        if found is None:
            raise EditError(f"{path} is binary, or UTF-16 without a byte order mark, so it is not edited.")
        mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        lines = tuple(Line(*pair) for pair in _LINE.findall(found[0]) if any(pair))
        document = cls(path, lines, _MARKS.get(mark, found[1]), mark)
        if document.to_bytes() != data:
            raise EditError(f"{path} could not be written back byte for byte in {document.encoding}.")
        return document

    @property
    def texts(self) -> list[str]:
        return [line.text for line in self.lines]

    @property
    def text(self) -> str:
        return "".join(f"{line.text}\n" for line in self.lines)

    def with_lines(self, lines: Sequence[Line]) -> "Document":
        """New lines end as the one above them does, and the file ends as it did."""
        ends = Counter(line.end for line in self.lines if line.end)
        above = ends.most_common(1)[0][0] if ends else "\n"
        ended: list[Line] = []
        for line in lines:
            above = line.end or above
            ended.append(Line(line.text, above))
        if ended and self.lines and not self.lines[-1].end:
            ended[-1] = Line(ended[-1].text, "")
        return replace(self, lines=tuple(ended))

    def to_bytes(self) -> bytes:
        try:
            return self.mark + "".join(map("".join, self.lines)).encode(self.encoding)
        except UnicodeEncodeError as error:
            character = ascii(error.object[error.start])
            raise EditError(f"{self.path} is in {self.encoding}, which has no {character}.") from None
