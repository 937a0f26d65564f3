"""A skill supplies its steps, cues in the question bind calls, and the model plans whatever is left."""

from typing import Annotated

from pydantic import Field

from ..core.events import Planned
from ..core.ports import NamedPaths, Ports
from ..core.report import Plan
from ..core.state import State, Step, Update
from ..core.text import clip
from ..core.words import key_words
from ..models.structured import Decision, Refused, decide
from . import cues
from .conversation import as_text, earlier_turns, remarks
from .follow_up import MAX_QUERY_CHARS, with_subject
from .prompting import chosen_skill, prompt, skill_guidance
from .question import Question
from .steps import (
    AT_A_GLANCE_CHARS,
    command_steps,
    file_steps,
    missing_step,
    output_steps,
    read_step,
    search_step,
    step,
)

MAX_STEPS = 4
INSTRUCTIONS = """You plan how to answer a message about a code project. Tools can list, search and read its \
files and run commands. Small talk and general knowledge need no tools and no steps. Use few steps.
Reply in JSON, like this:
{"goal": "Find the log level", "steps": ["Search for the log level"], "requires_tools": true}"""


class ModelPlan(Decision):
    goal: Annotated[str, Field(max_length=120)]
    steps: Annotated[list[Annotated[str, Field(max_length=120)]], Field(max_length=MAX_STEPS)]
    requires_tools: bool


def plan(state: State, ports: Ports) -> Update:
    question = Question.of(ports.message["question"])
    query = with_subject(question, state["memory"])
    goal, steps, topic = _choose_steps(state, ports, question, query)
    summary: Plan = {
        "goal": clip(goal, 120),
        "steps": [one["text"] for one in steps],
        "requires_tools": bool(steps),
    }
    ports.emit(Planned(summary, state["skill"]))
    return {"plan": summary, "steps": steps, "topic": topic, "query": query}


def _choose_steps(state: State, ports: Ports, question: Question, query: str) -> tuple[str, list[Step], str]:
    """The goal, the steps, and what the message is about."""
    skill = chosen_skill(state, ports)
    if skill and skill["steps"]:
        return skill["description"], [step(one["text"], one["call"]) for one in skill["steps"]], "project"
    if not ports.settings.rules:
        goal, steps = _ask_model(state, ports, question)
        return goal, steps, "unsure" if steps else "general"

    paths = ports.named_paths(question.text)
    names_file = bool(paths["found"] or (paths["missing"] and not question.sounds_general))
    if not (skill or names_file or ports.message["piped"]) and _is_conversation(state, ports, question):
        return "Reply from the conversation", [], "conversation"
    about_project = names_file or question.mentions_project or query != clip(question.text, MAX_QUERY_CHARS)
    topic = "project" if about_project or ports.message["piped"] else "unsure"
    if not (skill or ports.message["piped"]) and (steps := output_steps(question, paths)):
        return question.text, steps, "tool_output"

    pinned = [read_step(path) for path in state["pins"] if all(path != f["path"] for f in paths["found"])]
    if commands := command_steps(question):
        return question.text, [*commands, *pinned], "project"
    steps = [*_look_up_steps(question, query, paths, ports), *pinned]
    if _fits_outside_tool(question, ports):
        return question.text, [step(question.text, open_ended=True), *steps], topic
    is_spelled_out = topic == "project" or question.names or question.asks or question.wants_explanation
    is_spelled_out = is_spelled_out or question.wishes - {"keywords"} or cues.LOOK_UP_ORDER.search(query)
    if is_spelled_out and not (skill or question.has_several_steps or question.wants_run):
        return question.text, steps, topic
    # The bound steps stay, so that a plan which wrongly says "no tools" cannot block the search.
    goal, planned = _ask_model(state, ports, question)
    return goal, [*steps, *planned], topic if planned or topic == "project" else "general"


def _fits_outside_tool(question: Question, ports: Ports) -> bool:
    return any(tool.get("outside") for tool in ports.fitting_tools(question.text))


def _look_up_steps(question: Question, query: str, paths: NamedPaths, ports: Ports) -> list[Step]:
    # "How do I write a setup.py?" is not about a file that is here.
    missing = (
        [] if question.sounds_general or question.wants_proposal or question.is_pasted else paths["missing"]
    )
    # What a named file refers to may be defined in another one.
    leads_on = question.names or question.presumes or question.wishes & {"package", "parent"}
    searches_all = leads_on or len(question.parts) > 1 or not paths["found"]
    most_chars = ports.settings.max_file_chars
    if not searches_all and ("line" in question.wishes or not question.wants_explanation):
        most_chars = min(most_chars, AT_A_GLANCE_CHARS)
    steps = [*map(missing_step, missing), *file_steps(paths["found"], query, most_chars)]
    if len(question.parts) > 1:
        first, *others = question.parts
        # A later part often leans on the first for its subject. With no name there, "it" is the project.
        leans = Question(first).names or Question(first).wants_place
        leaning = [f"{part} {first}" if leans and Question(part).refers_back else part for part in others]
        return [*steps, *(search_step(clip(part, MAX_QUERY_CHARS)) for part in [first, *leaning])]
    return [*steps, search_step(query)] if searches_all else steps


def _is_conversation(state: State, ports: Ports, question: Question) -> bool:
    if question.is_small_talk:
        return True
    is_personal = bool(cues.STATEMENT.search(question.text))
    if question.names or (question.mentions_project and not is_personal):
        return False
    # A question about something that the user said is answered from that.
    asked = set(question.telling_words or question.words)
    told = [set(key_words(remark)) for remark in remarks(earlier_turns(state, ports))]
    needed = len(asked) / 2 if is_personal else len(asked)
    return bool(asked) and any(len(asked & words) >= needed for words in told)


def _ask_model(state: State, ports: Ports, question: Question) -> tuple[str, list[Step]]:
    messages = prompt(
        INSTRUCTIONS,
        skill_guidance(state, ports),
        as_text(earlier_turns(state, ports)),
        f"Message: {question.text}",
    )
    try:
        proposed = decide(ports.complete, ModelPlan, "plan", messages, max_tokens=250)
    except Refused:
        return question.text, [step(question.text, open_ended=True)]
    texts = (proposed.steps or [question.text]) if proposed.requires_tools else []
    return proposed.goal, [step(text, open_ended=True) for text in dict.fromkeys(texts)]
