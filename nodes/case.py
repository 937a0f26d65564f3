"""Everything that the turn has gathered, as the drafter and Ralph see it."""

import unicodedata
from dataclasses import dataclass, field
from functools import cached_property

from ..core.evidence import Evidence, Finding, FinishedCall, SearchNote, text_evidence
from ..core.findings import findings_of
from ..core.ports import Ports
from ..core.state import Exchange, State
from ..core.text import own_questions
from ..core.vocabulary import FAILURE_WORDS
from ..core.words import key_words
from ..tools.search.query import read_query
from . import cues
from .checks.leads import Likely, likely_lines
from .checks.support import lines_of
from .conversation import earlier_turns, remarks
from .excerpts import Excerpt
from .question import MAX_QUESTION_CHARS, Question
from .steps import NO_SUCH_FILE
from .topic import Topic, absent_subjects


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
        if self.beside_trace:
            return [self.beside_trace]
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
    def likely(self) -> list[list[Likely]]:
        """For each part, the lines that its search thinks likeliest."""
        results = [done["result"] for done in self.calls]
        pieces = (piece for result in results for piece in result["evidence"])
        lines = lines_of([Excerpt(one, dict(enumerate(one["text"].split("\n"))), True) for one in pieces])
        searches = self.searches or [result["search"] for result in results if "search" in result]
        # The findings already show their own lines.
        known = {(one["path"], one["line"]) for one in self.findings}
        lines = [line for line in lines if line.place not in known]
        found = [likely_lines(search.get("leads", []), lines) for search in searches]
        return [*found, *([] for _ in self.parts)][: len(self.parts)]

    @cached_property
    def absent_subjects(self) -> list[str]:
        """What the question speaks of that a complete search found nowhere, as typed."""
        told = set(key_words(" ".join(remarks(self.earlier))))
        found = absent_subjects(self.question, self.searches)
        return [word for word in found if not told.issuperset(key_words(word))]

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
        return findings_of(self.calls)

    @cached_property
    def beside_trace(self) -> Question | None:
        """What the user asks beside a pasted error, where that is more than why it fails."""
        asked = Question(" ".join(own_questions(self.question.text)))
        has_error = any(found["kind"] == "error" for found in self.findings)
        is_particular = set(asked.words) - FAILURE_WORDS
        return asked if has_error and is_particular and not cues.ABOUT_FAILURE.search(asked.text) else None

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
    def topic(self) -> Topic:
        hits = [hit for done in self.calls for hit in done["result"]["evidence"]]
        return Topic(
            self.question, hits, self.searches, self.absent_subjects, self.state["topic"] == "general"
        )

    @cached_property
    def is_about_project(self) -> bool:
        if self.state["topic"] in ("project", "tool_output") or len(self.searches) < len(self.calls):
            return True
        return bool(self.calls) and self.topic.is_project

    @property
    def may_be_general(self) -> bool:
        """Whether only the wording tied it to the project, so that a failed draft is one more clue."""
        has_lead = any(one.is_sure for likely in self.likely for one in likely)
        return self.state["topic"] == "unsure" and not (self.question.names or has_lead)

    @property
    def is_model_led(self) -> bool:
        return any(step["open_ended"] for step in self.state["steps"])

    @property
    def is_look_up(self) -> bool:
        """Whether a short answer from a few lines will do."""
        if self.beside_trace:
            return True
        if self.findings or self.given or self.state["skill"] or self.is_model_led:
            return False
        return self.is_about_project and not (self.question.wants_explanation or self.question.is_pasted)
