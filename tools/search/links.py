"""From a line to what it refers to: a definition, a setting, an import, and that package's version."""

import math
import re
from pathlib import PurePosixPath
from posixpath import commonpath

from ...core.words import split_words, stem
from .hits import Hit, Place
from .index import Entry
from .ranking import Ranker
from .spans import Span
from .terms import terms_of
from .traits import IMPORT, LITERAL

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
_MODULE = re.compile(
    r"""(?:require\(|from |import )["']((?:@[\w.-]+/)?\w[\w.:-]*)|^\s*(?:from|import) (\w+)"""
)
# Unlike a bare declaration of a type.
_ASSIGNS = re.compile(r"""=|: ?["'\d\[{]|,\s*$""")
_PARENT = re.compile(r"\bextends (\w+)|\bclass \w+\((\w+)")
_PROGRAM = re.compile(r'": ?"(?:npx )?([\w-]+)')
_SCRIPT = re.compile(r"\b(?:npm run|pnpm(?: run)?|yarn(?: run)?) ([\w:-]+)")
# A line that only passes a name on: `A = B`, `"a": B,`, `a = Wrapper(B)`, `class A(B):`, `return b(x)`.
_PASSING_ON = re.compile(r"(?:[=:(]|\breturn|\bextends) ?[A-Za-z_$][\w$.]*(?:\)?[,;:]?| \{)\s*$")


def trail(ranker: Ranker, place: Place, spans: list[Span]) -> list[Place]:
    """What the shown lines refer to, and one step further where the first of those only passes a name on."""
    found = _hops(ranker, place, spans)
    if found and (IMPORT.match(found[0].line) or _PASSING_ON.search(found[0].line)):
        found[1:1] = _hops(ranker, found[0], [])[:1]
    return found


def _hops(ranker: Ranker, place: Place, spans: list[Span]) -> list[Place]:
    """Any definition on the place's own line, and on the others constants and what the query asks about."""
    hit, query = place.hit, ranker.query
    if IMPORT.match(place.line):
        module = _MODULE.search(place.line)
        return _declared(ranker, module[1] or module[2]) if module else []
    if hit.is_list:
        scripts = [one for name in _SCRIPT.findall(place.line) for one in _script(ranker, hit, name)]
        program = _PROGRAM.search(place.line) if hit.chunk.name == "scripts" else None
        return scripts or (_declared(ranker, program[1]) if program else [])
    shown = {row - hit.chunk.start for span in spans for row in range(span.start, span.end)} | {place.at}
    rows = [at for at in range(len(hit.lines)) if at in shown and not hit.is_prose(at)]
    mentions: dict[str, int] = {}
    for at in sorted(rows, key=lambda at: abs(at - place.at)):
        keys = ["".join(groups) for groups in _LOOKED_UP.findall(hit.lines[at])]
        for name in [*keys, *_NAME.findall(_SENTENCE.sub("", hit.lines[at]))]:
            mentions.setdefault(name, at)
    mentions.pop(hit.chunk.name, None)
    if "parent" in query.wording.wishes and (parents := _PARENT.findall(" ".join(hit.lines[place.at :][:2]))):
        mentions = {name: at for name, at in mentions.items() if name in parents[0]}

    wants_package = not query.wording.wishes.isdisjoint({"package", "parent", "version"})
    imports = _imports(ranker, hit) if wants_package else []
    found: list[tuple[float, Place]] = []
    for name, at in list(mentions.items())[:MAX_NAMES]:
        line = hit.lines[at]
        imported = next((one for one in imports if _binds(one.line, name, line)), None)
        if target := _defined(ranker, hit, name, line) or imported or _set(ranker, hit, name, line):
            is_constant = name.isupper() or (target.hit.chunk.kind == "value" and not name.isalpha())
            is_own = at == place.at or line.lstrip().startswith("extends ")
            reasons = is_own + is_constant + bool(query.matches(name)) + 2 * (target is imported)
            found.append((reasons + math.exp(min(target.score - place.score, 0)), target))
    found.sort(key=lambda hop: -hop[0])
    return [target for worth, target in found[:MAX_HOPS] if worth >= 1]


def _lines_of(ranker: Ranker, entries: list[Entry]) -> list[Place]:
    """Every line, unscored."""
    hits = ranker.hits(entries[:MAX_CHUNKS])
    return [Place(hit, at, {}, 0, is_setting=True) for hit in hits for at in range(len(hit.lines))]


def _imports(ranker: Ranker, hit: Hit) -> list[Place]:
    """The file's imports of other packages."""
    lines = ranker.lines(hit.entry.path)
    rows = [row for row, line in enumerate(lines) if IMPORT.match(line) and _MODULE.search(line)]
    entries = ranker.query.index.in_file(hit.entry.path)
    holding = [one for one in entries if any(one.chunk.start <= row < one.chunk.end for row in rows)]
    return [place for place in _lines_of(ranker, holding) if place.row in rows]


