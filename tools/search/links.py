"""Following names: from a name to the lines that use it, and from a hit to the definitions that it uses."""

import re
from posixpath import commonpath

from ...core.words import split_words, stem
from .index import Entry
from .lines import counted
from .ranking import IMPORT, Hit, Place, Ranker
from .spans import Span, span_in
from .terms import whole

MAX_USES = 8
MAX_HOPS = 2
MAX_NAMES = 40
MAX_CHUNKS = 60
MAX_SETTERS = 20

_NAME = re.compile(r"[A-Za-z_$][\w$]{2,}")
_SENTENCE = re.compile(r"""(?<![fF\w])(["'])[^"']* [^"']*\1""")
# A key that is looked up, or a package that is loaded: `config["DATABASE"]`, `require('qs')`, `self.max_age`.
_LOOKED_UP = re.compile(
    r"""(?:\[|\b(?:get|require)\()["']([\w@][\w/-]+)["']|\.([a-z]+[_A-Z]\w+|[A-Z_]{3,})\b(?!\()"""
)


def uses(ranker: Ranker) -> tuple[list[Span], str]:
    """The lines that use the name that the query asks about, and a note if there are more, or none."""
    query, index = ranker.query, ranker.query.index
    subjects = [
        (concept.is_name, bool(index.named(concept.typed)), weight, number)
        for number, (concept, weight) in enumerate(zip(query.concepts, query.weights, strict=True))
        if weight and not concept.part_of and concept.kind != "framing"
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


def hops(ranker: Ranker, place: Place, spans: list[Span]) -> list[Place]:
    """What the shown lines refer to: any definition on the place's own line, and constants on the others."""
    hit = place.hit
    shown = {row - hit.chunk.start for span in spans for row in range(span.start, span.end)} | {place.at}
    rows = [at for at in range(len(hit.lines)) if at in shown and not hit.is_comment(at)]
    mentions: dict[str, int] = {}
    for at in sorted(rows, key=lambda at: abs(at - place.at)):
        keys = ["".join(groups) for groups in _LOOKED_UP.findall(hit.lines[at])]
        for name in [*keys, *_NAME.findall(_SENTENCE.sub("", hit.lines[at]))]:
            mentions.setdefault(name, at)
    mentions.pop(hit.chunk.name, None)

    found: list[tuple[float, Place]] = []
    for name, at in list(mentions.items())[:MAX_NAMES]:
        target = _defined(ranker, hit, name, hit.lines[at]) or _set(ranker, hit, name, hit.lines[at])
        if target:
            is_constant = name.isupper() or (target.hit.chunk.kind == "value" and not name.isalpha())
            is_asked = bool(ranker.query.matches(name))
            found.append(((at == place.at) + is_constant + is_asked + target.score / place.score, target))
    found.sort(key=lambda hop: -hop[0])
    return [target for worth, target in found[:MAX_HOPS] if worth >= 1]


def _defined(ranker: Ranker, hit: Hit, name: str, line: str) -> Place | None:
    """The definition that the name most likely means, or None where that would be a guess."""
    index = ranker.query.index
    entries = [
        entry
        for entry in index.named(name)
        if entry.chunk.name == name and entry.chunk.is_definition and _is_in_reach(hit, entry)
    ]
    choices = [entry for entry in entries if entry.path == hit.entry.path] or entries
    if len(choices) != 1:
        return None
    entry, chunk = choices[0], choices[0].chunk
    if chunk.kind == "class" and re.search(rf"(?::|->) *[\w.\[<]*{re.escape(name)}\b(?![.(])", line):
        return None  # Only a type annotation.
    # A plain word is as likely to be a local variable or another object's attribute.
    if re.fullmatch("[a-z]+", name):
        owner = r"\b(?:self|this|cls)\." if " > " in chunk.label else r"(?<![\w.])"
        is_near = entry.path == hit.entry.path or chunk.kind == "function"
        if not is_near or not re.search(rf"{owner}{name}\b(?![.:]| =)", line):
            return None
    # Of a class, the member that the query is about.
    members = index.in_file(entry.path) if chunk.kind == "class" else [entry]
    inside = [member for member in members if chunk.start <= member.chunk.start < chunk.part_end]
    places = [place for place in ranker.places(inside[:MAX_CHUNKS]) if place.at == place.hit.head]
    head = next((place for place in places if place.hit.entry == entry), None)
    return places[0] if places and (places[0].is_setting or not head) else head


def _set(ranker: Ranker, hit: Hit, name: str, line: str) -> Place | None:
    """The one line that gives a value to a key which this line looks up."""
    if not any(name in groups for groups in _LOOKED_UP.findall(line)):
        return None
    index = ranker.query.index
    ids = index.holding([whole(name) if len(split_words(name)) > 1 else stem(name.lower())], "body")
    if len(ids) > 10 * MAX_CHUNKS:
        return None
    entries = [entry for entry in index.entries(ids) if _is_in_reach(hit, entry)]
    entries.sort(key=lambda entry: -len(commonpath([entry.path, hit.entry.path])))
    setting = re.compile(rf"""\s*(?:self\.|this\.|[\w.]+\[)?["']?{re.escape(name)}["'\]]*\s*(?::|=(?!=))""")
    found = [
        (entry, at)
        for entry in entries[:MAX_SETTERS]
        for at, text in enumerate(ranker.lines(entry.path)[entry.chunk.start : entry.chunk.end])
        if setting.match(text) and text != line and entry.chunk.comments[at] != "#"
    ]
    if len(found) != 1:
        return None
    entry, at = found[0]
    return next((Place(other, at, {}, is_setting=True) for other in ranker.hits([entry])), None)


def _is_in_reach(hit: Hit, entry: Entry) -> bool:
    """Source code does not refer to tests or examples."""
    return entry.role in ("source", "manifest", hit.entry.role)
