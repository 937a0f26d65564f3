"""What the model is told of earlier turns. Its size does not grow with the session."""

from collections.abc import Sequence

from ..core.evidence import Evidence, Source, text_evidence
from ..core.model import ChatMessage
from ..core.ports import Ports
from ..core.state import Exchange, Span, State
from ..core.text import clip
from ..core.words import key_words
from .pieces import last_line
from .sources import holds

REMEMBERED_TURNS = 3
RECALLED_TURNS = 2
QUESTION_CHARS = 300
ANSWER_CHARS = 500
REMEMBERED_SPANS = 1
TOLD = "What the user said earlier"


def remember(
    state: State, question: str, answer: str, sources: Sequence[Source], pieces: Sequence[Evidence]
) -> list[Exchange]:
    spans = [
        Span(path=source["path"], label=piece["label"], first=piece["line"] or 1, last=last_line(piece))
        for source in sources
        for piece in pieces
        if piece["kind"] == "file" and holds(piece, source)
    ]
    exchange: Exchange = {
        "turn": state["turn"],
        "question": clip(question, QUESTION_CHARS),
        "answer": clip(answer, ANSWER_CHARS),
        "paths": list(dict.fromkeys(source["path"] for source in sources))[:3],
        "query": ""
        if state["reading"]["kind"] == "chat"
        else clip(state["reading"]["query"], QUESTION_CHARS),
        "spans": spans[:REMEMBERED_SPANS],
    }
    return [*state["memory"], exchange][-REMEMBERED_TURNS:]


def earlier_turns(state: State, ports: Ports) -> list[Exchange]:
    """Older turns that bear on this message, then the latest ones."""
    recent = state["memory"]
    if not recent or recent[0]["turn"] == 1:
        return recent
    older = [turn for turn in ports.recall(ports.message["question"]) if turn["turn"] < recent[0]["turn"]]
    return [*sorted(older[:RECALLED_TURNS], key=lambda turn: turn["turn"]), *recent]


def told(turns: Sequence[Exchange], question: str) -> list[Evidence]:
    """Earlier statements that hold half of this one's words. No search finds those."""
    asked = set(key_words(question))
    said = [
        turn["question"]
        for turn in turns
        if "?" not in turn["question"]
        and 0 < len(asked) <= 2 * len(asked.intersection(key_words(turn["question"])))
    ]
    return [text_evidence("input", TOLD, "\n".join(said))] if said else []


def as_messages(turns: Sequence[Exchange]) -> list[ChatMessage]:
    messages: list[ChatMessage] = []
    for turn in turns:
        messages.append({"role": "user", "content": turn["question"]})
        messages.append({"role": "assistant", "content": turn["answer"]})
    return messages


def with_reminder(history: Sequence[ChatMessage], question: str) -> str:
    """The smallest models overlook what the user said unless it stands beside the question."""
    said = [one["content"] for one in history if one["role"] == "user" and "?" not in one["content"]]
    return f'Earlier I said: "{" ".join(said)}"\n\n{question}' if said and "?" in question else question
