"""What the model is told of earlier turns. Its size does not grow with the session."""

from ..core.model import ChatMessage
from ..core.ports import Ports
from ..core.state import Exchange, State
from ..core.text import clip
from .question import Question

REMEMBERED_TURNS = 3
RECALLED_TURNS = 2
QUESTION_CHARS = 300
ANSWER_CHARS = 300


def remember(state: State, question: str, answer: str, paths: list[str]) -> list[Exchange]:
    exchange: Exchange = {
        "turn": state["turn"],
        "question": clip(question, QUESTION_CHARS),
        "answer": clip(answer, ANSWER_CHARS),
        "paths": list(dict.fromkeys(paths))[:3],
    }
    return [*state["memory"], exchange][-REMEMBERED_TURNS:]


def earlier_turns(state: State, ports: Ports) -> list[Exchange]:
    """Older turns that bear on this message, then the latest ones."""
    recent = state["memory"]
    if not recent or recent[0]["turn"] == 1:
        return recent
    older = [turn for turn in ports.recall(ports.message["question"]) if turn["turn"] < recent[0]["turn"]]
    return [*sorted(older[:RECALLED_TURNS], key=lambda turn: turn["turn"]), *recent]


def remarks(turns: list[Exchange]) -> list[str]:
    """What the user stated in them, as opposed to asked."""
    sentences = (sentence for turn in turns for sentence in Question(turn["question"]).sentences)
    return [sentence.text for sentence in sentences if sentence.is_small_talk and not sentence.asks]


def as_messages(turns: list[Exchange]) -> list[ChatMessage]:
    messages: list[ChatMessage] = []
    for turn in turns:
        messages.append({"role": "user", "content": turn["question"]})
        messages.append({"role": "assistant", "content": clip(turn["answer"], ANSWER_CHARS)})
    return messages


def as_text(turns: list[Exchange]) -> str:
    """For decisions, where earlier prose replies would teach the model to reply in prose."""
    lines = [f"{message['role'].capitalize()}: {message['content']}" for message in as_messages(turns)]
    return "Earlier:\n" + "\n".join(lines) if lines else ""
