"""Argument schemas that can be placed inside a larger schema."""

from typing import Any, cast

from pydantic import JsonValue

MAX_REFERENCES = 200
_ONLY_AT_THE_TOP = frozenset({"$defs", "definitions", "$schema", "$id"})


def without_references(schema: dict[str, Any]) -> dict[str, Any]:
    """Each `$ref` is written out. One that is recursive or leads elsewhere accepts any value instead."""
    left = MAX_REFERENCES

    def expand(value: JsonValue, within: frozenset[str]) -> JsonValue:
        nonlocal left
        if isinstance(value, list):
            return [expand(item, within) for item in value]
        if not isinstance(value, dict):
            return value
        reference = value.get("$ref")
        if not isinstance(reference, str):
            return {key: expand(item, within) for key, item in value.items()}
        left -= 1
        target = {} if reference in within or left < 0 else _target(schema, reference)
        beside = {key: item for key, item in value.items() if key != "$ref"}
        return expand(target | beside, within | {reference})

    top = {key: value for key, value in schema.items() if key not in _ONLY_AT_THE_TOP}
    return cast("dict[str, Any]", expand(top, frozenset()))


def _target(schema: JsonValue, reference: str) -> dict[str, JsonValue]:
    if not reference.startswith("#/"):
        return {}
    for part in reference[2:].split("/"):
        schema = schema.get(part.replace("~1", "/").replace("~0", "~")) if isinstance(schema, dict) else None
    return schema if isinstance(schema, dict) else {}
