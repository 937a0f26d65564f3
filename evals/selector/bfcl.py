"""A fixed sample of the Berkeley Function Calling Leaderboard's data, and how a call is scored against it.

The data and its labels are the leaderboard's, from the `bfcl-eval` package (Apache 2.0). Each argument
must have one of its allowed values. This is not the leaderboard's checker, so the figures do not compare.
"""

import json
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from handrail.core.ports import ToolSpec

from ..answers.dataset import SEED
from ..downloads import fetch

PACKAGE = "wheel:bfcl-eval==2026.3.23"
SAMPLE = {"multiple": 35, "irrelevance": 15}
JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}
# Among an argument's allowed values, this one means that it may be left out.
OMITTED = ""

Json = dict[str, Any]


@dataclass(frozen=True)
class Item:
    id: str
    task: str
    tools: list[ToolSpec]
    tool: str | None
    """None when no tool fits."""
    allowed: dict[str, list[Any]]

    def is_right(self, tool: str | None, args: Json) -> bool:
        return tool == self.tool and _matches(args, self.allowed)


def load_sample() -> list[Item]:
    data = fetch(PACKAGE) / "bfcl_eval" / "data"
    answers = _read(data / "possible_answer" / "BFCL_v4_multiple.json")
    truths = {answer["id"]: answer["ground_truth"][0] for answer in answers}
    chance = random.Random(SEED)
    items = [
        read_item(entry, truths.get(entry["id"]))
        for group, size in SAMPLE.items()
        for entry in chance.sample(_read(data / f"BFCL_v4_{group}.json"), size)
    ]
    return chance.sample(items, len(items))


def read_item(entry: Json, truth: Json | None) -> Item:
    tools: list[ToolSpec] = [
        {
            "name": _name(function["name"]),
            "description": function["description"],
            "schema": _json_schema(function["parameters"]),
            "side_effect": False,
        }
        for function in entry["function"]
    ]
    task = "\n".join(message["content"] for message in entry["question"][0])
    if truth is None:
        return Item(entry["id"], task, tools, None, {})
    [(name, allowed)] = truth.items()
    return Item(entry["id"], task, tools, _name(name), allowed)


def _read(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _name(name: str) -> str:
    """OpenAI's API takes no dots in a tool's name."""
    return name.replace(".", "_")


def _json_schema(schema: Json) -> Json:
    """The data names its types as Python does."""
    converted = schema | {"type": JSON_TYPES.get(schema["type"], schema["type"])}
    if "properties" in schema:
        converted["properties"] = {name: _json_schema(one) for name, one in schema["properties"].items()}
    if "items" in schema:
        converted["items"] = _json_schema(schema["items"])
    return converted


def _matches(given: Any, wanted: Any) -> bool:
    if isinstance(given, dict) and isinstance(wanted, dict):
        args, allowed = cast(Json, given), cast(dict[str, list[Any]], wanted)
        return set(args) <= set(allowed) and all(
            any(_matches(args.get(name, OMITTED), value) for value in values)
            for name, values in allowed.items()
        )
    if isinstance(given, list) and isinstance(wanted, list):
        ours, theirs = cast(list[Any], given), cast(list[Any], wanted)
        return len(ours) == len(theirs) and all(map(_matches, ours, theirs))
    if isinstance(given, str) and isinstance(wanted, str):
        return _plain(given) == _plain(wanted)
    return given == wanted


def _plain(text: str) -> str:
    return re.sub(r"[ ,./_*^-]", "", text).lower()
