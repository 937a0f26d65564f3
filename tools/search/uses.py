"""From a name to the lines that use it."""

import re

from .lines import counted
from .ranking import Ranker
from .spans import Span, span_in
from .traits import IMPORT

MAX_USES = 8
MAX_CHUNKS = 60


def uses(ranker: Ranker) -> tuple[list[Span], str]:
    """The lines that use the name that the query asks about, and a note if there are more, or none."""
    query, index = ranker.query, ranker.query.index
    subjects = [
        (concept.is_name, bool(index.named(concept.typed)), weight, number)
        for number, (concept, weight) in enumerate(zip(query.concepts, query.weights, strict=True))
        if weight and not concept.part_of and concept.kind not in ("framing", "association")
    ]
    if not subjects:
        return [], ""
    subject = query.concepts[max(subjects)[-1]]
    # Among several plain words, none is sure to be a name.
    if not subject.is_name and len(subjects) > 1 and not index.named(subject.typed):
        return [], ""
    mention = re.compile(rf"(?<![\w$]){re.escape(subject.typed)}(?![\w$])(\s*[(.])?")
    entries = sorted(index.entries(index.holding(subject.exact, "body")), key=lambda one: -query.prior(one))
    found: list[tuple[float, Span]] = []
    for hit in ranker.hits(entries[:MAX_CHUNKS]):
        for at, line in enumerate(hit.lines):
            is_definition = at == hit.head and hit.chunk.name == subject.typed
            if (match := mention.search(line)) and not is_definition and not hit.is_comment(at):
                directness = 0.7 if IMPORT.match(line) else 1 if match[1] else 0.85
                found.append((query.prior(hit.entry) * directness, span_in(hit, at - 1, at + 2)))
    found.sort(key=lambda use: -use[0])
    more = len(found[MAX_USES:]) + len(entries[MAX_CHUNKS:])
    note = f"Left off: at least {counted(more, 'more mention')} of {subject.typed}." if more else ""
    if entries and not found and not more and index.named(subject.typed):
        note = f"No searched code mentions {subject.typed} outside its own definition line."
    return [span for _, span in found[:MAX_USES]], note
