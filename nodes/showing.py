"""How much evidence the drafter is shown. On a CPU time is tokens, so a look-up starts with little."""

from collections.abc import Sequence
from dataclasses import replace

from .case import Case
from .checks.pointers import pointers
from .checks.support import lines_of
from .excerpts import Excerpt, choose_excerpts

Budgets = Sequence[int]
"""Tokens for each helping of evidence. A later one is appended, so the server reuses what it has read."""

POINTED: Budgets = ()
"""No helping at all: only the lines that code points at."""
POINTER_SEARCH: Budgets = (900,)
NAMED_LOOK_UP_TOKENS = 350
WORDED_LOOK_UP_TOKENS = 650
SKILL_TOKENS = 450


def wanted_budgets(case: Case, most: int) -> Budgets:
    retries = len(case.state["drafts"])
    if case.findings:
        return [min(SKILL_TOKENS + NAMED_LOOK_UP_TOKENS // 2 * len(case.searches), most)]
    if not case.is_look_up and (case.given or len(case.searches) < len(case.calls)):
        return [most]
    first = most // 2
    if case.is_look_up:
        is_named = any(part.names for part in case.parts) or not case.searches
        each = NAMED_LOOK_UP_TOKENS if is_named else WORDED_LOOK_UP_TOKENS
        first = min(each * (1 + len(case.parts)) // 2, most)
        if shown_excerpts(case, POINTED):
            return [first] if retries else POINTED
    return [first, min(first, most - first)] if retries else [first]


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


def _pointed(case: Case) -> list[Excerpt]:
    """Where code can point at the answer to every part, those lines alone: no neighbour is there to take."""
    excerpts = shown_excerpts(case, POINTER_SEARCH)
    found = pointers(case, lines_of(excerpts))
    if len(found) < len(case.parts):
        return []
    places = {(line.path, line.number) for pointer in found for line in pointer.lines}
    narrowed: list[Excerpt] = []
    for excerpt in excerpts:
        hits = [at for at in excerpt.lines if (excerpt.evidence["path"], excerpt.number(at)) in places]
        if kept := sorted({*hits, *(above for at in hits for above in excerpt.owners[at][:3])}):
            narrowed.append(replace(excerpt, lines={at: excerpt.lines[at] for at in kept}, whole=False))
    return narrowed
