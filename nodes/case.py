"""Everything that the turn has gathered, as the drafter and Ralph see it."""

from dataclasses import dataclass
from functools import cached_property

from ..core.evidence import Evidence, Finding, FinishedCall, SearchNote, text_evidence
from ..core.ports import Ports
from ..core.state import State
from .question import MAX_QUESTION_CHARS, Question

# Below this share of the question in the best hit, the hits are taken for chance.
CHANCE_COVERAGE = 0.25


@dataclass(frozen=True)
class Case:
    state: State
    question: Question
    calls: list[FinishedCall]
    given: list[Evidence]
    """Text that the user supplied."""

    @classmethod
    def of(cls, state: State, ports: Ports) -> "Case":
        message = ports.message
        calls: list[FinishedCall] = [
            {"call": made, "result": ports.result(made["result"])} for made in state["calls"]
        ]
        given = [text_evidence("input", "Piped input", message["piped"])] if message["piped"].strip() else []
        if len(message["question"]) > MAX_QUESTION_CHARS:
            given.append(text_evidence("input", "The whole message", message["question"]))
        return cls(state, Question.of(message["question"]), calls, given)

    @cached_property
    def findings(self) -> list[Finding]:
        every = (found for done in self.calls for found in done["result"]["findings"])
        return list({tuple(found.values()): found for found in every}.values())

    @property
    def searches(self) -> list[SearchNote]:
        """The searches of the whole project by the question's own words."""
        return [
            done["result"]["search"]
            for done in self.calls
            if "search" in done["result"] and done["call"]["args"].get("path", ".") == "."
        ]

    @property
    def evidence_by_call(self) -> list[list[Evidence]]:
        if not self.is_about_project:
            return [self.given] if self.given else []
        groups = [*(done["result"]["evidence"] for done in self.calls), self.given]
        return [group for group in groups if group]

    @cached_property
    def is_about_project(self) -> bool:
        """Where the wording left this open, what the search found settles it."""
        topic = self.state["topic"]
        if topic != "unsure":
            return topic == "project"
        if len(self.searches) < len(self.calls):
            return True
        absent = {word for search in self.searches for word in search["absent"]}
        if any(name not in absent for name in self.question.names) and not self.question.sounds_general:
            return True
        coverage = max((search["coverage"] for search in self.searches), default=0)
        return coverage >= CHANCE_COVERAGE and not self.question.sounds_general
