"""The whole workflow."""

from collections.abc import Callable, Hashable

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from ..core.ports import Context, Ports
from ..core.state import State, Update
from ..nodes.approve import approve
from ..nodes.detect_skill import detect_skill
from ..nodes.draft import draft
from ..nodes.execute import execute
from ..nodes.finish import finish
from ..nodes.plan import plan
from ..nodes.review import review
from ..nodes.select_tool import select_tool
from . import routers

Graph = StateGraph[State, Context, State, State]


def build_graph() -> Graph:
    graph: Graph = StateGraph(State, context_schema=Context)
    for node in (detect_skill, plan, select_tool, approve, execute, draft, review, finish):
        _add(graph, node)

    def branch(source: str, router: Callable[[State], str], targets: dict[Hashable, str]) -> None:
        graph.add_conditional_edges(source, router, targets)

    graph.add_edge(START, "detect_skill")
    graph.add_edge("detect_skill", "plan")
    branch("plan", routers.after_plan, {"steps to do": "select_tool", "no tools needed": "draft"})
    branch(
        "select_tool",
        routers.after_select_tool,
        {"allowed call": "execute", "needs approval": "approve", "enough, or cap": "draft"},
    )
    branch("approve", routers.after_approve, {"yes": "execute", "no": "select_tool"})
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
