"""Correcting how an imported model splits text into words before it looks up tokens.

Ollama's converter knows a few splitters by their regex, and labels every other one "default". That
label cuts the space off a symbol (` ` and `=`, not ` =`), so the model reads code in tokens that it
never saw in training. The label is one string in the header of the GGUF file.
"""

import json
import shutil
import struct
from pathlib import Path

# llama.cpp's names for the splitters that have no regex of their own in tokenizer.json.
_LABELS = {("ByteLevel",): "gpt-2", ("Digits", "ByteLevel"): "smollm"}
_KEY = "tokenizer.ggml.pre"
_MAGIC = b"GGUF"
_STRING_TYPE = 8
_ENTRY_COUNT = slice(16, 24)
# The weights start at a multiple of this, so the header may only grow by multiples of it.
_ALIGNMENT = 32
_HEADER_BYTES = 64 * 2**20


def splitter_label(tokenizer_file: Path) -> str | None:
    """The right label, where Ollama would choose a wrong one."""
    try:
        splitter = json.loads(tokenizer_file.read_bytes())["pre_tokenizer"]
        steps = splitter.get("pretokenizers", [splitter])
        usual = all(step.get("use_regex", True) and step.get("individual_digits", True) for step in steps)
        return _LABELS.get(tuple(step["type"] for step in steps)) if usual else None
    except (FileNotFoundError, ValueError, LookupError, AttributeError):
        return None


def relabel(source: Path, target: Path, label: str) -> bool:
    """Copy a GGUF file with the new label. False, and no copy, if it does not have the default one."""
    with source.open("rb") as original:
        header = bytearray(original.read(_HEADER_BYTES))
        wrong, right = _entry(_KEY, "default"), _entry(_KEY, label)
        if not header.startswith(_MAGIC) or wrong not in header:
            return False
        growth = len(right) + len(_entry("handrail.padding", "")) - len(wrong)
        padding = _entry("handrail.padding", " " * (-growth % _ALIGNMENT))
        header[_ENTRY_COUNT] = struct.pack("<Q", int.from_bytes(header[_ENTRY_COUNT], "little") + 1)
        with target.open("wb") as copy:
            copy.write(header.replace(wrong, right + padding, 1))
            shutil.copyfileobj(original, copy)
    return True


def _entry(key: str, value: str) -> bytes:
    return _string(key) + struct.pack("<I", _STRING_TYPE) + _string(value)


def _string(text: str) -> bytes:
    return struct.pack("<Q", len(text)) + text.encode()
