"""The whole workflow."""

from collections.abc import Callable, Hashable

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from ..core.ports import Context, Ports
from ..core.state import State, Update
from ..nodes.apply import apply
from ..nodes.approve import approve
from ..nodes.check import check
from ..nodes.detect_skill import detect_skill
from ..nodes.draft import draft
from ..nodes.execute import execute
from ..nodes.finish import finish
from ..nodes.locate import locate
from ..nodes.offer import offer
from ..nodes.plan import plan
from ..nodes.propose import propose
from ..nodes.reproduce import reproduce
from ..nodes.review import review
from ..nodes.select_tool import select_tool
from . import routers

Graph = StateGraph[State, Context, State, State]
EDITING = (reproduce, locate, propose, check, offer, apply)


def build_graph() -> Graph:
    graph: Graph = StateGraph(State, context_schema=Context)
    for node in (detect_skill, plan, select_tool, approve, execute, draft, review, *EDITING, finish):
        _add(graph, node)

    def branch(source: str, router: Callable[[State], str], targets: dict[Hashable, str]) -> None:
        graph.add_conditional_edges(source, router, targets)

    graph.add_edge(START, "detect_skill")
    graph.add_edge("detect_skill", "plan")
    branch(
        "plan",
        routers.after_plan,
        {
            "steps to do": "select_tool",
            "no tools needed": "draft",
            "a failure to fix": "reproduce",
            "a change to make": "locate",
        },
    )
    branch(
        "select_tool",
        routers.after_select_tool,
        {"allowed call": "execute", "needs approval": "approve", "enough, or cap": "draft"},
    )
    branch(
        "approve",
        routers.after_approve,
        {"yes": "execute", "no": "select_tool", "about the check": "reproduce"},
    )
    branch("execute", routers.after_execute, {"result": "select_tool", "cut off earlier": "approve"})
    graph.add_edge("draft", "review")
    branch(
        "review",
        routers.after_review,
        {
            "RETRY: rewrite": "draft",
            "RETRY: think": "draft",
            "RETRY: evidence missing": "select_tool",
            **dict.fromkeys(("OK", "gave up", "review cap", "time cap"), "finish"),
        },
    )
    branch(
        "reproduce",
        routers.in_edit,
        {
            "needs approval": "approve",
            "fails": "locate",
            "a change to check": "check",
            "nothing to fix": "finish",
        },
    )
    branch("locate", routers.in_edit, {"found": "propose", "no place": "finish"})
    branch(
        "propose",
        routers.in_edit,
        {
            "staged": "check",
            "check not yet run": "reproduce",
            "RETRY: unusable": "propose",
            "attempt cap": "offer",
        },
    )
    branch(
        "check",
        routers.in_edit,
        {"RETRY: still fails": "propose", "some tests mended": "locate", "passes, or cap": "offer"},
    )
    branch(
        "offer", routers.in_edit, {"apply": "apply", "again, with a hint": "locate", "not applied": "finish"}
    )
    graph.add_edge("apply", "finish")
    graph.add_edge("finish", END)
    return graph


def _add(graph: Graph, node: Callable[[State, Ports], Update]) -> None:
    """Hand the node its ports, and note that it ran."""
    name = node.__name__

    def run(state: State, runtime: Runtime[Context]) -> Update:
        ports = runtime.context.ports
        ports.enter(name, len(state["nodes"]))
        return {**node(state, ports), "nodes": [*state["nodes"], name]}

    graph.add_node(name, run)  # pyright: ignore[reportUnknownMemberType]
