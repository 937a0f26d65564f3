"""How much evidence the drafter is shown. On a CPU time is tokens, so a look-up starts with little."""

from dataclasses import replace

from .case import Case
from .checks.pointers import pointers
from .checks.support import lines_of
from .excerpts import Excerpt, choose_excerpts

# The budget that stands for "only the lines that code points at".
POINTED = 0
POINTER_SEARCH_TOKENS = 1200
NAMED_LOOK_UP_TOKENS = 350
WORDED_LOOK_UP_TOKENS = 700
SKILL_TOKENS = 450


def wanted_budget(case: Case, most: int) -> int:
    """Each retry doubles it."""
    retries = len(case.state["drafts"])
    if case.findings:
        return min(SKILL_TOKENS, most)
    if not case.is_look_up:
        return most
    if shown_excerpts(case, POINTED):
        if not retries:
            return POINTED
        retries -= 1
    each = NAMED_LOOK_UP_TOKENS if case.question.names or not case.searches else WORDED_LOOK_UP_TOKENS
    return min(int(each * (1 + len(case.parts)) / 2) * 2**retries, most)


def shown_excerpts(case: Case, budget: int) -> list[Excerpt]:
    if budget not in case.shown:
        groups, query = case.evidence_by_call, case.state["query"]
        case.shown[budget] = _pointed(case) if budget == POINTED else choose_excerpts(groups, query, budget)
    return case.shown[budget]


def judged_excerpts(case: Case, budget: int) -> list[Excerpt]:
    """What Ralph reads: the drafter's evidence, with the neighbours that were kept from it."""
    return shown_excerpts(case, POINTER_SEARCH_TOKENS if budget == POINTED else budget)


def _pointed(case: Case) -> list[Excerpt]:
    """Where code can point at the answer to every part, those lines alone: no neighbour is there to take."""
    excerpts = shown_excerpts(case, POINTER_SEARCH_TOKENS)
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
