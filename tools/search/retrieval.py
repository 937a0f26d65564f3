"""From a question to the lines that answer it."""

from ...core.evidence import Evidence
from .links import hops, uses
from .ranking import Ranker
from .spans import Shown, spans_of

MAX_PIECES = 12


def retrieve(ranker: Ranker) -> tuple[list[Evidence], float]:
    """The evidence, best first, and how much of the query the best hit holds."""
    query = ranker.query
    hits = ranker.ranked(query.candidates())
    shown = Shown(ranker)
    if query.query.asks_for_uses:
        for span in uses(ranker):
            shown.add(span)
    for rank, hit in enumerate(hits):
        if len(shown.spans) >= MAX_PIECES:
            break
        spans = spans_of(ranker, hit)
        for span in spans:
            shown.add(span)
        if rank == 0:
            for target in hops(ranker, hit, spans):
                for span in spans_of(ranker, target)[:2]:
                    shown.add(span)
    coverage = query.worth(hits[0].held) / sum(query.weights) if hits else 0.0
    return shown.evidence()[:MAX_PIECES], min(coverage, 1.0)
