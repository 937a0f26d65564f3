"""Reads the message. A skill supplies its steps, code binds what it can, and the model plans the rest."""

from typing import Annotated

from pydantic import Field

from ..core.events import Planned
from ..core.ports import Ports
from ..core.report import Plan
from ..core.state import Reading, State, Step, Update
from ..core.text import clip
from ..evidence.gathering import question_of
from ..evidence.ledger import Ledger, new_ledger, prompt
from ..evidence.memory import as_messages, earlier_turns
from ..evidence.steps import direct_steps, gathering_steps, step
from ..models.structured import Decision, Refused, decide
from ..skills.calls import chosen_skill, skill_guidance
from ..skills.orders import order_plan, read_with_order

MAX_STEPS = 4
INSTRUCTIONS = """Plan how to answer that message. Tools can list, search and read the project's files and \
run commands. Small talk and general knowledge need no tools and no steps. Use few steps.
Reply in JSON, like this:
{"goal": "Find the log level", "steps": ["Search for the log level"], "requires_tools": true}"""


class ModelPlan(Decision):
    goal: Annotated[str, Field(max_length=120)]
    steps: Annotated[list[Annotated[str, Field(max_length=120)]], Field(max_length=MAX_STEPS)]
    requires_tools: bool


def plan(state: State, ports: Ports) -> Update:
    reading, editing = read_with_order(state, ports)
    if editing:
        ports.emit(Planned(planned := order_plan(editing, ports), None))
        return {"plan": planned, "reading": reading, "editing": editing, "skill": None, "skill_key": None}
    # A new subject starts clean, since a small model answers whatever it has last seen.
    needs_history = reading["follows_up"] or reading["kind"] == "chat" or not ports.settings.rules
    ledger = new_ledger(as_messages(earlier_turns(state, ports)) if needs_history else [], question_of(ports))
    goal, steps, kind = _steps(reading, ledger, state, ports)
    summary: Plan = {
        "goal": clip(goal, 120),
        "steps": [one["text"] for one in steps],
        "requires_tools": bool(steps),
    }
    ports.emit(Planned(summary, state["skill"]))
    return {
        "plan": summary,
        "steps": steps,
        "reading": {**reading, "kind": kind},
        "ledger": ports.keep(ledger),
    }


def _steps(reading: Reading, ledger: Ledger, state: State, ports: Ports) -> tuple[str, list[Step], str]:
    """The goal, the steps, and the kind of message that they serve."""
    skill, kind, goal = chosen_skill(state, ports), reading["kind"], ports.message["question"]
    if skill and skill["steps"]:
        return skill["description"], [step(one["text"], one["call"]) for one in skill["steps"]], kind
    if not ports.settings.rules:
        goal, steps = _ask_model(ledger, state, ports)
        return goal, steps, "task" if steps or ports.message["piped"] else "chat"
    if kind == "chat":
        return "Reply from the conversation", [], kind
    if steps := direct_steps(reading, ports):
        return goal, steps, kind
    steps = gathering_steps(
        reading, ports, state["pins"], state["memory"][-1] if reading["follows_up"] else None
    )
    if any(tool.get("outside") for tool in ports.fitting_tools(reading["query"])):
        return goal, [step(goal, choices=1), *steps], "explain"
    if kind == "task":
        # The bound steps stay, so that a plan which wrongly says "no tools" cannot block the search.
        goal, planned = _ask_model(ledger, state, ports)
        return goal, [*steps, *planned], kind
    return goal, steps, "explain" if kind in ("listing", "grep") else kind


def _ask_model(ledger: Ledger, state: State, ports: Ports) -> tuple[str, list[Step]]:
    question, choices = question_of(ports), ports.settings.max_tool_calls
    messages = prompt(ledger, skill_guidance(state, ports), f"Message: {question}", INSTRUCTIONS)
    try:
        proposed = decide(ports.complete, ModelPlan, "plan", messages, max_tokens=250)
    except Refused:
        return question, [step(question, choices=choices)]
    texts = (proposed.steps or [question]) if proposed.requires_tools else []
    return proposed.goal, [step(text, choices=choices) for text in dict.fromkeys(texts)]
