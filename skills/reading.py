"""Reading a message once: what it wants, and whether it leans on the turn before.

Likeness to examples decides where it is plain, and the model decides the rest.
"""

import math
import re
from collections.abc import Sequence
from typing import get_args

from ..core.edits import EditKind
from ..core.ports import Option, Ports
from ..core.state import Exchange, Reading
from ..core.syntax import code_names, is_command, sentences
from ..core.text import clip, clip_middle
from ..core.words import key_words
from ..models.structured import Decision, pick_one
from .calls import user_request
from .likeness import plain, plausible

QUERY_CHARS = 600
MAX_SENTENCES = 8
SEARCHED = {"explain": -math.inf, "look_up": 0.25, "definition": 0.25, "premise": 0.4}
"""Each with its least likeness. An ordinary question that is taken for a narrower one gets a worse answer."""
# These gather what a search would and more, so taking a message for one of them loses nothing.
ALSO_SEARCHED = ("impact", "history")
ABOUT_A_NAME = ("callers", "impact")
PLAIN_NAME_WORDS = 10
ASIDES = ("chat", "manner")
MAY_FOLLOW_UP = (
    "explain",
    "look_up",
    "premise",
    "general",
    "callers",
    *ALSO_SEARCHED,
    "change",
    "add",
    "write_test",
)
EDIT_KINDS: tuple[EditKind, ...] = get_args(EditKind)
COMMANDS = ("test", "build", "run")
ASKED_AS_A_FAVOUR = 0.4
LOOK_UP_WORDS = 20
"""A longer message seldom wants just one value, and a look-up gets less evidence and less review."""
CHOOSE = 'Pick what fits the message best. Reply in JSON: {"pick": "name"}'


class Pick(Decision):
    pick: str


def read_message(ports: Ports, skill: str | None, memory: Sequence[Exchange]) -> Reading:
    request = user_request(skill, ports)
    query = own = _without_asides(clip_middle(request, QUERY_CHARS), ports)
    kind = "task" if skill else _kind(query, ports)
    if kind in ABOUT_A_NAME:
        query = own = _with_plain_name(query, kind, ports)
    elif kind == "look_up" and (marked := _with_plain_name(query, "definition", ports)) != query:
        kind, query, own = "definition", marked, marked
    before = memory[-1] if memory and kind in MAY_FOLLOW_UP else None
    follows_up = before is not None and _follows_up(query, before, ports)
    if before and follows_up:
        subject = before.get("query", before["question"])
        query = f"{query}\n{subject}"
        kind = "explain" if kind == "general" else kind
    reading: Reading = {"kind": kind, "query": query, "own": own, "follows_up": follows_up}
    if skill and (beside := _question_beside(request, ports)):
        reading["beside"] = beside
    return reading


def _with_plain_name(text: str, kind: str, ports: Ports) -> str:
    """A name such as `levy` has no shape of code, but in a short message it has a name's place."""
    words = re.findall(r"\w+", text)
    if code_names(text) or len(words) > PLAIN_NAME_WORDS:
        return text
    marked = [re.sub(rf"\b{word}\b", f"`{word}`", text, count=1) for word in words if key_words(word)]
    fits: list[Option] = [
        {**options[0], "name": one} for one in marked if plain(options := ports.message_kinds(one)) == kind
    ]
    best = plain(sorted(fits, key=lambda one: -one["score"])) if fits else None
    return best if best and ports.named_symbols(best) else text


def _question_beside(request: str, ports: Ports) -> str:
    paragraphs = request.strip().split("\n\n")
    if len(paragraphs) == 1 and not ports.message["piped"]:
        return ""
    lines = (one.strip() for one in (paragraphs[-1], paragraphs[0]) if "?" in one and "\n" not in one.strip())
    question = clip(next(lines, ""), QUERY_CHARS)
    if not question or (match := ports.match_skills(question))["chosen"] or match["close"]:
        return ""
    return question


def _without_asides(text: str, ports: Ports) -> str:
    """A greeting, or an order about the answer's form, is not to be searched for."""
    parts = sentences(text)
    if not 1 < len(parts) <= MAX_SENTENCES:
        return text

    return " ".join(part for part in parts if plain(ports.message_kinds(part)) not in ASIDES) or text


def _kind(text: str, ports: Ports) -> str:
    if is_command(text):
        return "run"
    options = ports.message_kinds(text)
    *scene, last = sentences(text) or [text]
    if scene and options[0]["name"] == "explain" and plain(ports.message_kinds(last)) == "look_up":
        return "look_up" if len(text.split()) <= LOOK_UP_WORDS else "explain"
    # Searching is never far wrong, so it is always among the choices.
    searched = next(one for one in options if one["score"] >= SEARCHED.get(one["name"], math.inf))
    if options[0]["name"] in ALSO_SEARCHED and plausible(options):
        return options[0]["name"]
    # A model takes a question that only mentions the build or the tests for an order to run them.
    unlikely = COMMANDS if "?" in text and searched in plausible(options) else ()
    # A question is an order only in the form of a favour.
    if options[0]["score"] < ASKED_AS_A_FAVOUR and "?" in text:
        unlikely += EDIT_KINDS
    others = [option for option in plausible(options) if option["name"] not in (*SEARCHED, *unlikely)]
    choices = sorted([searched, *others], key=lambda one: -one["score"])
    kind = plain(options) or _choose(choices, f"Message: {text}", ports)
    if kind in ASIDES:
        names_a_place = ports.named_paths(text)["found"] or ports.named_symbols(text)
        return "explain" if ports.message["piped"] or names_a_place else "chat"
    if kind == "definition" and not len(code_names(text)) == len(ports.named_symbols(text)) == 1:
        kind = "look_up"
    return "explain" if kind == "look_up" and len(text.split()) > LOOK_UP_WORDS else kind


def _follows_up(text: str, before: Exchange, ports: Ports) -> bool:
    if ports.message["piped"] or before.get("query") == "":
        return False
    options = ports.follow_up_kinds(text)
    if ports.settings.has_tiny_model and not plain(options):
        return not code_names(text)
    asked = f"Earlier question: {before['question']}\nMessage: {text}"
    return (plain(options) or _choose(options, asked, ports)) == "follows"


def _choose(options: Sequence[Option], asked: str, ports: Ports) -> str:
    names = [option["name"] for option in options]
    if len(names) == 1 or ports.settings.has_tiny_model:
        return names[0]
    listing = "\n".join(f"- {option['name']}: {option['means']}" for option in options)
    asked = f"{clip(asked, 900)}\n\n{listing}"
    choice = pick_one(ports.complete, Pick, "read", CHOOSE, asked, choices=names, max_tokens=20)
    return choice.pick if choice else names[0]
