"""Reducing a JSON schema to what a server's decoder takes.

Ollama's runner crashes on `\\d` in a pattern or on a large length, and an empty enum gives blanks.
The result only ever allows more than the original, and replies are validated in full afterwards.
"""

from typing import Any, cast

from .server import Json

# The decoder spells a bound out as that many grammar rules, and refuses 2,000.
MAX_BOUND = 1000

_TYPES = ("string", "integer", "number", "boolean", "null", "array", "object")
_LENGTHS = ("minLength", "maxLength", "minItems", "maxItems")


def decodable(schema: Json) -> Json:
    return _reduce(schema, schema, ())


def _reduce(value: object, root: Json, inside: tuple[str, ...]) -> Json:
    schema = _mapping(value)
    if isinstance(reference := schema.get("$ref"), str):
        # Written out, because a reference that leads nowhere fails the whole request.
        return {} if reference in inside else _reduce(_target(reference, root), root, (*inside, reference))
    if len(parts := _sequence(schema.get("allOf"))) == 1:
        return _reduce(parts[0], root, inside)

    safe = {key: schema[key] for key in ("title", "const") if key in schema}
    kind = schema.get("type")
    if all(name in _TYPES for name in _sequence(kind) or [kind]):
        safe["type"] = kind
    if choices := _sequence(schema.get("enum")):
        safe["enum"] = choices
    if options := _sequence(schema.get("anyOf") or schema.get("oneOf")):
        safe["anyOf"] = [_reduce(option, root, inside) for option in options]
    if properties := _mapping(schema.get("properties")):
        safe["properties"] = {name: _reduce(part, root, inside) for name, part in properties.items()}
        if required := [name for name in properties if name in _sequence(schema.get("required"))]:
            safe["required"] = required
    if "additionalProperties" in schema:
        extra = schema["additionalProperties"]
        safe["additionalProperties"] = extra if isinstance(extra, bool) else _reduce(extra, root, inside)
    if "items" in schema:
        safe["items"] = _reduce(schema["items"], root, inside)
    return (
        safe | _bounds(schema, _LENGTHS, 0, MAX_BOUND) | _bounds(schema, ("minimum", "maximum"), 0, 2**31 - 1)
    )


def _bounds(schema: Json, keys: tuple[str, ...], least: int, most: int) -> Json:
    return {key: schema[key] for key in keys if type(schema.get(key)) is int and least <= schema[key] <= most}


def _target(reference: str, root: Json) -> object:
    if not reference.startswith("#/"):
        return None
    target: object = root
    for name in reference.split("/")[1:]:
        target = _mapping(target).get(name)
    return target


def _mapping(value: object) -> Json:
    return cast(Json, value) if isinstance(value, dict) else {}


def _sequence(value: object) -> list[Any]:
    return cast(list[Any], value) if isinstance(value, list) else []
