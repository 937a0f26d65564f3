"""The GGUF files of a repository: which one to take, and what its header says about chatting."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gguf

from .errors import Unimportable
from .server import Json

# The largest vocabularies take about 16 MB.
HEADER_BYTES = 48 * 2**20
# Where none is named: four bits a weight, and failing that the nearest above.
_PREFERRED = ("Q4_K_M", "Q4_K_S", "Q4_0", "Q5_K_M", "Q6_K", "Q8_0")
_LEVEL = re.compile(
    r"(?<![a-z\d])((?:UD-)?(?:[IT]?Q\d(?:_[a-z\d]{1,3})*|B?FP?(?:16|32)|MXFP4))(?![a-z\d])", re.I
)
_CHAT_KEYS = {"chat_template": "tokenizer.chat_template", "add_bos_token": "tokenizer.ggml.add_bos_token"}
_SHARD = re.compile(r"-\d{5}-of-\d{5}\.gguf$")


def weights_among(names: Sequence[str]) -> list[str]:
    """Leaves out the files that only come with a model: its eyes, and the statistics for quantizing."""
    return [name for name in names if name.endswith(".gguf") and not re.search("mmproj|imatrix\\.", name)]


def choose(names: Sequence[str], level: str | None) -> str:
    """One of `weights_among`."""
    whole = {_level(name): name for name in sorted(names, reverse=True) if not _SHARD.search(name)}
    if level is None and len(whole) == 1:
        return next(iter(whole.values()))
    for wanted in [level.upper()] if level else _PREFERRED:
        if wanted in whole:
            return whole[wanted]
    have = f"It has {', '.join(sorted(whole))}: add one to the name, after a colon" if whole else None
    if not whole or (level and level.upper() in map(_level, names)):
        raise Unimportable("its weights are split over several GGUF files, which Ollama cannot take", have)
    raise Unimportable(f"it has no {level or _PREFERRED[0]} file", have)


def chat_settings(file: Path) -> Json:
    """As `tokenizer_config.json` has them. The file may end after its header."""
    try:
        fields = _Header(file).fields
        chat: Json = {name: fields[key].contents() for name, key in _CHAT_KEYS.items() if key in fields}
        for role in ("bos_token", "eos_token"):
            if number := fields.get(f"tokenizer.ggml.{role}_id"):
                chat[role] = fields["tokenizer.ggml.tokens"].contents(number.contents())
    except (ValueError, LookupError):
        raise Unimportable("its GGUF file has no readable header") from None
    if "add_bos_token" not in chat:
        # llama.cpp then goes by the kind of tokenizer.
        kind = [
            field.contents() for key in ("model", "pre") if (field := fields.get(f"tokenizer.ggml.{key}"))
        ]
        chat["add_bos_token"] = bool({"llama", "llama-bpe", "tekken"}.intersection(kind))
    return chat


def _level(name: str) -> str:
    stem = name.rpartition("/")[2].removesuffix(".gguf")
    return (_LEVEL.findall(stem) or [stem])[-1].upper()


class _Header(gguf.GGUFReader):
    def _build_tensors(self, start_offs: int, fields: Any) -> None:
        """The weights have not arrived yet."""
