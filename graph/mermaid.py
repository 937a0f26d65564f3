"""The graph's edges, the ones that a turn took, and both as Mermaid text. No user text goes into it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from langgraph.graph import END, START

from ..sessions.entries import is_current
from ..sessions.record import TurnRecord, last_state
from .wiring import Graph, build_graph

_TERMINALS = {START: "START", END: "END"}


class Edge(NamedTuple):
    source: str
    target: str
    label: str


@cache
def _graph() -> Graph:
    return build_graph()


@cache
def edges() -> list[Edge]:
    """Every edge, in the order that the nodes were added. Several may join the same two nodes."""
    graph = _graph()
    order = [START, *graph.nodes, END]
    found = [Edge(source, target, "") for source, target in graph.edges]
    for source, branches in graph.branches.items():
        for branch in branches.values():
            found += [Edge(source, target, str(label)) for label, target in (branch.ends or {}).items()]
    return sorted(found, key=lambda edge: (order.index(edge.source), order.index(edge.target)))


def edges_taken(record: TurnRecord) -> list[Edge]:
    """From the start to the end, or to the node that was cut off. Edge N leads into node N."""
    path = [START, *(visit["node"] for visit in record["visits"])]
    if record["stopped_in"] or record["visits"]:
        path.append(record["stopped_in"] or END)
    return [Edge(*pair, _label(record, n, *pair)) for n, pair in enumerate(pairwise(path))]


def _label(record: TurnRecord, visits: int, source: str, target: str) -> str:
    labels = [edge.label for edge in edges() if (edge.source, edge.target) == (source, target)]
    if len(labels) == 1:
        return labels[0]
    if labels and is_current(record["entries"]["start"]):
        state = last_state({**record, "visits": record["visits"][:visits]})
        (branch,) = _graph().branches[source].values()
        # A record from a file may hold anything.
        with suppress(Exception):
            if (label := str(branch.path.invoke(state))) in labels:
                return label
    return ""


def mermaid(turns: Sequence[Sequence[Edge]] = ()) -> str:
    """With the edges that some turns took, those are marked and repeats are counted."""
    taken = Counter(edge for path in turns for edge in path if (edge.source + edge.target).isidentifier())
    lines = ["flowchart TD", *(f"    {name}([{name}])" for name in _TERMINALS.values())]
    # A turn of another workflow may have taken an edge that is gone.
    for edge in dict.fromkeys([*edges(), *taken]):
        source, target, label = edge
        count = taken[edge]
        text = f"{label} ({count} times)".strip() if count > 1 else label
        arrow = "==>" if count else "-.->" if turns else "-->"
        arrow += f'|"{text}"|' if text else ""
        lines.append(f"    {_TERMINALS.get(source, source)} {arrow} {_TERMINALS.get(target, target)}")
    if visited := list(dict.fromkeys(edge.source for edge in taken if edge.source != START)):
        lines.append("    classDef taken fill:#d3f9d8,stroke:#2b8a3e,color:#000")
        lines.append(f"    class {','.join(visited)} taken")
    return "\n".join(lines) + "\n"
