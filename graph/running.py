"""Driving the compiled graph through one turn, live or replayed."""

import contextvars
import os
from typing import Any

import langsmith
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from ..core.ports import Context
from ..core.state import State
from .ports import KeyedPorts
from .wiring import build_graph

Graph = CompiledStateGraph[State, Context, State, State]


def compile_graph(saver: BaseCheckpointSaver[str]) -> Graph:
    _switch_tracing_off()
    return build_graph().compile(checkpointer=saver)  # pyright: ignore[reportUnknownMemberType]


def run_graph(graph: Graph, config: RunnableConfig, ports: KeyedPorts, state: State | None) -> None:
    """Run to the end, from `state` or else from the last checkpoint. The ports answer each interrupt."""

    def invoke(given: State | Command[Any] | None) -> dict[str, Any]:
        # With any other durability, a kill loses nodes that had finished.
        return graph.invoke(given, config, context=Context(ports), durability="sync")  # pyright: ignore[reportUnknownMemberType]

    # An empty context keeps a caller's own LangChain run from adopting this one and tracing it.
    isolated = contextvars.Context()
    result = isolated.run(invoke, state)
    while interrupts := result.get("__interrupt__"):
        result = isolated.run(invoke, Command(resume={"answer": ports.approve(interrupts[0].value)}))


def _switch_tracing_off() -> None:
    """Variables in the user's shell would make LangSmith upload every state, even with no key."""
    langsmith.configure(enabled=False)
    # LangChain no longer supports these two, and raises when it sees one.
    for variable in ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER"):
        os.environ.pop(variable, None)
