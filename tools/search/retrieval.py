"""From a question to the lines that answer it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...core.evidence import Evidence, Lead, text_evidence
from ...core.text import clip, estimate_tokens
from .hits import Place
from .links import trail
from .ranking import Ranker
from .roles import role_of, role_weights
from .shown import Shown
from .spans import Span, glimpse, overview
from .uses import uses
from .weights import merged

MAX_PIECES = 12
MAX_PLACES = 300
MAX_LEADS = 16
# A place so much less likely than the best one, in log-odds, would only distract.
HOPELESS = 14
# What is left of a concept's weight each time that a place with it is shown, and what that costs its chunk.
CONCEPT_FADE = 0.9
CHUNK_COST = 0.2
# So many places have their names followed, and after them comes the rest of the best one's definition.
LEADING_PLACES = 3
WEAK_COVERAGE = 0.9
TOP_LINES = 20


class Retrieved(NamedTuple):
    evidence: list[Evidence]
    """Best first."""
    leads: list[Lead]
    coverage: float
    """How much of the query the best hit holds."""


def retrieve(ranker: Ranker, budget: int) -> Retrieved:
    query = ranker.query
    places = ranker.places(query.candidates())[:MAX_PLACES]
    places = [place for place in places if place.score > places[0].score - HOPELESS]
    coverage = query.coverage(merged(places[0].hit.context, *places[0].hit.matches)) if places else 0.0
    shown, leads = Shown(ranker), list[Lead]()
    if "uses" in query.wording.wishes:
        _show_uses(ranker, shown)
    if (files := _files_asked_about(ranker, places)) and not shown.pieces:
        _show_files(ranker, files, shown)
    elif places:
        leads = _leads(places, _show_places(ranker, places, shown))
    del shown.pieces[MAX_PIECES:]
    if coverage < WEAK_COVERAGE:
        _show_all_that_fits(ranker, budget, shown)
    return Retrieved(shown.evidence(), leads, coverage)


def _leads(places: list[Place], trails: dict[int, list[Place]]) -> list[Lead]:
    odds = [math.exp(place.score - places[0].score) for place in places]
    total = math.fsum(odds)
    return [
        {
            "path": place.hit.entry.path,
            "line": place.row + 1,
            "chance": round(own / total, 3),
            "trail": [{"path": one.hit.entry.path, "line": one.row + 1} for one in trails.get(id(place), [])],
        }
        for place, own in zip(places[:MAX_LEADS], odds, strict=False)
    ]


def _show_uses(ranker: Ranker, shown: Shown) -> None:
    spans, note = uses(ranker)
    for span in spans:
        shown.add(span)
    shown.seal()
    if note:
        shown.pieces.append(text_evidence("note", "Uses", note))


def _show_places(ranker: Ranker, places: list[Place], shown: Shown) -> dict[int, list[Place]]:
    """Gives what the leading places refer to, by the id of each."""
    query, best = ranker.query, places[0]
    # Who asks for a place needs neither the definition's body nor what that refers to.
    in_depth = not query.wording.asks_where
    asks_how = "explanation" in query.wording.wishes
    is_named = max(query.spelling_out(best.hit.chunk.name).values(), default=0) > 0.5
    trails: dict[int, list[Place]] = {}
    for rank, place in enumerate(_varied(places, shown)):
        spans = glimpse(place)
        if rank == 0 and in_depth and is_named and (asks_how or not place.is_setting):
            spans += overview(place.hit)
        if rank == LEADING_PLACES and (is_named or asks_how):
            spans = overview(best.hit) + spans
        for span in spans:
            shown.add(span)
        chunk = place.hit.chunk
        if in_depth and rank < LEADING_PLACES:
            trails[id(place)] = _follow(ranker, place, None if rank else spans, shown)
        if in_depth and rank == 0 and is_named and chunk.kind == "class" and not place.is_setting:
            _list_members(ranker, Span(place.hit.entry.path, chunk.start, chunk.part_end, chunk.label), shown)
        if len(shown.pieces) >= MAX_PIECES - 1:
            break
    # A likely line that came with a better one's neighbours may still name a constant.
    for place in places[:LEADING_PLACES] if in_depth else ():
        if id(place) not in trails:
            trails[id(place)] = _follow(ranker, place, None, shown)
    return trails


def _follow(ranker: Ranker, place: Place, spans: list[Span] | None, shown: Shown) -> list[Place]:
    """Show what the spans around the place refer to. With none, only the constants on its own line."""
    targets = [one for one in trail(ranker, place, spans or []) if spans or one.hit.chunk.kind == "value"]
    for span in (span for target in targets for span in glimpse(target)):
        shown.add(span)
    return targets


def _varied(places: list[Place], shown: Shown) -> Iterator[Place]:
    """Best first, where what has been shown counts for less, so that the rest of the question gets a turn."""
    left: dict[int, float] = defaultdict(lambda: 1.0)
    times_shown: Counter[int] = Counter()

    def worth(place: Place) -> float:
        earned = sum(earning * left[number] for number, earning in place.earnings.items())
        return earned + place.bonus - CHUNK_COST * times_shown[place.hit.entry.id]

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
    particular = {number for number in asked if query.concepts[number].kind not in ("framing", "association")}
    return (
        []
        if any(particular & merged(place.hit.context, *place.hit.matches).keys() for place in places)
        else files
    )


def _show_files(ranker: Ranker, paths: list[str], shown: Shown) -> None:
    for path in paths:
        total = len(ranker.lines(path))
        if not total:
            shown.pieces.append(text_evidence("note", path, f"{path} exists, and is empty or not text."))
        typed, row = ranker.query.wording.line or ("", 0)
        start = max(min(row, total) - TOP_LINES // 2, 0) if ranker.query.files.get(path) == typed else 0
        shown.add(Span(path, start, min(total, start + TOP_LINES), ""))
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
