"""A draft read against the evidence that its writer was shown. Every check starts from this."""

import re
from dataclasses import dataclass
from functools import cached_property

from ...core.evidence import Source
from ...core.findings import describe_findings
from ...core.words import key_words
from ..case import Case
from ..excerpts import Excerpt
from ..vocabulary import ASKING_WORDS
from .claims import Fact, claims, facts
from .focus import lines_about
from .pointers import pointers
from .premises import Correction, correction
from .support import Line, lines_of, supporting
from .values import Setting, settings_in

MAX_SOURCES = 5
NEGATION = re.compile(r"\b(?:no|not|never|none|neither|nor|cannot|instead of|rather than)\b|n't\b", re.I)


@dataclass(frozen=True)
class Reading:
    draft: str
    case: Case
    excerpts: list[Excerpt]

    @cached_property
    def lines(self) -> list[Line]:
        return lines_of(self.excerpts, describe_findings(self.case.findings))

    @cached_property
    def focus(self) -> list[Line]:
        if not self.case.is_look_up:
            return self.lines
        return [line for part in self.case.parts for line in lines_about(part, self.lines)]

    @cached_property
    def said_by_user(self) -> list[Line]:
        return lines_of([], self.case.question.text, *(turn["question"] for turn in self.case.earlier))

    @property
    def _proposes(self) -> bool:
        return self.case.question.wants_proposal or bool(self.case.findings)

    @cached_property
    def claims(self) -> list[str]:
        return claims(self.draft, proposes=self._proposes)

    @cached_property
    def facts(self) -> list[Fact]:
        return facts(self.draft, proposes=self._proposes)

    @cached_property
    def support(self) -> dict[Fact, list[Line]]:
        return {fact: supporting(fact, self.lines) for fact in self.facts}

    @cached_property
    def new_facts(self) -> list[Fact]:
        """The facts that the draft adds to the question."""
        asked = lines_of([], self.case.question.text)
        return [fact for fact in self.facts if fact.kind != "line" and not supporting(fact, asked)]

    @cached_property
    def new_words(self) -> set[str]:
        return set(key_words(self.draft)) - set(key_words(self.case.question.text)) - ASKING_WORDS

    @cached_property
    def settings(self) -> list[Setting]:
        return settings_in(self.lines)

    @cached_property
    def correction(self) -> Correction | None:
        return correction(self.case.question, self.lines)

    @cached_property
    def sources(self) -> list[Source]:
        """For each fact its closest line, and with no facts the lines that share most of a sentence."""
        asked = set(self.case.question.subject_words)

        def closest(lines: list[Line], sentence: str) -> Line | None:
            words = asked | set(key_words(sentence))
            files = [line for line in lines if line.path and (line.words | line.context_words) & words]
            return max(files, key=lambda line: line.closeness(words), default=None)

        # A path is shown by any line of its file, so values and names come first.
        facts = sorted(self.new_facts or self.facts, key=lambda fact: fact.kind == "path")
        pointed = [line for pointer in pointers(self.case, self.lines) for line in pointer.lines]
        best = [line for line in pointed if any(line in self.support[fact] for fact in facts)]
        for fact in facts:
            if not any(line in best for line in self.support[fact]):
                best += filter(None, [closest(self.support[fact], fact.sentence)])
        best = best or list(filter(None, (closest(self.lines, sentence) for sentence in self.claims)))
        return [source for line in dict.fromkeys(best) if (source := line.source())][:MAX_SOURCES]
