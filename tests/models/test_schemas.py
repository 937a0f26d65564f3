import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.models.schemas import ANY_VALUE, decodable


def field(schema, **more):
    return decodable({"type": "object", "properties": {"pattern": schema}, **more})["properties"]["pattern"]


@pytest.mark.parametrize(
    ("schema", "safe"),
    [
        ({"type": "string", "pattern": r"^\d+$", "format": "date"}, {"type": "string"}),
        ({"type": "string", "minLength": 1, "maxLength": 5000}, {"type": "string", "minLength": 1}),
        ({"type": "string", "enum": []}, {"type": "string"}),
        ({"type": "integer", "minimum": 5, "maximum": 1}, {"type": "integer"}),
        (
            {"type": "array", "maxItems": 10**6, "items": {"pattern": "a"}},
            {"type": "array", "items": ANY_VALUE},
        ),
        ({"oneOf": [{"type": "string", "pattern": "a"}, True]}, {"anyOf": [{"type": "string"}, ANY_VALUE]}),
        ({"title": "Anything", "minLength": 1}, ANY_VALUE),
        ({"type": "file"}, ANY_VALUE),
        ({"$ref": "#/$defs/Missing"}, ANY_VALUE),
        ({"$ref": "https://schemas.example/a.json"}, ANY_VALUE),
    ],
)
def test_what_the_decoder_cannot_take_is_left_out(schema, safe):
    assert field(schema) == safe


def test_what_it_can_take_stays_in_order():
    properties = {
        "reason": {"type": "string", "maxLength": 200},
        "tool": {"anyOf": [{"const": "read_file"}, {"enum": ["a", "b"]}, {"type": ["string", "null"]}]},
        "lines": {"type": "array", "maxItems": 3, "items": {"type": "integer", "minimum": 1}},
    }
    schema = {
        "title": "select",
        "properties": properties,
        "required": ["reason"],
        "additionalProperties": False,
    }
    assert decodable(schema) == schema
    assert list(decodable(schema)["properties"]) == ["reason", "tool", "lines"]


def test_a_reference_is_written_out_once():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}}
    safe = field({"allOf": [{"$ref": "#/$defs/Node"}]}, **{"$defs": {"Node": node}})
    assert safe == {"type": "object", "properties": {"next": ANY_VALUE}}


KEYS = st.sampled_from(
    ["type", "enum", "anyOf", "allOf", "properties", "required", "items", "$ref", "maxLength"]
)
LEAVES = st.sampled_from([None, True, 3, 2500, 1.5, "string", "#", "#/items", "#/properties/items"])
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=12
)


@given(st.dictionaries(KEYS, VALUES))
def test_any_malformed_schema_reduces_to_one_that_needs_no_more(schema):
    safe = decodable(schema)
    assert decodable(safe) == safe
