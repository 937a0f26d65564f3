"""Makes one candidate and stages it. The model rewrites a definition. Code renames, declares and swaps."""

import re
from typing import NamedTuple

from ..core.edits import Rewrite, Staged, Target, refused
from ..core.model import ChatMessage, ModelRequest
from ..core.ports import Ports
from ..core.state import Attempt, State, Update
from ..core.text import clip, estimate_tokens, fenced
from ..edits.as_asked import brought_in, dropped_code
from ..edits.attempts import Attempts, Proposal
from ..edits.fitting import apart_from_docstring
from ..edits.replies import cause_in, code_in, finished_part
from ..edits.verdicts import SLOWER, SPARE_SECONDS, named_tests
from ..edits.wording import describe_place
from ..index.symbols.languages import language_of
from ..models.errors import PromptTooLong
from ..models.structured import Decision, Refused, decide

SYSTEM = "You are a careful programmer. You change as little as the task needs, and keep the code's style."
REPLY = {
    "definition": "the whole of `{name}` in one code block",
    "lines": "those same lines in one code block, and no others",
}
FIX = "Say in one sentence what is wrong. Then write, corrected, {reply}."
CHANGE = "Request: {request}\n\nWrite, with that change made, {reply}. Say nothing else."
ADD = (
    "Request: {request}\n\n"
    "Write only the new code for the end of {path}, in one code block. Say nothing else."
)
MEMBER = (
    "Request: {request}\n\n"
    "Write only that one new method of `{holder}`, without the class, in one code block. Say nothing else."
)
CREATE = "Request: {request}\n\nWrite the whole of {path} in one code block. Say nothing else."
TEST = (
    "Request: {request}\n\nWrite one short new test for {path}, with its imports, in one code block. "
    "Work out the expected values from the code. Say nothing else."
)
AGAIN = "{feedback}\n\nTry something different. Reply in the same form."
NAMES = 'Give the name that is to be renamed, and its new name. Reply in JSON: {"old": "name", "new": "name"}'
SWAPS = "one-word changes"
NO_EDIT = "I could not turn that into an edit."

NEW_CODE_TOKENS = 600
TEST_TOKENS = 300
SPARE_TOKENS = 200
COPIED_DOCSTRING_TOKENS = 250
DOCSTRING_CHARS = 1500
THINKING_TOKENS = 400
RETRY_COST = 1.5
"""A second try at one place waits for the first try at this many further places."""
TEMPERATURES = (0.0, 0.5, 0.8, 0.9, 1.0)


class Names(Decision):
    old: str
    new: str


class _Written(NamedTuple):
    text: str
    problem: str


def propose(state: State, ports: Ports) -> Update:
    attempts = Attempts(state, ports)
    editing = attempts.editing
    make = _by_code if attempts.is_by_code else _by_sweep if attempts.is_time_to_sweep else _by_model
    place, proposal = make(attempts, ports)
    maker = "model" if make is _by_model else "code"
    staged = proposal["staged"]
    problem = staged["problem"] or _objection(staged, attempts)
    result = "unchanged" if staged["is_unchanged"] else "refused" if problem else "unchecked"
    editing["attempts"].append(
        Attempt(
            place=place, maker=maker, proposal=ports.keep(proposal), result=result, note=problem, run=None
        )
    )
    if not problem:
        return attempts.go("staged" if editing["before"] else "check not yet run")
    attempts.announce_last()
    if attempts.may_go_on():
        return attempts.go("RETRY: unusable")
    editing["remark"] = f"{NO_EDIT} {problem}" if attempts.is_by_code else NO_EDIT
    return attempts.go("attempt cap")


def _by_code(attempts: Attempts, ports: Ports) -> tuple[str, Proposal]:
    request = attempts.request
    if attempts.editing["kind"] == "declare":
        place, staged = "the manifest", ports.bench.stage_declarations(request)
    elif names := _names(request, ports):
        place, staged = f"{names.old} to {names.new}", ports.bench.stage_rename(names.old, names.new, request)
    else:
        place, staged = "a name", refused("Give the old name and the new one, as in: Rename levy to toll.")
    return place, {"rewrites": [], "reply": "", "cause": "", "staged": staged}


