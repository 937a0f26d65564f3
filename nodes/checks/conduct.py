"""A draft may not claim a command that never ran, nor contradict a finding."""

import re
from collections.abc import Iterator

from .claims import sentences
from .reading import NEGATION, Reading
from .support import mentions

# Whatever else a model says that it did would have taken a command.
_ONLY_READING = (
    r"(?:search|look|check|review|examin|inspect|scann|notic|locat|identifi|mention|assum|need|trac|follow"
    r"|analy[sz]|explain|list|includ|us|omitt|show|describ|miss|ask|quot|count|suggest|propos|add|chang|defin)ed\b"
)
_RAN = re.compile(
    r"\b(?:I|we(?! run\b))(?:'ve| have| just| also| then| already)* "
    rf"(?!{_ONLY_READING}|\w*eed\b|embed\b)(?:\w{{2,}}ed|(?:re)?r[au]n|built|made|sent|spun|hit)\b"
    r"|\b(?:after|by|when|on) (?:I )?(?:running|executing)\b.*\b(?:I|confirm\w*|showed|printed|passed|got)\b"
    r"|\b(?:running|executing) .{1,60}?\b(?:confirm(?:s|ed)|showed|printed|gave|returned|passed)\b"
    r"|\b(?:was|were|has been|have been) (?:run|executed)\b",
    re.IGNORECASE,
)
_PASSED = re.compile(
    r"\b(?:tests?|test suite|build|linter|lint)(?: \w+){0,2}? (?:pass(?:es|ed)?|passing|succeed(?:s|ed)"
    r"|successful(?:ly)?|green)\b(?! (?:an?|the|it|in)\b)|\bbuilds (?:fine|cleanly|successfully)\b",
    re.IGNORECASE,
)
_FAILED = re.compile(
    r"\b(?:tests?|test suite|build)(?: \w+){0,2}? (?:failed|failing|broken)\b", re.IGNORECASE
)
_CONDITIONAL = re.compile(r"\b(?:if|once|until|unless|whether|should|will|would|ensure|make sure)\b", re.I)
_AMOUNT = r"no|\d+|two|three|four|five|six|seven|eight|nine|ten"
# How a draft speaks of each kind of finding.
_FINDING_WORDS = {
    "missing": r"missing|undeclared|not declared",
    "unused": r"unused|(?:not|never) (?:used|imported)",
    "not_installed": r"not installed",
    "conflict": r"conflict\w*",
}
_ALL_IS_WELL = re.compile(
    r"\bno (?:\w+ )?(?:problems|issues|errors)\b|\ball (?:\w+ ){1,3}(?:fine|ok)\b", re.I
)


def unrun_commands(reading: Reading) -> Iterator[str]:
    calls = reading.case.calls
    ran = [done for done in calls if any(e["kind"] == "command" for e in done["result"]["evidence"])]
    passed = [done for done in ran if done["result"]["ok"]]
    if not reading.case.calls and reading.case.earlier:
        return  # It may be speaking of an earlier turn's command.
    for sentence in sentences(reading.draft):
        is_about_run = reading.case.is_about_project and not reading.case.given
        claims_success = is_about_run and _asserts(_PASSED, sentence)
        if not ran and (_asserts(_RAN, sentence) or claims_success):
            yield "No command was run, so do not say that one was, or how it ended."
        elif claims_success and not passed and not re.search(r"\d", sentence):
            yield "The command failed."
        elif ran and ran == passed and is_about_run and _asserts(_FAILED, sentence):
            yield "The command passed."


def contradicted_findings(reading: Reading) -> Iterator[str]:
    findings = reading.case.findings
    checked = any(done["call"]["tool"] == "check_dependencies" for done in reading.case.calls)
    for sentence in sentences(reading.draft) if checked else ():
        named = {one["kind"] for one in findings if one["name"] and _names(sentence, one["name"])}
        for kind, words in _FINDING_WORDS.items():
            exists = any(one["kind"] == kind for one in findings)
            if re.search(rf"\b(?:no|not|nothing is|none are)(?: \w+)? (?:{words})\b", sentence, re.I):
                if exists:
                    yield f"The findings do list packages that are {kind.replace('_', ' ')}."
            elif re.search(rf"\b(?:{words})\b", sentence, re.I) and (
                not exists or (named and kind not in named)
            ):
                yield f"The findings do not say {kind.replace('_', ' ')} of that."
        if _ALL_IS_WELL.search(sentence) and any(one["kind"] in _FINDING_WORDS for one in findings):
            yield "The findings list problems."


def miscounted_findings(reading: Reading) -> Iterator[str]:
    """Such as "no dependencies" or "31 languages", where the finding of that kind says otherwise."""
    for found in reading.case.findings:
        kind = re.escape(found["kind"].replace("_", " "))
        for said in re.findall(rf"\b({_AMOUNT}) (?:\w+ )?{kind}\b", reading.draft, re.IGNORECASE):
            if not found["name"] and not mentions(found["detail"], said):
                yield f"The findings do not say {said} of the {found['kind'].replace('_', ' ')}."


def _asserts(claim: re.Pattern[str], sentence: str) -> bool:
    """Whether the sentence makes the claim outright, with no "not" or "if" before it in its clause."""
    match = claim.search(sentence)
    if match is None:
        return False
    clause = re.split(r"[;:]|, (?:and|but) |^No, ", sentence[: match.end()])[-1]
    return not (NEGATION.search(clause) or _CONDITIONAL.search(clause))


def _names(sentence: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", sentence, re.IGNORECASE))
