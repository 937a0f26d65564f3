"""What an edit's nodes and the workbench hand each other. All of it is plain JSON, and holds no secret."""

from collections.abc import Callable
from typing import Literal, NotRequired, Protocol, TypedDict

from .approvals import Permission
from .evidence import Finding

EditKind = Literal["fix", "change", "add", "rename", "write_test", "declare"]
"""Groups of skills/kinds.toml."""
Proof = Literal["proved", "passes", "failed", "unchecked"]


class Edit(TypedDict):
    """An edit as a turn's report shows it."""

    id: str
    diff: str
    check: str | None
    proof: Proof
    applied: bool


class EditOffer(TypedDict):
    edit: Edit
    summary: str
    """The cause, and the check's result before and after."""
    can_retry: bool


class EditAnswer(TypedDict):
    choice: Literal["apply", "discard", "retry", "keep"]
    hint: NotRequired[str]


EditDecider = Callable[[EditOffer], EditAnswer]


def keep_edit(_offer: EditOffer) -> EditAnswer:
    """The decider when there is nobody to ask."""
    return {"choice": "keep"}


class Target(TypedDict):
    """Lines for the model to rewrite, or a place for new ones."""

    shape: Literal["definition", "lines", "end", "file"]
    """`end` adds to the end of a file or of its class `holder`, and `file` creates one."""
    path: str
    first: int
    last: int
    name: str
    """The definition that the lines are, or are part of."""
    text: str
    digest: str
    """Of the file's bytes when it was read."""
    context: str
    """Other code that the model needs to see."""
    holder: NotRequired[str]
    imports: NotRequired[list[str]]
    """What new code gets if it needs them, whether or not the model wrote them."""


class SuspectLine(TypedDict):
    path: str
    line: int
    name: str
    """The definition that it is part of."""


class Located(TypedDict):
    targets: list[Target]
    """Likeliest first."""
    lines: list[SuspectLine]
    """For a fix. Likeliest first."""
    findings: list[Finding]
    test: str
    """The failing test's code."""
    failure: str
    why_none: str
    is_guess: bool
    """Only a search led to them: the request names no place."""
    check: str
    """What would run a new test, for a project that has no tests yet."""


class Rewrite(TypedDict):
    target: Target
    code: str


class Staged(TypedDict):
    """A candidate in the journal. It has an `id` or a `problem`."""

    id: str
    problem: str
    is_unchanged: bool
    diff: str
    changes_tests: bool
    notes: list[str]


def refused(problem: str) -> Staged:
    return {
        "id": "",
        "problem": problem,
        "is_unchanged": False,
        "diff": "",
        "changes_tests": False,
        "notes": [],
    }


class Check(TypedDict):
    command: str
    permission: Permission


class Tally(TypedDict):
    passed: int
    failed: int
    skipped: int


class Trial(TypedDict):
    check: Check
    edit: str
    """A candidate's id, or empty for the project as it is."""
    only: list[str]
    """Failing tests to narrow the check to."""
    seconds: float
    """A time limit below `command_timeout`, or 0."""


class CheckRun(TypedDict):
    why_not: str
    """Why it did not run. Empty when it did."""
    passed: bool
    timed_out: bool
    outcome: str
    seconds: float
    output: str
    tally: Tally | None
    """From the runner's own closing summary."""
    failing: list[str]
    can_narrow: bool
    failure: str
    """The first error, as the model is shown it."""
    confined: bool


class Failing(TypedDict):
    """What is known of the failure that is to be mended."""

    output: str
    tests: list[str]
    words: str
    """The user's own."""
    check: str
    trace: Trial | None
    """How to run the check once more, to see which lines the tests run."""


class Sweep(TypedDict):
    """A search for a one-word change that mends some tests and breaks none."""

    trial: Trial
    lines: list[SuspectLine]
    wanted: list[str]
    """The tests to mend."""
    others: list[str]
    """Those that may go on failing."""
    can_narrow: bool


class Swept(TypedDict):
    tried: int
    rewrite: Rewrite | None
    cause: str


TracedLines = dict[str, dict[int, float]]
"""By file and line: how strongly running it goes with failing, from 0 to 1."""
Steadiness = Literal["steady", "passes without", "fails with"]


class Bench(Protocol):
    """Everything that an edit does outside the graph. Only `apply` writes to the workspace."""

    def find_check(self, command: str) -> Check | None:
        """With no command, the project's tests."""
        ...

    def run_check(self, trial: Trial) -> CheckRun: ...

    def repeat_check(self, trial: Trial) -> Steadiness:
        """Whether it keeps failing without the candidate and passing with it."""
        ...

    def check_reaches(self, trial: Trial) -> bool:
        """Whether the check reads the candidate's files, and not the real ones."""
        ...

    def locate_failure(self, failing: Failing) -> Located: ...

    def locate_request(self, words: str, kind: EditKind) -> Located: ...

    def sweep(self, task: Sweep) -> Swept: ...

    def stage(self, rewrites: list[Rewrite], kind: EditKind, check: str) -> Staged: ...

    def stage_rename(self, old: str, new: str, words: str) -> Staged: ...

    def stage_declarations(self, words: str) -> Staged: ...

    def keep(self, edit: Edit | None, title: str, dropped: list[str]) -> None:
        """List the edit in the journal, and forget the other candidates."""
        ...

    def ask(self, offer: EditOffer) -> EditAnswer: ...

    def apply(self, edit: str) -> str:
        """Why it was not applied, or nothing."""
        ...
