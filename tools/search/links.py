"""Following names: from a name to the lines that use it, and from a hit to the definitions that it uses."""

import re

from .index import Entry
from .ranking import IMPORT, Hit, Place, Ranker
from .spans import Span, span_in

MAX_USES = 8
MAX_READ = 60
MAX_HOPS = 2
HOP_WORTH = 1.0
_NAME = re.compile(r"[A-Za-z_$][\w$]{2,}")
_STRING = re.compile(r"""(?<![fF])(["'])[^"']* [^"']*\1""")


def uses(ranker: Ranker) -> list[Span]:
    """Where the name that the query asks about is used: one line and its neighbours for each user."""
    query, index = ranker.query, ranker.query.index
    subjects = [
        (concept.is_name or bool(index.named(concept.typed)), weight, concept)
        for concept, weight in zip(query.concepts, query.weights, strict=True)
        if not concept.part_of and concept.emphasis >= 1 and concept.typed not in query.absent
    ]
    if not subjects:
        return []
    *_, subject = max(subjects, key=lambda subject: subject[:2])
    mention = re.compile(rf"(?<![\w$]){re.escape(subject.typed)}(?![\w$])")
    entries = index.entries(sorted(index.holding(subject.exact, "body"))[:5000])
    found: list[tuple[float, Span]] = []
    for hit in ranker.hits(sorted(entries, key=lambda entry: -query.prior(entry))[:MAX_READ]):
        chunk = hit.chunk
        for at, line in enumerate(hit.lines):
            is_definition = chunk.name == subject.typed and chunk.head == chunk.start + at
            if mention.search(line) and not (is_definition or hit.is_comment(at)):
                is_call = re.search(mention.pattern + r"[(.]", line)
                worth = query.prior(hit.entry) * (0.6 if IMPORT.match(line) else 1 if is_call else 0.8)
                found.append((worth, span_in(hit, at - 1, at + 2)))
    return [span for _, span in sorted(found, key=lambda use: -use[0])[:MAX_USES]]


def hops(ranker: Ranker, place: Place, spans: list[Span]) -> list[Place]:
    """The definitions that the shown lines refer to: those on the place's own line first, then constants."""
    hit = place.hit
    rows = [
        row - hit.chunk.start for span in spans for row in range(span.start, min(span.end, hit.chunk.end))
    ]
    rows = sorted((at for at in rows if not hit.is_comment(at)), key=lambda at: abs(at - place.at))
    names = {name: at for at in reversed(rows) for name in _NAME.findall(_STRING.sub("", hit.lines[at]))}
    found: list[tuple[float, Place]] = []
    for name, at in names.items():
        entry = None if name == hit.chunk.name else _definition(ranker, hit, name, hit.lines[at])
        if entry is None:
            continue
        chunk = entry.chunk
        members = ranker.query.index.in_file(entry.path) if chunk.kind == "class" else [entry]
        targets = ranker.places(
            [one for one in members if chunk.start <= one.chunk.start < chunk.part_end][:MAX_READ]
        )
        if targets:
            worth = (at == place.at) + (chunk.kind == "value") + targets[0].score / place.score
            found.append((worth, targets[0]))
    return [
        target for worth, target in sorted(found, key=lambda pair: -pair[0])[:MAX_HOPS] if worth >= HOP_WORTH
    ]


def _definition(ranker: Ranker, hit: Hit, name: str, line: str) -> Entry | None:
    """The definition that the name most likely means, or None where that would be a guess."""
    entries = [
        entry
        for entry in ranker.query.index.named(name)
        if entry.chunk.name == name
        and entry.chunk.kind in ("function", "class", "value")
        and entry.role in ("source", hit.entry.role)
    ]
    choices = [entry for entry in entries if entry.path == hit.entry.path] or entries
    if len(choices) != 1:
        return None
    # A plain word is as likely to be a local variable or another object's attribute.
    if re.fullmatch("[a-z]+", name):
        own = r"\b(?:self|this|cls)\." if " > " in choices[0].chunk.label else r"(?<![\w.])"
        is_near = choices[0].path == hit.entry.path or choices[0].chunk.kind == "function"
        return choices[0] if is_near and re.search(rf"{own}{name}\b(?![.:]| =)", line) else None
    return choices[0]
