"""The one runner that serves the graph, `tools run` and `skills run`."""

import difflib
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property

from ..core.approvals import Approver, Permission
from ..core.errors import ToolError
from ..core.events import Notice, ToolFinished, ToolStarted
from ..core.evidence import Call, FinishedCall, ToolResult, not_run, tool_result
from ..core.masking import mask_data
from ..core.masking.known import in_settings
from ..core.ports import ToolSpec
from ..core.text import printable
from .closeness import Closeness, rank
from .outside.skill_files import skill_file_tool
from .policy import permission_for
from .registry import built_in_tools
from .tool import Tool, ToolContext

POLICY_DENIAL = "commands are switched off (--commands never)"
USER_DENIAL = "it was not approved"

GENERAL_TOOLS = (
    "search_project",
    "read_symbol",
    "find_references",
    "search_in_file",
    "read_file",
    "list_dir",
    "run_command",
)
MAX_SPECIAL = 3
FITTING_CHARS = 1000
RIVAL_SHARE = 0.7
GOOD_SCORE = 1.1
GOOD_COVERAGE = 0.25


class Toolbox:
    def __init__(
        self,
        context: ToolContext,
        tools: Iterable[Tool] | None = None,
        load_outside: Callable[[], list[Tool]] = list,
    ) -> None:
        self.context = context
        self._own = {tool.spec["name"]: tool for tool in (built_in_tools() if tools is None else tools)}
        self._load_outside = load_outside

    @cached_property
    def tools(self) -> dict[str, Tool]:
        """Every tool. Outside ones are loaded here, on first need, and never replace another."""
        tools = dict(self._own)
        for tool in self._load_outside():
            if tools.setdefault(tool.spec["name"], tool) is not tool:
                self.context.emit(Notice(f"A second tool named {tool.spec['name']} is not used. Rename it."))
        return tools

    def fitting(self, text: str) -> list[ToolSpec]:
        """What to offer the model: the few special tools that fit the text, then the general ones."""
        allowed = self.context.settings.commands != "never"
        offered = {
            name: tool
            for name, tool in self.tools.items()
            if tool.offered and (allowed or not tool.spec["side_effect"])
        }
        special = [spec for tool in offered.values() if tool.fit and (spec := tool.fit(text))]
        descriptions = {
            name: tool.spec["description"]
            for name, tool in offered.items()
            if name not in GENERAL_TOOLS and not tool.fit
        }
        ranked = rank(text[:FITTING_CHARS], descriptions)
        for one in ranked[: MAX_SPECIAL - len(special)]:
            spec = offered[one.name].spec
            if one.name not in self._own and (one.name in text or _fits_well(one)):
                spec = spec.copy()
                spec["outside"] = True
            if one.score >= RIVAL_SHARE * ranked[0].score:
                special.append(spec)
        return special + [offered[name].spec for name in GENERAL_TOOLS if name in offered]

    def check(self, call: Call) -> str | None:
        """Why the call cannot be made, or None."""
        try:
            self._find(call["tool"]).validate(call["args"])
        except ToolError as error:
            return str(error)
        return None

    def permission(self, call: Call) -> Permission:
        if self.check(call):
            # Running it does nothing but report the problem.
            return {"decision": "run", "side_effect": False, "request": None}
        return permission_for(self._find(call["tool"]), call, self.context)

    def run(self, call: Call, *, sandboxed: bool = False, earlier: Sequence[FinishedCall] = ()) -> ToolResult:
        """Run a call that is already permitted. A failure is a result."""
        try:
            tool = self._find(call["tool"])
            context = replace(self.context, sandboxed=sandboxed, earlier=earlier)
            result = tool.run(context, tool.validate(call["args"]))
        except ToolError as error:
            result = tool_result(str(error), ok=False)
        except Exception as error:  # One broken tool must not end the turn.
            result = tool_result(f"{call['tool']} failed: {type(error).__name__}: {error}", ok=False)
        result["output"] = printable(result["output"])
        return mask_data(result, in_settings(self.context.settings))

    def run_permitted(
        self, call: Call, approve: Approver, earlier: Sequence[FinishedCall] = ()
    ) -> ToolResult:
        """Apply the policy, ask where it says so, and run. For use outside the graph."""
        permission = self.permission(call)
        decision, request = permission["decision"], permission["request"]
        if decision == "deny":
            return not_run(call, POLICY_DENIAL)
        answer = approve(request) if decision == "ask" and request else None
        if answer == "no":
            return not_run(call, USER_DENIAL)
        return self.run(call, sandboxed="sandbox" in (decision, answer), earlier=earlier)

    def run_all(self, calls: Sequence[Call], approve: Approver) -> list[FinishedCall]:
        """Run calls in order with no model, each followed by its follow-up calls."""
        waiting = list(calls)
        finished: list[FinishedCall] = []
        while waiting and len(finished) < self.context.settings.max_turn_calls:
            call = waiting.pop(0)
            self.context.emit(ToolStarted(call))
            result = self.run_permitted(call, approve, finished)
            self.context.emit(ToolFinished(call, result["ok"], result["output"]))
            finished.append({"call": call, "result": result})
            waiting[:0] = result["follow_ups"]
        skipped = f"the cap of {self.context.settings.max_turn_calls} calls was reached (--max-turn-calls)"
        return finished + [{"call": call, "result": not_run(call, skipped)} for call in waiting]

    def _find(self, name: str) -> Tool:
        if tool := self._own.get(name) or self.tools.get(name):
            return tool
        known = difflib.get_close_matches(name, self.tools, n=3) or list(self.tools)
        raise ToolError(f"There is no tool named {name}. Try: {', '.join(known)}.")


def _fits_well(closeness: Closeness) -> bool:
    """It takes a word of the name that few other tools have, or two words of the description."""
    return closeness.score >= GOOD_SCORE and closeness.coverage >= GOOD_COVERAGE


@contextmanager
def open_toolbox(context: ToolContext) -> Generator[Toolbox]:
    """A toolbox with the built-in and the outside tools. Leaving it ends the servers that it started."""
    with ExitStack() as servers:
        own = [*built_in_tools(), skill_file_tool(context.workspace)]
        yield Toolbox(context, own, lambda: _outside_tools(context, servers))


def _outside_tools(context: ToolContext, servers: ExitStack) -> list[Tool]:
    # Imported on first need, so that a turn that only makes bound calls does not wait for them.
    from .outside.mcp_tools import server_tools
    from .outside.python_tools import python_tools

    return [*python_tools(context), *server_tools(context, servers)]
