"""Which error messages code can explain, and the function that explains each."""

import re
from collections.abc import Callable

from ..project.package import Ecosystem
from . import bad_imports as imports
from . import bad_names as names
from . import bad_values as values
from .failure import Failure
from .scene import Cause, Scene

_NAME = r"(?P<name>[\w$#]+)"
_TYPES = r"'(?P<left>\S+)' and '(?P<right>\S+)'"
_NOTHING = r"(?P<value>undefined|null)"
_PYTHON_MODULE = r"""(?:No module named '?|stub for module named ")(?P<module>[\w.]+)"""
_NPM_MODULE = (
    r"""(?:(?:Cannot find (?:module|package)|to resolve import|(?:Can't|Could not) resolve) ['"‘“]"""  # noqa: RUF001
    r"""|Failed to load url )(?P<module>(?<=url )\S+|[^'"’”]+)"""  # noqa: RUF001
)

# Each pattern is searched in "Name: message". Its groups are the function's arguments. The first match wins.
_EXPLAINERS: dict[str, Callable[..., Cause | None]] = {
    # Python
    rf"NameError: name '{_NAME}' is not defined": names.undefined_name,
    rf"(?:local|free) variable '{_NAME}'": names.used_too_early,
    rf'"{_NAME}" is not defined': names.undefined_name,
    r"Undefined name [`'](?P<name>\w+)": names.undefined_name,
    _PYTHON_MODULE: imports.missing_module,
    r"partially initialized module '(?P<module>[\w.]+)'": imports.circular_import,
    rf"cannot import name '{_NAME}' from '(?P<module>[\w.]+)'": imports.missing_export,
    rf"'(?P<value>NoneType)' object has no attribute '{_NAME}'": values.nothing_has_member,
    rf"'(?P<owner>[\w.]+)' (?:object )?has no attribute '{_NAME}'": names.missing_member,
    r"'NoneType' object (?:is not subscriptable|does not support item)": values.nothing_subscripted,
    r"'NoneType' object is not callable": values.nothing_called,
    r"'NoneType' object is not iterable|non-iterable NoneType": values.nothing_iterated,
    rf"operand type\(s\) for (?P<operator>\S+): {_TYPES}": values.bad_operands,
    rf"'(?P<operator>\S+)' not supported between instances of {_TYPES}": values.bad_operands,
    r'concatenate (?P<left>\w+) \(not "(?P<right>\w+)"\)': values.bad_operands,
    r"(?P<function>[\w.]+)\(\) got an unexpected keyword argument '(?P<keyword>\w+)'": names.wrong_arguments,
    r"(?P<function>[\w.]+)\(\) (?:missing \d+ required|takes )": names.wrong_arguments,
    r"^ZeroDivisionError": values.zero_divisor,
    r"^IndexError: .*index out of range": values.index_out_of_range,
    r"(?P<function>pop) from (?:an )?empty": values.empty_argument,
    r"(?P<function>min|max)\(\) .*empty": values.empty_argument,
    r"^KeyError: (?P<key>.+)": values.missing_key,
    # JavaScript
    rf"ReferenceError: {_NAME} is not defined": names.undefined_name,
    rf"Cannot access '{_NAME}' before initialization": names.used_too_early,
    r"Assignment to constant variable": names.constant_assigned,
    rf"Cannot set properties of {_NOTHING}": values.nothing_assigned_to,
    rf"Cannot read properties of {_NOTHING} \(\w+ '(?P<name>.*)'\)": values.nothing_has_member,
    rf"Cannot (?:read|set) property '(?P<name>.*)' of {_NOTHING}": values.nothing_has_member,
    rf"Cannot destructure property '.*' of '(?P<expression>.*)' as it is {_NOTHING}": values.nothing_named,
    r"TypeError: (?P<expression>[\w$.]+) is (?P<value>not iterable|undefined|null)": values.nothing_named,
    r"TypeError: (?P<called>.+) is not a (?:function|constructor)": names.not_a_function,
    rf"^no-undef: '{_NAME}'": names.undefined_name,
    _NPM_MODULE: imports.missing_module,
    rf"export '{_NAME}' .*was not found in '(?P<module>[^']+)": imports.missing_export,
    rf'No matching export in "(?P<module>[^"]+)" for import "{_NAME}"': imports.missing_export,
    rf'"{_NAME}" is not exported by "(?P<module>[^"]+)': imports.missing_export,
    rf"module '(?P<module>.+)' does not provide an export named '{_NAME}'": imports.missing_export,
    # TypeScript
    rf"Cannot find name '{_NAME}'": names.undefined_name,
    rf"Property '{_NAME}' does not exist on type '(?P<owner>[^'<]+)": names.missing_member,
    rf"""'"(?P<module>.+)"' (?:has no exported member.*?|declares )'{_NAME}'""": imports.missing_export,
    r"'(?P<expression>.+)' is (?P<value>possibly .*')": values.nothing_named,
    r"^TS255[45]": names.wrong_arguments,
    rf"ariable '{_NAME}' (?:is )?used before": names.used_too_early,
    r"^TS2588": names.constant_assigned,
    r"^TS2322: Type '(?P<given>.+?)' is not assignable to type '(?P<wanted>.+?)'": values.wrong_type_assigned,
}
_SUBJECTS = ("keyword", "name", "module", "key", "called", "expression", "function")


def find_cause(failure: Failure, scene: Scene) -> Cause | None:
    for pattern, explain in _EXPLAINERS.items():
        if match := re.search(pattern, failure.headline):
            return explain(scene, **match.groupdict())
    return None


def failed_import(failure: Failure) -> tuple[Ecosystem, str] | None:
    """The module that could not be imported."""
    patterns: dict[Ecosystem, str] = {"python": _PYTHON_MODULE, "npm": _NPM_MODULE}
    for ecosystem, pattern in patterns.items():
        if match := re.search(pattern, failure.headline):
            return ecosystem, match["module"]
    return None


def search_term(failure: Failure) -> str:
    """What must stand on the failing line, for an error that comes with no line."""
    for pattern in _EXPLAINERS:
        if match := re.search(pattern, failure.headline):
            parts = match.groupdict()
            return next((parts[group].strip("'\"") for group in _SUBJECTS if group in parts), "")
    return failure.message.partition("\n")[0]
