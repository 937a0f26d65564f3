"""A draft read against the evidence that its writer was shown. Every check starts from this."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from ...core.evidence import Source
from ...core.findings import describe_findings
from ...core.vocabulary import ASKING_WORDS
from ...core.words import key_words
from ..case import Case
from ..excerpts import Excerpt
from ..question import Question
from .claims import Fact, claims, facts
from .focus import lines_about
from .leads import Likely, Statement
from .pointers import plausible_settings, pointer, pointers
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
        likely = [one for each in self.case.likely for one in each]
        places = {line.place for one in likely for part in one.statements for line in part.lines}
        about = [line for part in self.case.parts for line in lines_about(part, self.lines)]
        return [*about, *(line for line in self.lines if line.place in places)]

    @cached_property
    def told(self) -> list[Likely | None]:
        """For each part, the line that the draft rests on. A value shows that better than a name."""
        shown = {line.place for line in self.lines}

        is_alone = len(self.case.parts) == 1

        def told_one(part: Question, likely: list[Likely]) -> Likely | None:
            seen = [one for one in likely if one.statement.first.place in shown]
            # Search may have shown a line without counting it among the likely ones.
            others = (
                Likely(0, Statement((line,)), ()) for line in self.lines if line.path and likely and is_alone
            )
            return next(
                chain(
                    (one for one in seen if one.has_value_in(self.draft, part)),
                    (one for one in seen[:1] if one.is_sure and one.is_told_by(self.draft, part)),
                    (one for one in others if one.has_value_in(self.draft, part)),
                    (one for one in seen if one.is_told_by(self.draft, part)),
                ),
                None,
            )

        return [*map(told_one, self.case.parts, self.case.likely)]

    @cached_property
    def doubted_parts(self) -> list[int]:
        """The parts of a look-up that may be answered from a line about something else."""
        case = self.case
        return [
            number
            for number, told in enumerate(self.told if case.is_look_up else ())
            if len(case.likely[number]) > 1
            and not (told.is_sure if told else case.parts[number].is_yes_or_no)
            and not pointer(case, number, self.lines)
        ]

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
    def asked(self) -> list[list[Setting]]:
        """For each part, the settings that it is about."""
        return [plausible_settings(self.case, number, self.lines) for number in range(len(self.case.parts))]

    @cached_property
    def correction(self) -> Correction | None:
        return None if self.case.findings else correction(self.case.question, self.lines, self.case.likely[0])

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
        for part, told in zip(self.case.parts, self.told, strict=True):
            statements = (told.statement, *told.onward(part)) if told else ()
            pointed += [line for statement in statements for line in statement.lines]
        best = [line for line in pointed if any(_is_among(line, self.support[fact]) for fact in facts)]
        for fact in facts:
            if not any(_is_among(line, best) for line in self.support[fact]):
                best += filter(None, [closest(self.support[fact], fact.sentence)])
        best = best or list(filter(None, (closest(self.lines, sentence) for sentence in self.claims)))
        return [source for line in dict.fromkeys(best) if (source := line.source())][:MAX_SOURCES]


def _is_among(line: Line, lines: list[Line]) -> bool:
    return any(line.place == other.place for other in lines)
