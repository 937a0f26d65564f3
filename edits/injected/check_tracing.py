"""Notes the project's lines that each test runs, and prints how strongly each goes with failing.

It needs no package and knows no runner: a test is a call of a function whose name starts with "test".
"""

import atexit
import collections
import json
import os
import sys
import time

FAILING = set(json.loads(os.environ["CHECK_TRACED_TESTS"]))
ROOT = os.path.realpath(os.environ["PWD"]) + os.sep
# After this only the failing tests are followed, since following makes a test several times slower.
DEADLINE = time.time() + 8
MAX_LINES = 3000

OUTPUT = os.dup(1)
paths = {}
suspect_runs = []
passing = collections.Counter()
current = None
# What runs before a test, as its set-up or its fixtures do, counts as part of it.
before = set()


class Test:
    def __init__(self, name):
        self.name, self.lines, self.raised = name, set(before), False
        before.clear()
        self.is_followed = name in FAILING or time.time() < DEADLINE


def own_path(file):
    if file not in paths:
        real = os.path.realpath(file)
        is_own = real.startswith(ROOT) and "site-packages" not in real and os.path.isfile(real)
        paths[file] = real[len(ROOT) :] if is_own else None
    return paths[file]


def on_call(frame, event, argument):
    global current
    code = frame.f_code
    if current is not None:
        return on_line if current.is_followed and own_path(code.co_filename) else None
    if code.co_name.startswith("test") and own_path(code.co_filename):
        current = Test(code.co_name)
        return on_test_line
    return on_line if own_path(code.co_filename) else None


def on_line(frame, event, argument):
    (current.lines if current else before).add((frame.f_code.co_filename, frame.f_lineno))
    if event == "return" and frame.f_code.co_name == "<module>":
        before.clear()
    return on_line


def on_test_line(frame, event, argument):
    global current
    if current is not None and event == "exception":
        current.raised = True
    elif current is not None and event == "return":
        if current.name in FAILING:
            suspect_runs.append(current)
        else:
            passing.update(current.lines)
        current = None
    return on_test_line


def report():
    sys.settrace(None)
    # A name may stand for several tests, of which only some fail.
    raising = {test.name for test in suspect_runs if test.raised}
    failing, count = collections.Counter(), 0
    for test in suspect_runs:
        has_failed = test.raised or test.name not in raising
        (failing if has_failed else passing).update(test.lines)
        count += has_failed
    scores = collections.defaultdict(dict)
    ochiai = {place: n / (count * (n + passing[place])) ** 0.5 for place, n in failing.items()}
    for file, line in sorted(ochiai, key=ochiai.get, reverse=True)[:MAX_LINES]:
        scores[paths[file]][line] = round(ochiai[file, line], 3)
    if scores:
        with os.fdopen(OUTPUT, "w") as output:
            output.write("\ntraced-lines " + json.dumps(scores) + "\n")


atexit.register(report)
sys.settrace(on_call)
