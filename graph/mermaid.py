"""The compiled graph as Mermaid text. No user text goes into it."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from langgraph.graph import END, START

from .wiring import build_graph

_TERMINALS = {START: "START", END: "END"}


class Edge(NamedTuple):
    source: str
    target: str
    label: str


@cache
def edges() -> list[Edge]:
    """Every edge, in the order that the nodes were added."""
    drawn = build_graph().compile().get_graph()  # pyright: ignore[reportUnknownMemberType]
    order = list(drawn.nodes)
    found = [Edge(edge.source, edge.target, str(edge.data or "")) for edge in drawn.edges]
    return sorted(found, key=lambda edge: (order.index(edge.source), order.index(edge.target)))


def mermaid(turns: Sequence[Sequence[str]] = ()) -> str:
    """With the nodes that some turns went through, their path is marked and repeats are counted."""
    taken = Counter(
        step for nodes in turns for step in pairwise([START, *nodes, *([END] if "finish" in nodes else [])])
    )
    lines = ["flowchart TD", *(f"    {name}([{name}])" for name in _TERMINALS.values())]
    for source, target, label in edges():
        count = taken[source, target]
        text = f"{label} ({count} times)".strip() if count > 1 else label
        arrow = "==>" if count else "-.->" if turns else "-->"
        arrow += f'|"{text}"|' if text else ""
        lines.append(f"    {_TERMINALS.get(source, source)} {arrow} {_TERMINALS.get(target, target)}")
    if visited := list(dict.fromkeys(node for nodes in turns for node in nodes)):
        lines.append("    classDef taken fill:#d3f9d8,stroke:#2b8a3e,color:#000")
        lines.append(f"    class {','.join(visited)} taken")
    return "\n".join(lines) + "\n"
