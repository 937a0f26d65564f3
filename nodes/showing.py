"""How much evidence the drafter is shown. On a CPU time is tokens, so a look-up starts with little."""

from collections.abc import Sequence
from dataclasses import replace

from .case import Case
from .checks.leads import Likely
from .checks.pointers import pointer
from .checks.premises import correction
from .checks.support import Line, lines_of
from .excerpts import Excerpt, choose_excerpts
from .question import Question

Budgets = Sequence[int]
"""Tokens for each helping of evidence. A later one is appended, so the server reuses what it has read."""

POINTED: Budgets = ()
"""No helping at all: only the lines that code points at."""
POINTER_SEARCH: Budgets = (900,)
NAMED_LOOK_UP_TOKENS = 350
WORDED_LOOK_UP_TOKENS = 650
SKILL_TOKENS = 450
# Beside a sure line, another that is this likely is shown too.
RIVAL = 0.3


def wanted_budgets(case: Case, most: int) -> Budgets:
    # A short answer that went wrong is not helped by more lines, unless the drafter asked for them.
    wants_more = bool(case.state["drafts"]) and not (case.is_look_up and any(case.likely))
    if case.findings:
        return [min(SKILL_TOKENS + NAMED_LOOK_UP_TOKENS // 2 * len(case.searches), most)]
    if not case.is_look_up and (case.given or len(case.searches) < len(case.calls)):
        return [most]
    first = most // 2
    if case.is_look_up:
        is_named = any(part.names for part in case.parts) or not case.searches
        each = NAMED_LOOK_UP_TOKENS if is_named else WORDED_LOOK_UP_TOKENS
        first = min(each * (1 + len(case.parts)) // 2, most)
    if (case.is_look_up or is_mistaken(case)) and shown_excerpts(case, POINTED):
        return [first] if wants_more else POINTED
    return [first, min(first, most - first)] if wants_more else [first]


def shown_excerpts(case: Case, budgets: Budgets) -> list[Excerpt]:
    key = tuple(budgets)
    if key not in case.shown and not budgets:
        case.shown[key] = _pointed(case)
    elif key not in case.shown:
        before = shown_excerpts(case, budgets[:-1]) if len(budgets) > 1 else []
        case.shown[key] = before + choose_excerpts(
            case.evidence_by_call, case.state["query"], budgets[-1], before
        )
    return case.shown[key]


def judged_excerpts(case: Case, budgets: Budgets) -> list[Excerpt]:
    """What Ralph reads: the drafter's evidence, with the neighbours that were kept from it."""
    return shown_excerpts(case, budgets or POINTER_SEARCH)


def is_mistaken(case: Case) -> bool:
    """Whether the evidence contradicts what the question presumes."""
    lines = lines_of(shown_excerpts(case, POINTER_SEARCH)) if case.question.presumes else []
    return bool(lines and not case.findings and correction(case.question, lines, case.likely[0]))


def _pointed(case: Case) -> list[Excerpt]:
    """Where code can point at the answer to every part, those lines alone: no neighbour is there to take."""
    excerpts = shown_excerpts(case, POINTER_SEARCH)
    wanted: list[Line] = []
    for number, likely in enumerate(case.likely):
        found = pointer(case, number, lines_of(excerpts))
        if not (lines := found.lines if found else _sure_lines(likely, case.parts[number], excerpts)):
            return []
        wanted += lines
        if found and likely and likely[0].statement.first.text == lines[0].text:
            wanted += [line for one in likely[0].onward(case.parts[number]) for line in one.lines]
    places = {line.place for line in wanted}
    narrowed: list[Excerpt] = []
    for excerpt in excerpts:
        hits = [at for at in excerpt.lines if (excerpt.evidence["path"], excerpt.number(at)) in places]
        if kept := sorted({*hits, *(above for at in hits for above in excerpt.owners[at][:3])}):
            narrowed.append(replace(excerpt, lines={at: excerpt.lines[at] for at in kept}, whole=False))
    return narrowed


def _sure_lines(likely: list[Likely], part: Question, excerpts: list[Excerpt]) -> list[Line]:
    """A function's first line says too little, unless its place or one of its defaults is asked for."""
    if not likely or not likely[0].is_sure or part.presumes:
        return []
    best = likely[0].statement
    if best.opens_function and not (part.wants_place or (best.values(part) and "default" in part.wishes)):
        return []
    lines = [line for one in likely if one.chance >= RIVAL for each in one.statements for line in each.lines]
    # A function that the line refers to comes with its body.
    heads = {one.first.place for one in likely[0].trail if one.opens_function}
    lines += lines_of([excerpt for excerpt in excerpts if heads & excerpt.places])
    is_shown = any(best.first.place in excerpt.places for excerpt in excerpts)
    return lines if is_shown else []
