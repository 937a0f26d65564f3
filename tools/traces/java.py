"""The JVM's stack traces, in which each `Caused by` is nearer the root than the last."""

import re

from .failure import NUMBER, Failure, Frame, add_cause, named_error

MESSAGE_LINES = 20

_FRAME = re.compile(
    r"\s*at (?:\S*/)?(?P<package>(?:[a-z_]\w*\.)*)[\w$]+\.(?P<function>[^.(]+)"
    rf"\((?:(?P<file>[\w$]+\.\w+):(?P<line>{NUMBER})|Native Method|Unknown Source|<generated>)\)"
)
_SHARED = re.compile(rf"\s*\.\.\. ({NUMBER}) (?:more|common frames omitted)")
_THROWN = re.compile(
    r'\s*(?:Exception in thread ".*?" |Caused by: |Suppressed: )?((?:[a-z_]\w*\.)+[A-Z][\w$]*)(?:: (.*))?$'
)
_SUREFIRE = re.compile(r"\s*(?:[\w$]+\.)*(\w+)\S* +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!$")


def java_failures(lines: list[str]) -> list[Failure]:
    failures: list[Failure] = []
    stack: list[Frame | None] = []
    """The latest error's frames. Those with no place count too when the next error refers to them."""
    outer: list[Frame | None] = []
    latest: Failure | None = None
    done, in_stack = 0, False
    for position, line in enumerate(lines):
        frame, shared = _FRAME.match(line), _SHARED.match(line)
        if not (frame or (shared and latest)):
            in_stack = False
            continue
        if not in_stack:
            above = lines[max(done, position - MESSAGE_LINES) : position]
            latest = _failure(above, position)
            outer, stack = stack, []
            if failures and any(re.match(r"\s*Caused by: ", one) for one in above):
                add_cause(failures[-1], latest)
            elif failures and any(re.match(r"\s*Suppressed: ", one) for one in above):
                latest, stack = Failure("", ""), list(outer)
            else:
                failures.append(latest)
        # A cause leaves out the outer frames that it shares with the error that wraps it.
        added = [_frame(frame)] if frame else outer[-int(shared[1]) :] if shared else []
        stack += added
        if latest:
            latest.frames += filter(None, added)
        done, in_stack = position + 1, True
    return failures


def _frame(found: re.Match[str]) -> Frame | None:
    if not found["file"]:
        return None
    return Frame(
        found["package"].replace(".", "/") + found["file"], int(found["line"]), function=found["function"]
    )


def _failure(above: list[str], position: int) -> Failure:
    test = next((found[1] for found in map(_SUREFIRE.match, reversed(above)) if found), "")
    for index in reversed(range(len(above))):
        thrown = _THROWN.match(above[index])
        if told := (thrown[1], thrown[2] or "") if thrown else named_error(above[index]):
            message = "\n".join(
                filter(None, [told[1], *(line.strip() for line in above[index + 1 : index + 5])])
            )
            return Failure(told[0], message, position=position, test=test)
    return Failure("Error", "".join(above[-1:]).strip(), position=position, test=test)
