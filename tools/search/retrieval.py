"""From a question to the lines that answer it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ...core.evidence import Evidence, text_evidence
from ...core.text import clip, estimate_tokens
from .links import hops, uses
from .ranking import Place, Ranker, merged
from .roles import role_of, role_weights
from .shown import Shown
from .spans import Span, glimpse, overview

MAX_PIECES = 12
MAX_PLACES = 300
# A place that scores less than this share of the best one's score would only distract.
LEAST_SHARE = 0.2
# What is left of a concept's weight, and of a chunk's, each time that a place with it is shown.
CONCEPT_FADE = 0.8
CHUNK_FADE = 0.9
# So many places have their names followed, and after them comes the rest of the best one's definition.
LEADING_PLACES = 3
WEAK_COVERAGE = 0.9
TOP_LINES = 20


def retrieve(ranker: Ranker, budget: int) -> tuple[list[Evidence], float]:
    """The evidence, best first, and how much of the query the best hit holds."""
    query = ranker.query
    places = ranker.places(query.candidates())[:MAX_PLACES]
    places = [place for place in places if place.score > LEAST_SHARE * places[0].score]
    held = merged(places[0].hit.context, *places[0].hit.matches) if places else {}
    coverage = query.worth(held) / sum(query.weights) if held else 0.0
    shown = Shown(ranker)
    if query.wording.asks_for_uses:
        _show_uses(ranker, shown)
    if (files := _files_asked_about(ranker, places)) and not shown.pieces:
        _show_files(ranker, files, shown)
    elif places:
        _show_places(ranker, places, shown)
    del shown.pieces[MAX_PIECES:]
    if coverage < WEAK_COVERAGE:
        _show_all_that_fits(ranker, budget, shown)
    return shown.evidence(), coverage


def _show_uses(ranker: Ranker, shown: Shown) -> None:
    spans, note = uses(ranker)
    for span in spans:
        shown.add(span)
    shown.seal()
    if note:
        shown.pieces.append(text_evidence("note", "Uses", note))


def _show_places(ranker: Ranker, places: list[Place], shown: Shown) -> None:
    query, best = ranker.query, places[0]
    # Who asks for a place needs neither the definition's body nor what that refers to.
    in_depth = not query.wording.asks_where
    is_named = max(query.spelling_out(best.hit.chunk.name).values(), default=0) > 0.5
    for rank, place in enumerate(_varied(places, shown)):
        spans = glimpse(place)
        if rank == 0 and in_depth and is_named and (query.wording.asks_how or not place.is_setting):
            spans += overview(place.hit)
        if rank == LEADING_PLACES and (is_named or query.wording.asks_how):
            spans = overview(best.hit) + spans
        for span in spans:
            shown.add(span)
        chunk = place.hit.chunk
        if in_depth and rank == 0 and is_named and chunk.kind == "class" and not place.is_setting:
            _list_members(ranker, Span(place.hit.entry.path, chunk.start, chunk.part_end, chunk.label), shown)
        if in_depth and rank < LEADING_PLACES:
            for target in hops(ranker, place, [] if rank else spans):
                for span in glimpse(target) if rank == 0 or target.hit.chunk.kind == "value" else ():
                    shown.add(span)
        if len(shown.pieces) >= MAX_PIECES:
            return


def _varied(places: list[Place], shown: Shown) -> Iterator[Place]:
    """Best first, where what has been shown counts for less, so that the rest of the question gets a turn."""
    left: dict[int, float] = defaultdict(lambda: 1.0)
    times_shown: Counter[int] = Counter()

    def worth(place: Place) -> float:
        earned = sum(earning * left[number] for number, earning in place.earnings.items())
        return earned * CHUNK_FADE ** times_shown[place.hit.entry.id]

    while places:
        best = max(places, key=worth)
        if not shown.holds(best):
            yield best
        times_shown[best.hit.entry.id] += 1
        for number, strength in merged(best.hit.context, best.hit.matches[best.at]).items():
            left[number] *= 1 - (1 - CONCEPT_FADE) * strength
        path = best.hit.entry.path
        places = [
            one for one in places if one is not best and not (one.hit.entry.path == path and shown.holds(one))
        ]


def _files_asked_about(ranker: Ranker, places: list[Place]) -> list[str]:
    """The named files, when the query asks for nothing in them in particular."""
    query = ranker.query
    files = list(query.files) or [path for path in [query.index.scope] if query.index.in_file(path)]
    asked = set(range(len(query.concepts))) - query.path_concepts
    # Framing words are often keys as well: version, name, default.
    if places and places[0].is_setting and asked & places[0].hit.matches[places[0].at].keys():
        return []
    particular = {number for number in asked if query.concepts[number].kind != "framing"}
    return [] if any(particular & place.earnings.keys() for place in places) else files


def _show_files(ranker: Ranker, paths: list[str], shown: Shown) -> None:
    for path in paths:
        total = len(ranker.lines(path))
        if not total:
            shown.pieces.append(text_evidence("note", path, f"{path} exists, and is empty or not text."))
        shown.add(Span(path, 0, min(total, TOP_LINES), ""))
        _list_members(ranker, Span(path, 0, total, ""), shown)


def _list_members(ranker: Ranker, owner: Span, shown: Shown) -> None:
    """The names that a class or a file defines, which no few lines of it could show."""
    prefix = f"{owner.label} > " if owner.label else ""
    titles = [
        chunk.label.removeprefix(prefix)
        for *_, chunk in ranker.query.index.in_file(owner.path)
        if chunk.head is not None and owner.start <= chunk.head < owner.end and chunk.label.startswith(prefix)
    ]
    members = [title for title in dict.fromkeys(titles) if " > " not in title]
    if members and owner.end - owner.start > TOP_LINES:
        label = f"{owner.label} in {owner.path} holds" if owner.label else f"{owner.path} holds"
        shown.pieces.append(text_evidence("listing", label, clip(", ".join(members), 800)))


def _show_all_that_fits(ranker: Ranker, budget: int, shown: Shown) -> None:
    """Where everything searched fits the budget, the model may find in it what words did not."""
    sizes = ranker.query.index.sizes()
    # No text has fewer tokens than this, and it saves reading a large project.
    if sum(sizes.values()) > 10 * budget:
        return
    paths = [path for path, size in sizes.items() if size]
    if sum(estimate_tokens("\n".join([path, *ranker.lines(path)])) for path in paths) <= budget:
        weights = role_weights("")
        for path in sorted(paths, key=lambda path: (-weights[role_of(path)], path)):
            shown.add(Span(path, 0, len(ranker.lines(path)), "", stands_alone=True))
