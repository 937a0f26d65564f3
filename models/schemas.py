"""Reducing a JSON schema to what a server's decoder takes.

Ollama's runner crashes on `\\d` in a pattern or on a large length, and an empty enum gives blanks.
The result only ever allows more than the original, and replies are validated in full afterwards.
"""

from typing import Any, cast

from .server import Json

# The decoder spells a bound out as that many grammar rules, and refuses 2,000.
MAX_BOUND = 1000

_TYPES = ("string", "integer", "number", "boolean", "null", "array", "object")
# The decoder reads an empty schema as "an object", and refuses one that has only a title.
ANY_VALUE: Json = {"type": ["string", "number", "boolean", "null", "array", "object"]}


def decodable(schema: Json) -> Json:
    title = {"title": schema["title"]} if "title" in schema else {}
    return _reduce(schema, schema, ()) | title


def _reduce(value: object, root: Json, inside: tuple[str, ...]) -> Json:
    schema = _mapping(value)
    if isinstance(reference := schema.get("$ref"), str):
        # Written out, because a reference that leads nowhere fails the whole request.
        target = None if reference in inside else _target(reference, root)
        return _reduce(target, root, (*inside, reference))
    if len(parts := _sequence(schema.get("allOf"))) == 1:
        return _reduce(parts[0], root, inside)

    safe: Json = {"const": schema["const"]} if "const" in schema else {}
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
    if "type" in safe:
        safe |= _bounds(schema, "minLength", "maxLength", MAX_BOUND)
        safe |= _bounds(schema, "minItems", "maxItems", MAX_BOUND)
        safe |= _bounds(schema, "minimum", "maximum", 2**31 - 1)
    return safe or ANY_VALUE


def _bounds(schema: Json, low: str, high: str, most: int) -> Json:
    kept = {
        key: schema[key] for key in (low, high) if type(schema.get(key)) is int and 0 <= schema[key] <= most
    }
    return kept if kept.get(low, 0) <= kept.get(high, most) else {}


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
