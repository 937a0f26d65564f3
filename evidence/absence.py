"""Saying that something was not found, and what was searched for it."""

from collections.abc import Sequence

from ..core.evidence import FinishedCall, SearchNote
from ..core.paths import looks_like_file, path_tokens
from ..core.report import Status
from ..core.state import Reading
from ..core.syntax import code_names, sentences
from ..core.words import key_words
from .ledger import Ledger
from .steps import NAMED, OWN_WORDS
from .values import lone_lines

# These kinds of message have no answer if the name that they give is not there.
ASK_FOR_A_NAME = ("look_up", "callers", "impact", "history")
ABSENT = 0.15
WITHOUT_A_WORD = 0.5
WITHOUT_A_NAME = 0.85
FOREIGN_WORDS = 3
SEARCHED = "I searched the project's text and file names, except ignored and secret files."


def absent_words(calls: Sequence[FinishedCall]) -> list[str]:
    """What a complete search of the whole project found nowhere, as the user typed it."""
    notes = [note for note in _notes(calls) if note["complete"]]
    return list(dict.fromkeys(word for note in notes for word in note["absent"]))


def absent_names(query: str, calls: Sequence[FinishedCall]) -> list[str]:
    """The names and paths that the message asks about, if the project has none of them."""
    names, paths = code_names(query), list(filter(looks_like_file, path_tokens(query)))
    if not (_is_complete(calls) and set(absent_words(calls)).issuperset(names)):
        return []
    # A file that is not there may still be one that the code reads or tells users to create.
    found = [f"{piece['path']} {piece['text']}" for done in calls for piece in done["result"]["evidence"]]
    is_mentioned = any(path.rpartition("/")[2] in text for path in paths for text in found)
    return [] if is_mentioned else [*names, *paths]


def has_named_subject(calls: Sequence[FinishedCall]) -> bool:
    """Whether the message names a file or a definition that the project has."""
    return any(done["call"]["reason"] == NAMED and done["result"]["ok"] for done in calls)


def is_unshown(reading: Reading, ledger: Ledger, calls: Sequence[FinishedCall]) -> bool:
    return ledger["shows"] is not None and ledger["shows"] < _least_chance(reading, ledger, calls)


def _least_chance(reading: Reading, ledger: Ledger, calls: Sequence[FinishedCall]) -> float:
    """Below this chance that the evidence shows the answer, the subject is not found.

    A word that the project lacks proves nothing alone, but it settles a doubt, and a name more so.
    """
    query, absent = reading["own"], absent_words(calls)
    # Then the message is in another language, and the project lacks nearly any word of it.
    if len(absent) >= FOREIGN_WORDS and 2 * len(absent) >= len(_telling_words(query)):
        absent = []
    openers = [sentence.split()[0] for sentence in sentences(query)]
    has_name = any(word != word.lower() and word not in openers for word in absent)
    if has_name or absent_names(query, calls):
        return WITHOUT_A_NAME
    # What only sets the scene is the user's own world, which the project need not mention.
    asked = " ".join(one for one in sentences(query) if one.endswith("?"))
    if len(_telling_words(asked)) >= OWN_WORDS:
        absent = [word for word in absent if word in asked]
    has_subject = reading["follows_up"] or has_named_subject(calls) or lone_lines(ledger)
    return WITHOUT_A_WORD if absent and not has_subject else ABSENT


def _telling_words(text: str) -> list[str]:
    return [word for word in text.split() if key_words(word)]


def refusal(calls: Sequence[FinishedCall]) -> str:
    """Why the files that the message names cannot be read, or else why the project cannot be searched."""
    reads = [done for done in calls if (done["call"]["tool"], done["call"]["reason"]) == ("read_file", NAMED)]
    results = [done["result"] for done in reads or calls]
    is_refused = bool(results) and not any(one["ok"] or one["evidence"] or one["findings"] for one in results)
    return results[-1]["output"] if is_refused else ""


def found_none(names: Sequence[str]) -> str:
    return f"I found no {listed(names)} in this project."


def not_found(names: Sequence[str], calls: Sequence[FinishedCall], ledger: Ledger) -> tuple[str, Status]:
    """A search that left files out proves nothing, so then the status is `unconfirmed`."""
    if names:
        return f"{found_none(names)} {SEARCHED}", "not_found"
    said = ["I found nothing in this project that shows this.", SEARCHED]
    if words := absent_words(calls):
        said.append(f"It never mentions {listed(words)}.")
    if places := list(
        dict.fromkeys(f"`{one['path']}:{one['line']}`" for one in ledger["pieces"] if one["path"])
    ):
        said.append(f"The closest code is at {', '.join(places[:3])}.")
    return " ".join(said), "not_found" if _is_complete(calls) else "unconfirmed"


def unsearched(calls: Sequence[FinishedCall]) -> list[str]:
    notes = [note for note in _notes(calls) if not note["complete"]]
    return list(dict.fromkeys(sentence for note in notes for sentence in note["unsearched"]))


def listed(words: Sequence[str]) -> str:
    return " or ".join(f"`{word}`" for word in words)


def _is_complete(calls: Sequence[FinishedCall]) -> bool:
    return bool(_notes(calls)) and all(note["complete"] for note in _notes(calls))


def _notes(calls: Sequence[FinishedCall]) -> list[SearchNote]:
    whole = [done["result"] for done in calls if done["call"]["args"].get("path", ".") == "."]
    return [result["search"] for result in whole if "search" in result]