def _by_sweep(attempts: Attempts, ports: Ports) -> tuple[str, Proposal]:
    before = attempts.before
    assert before is not None
    wanted = named_tests(before["failing"], attempts.request) or before["failing"]
    trial = attempts.trial(seconds=SLOWER * before["seconds"] + SPARE_SECONDS)
    swept = ports.bench.sweep(
        {
            "trial": trial,
            "lines": attempts.located["lines"],
            "wanted": wanted,
            "others": [test for test in before["failing"] if test not in wanted],
            "can_narrow": before["can_narrow"],
        }
    )
    if (rewrite := swept["rewrite"]) is None:
        staged = refused(f"Code tried {swept['tried']}, and none made the check pass.")
        return SWAPS, {"rewrites": [], "reply": "", "cause": "", "staged": staged}
    return describe_place(rewrite["target"]), {
        "rewrites": [rewrite],
        "reply": "",
        "cause": f"{swept['cause']} Code found this by trying one-word changes.",
        "staged": ports.bench.stage([rewrite], "fix", trial["check"]["command"]),
    }


def _names(request: str, ports: Ports) -> Names | None:
    """Both must stand in the message."""
    words = list(dict.fromkeys(re.findall(r"(?!\d)[\w$]+(?:(?:\.|::|#)[\w$]+)*", request)))[:40]
    if len(words) < 2:
        return None
    schema = Names.model_json_schema()
    schema["properties"] = {"old": {"enum": words}, "new": {"enum": words}}
    try:
        return decide(
            ports.complete,
            Names,
            "locate",
            [{"role": "system", "content": NAMES}, {"role": "user", "content": request}],
            max_tokens=60,
            schema=schema,
            objection=lambda names: (
                None if len({names.old, names.new} & set(words)) == 2 else "give two names from the message"
            ),
        )
    except Refused:
        return None


def _by_model(attempts: Attempts, ports: Ports) -> tuple[str, Proposal]:
    editing, base = attempts.editing, attempts.base
    target, tries = _next_target(attempts)
    earlier = attempts.proposal_of(base)["rewrites"] if base else []
    kept = [one for one in earlier if not _overlap(one["target"], target)]
    # Where an earlier attempt has mended part of this definition, the model goes on from there.
    code = next((one["code"] for one in earlier if _span(one["target"]) == _span(target)), target["text"])
    messages: list[ChatMessage] = [
        {"role": "system", "content": SYSTEM},
        {"role": "user", "content": _task(target, code, attempts)},
    ]
    # Shown its own attempt again and again, a small model only repeats it. So every other try starts afresh.
    if len(tries) % 2:
        messages.append({"role": "assistant", "content": attempts.proposal_of(tries[-1])["reply"] or "…"})
        messages.append({"role": "user", "content": AGAIN.format(feedback=_feedback(tries[-1], attempts))})
    new_tokens = TEST_TOKENS if editing["kind"] == "write_test" and not tries else NEW_CODE_TOKENS
    room = estimate_tokens(code) * 5 // 4 + SPARE_TOKENS if code else new_tokens
    written = _write(messages, room, len(tries), ports)
    new = code_in(written.text, code, target["name"])
    if new is None and editing["kind"] == "write_test":
        new = finished_part(written.text, target["path"])
    rewrites: list[Rewrite] = [*kept, {"target": target, "code": new or ""}]
    check = editing["check"]["command"] if editing["check"] else ""
    staged = refused(written.problem) if new is None else ports.bench.stage(rewrites, editing["kind"], check)
    causes = [attempts.proposal_of(base)["cause"] if base else "", cause_in(written.text)]
    cause = " ".join(dict.fromkeys(filter(None, causes))) if editing["kind"] == "fix" else ""
    return describe_place(target), {
        "rewrites": rewrites,
        "reply": written.text,
        "cause": cause,
        "staged": staged,
    }


def _next_target(attempts: Attempts) -> tuple[Target, list[Attempt]]:
    """With the earlier tries at it."""
    current, base = attempts.current, attempts.base
    since = current[current.index(base) + 1 :] if base else current
    targets = attempts.located["targets"]
    tries = [[one for one in since if one["place"] == describe_place(target)] for target in targets]

    def cost(rank: int) -> float:
        if attempts.editing["kind"] == "fix":
            return rank + RETRY_COST * len(tries[rank])
        # Editing another place only to please the check would not carry out the request.
        return rank + RETRY_COST * (
            bool(tries[rank]) and all(one["result"] == "unchanged" for one in tries[rank])
        )

    rank = min(range(len(targets)), key=cost)
    return targets[rank], tries[rank]


