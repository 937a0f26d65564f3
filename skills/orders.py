"""Whether a message is an order to change files.

Taking a question for an order costs more than the reverse, so in any doubt the model must agree.
"""

from ..core.edits import EditKind
from ..core.numbers import numbers_in
from ..core.ports import Ports
from ..core.report import Plan
from ..core.state import Editing, Reading, State
from ..core.syntax import code_names, sentences
from ..core.text import clip
from ..models.structured import pick_one
from .likeness import plain, plausible
from .reading import EDIT_KINDS, QUERY_CHARS, SEARCHED, Pick, read_message
from .steps import SLASH_NAME

READ_ONLY_SKILLS = {"debug-error": "fix", "resolve-dependencies": "declare"}
"""A trace or a subject brings these skills, whatever is asked. Each yields to one kind of order."""
MAY_BE_AN_ORDER = ("explain", "look_up", "premise", "general", "chat", "callers", "impact", "listing")
LIKE_A_LOOK_UP = 0.45
SURELY_AN_ORDER = 0.7
WRITTEN = ("change", "add", "write_test")
# Asked what the user wants, a 3B model takes "Write a test" for a wish to be shown one.
WHAT_TO_DO = """A programmer is talking to a coding assistant that can edit the project's files. \
Pick what the assistant should do. Reply in JSON: {"pick": "name"}

- explain: only explain or look something up
- code: write or change code, tests or files"""


def read_with_order(state: State, ports: Ports) -> tuple[Reading, Editing | None]:
    """`fix` needs no reading. What only looked like an order is answered as a question."""
    is_fix = "check" in ports.message
    reading = state["reading"] if is_fix else read_message(ports, state["skill"], state["memory"])
    if editing := _order(reading, state["skill"], ports):
        return {**reading, "kind": editing["kind"]}, editing
    if reading["kind"] not in EDIT_KINDS:
        return reading, None
    return {**reading, "kind": "change" if reading["kind"] in ("change", "add") else "explain"}, None


def order_plan(editing: Editing, ports: Ports) -> Plan:
    first = ["Reproduce the failure", "Find its place"] if editing["kind"] == "fix" else ["Find the place"]
    steps = [*first, "Check each attempt", "Offer the edit"]
    return {"goal": clip(ports.message["question"], 120), "steps": steps, "requires_tools": True}


def _order(reading: Reading, skill: str | None, ports: Ports) -> Editing | None:
    question = ports.message["question"]
    if "check" in ports.message:
        text = clip(question.removeprefix("/fix").strip(), QUERY_CHARS)
        is_free = text and not (ports.message["check"] or ports.message["piped"])
        kind = plain(ports.message_kinds(text)) if is_free else None
        return _editing(kind if kind in EDIT_KINDS else "fix", is_certain=True)
    kind, text = reading["kind"], reading["query"].partition("\n")[0]
    if (order := READ_ONLY_SKILLS.get(skill or "")) and not SLASH_NAME.match(question):
        ends = dict.fromkeys(clip(question.split("\n")[at], QUERY_CHARS) for at in (0, -1))
        text = next((line for line in ends if plain(ports.message_kinds(line)) == order), "")
        kind = order if text else kind
    elif not skill and kind in MAY_BE_AN_ORDER and _is_worded_as_an_order(text, ports):
        kind = next((one["name"] for one in ports.message_kinds(text) if one["name"] in WRITTEN), "change")
    if kind not in EDIT_KINDS or _ends_in_a_question(text, ports):
        return None
    if not (_is_plain_order(text, ports) or _wants_code(text, ports)):
        return None
    is_certain = (
        "?" not in (text if skill else question) and ports.message_kinds(text)[0]["name"] in EDIT_KINDS
    )
    return _editing(kind, is_certain=is_certain)


def _is_worded_as_an_order(text: str, ports: Ports) -> bool:
    """The examples of each kind know only a few of the verbs that people order with."""
    question = ports.message["question"].strip()
    if ports.message["piped"] or any(mark in question for mark in "?\uff1f\n"):
        return False
    likest = ports.message_kinds(text)[0]
    is_look_up = likest["name"] in ("look_up", "definition") and likest["score"] >= LIKE_A_LOOK_UP
    return not is_look_up and [one["name"] for one in plausible(ports.moods(text))] == ["order"]


def _is_plain_order(text: str, ports: Ports) -> bool:
    """One with a second sign beside its form. The model takes one in seven of these for a question."""
    if not (_is_worded_as_an_order(text, ports) and plain(ports.moods(text)) == "order"):
        return False
    kinds = ports.message_kinds(text)
    sets_a_number = kinds[0]["name"] == "change" and bool(numbers_in(text))
    names_an_addition = kinds[0]["name"] == "add" and bool(code_names(text))
    return sets_a_number or names_an_addition or bool(ports.named_symbols(text))


def _ends_in_a_question(text: str, ports: Ports) -> bool:
    """What stands before it only sets the scene, however much it looks like an order."""
    *scene, last = sentences(text) or [""]
    return bool(scene) and last.endswith("?") and ports.message_kinds(last)[0]["name"] in SEARCHED


def _wants_code(text: str, ports: Ports) -> bool:
    if ports.settings.has_tiny_model:
        likest = plausible(ports.message_kinds(text))[:1]
        is_worded_so = any(
            one["name"] == "order" and one["score"] >= SURELY_AN_ORDER for one in ports.moods(text)
        )
        return is_worded_so or any(one["name"] in EDIT_KINDS for one in likest)
    choice = pick_one(
        ports.complete,
        Pick,
        "read",
        WHAT_TO_DO,
        f"Message: {text}",
        choices=["explain", "code"],
        max_tokens=20,
    )
    return choice is not None and choice.pick == "code"


def _editing(kind: EditKind, *, is_certain: bool) -> Editing:
    return {
        "kind": kind,
        "is_certain": is_certain,
        "route": "a failure to fix" if kind == "fix" else "a change to make",
        "check": None,
        "before": None,
        "located": None,
        "attempts": [],
        "since": 0,
        "hints": [],
        "edit": None,
        "remark": "",
    }
