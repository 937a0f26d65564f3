"""Causes where a name is wrong: undefined, misspelled, or called with arguments that it does not take."""

import builtins
import re
import sys

from .scene import Cause, Scene, closest, code
from .source import Binding, text_of
from .syntax import JAVASCRIPT_NAMES


def undefined_name(scene: Scene, name: str) -> Cause:
    if scene.source.is_python and name in sys.stdlib_module_names and f"{name}." in scene.place.code:
        return Cause(name, f"not defined: this file does not have `import {name}`")
    if here := scene.source.binding_of(name, scene.line):
        return Cause(name, f"not defined yet: {scene.where(here)} sets it, and had not run", [here])
    visible = {one.name: one for one in scene.source.visible_at(scene.line)}
    close = closest(
        name, [*visible, *(dir(builtins) if scene.source.is_python else JAVASCRIPT_NAMES["globals"])]
    )
    facts: list[str] = []
    shown = [one for one in scene.definitions(name) if one.source is not scene.source][:1]
    if shown:
        facts.append(f"{scene.where(shown[0])} defines it, but this file does not import it")
    if close:
        facts.append(f"the closest name is `{close}`")
        shown += [visible[close]] if close in visible else []
    elif not shown and (other := next((one for one in scene.source.bindings if one.name == name), None)):
        facts.append(f"the `{name}` on line {other.line} belongs to another function or to an object")
        shown.append(other)
    return Cause(name, "; ".join(["not defined", *facts]), shown)


def used_too_early(scene: Scene, name: str) -> Cause:
    binding = scene.source.binding_of(name, scene.line)
    if binding is None or binding.is_import:
        return Cause(name, "used before it is given a value")
    if binding.line == scene.line:
        return Cause(name, "used before it has a value, by the very line that sets it")
    return Cause(name, f"used before it has a value: line {binding.line} sets it, and had not run", [binding])


def constant_assigned(scene: Scene) -> Cause | None:
    for node in scene.nodes("assignments"):
        if binding := scene.source.binding_of(text_of(node.named_children[0]), scene.line):
            return Cause(
                binding.name, f"a `const` from line {binding.line}, so it cannot be assigned", [binding]
            )
    return None


def missing_member(scene: Scene, name: str, owner: str = "", what: str = "does not exist") -> Cause:
    """`owner` is the type or module, where the message names it."""
    accesses = [node for node in scene.nodes("members") if text_of(node.named_children[-1]) == name]
    subject = text_of(accesses[0]) if accesses else name
    detail = f"`{owner}` has no `{name}`" if owner else what
    built_in = getattr(builtins, owner, None) if scene.source.is_python else None
    known = {} if built_in else {one.name: one for one in _members_of(scene, owner) if one.line != scene.line}
    others = [one for one in dir(built_in) if not one.startswith("_")] if built_in else []
    if not scene.source.is_python and not (owner and known):
        others = JAVASCRIPT_NAMES["members"]
    # A name that exists is not misspelled: it was asked of the wrong thing.
    close = None if name in known or name in others else closest(name, [*known, *others])
    if close:
        return Cause(
            subject, f"{detail}; the closest name is `{close}`", [known[close]] if close in known else []
        )
    holder = scene.definition(subject.rpartition(".")[0])
    return Cause(subject, detail, [holder] if holder else [])


def not_a_function(scene: Scene, called: str) -> Cause:
    # Babel and Vite rewrite an imported `f` as `(0 , _module.f)`.
    name = re.split(r"[.\s]", called.rstrip(")"))[-1]
    if "." in called and any(text_of(node.named_children[-1]) == name for node in scene.nodes("members")):
        return missing_member(scene, name, what="not a function")
    binding = scene.source.binding_of(name, scene.line)
    if binding is None:
        return Cause(name, "not a function")
    detail = "its module exports no such function" if binding.is_import else f"line {binding.line} sets it"
    return Cause(name, f"not a function: {detail}", [binding])


def wrong_arguments(scene: Scene, function: str = "", keyword: str = "") -> Cause | None:
    parts = function.split(".")
    name = parts[-2] if parts[-1] == "__init__" and len(parts) > 1 else parts[-1]
    calls = [node for node in scene.nodes("calls") if text_of(node.named_children[0]).endswith(name)]
    calls = calls if function else scene.pointed_at(calls)[-1:]
    if not calls:
        return None
    called = text_of(calls[0].named_children[0])
    binding = _constructor(scene.definition(called))
    parameters = binding.function.child_by_field_name("parameters") if binding and binding.function else None
    problem = f"has no parameter `{keyword}`" if keyword else "is called with the wrong number of arguments"
    if binding is None or parameters is None:
        return Cause(called, problem)
    names = [
        one.name for one in binding.source.bindings if one.is_parameter and one.scope == binding.function
    ]
    if keyword and (close := closest(keyword, names)):
        return Cause(called, f"{problem}; the closest is `{close}`", [binding])
    takes = ", ".join(names) if keyword else text_of(parameters)
    return Cause(called, f"{problem}; it takes {code(takes)} ({scene.where(binding)})", [binding])


def _constructor(binding: Binding | None) -> Binding | None:
    """A call to a class goes to its constructor."""
    if binding is None or "class" not in binding.node.type:
        return binding
    methods = binding.source.members("__init__") + binding.source.members("constructor")
    return next((one for one in methods if binding.line < one.line <= binding.node.end_point[0] + 1), None)


def _members_of(scene: Scene, owner: str) -> list[Binding]:
    """Those of the project's class or module with this name. With no name, all that this file defines."""
    if not owner:
        return [one for one in scene.source.bindings if one.is_member or not one.scope]
    found = scene.definitions(owner)[:1]
    if not found:
        endings = tuple(f"/{owner.replace('.', '/')}{ending}" for ending in (".py", "/__init__.py"))
        modules = (scene.project.open(path) for path in scene.project.paths if f"/{path}".endswith(endings))
        return [one for module in modules if module for one in module.bindings if not one.scope]
    # The whole file counts, since members may be inherited from a class beside it.
    return [one for one in found[0].source.bindings if one.is_member]
