"""Manifests and configuration as data. A broken one is reported with its line and reads as empty."""

import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, cast
from xml.etree import ElementTree

import yaml

from .files import ProjectFiles

Table = dict[str, Any]
_FAULTS = (ValueError, RecursionError, yaml.YAMLError, configparser.Error, ElementTree.ParseError)
_YAML_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_ERROR_LINE = re.compile(r"(?:\bline:? +|<string>:)(\d+)")


@dataclass(frozen=True)
class Document:
    path: str
    text: str
    data: Table


def read_document(
    files: ProjectFiles, path: str, parse: Callable[[str], Any], *, raw: bool = False
) -> Document:
    text = files.read(path, raw=raw)
    try:
        data = parse(text) if text.strip() else None
    except _FAULTS as error:
        why = " ".join(str(error).split())
        lines = _ERROR_LINE.findall(why)
        line = int(lines[-1]) if lines else text.rstrip().count("\n") + 1
        files.report_broken(path, line, f"cannot be parsed: {why[:160]}")
        return Document(path, text, {})
    if not isinstance(data, dict | None):
        files.report_broken(path, 1, "does not hold a table of names and values")
    return Document(path, text, table(data))


def parse_commented_json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        import json5  # A hundred times slower than json, and slow to import.

        return json5.loads(text)


def parse_yaml(text: str) -> Any:
    """Every scalar stays a string, so that version 1.10 does not become 1.1."""
    return yaml.load(text, _YAML_LOADER)


def parse_yaml_documents(text: str) -> list[Any]:
    return list(yaml.load_all(text, _YAML_LOADER))


def parse_ini(text: str) -> Table:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}


def parse_xml(text: str) -> Table:
    """Each element maps its children's tags to lists. One with no children is its text."""

    def convert(element: ElementTree.Element) -> Any:
        children: dict[str, list[Any]] = {}
        for child in element:
            children.setdefault(child.tag.rpartition("}")[2], []).append(convert(child))
        return children or (element.text or "").strip()

    return table(convert(ElementTree.fromstring(text.strip())))


@cache
def read_facts(beside: str, name: str) -> Table:
    """A table of facts that ships next to a module."""
    return tomllib.loads(Path(beside).with_name(name).read_text(encoding="utf-8"))


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = cast(Table, value).get(key) if isinstance(value, dict) else None
    return value


def table(value: Any, *keys: str) -> Table:
    found = dig(value, *keys)
    return cast(Table, found) if isinstance(found, dict) else {}


def items(value: Any, *keys: str) -> list[Any]:
    """A list, where one value stands for a list of one."""
    found = dig(value, *keys)
    if isinstance(found, list | tuple):
        return list(cast(list[Any], found))
    return [] if found is None else [found]


def string(value: Any, *keys: str) -> str:
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""


def strings(value: Any, *keys: str) -> list[str]:
    return [item for item in items(value, *keys) if isinstance(item, str)]


def leaves(value: Any, *, keys: bool = False) -> Iterator[str]:
    """Every string at any depth, with the tables' keys if asked."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, inner in table(value).items():
            if keys:
                yield key
            yield from leaves(inner, keys=keys)
    elif isinstance(value, list):
        for inner in items(value):
            yield from leaves(inner, keys=keys)
