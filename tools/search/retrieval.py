"""From a question to the lines that answer it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ...core.evidence import Evidence
from .links import hops, uses
from .ranking import Place, Ranker, merged
from .spans import Shown, glimpse, overview

MAX_PIECES = 12
MAX_PLACES = 300
# What is left of a concept's weight, and of a chunk's, each time that a place with it is shown.
CONCEPT_FADE = 0.8
CHUNK_FADE = 0.9
OVERVIEW_AFTER = 3


def retrieve(ranker: Ranker) -> tuple[list[Evidence], float]:
    """The evidence, best first, and how much of the query the best hit holds."""
    query = ranker.query
    places = ranker.places(query.candidates())[:MAX_PLACES]
    shown = Shown(ranker)
    if query.query.asks_for_uses:
        for span in uses(ranker):
            shown.add(span)
    if not places:
        return shown.evidence(), 0.0
    best = places[0]
    is_named = max(query.spelling_out(best.hit.chunk.name).values(), default=0) > 0.5
    for rank, place in enumerate(_varied(places, shown)):
        spans = [glimpse(place)]
        if rank == 0 and is_named and not query.query.asks_where:
            spans += overview(place.hit)
        if rank == OVERVIEW_AFTER:
            spans += overview(best.hit)
        for span in spans:
            shown.add(span)
        if rank == 0 and not query.query.asks_where:
            for target in hops(ranker, place, spans):
                shown.add(glimpse(target))
        if len(shown.spans) >= MAX_PIECES:
            break
    coverage = query.worth(merged(best.hit.context, *best.hit.matches)) / sum(query.weights)
    return shown.evidence()[:MAX_PIECES], coverage


def _varied(places: list[Place], shown: Shown) -> Iterator[Place]:
    """Best first, where what has been shown counts for less, so that the rest of the question gets a turn."""
    left: dict[int, float] = defaultdict(lambda: 1.0)
    times_shown: Counter[int] = Counter()

    def worth(place: Place) -> float:
        earned = sum(earning * left[number] for number, earning in place.earnings.items())
        return earned * CHUNK_FADE ** times_shown[place.hit.entry.id]

    while places := [place for place in places if not shown.holds(place)]:
        best = max(places, key=worth)
        places.remove(best)
        yield best
        times_shown[best.hit.entry.id] += 1
        for number, strength in merged(best.hit.context, best.hit.matches[best.at]).items():
            left[number] *= 1 - (1 - CONCEPT_FADE) * strength
