"""Everything that the turn has gathered, as the drafter and Ralph see it."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property

from ..core.evidence import Evidence, Finding, FinishedCall, SearchNote, text_evidence
from ..core.ports import Ports
from ..core.state import Exchange, State
from ..core.words import key_words
from ..tools.search.query import read_query
from .conversation import earlier_turns
from .excerpts import Excerpt
from .question import MAX_QUESTION_CHARS, Question
from .steps import NO_SUCH_FILE


@dataclass(frozen=True)
class Case:
    state: State
    question: Question
    calls: list[FinishedCall]
    given: list[Evidence]
    """Text that the user supplied."""
    earlier: list[Exchange]
    shown: dict[tuple[int, ...], list[Excerpt]] = field(default_factory=dict[tuple[int, ...], list[Excerpt]])
    """The evidence as already cut, by budget."""

    @classmethod
    def of(cls, state: State, ports: Ports) -> "Case":
        message = ports.message
        calls: list[FinishedCall] = [
            {"call": made, "result": ports.result(made["result"])} for made in state["calls"]
        ]
        given = [text_evidence("input", "Piped input", message["piped"])] if message["piped"].strip() else []
        if len(message["question"]) > MAX_QUESTION_CHARS:
            given.append(text_evidence("input", "The whole message", message["question"]))
        return cls(state, Question.of(message["question"]), calls, given, earlier_turns(state, ports))

    @cached_property
    def parts(self) -> list[Question]:
        """The separate questions. A follow-up comes with the subject that it inherits."""
        parts = self.question.parts
        if not self.question.is_english:
            # The words that the project has are the subject. The rest only frames the question.
            absent = {word for search in self.searches for word in search["absent"]}
            concepts = read_query(parts[0]).concepts
            words = [
                c.typed for c in concepts if c.kind != "framing" and not (c.part_of or c.typed in absent)
            ]
            plain = unicodedata.normalize("NFKD", " ".join(words)).encode("ascii", "ignore").decode()
            return [Question(f"where {plain}" if self.question.wants_place else plain)]
        return [Question(part) for part in (parts if len(parts) > 1 else [self.state["query"]])]

    @cached_property
    def absent_subjects(self) -> list[str]:
        """What the question speaks of that a complete search found nowhere, as typed."""
        subject = set(self.question.telling_words if self.question.is_english else ())
        absent = (word for search in self.searches if search["complete"] for word in search["absent"])
        names = self.question.names
        return [word for word in dict.fromkeys(absent) if word in names or subject & set(key_words(word))]

    @cached_property
    def missing_files(self) -> dict[str, str]:
        """The files that the question names and the project lacks, each with what the reader said of it."""
        return {
            done["call"]["args"]["path"]: done["result"]["output"]
            for done in self.calls
            if done["call"]["reason"] == NO_SUCH_FILE and not done["result"]["ok"]
        }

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
        # A diagnosis already carries what matters of the user's trace.
        given = [] if any(found["kind"] == "frame" for found in self.findings) else self.given
        groups = [*(done["result"]["evidence"] for done in self.calls), given]
        return [group for group in groups if group]

    @cached_property
    def is_about_project(self) -> bool:
        """Where the wording left this open, it is, unless the search says otherwise."""
        topic, question = self.state["topic"], self.question
        if topic != "unsure":
            return topic in ("project", "tool_output")
        if len(self.searches) < len(self.calls):
            return True
        if any(name not in self.absent_subjects for name in question.names):
            return True
        if question.sounds_general:
            return False
        if question.asks_what_it_is and self.absent_subjects:
            # It may be a term of the trade. A name in lower snake case is somebody's own.
            return any(re.fullmatch(r"[a-z]+(?:_[a-z0-9]+)+", name) for name in question.names)
        return bool(question.names) or any(done["result"]["evidence"] for done in self.calls)

    @property
    def is_look_up(self) -> bool:
        """Whether a short answer from a few lines will do."""
        is_model_led = any(step["open_ended"] for step in self.state["steps"])
        if self.findings or self.given or self.state["skill"] or is_model_led:
            return False
        return self.is_about_project and not (self.question.wants_explanation or self.question.is_pasted)
