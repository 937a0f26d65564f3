"""Seconds from a question to the first word of its answer, cold and warm, on Handrail's own source.

python -m evals.benchmarks.first_word [--model MODEL]

It stops the managed server for each cold start, so no other Ollama may be running.
"""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

import click

from handrail.core.events import DraftText, Event
from handrail.graph.agent import Agent
from handrail.models import managed

from ..options import model_option, plain_errors
from .speed import ROOT

# They differ, so that the server can reuse no more of a prompt than it would for a user.
QUESTIONS = [
    "What is MAX_MESSAGE_CHARS in core/ports.py?",
    "What is IDLE_MINUTES in models/managed.py?",
    "What is MAX_STEPS in nodes/plan.py?",
]


def first_words(model: str | None, questions: list[str]) -> list[float]:
    """The clock time of each question's first word, and before it the time at which it was asked."""
    times: list[float] = []

    def listen(event: Event) -> None:
        if isinstance(event, DraftText) and event.text.strip() and len(times) % 2:
            times.append(time.time())

    with Agent(ROOT, on_event=listen, model=model) as agent:
        for question in questions:
            agent.reset()
            times.append(time.time())
            report = agent.ask(question)
            if len(times) % 2:
                raise click.ClickException(f"The model wrote nothing: {report['answer']}")
    return times


def in_new_process(model: str | None, question: str) -> float:
    code = f"from evals.benchmarks.first_word import *; print(first_words({model!r}, [{question!r}])[1])"
    began = time.time()
    printed = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, stdout=subprocess.PIPE, check=True
    ).stdout
    return float(printed) - began


@click.command()
@model_option
@plain_errors()
def main(model: str | None) -> None:
    """Medians of three questions. The project is indexed beforehand."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["HANDRAIL_HOME"] = home
        first_words(model, QUESTIONS[-1:])
        cold: list[float] = []
        for question in QUESTIONS:
            if not managed.stop():
                raise click.ClickException(
                    "The model is not on the managed server, so it cannot be made cold."
                )
            cold.append(in_new_process(model, question))
        loaded = [in_new_process(model, question) for question in QUESTIONS]
        times = first_words(model, QUESTIONS)
    in_chat = [word - asked for asked, word in zip(times[::2], times[1::2], strict=True)]
    for name, seconds in (
        ("No server yet", cold),
        ("New command, model loaded", loaded),
        ("In a chat", in_chat),
    ):
        click.echo(f"{name:28}{median(seconds):5.1f} s")


if __name__ == "__main__":
    main()
