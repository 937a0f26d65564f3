"""How a checkpoint becomes bytes."""

import zlib
from typing import Any

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from ..core.errors import SessionError

_PACKED = "+zlib"
_WORTH_PACKING_BYTES = 500


class Serializer(JsonPlusSerializer):
    """LangGraph's own, compressed, since every checkpoint repeats the whole state.

    It builds no class that the data names, so a shared database cannot make it run code.
    """

    def __init__(self) -> None:
        super().__init__(allowed_msgpack_modules=None)

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        # LangGraph saves a node's error too, and its text might quote a secret.
        kind, data = super().dumps_typed(type(obj).__name__ if isinstance(obj, BaseException) else obj)
        return (kind, data) if len(data) < _WORTH_PACKING_BYTES else (kind + _PACKED, zlib.compress(data, 1))

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, content = data
        try:
            if kind.endswith(_PACKED):
                kind, content = kind.removesuffix(_PACKED), zlib.decompress(content)
            return super().loads_typed((kind, content))
        except (zlib.error, ValueError, TypeError, NotImplementedError):
            raise SessionError(
                "A checkpoint of this session is damaged. Fork it from an earlier turn, or start a new one."
            ) from None