def _binds(statement: str, name: str, use: str) -> bool:
    """Whether the import gives the name, and the other line calls it, extends it or looks into it."""
    bound, word = re.sub(r"""^\s*from \S+|["'].*""", "", statement), re.escape(name)
    is_used = re.search(rf"(?<![\w.]){word}[(.]|(?:extends |class \w+\(){word}\b", use)
    return bool(is_used and re.search(rf"(?<![\w.]){word}\b", bound)) and name != "require"


def _declared(ranker: Ranker, name: str) -> list[Place]:
    """The manifest's line for a package, if a version is asked for. For dotenv that may be python-dotenv."""
    if "version" not in ranker.query.wording.wishes:
        return []
    index = ranker.query.index
    ids = index.holding([stem(word) for word in split_words(name)[-1:]], "body")
    places = _lines_of(ranker, [entry for entry in index.entries(ids) if entry.role == "manifest"])
    places.sort(key=lambda place: place.hit.entry.path.count("/"))
    version = r"""(?:\[[^\]]*\])?(?:": ?"[\^~<>=]*| ?[<>=~]=? ?"?)\d"""
    for prefix in ("", "py(?:thon-)?"):
        entry = re.compile(rf"(?<![\w/-]){prefix}{re.escape(name).replace('_', '[-_]')}{version}", re.I)
        if found := [place for place in places if entry.search(place.line)]:
            return found[:1]
    return []


def _script(ranker: Ranker, hit: Hit, name: str) -> list[Place]:
    entries = [
        one for one in ranker.query.index.in_file(hit.entry.path) if one.chunk.label == hit.chunk.label
    ]
    return [place for place in _lines_of(ranker, entries) if place.line.lstrip().startswith(f'"{name}"')]


def _defined(ranker: Ranker, hit: Hit, name: str, line: str) -> Place | None:
    """The definition that the name most likely means, or None where that would be a guess."""
    index = ranker.query.index
    entries = [
        entry
        for entry in index.named(name)
        if entry.chunk.name == name and entry.chunk.is_definition and _is_in_reach(hit, entry)
    ]
    here = [entry for entry in entries if entry.path == hit.entry.path]
    choices = here or [entry for entry in entries if _is_imported(ranker, hit, entry)] or entries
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
    # Its head, unless the query is about one of its lines.
    members = index.in_file(entry.path) if chunk.kind == "class" else [entry]
    inside = [member for member in members if chunk.start <= member.chunk.start < chunk.part_end]
    places = [one for one in ranker.places(inside[:MAX_CHUNKS]) if not one.hit.is_prose(one.at)]
    head = next((one for one in places if one.hit.entry == entry and one.at == one.hit.head), None)
    if chunk.kind == "value" or "parent" in ranker.query.wording.wishes or not places:
        return head
    wants_detail = not ranker.query.wording.wishes.isdisjoint({"default", "error", "quantity", "result"})
    inner = [one for one in places if one is not head or LITERAL.search(one.line)][:1]
    return next((one for one in inner if wants_detail or one.is_setting), head)


def _set(ranker: Ranker, hit: Hit, name: str, line: str) -> Place | None:
    """The one line that gives a value to a key which this line looks up."""
    if not (name.isupper() or any(name in groups for groups in _LOOKED_UP.findall(line))):
        return None
    index = ranker.query.index
    ids = index.holding(terms_of(name).split()[-1:], "body")
    if len(ids) > 10 * MAX_CHUNKS:
        return None
    entries = [entry for entry in index.entries(ids) if _is_in_reach(hit, entry)]
    entries.sort(key=lambda entry: -len(commonpath([entry.path, hit.entry.path])))
    setting = re.compile(rf"""\s*(?:\w+\.|[\w.]+\[)?["']?{re.escape(name)}["'\]]*\s*(?::|=(?!=))""")
    found = [
        (entry, at)
        for entry in entries[:MAX_SETTERS]
        for at, text in enumerate(ranker.lines(entry.path)[entry.chunk.start : entry.chunk.end])
        if setting.match(text) and text != line and entry.chunk.comments[at] != "#" and _ASSIGNS.search(text)
    ]
    if len(found) != 1:
        return None
    entry, at = found[0]
    return next((Place(other, at, {}, 0, is_setting=True) for other in ranker.hits([entry])), None)


def _is_imported(ranker: Ranker, hit: Hit, entry: Entry) -> bool:
    module = re.compile(rf"[ ./]{re.escape(PurePosixPath(entry.path).stem)}\b")
    return any(IMPORT.match(line) and module.search(line) for line in ranker.lines(hit.entry.path))


def _is_in_reach(hit: Hit, entry: Entry) -> bool:
    """Source code does not refer to tests or examples."""
    return entry.role in ("source", "manifest", hit.entry.role)
