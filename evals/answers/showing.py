"""A run's answers beside their labels, for reading failures."""

from collections.abc import Iterator, Sequence

from .asked import Asked
from .report import Judged


def shown(questions: Sequence[Asked], judged: Sequence[Judged], with_calls: bool) -> str:
    return "\n".join(
        line
        for question in questions
        if (answers := [one for one in judged if one.row.question == question.id])
        for line in _question(question, answers, with_calls)
    )


def _question(question: Asked, answers: list[Judged], with_calls: bool) -> Iterator[str]:
    yield f"## {question.id} ({question.kind})"
    yield from (f"Asked: {turn}" for turn in (*question.earlier, question.question))
    yield f"Wanted: {question.answer}"
    yield from (f"Fact: {fact}" for fact in question.facts)
    yield from (f"Needed: {lines}" for lines in question.deciding_lines())
    for one in answers:
        row = one.row
        needed = "" if row.needed_shown is None else f"{row.needed_shown:.0%} of the needed lines shown"
        about = (one.verdict, row.status, f"{row.seconds:.0f} s", needed, row.session)
        yield f"\n### {row.system}: {', '.join(filter(None, about))}"
        yield from (f"Earlier answer: {answer}" for answer in row.earlier_answers)
        yield from (f"Tool: {call}" for call in row.tool_calls)
        for call in row.calls if with_calls else ():
            tokens = f"{call.prompt_tokens} in, {call.cached_tokens or 0} cached, {call.output_tokens} out"
            yield f"Model, {call.purpose} ({tokens}): {call.reply!r}"
        yield from (f"Review: {review}" for review in row.reviews)
        yield f"Answer: {row.shown}"
        if row.sources:
            yield f"Sources: {', '.join(row.sources)}"
        if one.reason:
            yield f"Grader: {one.reason}"
    yield ""
