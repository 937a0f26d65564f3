import pytest

from evals.selector.bfcl import load_sample, read_item
from evals.selector.choosers import by_selector
from support.scripted import ScriptedModel, use

PROPERTIES = {"city": {"type": "string"}, "days": {"type": "tuple", "items": {"type": "float"}}}
ENTRY = {
    "id": "made_up",
    "question": [[{"role": "user", "content": "Will it rain in New York?"}]],
    "function": [
        {
            "name": "sky.rain",
            "description": "Forecast.",
            "parameters": {"type": "dict", "properties": PROPERTIES},
        }
    ],
}
ITEM = read_item(ENTRY, {"sky.rain": {"city": ["New York", "NYC"], "days": ["", [1, 2]]}})


@pytest.mark.parametrize(
    ("tool", "args", "right"),
    [
        ("sky_rain", {"city": "new-york"}, True),
        ("sky_rain", {"city": "NYC", "days": [1.0, 2.0]}, True),
        ("sky_rain", {"city": "NYC", "days": [1]}, False),
        ("sky_rain", {"city": "NYC", "unit": "mm"}, False),
        ("sky_rain", {"city": "Paris"}, False),
        ("sky_rain", {}, False),
        ("sky_sun", {"city": "NYC"}, False),
        (None, {}, False),
    ],
)
def test_a_call_needs_the_tool_and_allowed_values(tool, args, right):
    assert ITEM.is_right(tool, args) == right


def test_where_no_tool_fits_only_no_call_is_right():
    item = read_item(ENTRY, None)
    assert item.is_right(None, {})
    assert not item.is_right("sky_rain", {})


def test_the_real_selector_gets_json_schema_types():
    choice = by_selector(ScriptedModel(select=use("sky_rain", city="NYC")), ITEM)
    assert ITEM.is_right(choice.tool, choice.args)
    assert ITEM.tools[0]["schema"]["properties"]["days"] == {"type": "array", "items": {"type": "number"}}


@pytest.mark.integration
def test_the_sample_has_35_items_with_several_tools_and_15_where_none_fits():
    items = load_sample()
    assert sum(item.tool is not None and len(item.tools) > 1 for item in items) == 35
    assert sum(item.tool is None for item in items) == 15