def _task(target: Target, code: str, attempts: Attempts) -> str:
    kind, located, request, path = (
        attempts.editing["kind"],
        attempts.located,
        attempts.request,
        target["path"],
    )
    language = found.name if (found := language_of(path)) else path.rpartition(".")[2]
    context = target["context"] and f"For reference:\n{fenced(target['context'], language)}"
    if target["shape"] in ("end", "file"):
        task = TEST if kind == "write_test" else ADD if target["shape"] == "end" else CREATE
        task = MEMBER if (holder := target.get("holder")) else task
        return f"{context}\n\n{task.format(request=request, path=path, holder=holder)}".strip()
    bare, docstring = apart_from_docstring(code, path) if target["shape"] == "definition" else (code, "")
    # A small model copies it even when told not to.
    if estimate_tokens(docstring) > COPIED_DOCSTRING_TOKENS:
        code, context = (
            bare,
            f"{context}\n\nIts documentation:\n{fenced(clip(docstring, DOCSTRING_CHARS))}".strip(),
        )
    reply = REPLY[target["shape"]].format(name=target["name"].rpartition(".")[2])
    # Code puts it back, which saves the time of copying it.
    reply += ". Leave out its docstring" if target["shape"] == "definition" and '"""' in code else ""
    where = f"`{target['name']}` in {path}" if target["name"] else path
    subject = (
        f"{where if target['shape'] == 'definition' else f'Some lines of {where}'}:\n{fenced(code, language)}"
    )
    if kind != "fix":
        return "\n\n".join(filter(None, [context, subject, CHANGE.format(request=request, reply=reply)]))
    parts = [
        located["test"] and f"The test:\n{fenced(located['test'], language)}",
        context,
        subject,
        f"The check fails:\n{fenced(located['failure'] or 'It never ends.')}",
        request and f"The user says: {clip(request, 400)}",
        FIX.format(reply=reply),
    ]
    return "\n\n".join(filter(None, parts))


def _feedback(attempt: Attempt, attempts: Attempts) -> str:
    run = attempts.run_of(attempt)
    if run is None:
        return f"That cannot be used. {attempt['note']}"
    return (
        f"With that, {attempt['note']}."
        if run["passed"]
        else f"With that, the check fails:\n{fenced(run['failure'])}"
    )


def _write(messages: list[ChatMessage], room: int, tries: int, ports: Ports) -> _Written:
    settings = ports.settings
    request: ModelRequest = {
        "purpose": "edit",
        "messages": messages,
        "schema": None,
        "temperature": TEMPERATURES[min(tries, len(TEMPERATURES) - 1)],
        "max_tokens": room,
    }
    if settings.can_think and (settings.think == "on" or (settings.think == "auto" and tries == 2)):
        request["think"] = THINKING_TOKENS
    try:
        reply = ports.complete(request)
    except PromptTooLong:
        return _Written("", "The code does not fit the model's window.")
    return _Written(
        reply["text"], "The reply holds no code block." if reply["complete"] else "The reply was cut off."
    )


def _objection(staged: Staged, attempts: Attempts) -> str:
    earlier = [attempts.proposal_of(one)["staged"]["diff"] for one in attempts.editing["attempts"]]
    if staged["diff"] in earlier:
        return "It is the same as an earlier attempt."
    # Once only, since the request may need it after all.
    is_first = attempts.editing["kind"] == "change" and not attempts.current
    if is_first and (dropped := dropped_code(staged["diff"], attempts.request)):
        return f"It drops `{dropped[0]}`, which the request does not ask for. Keep that."
    first = next((one for one in attempts.current if one["run"]), None)
    if first is None or attempts.editing["kind"] not in ("change", "add"):
        return ""
    # The easy way to please a test that expects the old behaviour is to undo what was asked for.
    asked = brought_in(attempts.proposal_of(first)["staged"]["diff"]) & set(
        re.findall(r"\w+", attempts.request)
    )
    lost = sorted(asked - brought_in(staged["diff"]))
    return f"It leaves out {lost[0]}, which the request asks for." if lost else ""


def _span(target: Target) -> tuple[str, int, int]:
    return target["path"], target["first"], target["last"]


def _overlap(one: Target, other: Target) -> bool:
    return one["path"] == other["path"] and one["first"] <= other["last"] and other["first"] <= one["last"]
