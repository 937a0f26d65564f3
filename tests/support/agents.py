"""Agents on a scripted model, and ways to look at what they stored."""

import multiprocessing
from contextlib import contextmanager

from handrail.core.settings import load_settings
from handrail.graph.agent import Agent
from handrail.sessions.database import open_database
from handrail.sessions.listing import get_session
from handrail.sessions.record import read_records, read_turns
from handrail.sessions.turns import StoredTurn
from support.scripted import ScriptedModel, plan, use

CACHE = {"conf/cache.toml": "[cache]\nport = 6380\n"}
PORT_QUESTION = "Which port does the cache use in conf/cache.toml?"
PORT_ANSWER = "The cache uses port 6380."
DEADLINE = 120


def chatty(root, draft="Hello.", **options):
    return Agent(root, chat_model=ScriptedModel(draft=draft), **options)


def calling(tool, **args):
    """A model that wants this one call in every turn, whatever it is asked."""
    return ScriptedModel(plan=plan("Make the call"), select=use(tool, **args), draft="Done.")


def model_led(root, model, **options):
    return Agent(root, chat_model=model, rules=False, review="off", max_tool_calls=1, **options)


def commanding(root, command="echo ran >> log", **options):
    return model_led(root, calling("run_command", command=command), **options)


def runs(root):
    """How often the usual command has run."""
    log = root / "log"
    return len(log.read_text().split()) if log.exists() else 0


class Asked(list):
    """An approver that keeps the requests. An answer may be an exception to raise. The last one repeats."""

    def __init__(self, *answers):
        self.answers = answers

    def __call__(self, request):
        answer = self.answers[min(len(self), len(self.answers) - 1)]
        self.append(request)
        if isinstance(answer, BaseException):
            raise answer
        return answer


def raising(error, kind, **fields):
    """A listener that raises at the first event of this kind."""
    raised = []

    def listen(event):
        if isinstance(event, kind) and fields.items() <= vars(event).items() and not raised:
            raised.append(event)
            raise error

    return listen


def opened():
    return open_database(load_settings())


def reports(session):
    with opened() as database:
        return read_turns(database, session)


def records(session):
    with opened() as database:
        return read_records(database, session)


def restate(session, **fields):
    """Change the stored report of a session's first turn, to see how any such report is shown."""
    with opened() as database:
        turn = StoredTurn(database, get_session(database, session), 1)
        turn.put("report", turn.entry("report") | fields)


@contextmanager
def child(function, *args):
    """Another process. It is forked, to save the imports, so the caller must have no database open."""
    process = multiprocessing.get_context("fork").Process(target=function, args=args)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


def exit_code(process):
    process.join(DEADLINE)
    return process.exitcode
