"""Causes where a value is wrong: which expression was None, undefined, empty or zero."""

import re

from tree_sitter import Node

from .scene import Cause, Scene, closest, code
from .source import text_of


def nothing_has_member(scene: Scene, value: str, name: str) -> Cause | None:
    holders = [node.named_children[0] for node in scene.pointed_at(scene.accesses(name))]
    return _blame(scene, holders, f"is {_nothing(value)}, so it has no `{name}`")


def nothing_assigned_to(scene: Scene, value: str) -> Cause | None:
    targets = _fields(scene.nodes("assignments"), "left")
    return _blame(scene, _fields(targets, "object"), f"is {value}, so nothing can be set on it")


def nothing_subscripted(scene: Scene) -> Cause | None:
    holders = [node.named_children[0] for node in scene.pointed_at(scene.nodes("subscripts"))]
    return _blame(scene, holders, "is None, so it has no items")


def nothing_called(scene: Scene) -> Cause | None:
    called = [node.named_children[0] for node in scene.pointed_at(scene.nodes("calls"))]
    return _blame(scene, called, "is None, so it cannot be called")


def nothing_iterated(scene: Scene) -> Cause | None:
    nodes = scene.nodes("loops") or scene.nodes("assignments")
    return _blame(scene, _fields(nodes, "right"), "is None, so it has no items")


def nothing_named(scene: Scene, expression: str, value: str) -> Cause:
    return _with_origin(scene, expression, "is " + value.replace("'", ""))


def bad_operands(scene: Scene, left: str, right: str, operator: str = "+") -> Cause | None:
    sides = [(node.named_children[0], node.named_children[-1]) for node in _operations(scene, operator)]
    if "NoneType" in (left, right):
        return _blame(scene, [pair[left != "NoneType"] for pair in sides], "is None")
    if len(sides) != 1:
        return None
    first, second = map(text_of, sides[0])
    return Cause(
        first, f"has type {left} and {code(second)} has type {right}, which `{operator}` cannot combine"
    )


def zero_divisor(scene: Scene) -> Cause | None:
    divisors = [node.named_children[-1] for node in _operations(scene, "/", "//", "%")]
    divisors = [node for node in divisors if node.type not in ("integer", "float") or text_of(node) == "0"]
    if len(divisors) == 1 and (length := re.fullmatch(r"len\(([^()]*)\)", text_of(divisors[0]))):
        return _with_origin(scene, length[1], f"is empty, so the divisor {code(length[0])} is zero")
    return _blame(scene, divisors, "is zero, and is the divisor")


def index_out_of_range(scene: Scene) -> Cause | None:
    subscripts = scene.pointed_at(scene.nodes("subscripts"))
    indexes = {text_of(node.named_children[-1]) for node in subscripts}
    fact = (
        "is empty"
        if indexes <= {"0", "-1"}
        else f"has no item at index {' or '.join(map(code, sorted(indexes)))}"
    )
    return _blame(scene, [node.named_children[0] for node in subscripts], fact)


def missing_key(scene: Scene, key: str) -> Cause | None:
    subscripts = [node for node in scene.accesses(key.strip("'\"")) if node.type == "subscript"]
    # Storing under a key cannot fail.
    stored = _fields([node for node in scene.nodes("assignments") if node.type == "assignment"], "left")
    read = scene.pointed_at([node for node in subscripts if node not in stored])
    return _blame(scene, [node.named_children[0] for node in read], f"has no key {code(key)}")


def empty_argument(scene: Scene, function: str) -> Cause | None:
    for call in scene.nodes("calls"):
        called, arguments = call.named_children[0], call.named_children[-1]
        if text_of(called) == function:
            return _blame(
                scene, arguments.named_children[:1], f"is empty, so `{function}` has nothing to choose"
            )
        if text_of(called).endswith(f".{function}"):
            return _blame(scene, called.named_children[:1], f"is empty, so `{function}` has nothing to take")
    return None


def wrong_type_assigned(scene: Scene, given: str, wanted: str) -> Cause | None:
    targets = _fields(scene.nodes("assignments"), "left") or _fields(scene.nodes("declarations"), "name")
    return _blame(scene, targets, f"has type {code(wanted)}, but is given {code(given)}")


def _nothing(value: str) -> str:
    return "None" if value == "NoneType" else value


def _fields(nodes: list[Node], name: str) -> list[Node]:
    return [child for node in nodes if (child := node.child_by_field_name(name))]


def _operations(scene: Scene, *operators: str) -> list[Node]:
    wanted = {form for operator in operators for form in (operator, f"{operator}=")}
    return scene.pointed_at([node for node in scene.nodes("operations") if node.children[1].type in wanted])


def _blame(scene: Scene, nodes: list[Node], fact: str) -> Cause | None:
    """Says so when the line leaves more than one expression possible."""
    first, *others = list(dict.fromkeys(map(text_of, nodes))) or [""]
    if others:
        return Cause(first, f"this or {' or '.join(map(code, others[:3]))} {fact}")
    return _with_origin(scene, first, fact) if first else None


def _with_origin(scene: Scene, expression: str, fact: str) -> Cause:
    owner, _, name = expression.rpartition(".")
    if owner and name.isidentifier() and owner not in ("self", "this", "cls"):
        members = {one.name: one for one in scene.source.bindings if one.is_member and one.line != scene.line}
        close = closest(name, members) if "undefined" in fact and name not in members else None
        if close and not any(other is not scene.source for other in scene.project.holding(name)):
            return Cause(
                expression, f"{fact}; nothing sets `{name}`, and the closest is `{close}`", [members[close]]
            )
        return Cause(expression, fact)
    binding = scene.definition(re.sub(r"\(.*\)$", "", expression))
    if binding is None or binding.is_import or binding.function:
        return Cause(expression, fact, [binding] if binding else [])
    if binding.is_parameter:
        return Cause(expression, f"{fact}; it is a parameter, so its value comes from the caller", [binding])
    if binding.line == scene.line:
        return Cause(expression, fact)
    setting = code(binding.source.lines[binding.line - 1])
    is_bare = binding.node.type == "variable_declarator" and not binding.node.child_by_field_name("value")
    verb = "declares it with no value" if is_bare else "sets it"
    return Cause(expression, f"{fact}; {scene.where(binding)} {verb}: {setting}", [binding])
