"""Following names: from a name to the lines that use it, and from a hit to the definitions that it uses."""

import re
from collections.abc import Iterator

from .index import Entry
from .ranking import IMPORT, Hit, Ranker
from .spans import Span

MAX_USES = 8
MAX_READ = 60
MAX_HOPS = 2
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
    for hit in ranker.ranked(sorted(entries, key=lambda entry: -query.prior(entry))[:MAX_READ]):
        chunk = hit.chunk
        for at, line in enumerate(hit.lines):
            is_definition = chunk.name == subject.typed and chunk.head == chunk.start + at
            if mention.search(line) and not (is_definition or hit.is_comment(at)):
                is_call = re.search(mention.pattern + r"[(.]", line)
                worth = query.prior(hit.entry) * (0.6 if IMPORT.match(line) else 1 if is_call else 0.8)
                row = chunk.start + at
                found.append(
                    (
                        worth,
                        Span(hit.entry.path, max(row - 1, chunk.start), min(row + 2, chunk.end), chunk.label),
                    )
                )
    return [span for _, span in sorted(found, key=lambda use: -use[0])[:MAX_USES]]


def hops(ranker: Ranker, hit: Hit, spans: list[Span]) -> list[Hit]:
    """The definitions that the shown lines of a hit refer to, the likeliest to matter first."""
    query = ranker.query
    found: dict[int, tuple[float, Hit]] = {}
    for name, at in list(dict(_names(hit, spans)).items())[:60]:
        entry = _definition(ranker, hit, name)
        if entry is None or not (target := ranker.hit(entry)):
            continue
        if entry.chunk.kind == "class":
            members = [
                e
                for e in query.index.in_file(entry.path)
                if entry.chunk.start <= e.chunk.start < entry.chunk.part_end
            ]
            target = ranker.ranked(members[:MAX_READ])[0]
        new = {number: strength for number, strength in target.held.items() if number not in hit.held}
        worth = query.worth(hit.matches[at]) + query.worth(new) + query.worth(query.matches(name))
        worth = worth / max(query.worth(hit.held), 1e-9) + (1 if entry.chunk.kind == "value" else 0)
        found[target.entry.id] = (worth, target)
    return [target for _, target in sorted(found.values(), key=lambda pair: -pair[0])[:MAX_HOPS]]


def _names(hit: Hit, spans: list[Span]) -> Iterator[tuple[str, int]]:
    for span in reversed(spans):
        for at in range(span.start - hit.chunk.start, min(span.end - hit.chunk.start, len(hit.lines))):
            if not hit.is_comment(at):
                yield from (
                    (name, at)
                    for name in _NAME.findall(_STRING.sub("", hit.lines[at]))
                    if name != hit.chunk.name
                )


def _definition(ranker: Ranker, hit: Hit, name: str) -> Entry | None:
    """The definition that the name most likely means, or None where that would be a guess."""
    path = hit.entry.path
    entries = [
        entry
        for entry in ranker.query.index.named(name)
        if entry.chunk.name == name
        and entry.chunk.kind in ("function", "class", "value")
        and entry.role in ("source", hit.entry.role)
    ]
    local = [entry for entry in entries if entry.path == path]
    choices = local or entries
    if len(choices) != 1:
        return None
    is_member = " > " in choices[0].chunk.label
    if is_member and not any(f".{name}" in line for line in hit.lines) and not name.isupper():
        return None
    return choices[0]
