"""The real workbench: `core.edits.Bench` on the workspace and its journal."""

from collections.abc import Callable

from ..core.edits import (
    Bench,
    Check,
    CheckRun,
    Edit,
    EditAnswer,
    EditDecider,
    EditKind,
    EditOffer,
    Failing,
    Located,
    Rewrite,
    Staged,
    Steadiness,
    Sweep,
    Swept,
    Trial,
    refused,
)
from ..core.errors import ToolError
from ..tools.tool import ToolContext
from .applying import apply_edit, discard_edit, recover
from .checking import Checker
from .declaring import declare
from .errors import EditError
from .journal import Journal
from .renaming import rename
from .requests import locate_request
from .staging import Candidate
from .suspects import locate_failure
from .sweeping import sweep
from .targets import located


class Workbench(Bench):
    def __init__(self, context: ToolContext, decide: EditDecider) -> None:
        self._context, self._decide = context, decide
        self._journal = Journal(context.workspace.root)
        self._checker = Checker(context, self._journal)
        recover(self._journal)

    def find_check(self, command: str) -> Check | None:
        return self._checker.find(command)

    def run_check(self, trial: Trial) -> CheckRun:
        return self._checker.run(trial)

    def repeat_check(self, trial: Trial) -> Steadiness:
        return self._checker.repeat(trial)

    def check_reaches(self, trial: Trial) -> bool:
        return self._checker.reaches(trial)

    def locate_failure(self, failing: Failing) -> Located:
        traced = self._checker.trace(failing["trace"], failing["tests"]) if failing["trace"] else {}
        return _or_nowhere(lambda: locate_failure(self._context, failing, traced))

    def locate_request(self, words: str, kind: EditKind) -> Located:
        return _or_nowhere(lambda: locate_request(self._context, words, kind))

    def sweep(self, task: Sweep) -> Swept:
        return sweep(self._context, self._checker, task)

    def stage(self, rewrites: list[Rewrite], kind: EditKind, check: str) -> Staged:
        is_fix = kind == "fix"
        return self._staged(
            lambda candidate: candidate.rewrite(rewrites, is_fix=is_fix), check, is_fix=is_fix
        )

    def stage_rename(self, old: str, new: str, words: str) -> Staged:
        return self._staged(lambda candidate: rename(self._context, candidate, old, new, words))

    def stage_declarations(self, words: str) -> Staged:
        return self._staged(lambda candidate: declare(self._context, candidate, words))

    def keep(self, edit: Edit | None, title: str, dropped: list[str]) -> None:
        if edit and (entry := self._journal.entry(edit["id"]))["state"] == "candidate":
            self._journal.save(
                {**entry, "state": "kept", "title": title, "check": edit["check"], "proof": edit["proof"]}
            )
        self._journal.drop_candidates(dropped)

    def ask(self, offer: EditOffer) -> EditAnswer:
        answer = self._decide(offer)
        # A caller's function might give anything, and only a plain "apply" is consent.
        match answer:
            case {"choice": "apply"}:
                return {"choice": "apply"}
            case {"choice": "retry" | "discard" as choice}:
                discard_edit(self._journal, offer["edit"]["id"])
                can_retry = choice == "retry" and offer["can_retry"]
                return {"choice": "retry" if can_retry else "discard", "hint": str(answer.get("hint", ""))}
            case _:
                return {"choice": "keep"}

    def apply(self, edit: str) -> str:
        try:
            # A turn that was cut off may have got this far before.
            state = self._journal.entry(edit)["state"]
            if state == "undone":
                return "It was applied and then undone."
            if state != "applied":
                apply_edit(self._journal, edit)
        except EditError as error:
            return str(error)
        return ""

    def _staged(self, make: Callable[[Candidate], None], check: str = "", *, is_fix: bool = False) -> Staged:
        candidate = Candidate(self._context.workspace.root)
        try:
            make(candidate)
            return candidate.stage(self._journal, check, is_fix=is_fix)
        except (EditError, ToolError) as error:
            return refused(str(error))


def _or_nowhere(locate: Callable[[], Located]) -> Located:
    try:
        return locate()
    except ToolError as error:
        return located([], str(error))
