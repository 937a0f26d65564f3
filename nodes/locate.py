"""Finds where to edit. Code ranks the places, and for a request the model picks among the best few."""

from ..core.edits import Located, Target
from ..core.events import Found
from ..core.ports import Ports
from ..core.state import State, Update
from ..core.text import clip
from ..edits.attempts import Attempts
from ..edits.verdicts import named_tests
from ..edits.wording import NO_PLACE, describe_place
from ..models.structured import Decision, Refused, decide
from ..skills.calls import user_text

WHOLE_TRACE_SECONDS = 15
TRACE_SECONDS = 20
PREVIEW_CHARS = 260
NEW_CODE = {"end": "Add new code at the end of this file.", "file": "Create this new file."}
NONE = "None of these has anything to do with the request."
PICK = 'Pick the place that has to be edited to carry out the request. Reply in JSON: {"place": 1}'


class Pick(Decision):
    place: int


def locate(state: State, ports: Ports) -> Update:
    attempts = Attempts(state, ports)
    editing = attempts.editing
    if attempts.is_by_code:
        return attempts.go("found")
    located = (
        _of_failure(attempts, ports) if editing["kind"] == "fix" else _of_request(attempts, state, ports)
    )
    if located["findings"]:
        ports.emit(Found(located["findings"], []))
    # Later in a turn, the places that were found before are better than none.
    if located["targets"] or not editing["located"]:
        editing["located"] = ports.keep(located)
    if not attempts.located["targets"]:
        editing["remark"] = f"{editing['remark']} {located['why_none']}".strip()
        return attempts.go("no place")
    editing["remark"] = ""
    return attempts.go("found")


def _of_failure(attempts: Attempts, ports: Ports) -> Located:
    before, now, check = attempts.before, attempts.so_far, attempts.editing["check"]
    assert before is not None
    assert now is not None
    # A test that failed from the start is read from that run, whose line numbers are those on disk.
    still = [test for test in now["failing"] if test in before["failing"]]
    output = user_text(ports) if before["why_not"] else (before if still else now)["output"]
    tests = still or now["failing"]
    wanted = named_tests(tests, user_text(ports)) or tests
    words = attempts.request.partition("\n\n")[0] + "\n" + "\n".join(attempts.editing["hints"])
    trace = None
    if still:
        # The passing tests are what clears a line of suspicion, so a quick check is traced whole.
        only = wanted if before["seconds"] > WHOLE_TRACE_SECONDS else []
        trace = attempts.trial(only=only, seconds=TRACE_SECONDS + 3 * before["seconds"])
    command = check["command"] if check else ""
    return ports.bench.locate_failure(
        {"output": output, "tests": wanted, "words": words, "check": command, "trace": trace}
    )


def _of_request(attempts: Attempts, state: State, ports: Ports) -> Located:
    words = attempts.request
    if state["reading"]["follows_up"]:
        words += "\n" + state["reading"]["query"].partition("\n")[2]
    located = ports.bench.locate_request(words, attempts.editing["kind"])
    targets = located["targets"]
    if len(targets) > 1 or (targets and located["is_guess"]):
        chosen = _pick(targets, words, located["is_guess"], ports)
        if chosen == len(targets):
            return {**located, "targets": [], "why_none": NO_PLACE}
        targets = [targets[chosen], *targets[:chosen], *targets[chosen + 1 :]]
    return {**located, "targets": targets}


def _pick(targets: list[Target], request: str, may_refuse: bool, ports: Ports) -> int:
    """The position after the last stands for none of them."""
    numbers = list(range(1, len(targets) + may_refuse + 1))
    listing = "\n\n".join(
        f"{number}. {describe_place(one)}\n{NEW_CODE.get(one['shape']) or clip(one['text'], PREVIEW_CHARS)}"
        for number, one in enumerate(targets, 1)
    )
    listing += f"\n\n{numbers[-1]}. {NONE}" if may_refuse else ""
    schema = Pick.model_json_schema()
    schema["properties"]["place"] = {"enum": numbers}
    try:
        pick = decide(
            ports.complete,
            Pick,
            "locate",
            [
                {"role": "system", "content": PICK},
                {"role": "user", "content": f"{listing}\n\nRequest: {request}"},
            ],
            max_tokens=15,
            schema=schema,
            objection=lambda pick: None if pick.place in numbers else f"pick a number up to {numbers[-1]}",
        )
    except Refused:
        return 0
    return pick.place - 1
