"""What a command such as `npm test` or `make check` really runs, read from the project's files."""

import hashlib
import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from itertools import groupby
from typing import Any, cast

from ...core.errors import ToolError
from ...core.masking import mask_data
from ...core.text import clip
from ..workspace import Workspace
from .visible import spell_out

MAX_LINES = 30
MAX_LINE_CHARS = 500

PACKAGE_MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun"})
SHELLS = frozenset({"sh", "bash", "zsh", "dash", "source", "."})
WRAPPERS = frozenset({"env", "time", "exec", "command", "sudo", "nice", "npx", "corepack", "cross-env"})
SCRIPT_RUNNERS = frozenset({"npm-run-all", "run-s", "run-p"})
FOLDER_OPTIONS = frozenset({"--prefix", "-C", "--dir", "--directory", "--cwd"})
MEMBER_OPTIONS = frozenset({"-w", "--workspace", "--filter", "-F"})
ALL_MEMBERS = frozenset({"--workspaces", "-ws", "-r", "--recursive", "workspace", "workspaces"})
RUN_WORDS = frozenset({"run", "run-script", "rum", "urn"})
_INSTALL = ("install", "prepublish", "prepare")
SCRIPTS_OF_VERB = {
    "t": ("test",),
    "tst": ("test",),
    "restart": ("restart", "stop", "start"),
    "pack": ("pack", "prepare"),
    "publish": ("prepublishOnly", "pack", "prepare", "publish"),
    "it": (*_INSTALL, "test"),
    "install-test": (*_INSTALL, "test"),
    **dict.fromkeys(("install", "i", "ci", "add"), _INSTALL),
}
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_MAKE_RULE = re.compile(r"^([^\s:=#][^:=\n]*)::?(?!=)([^\n;]*);?(.*(?:\n(?:\t.*|#.*|(?=\n)))*)", re.MULTILINE)
_OPERATORS = ";&|()\n`"


def what_it_runs(workspace: Workspace, command: str) -> list[str]:
    """A line for each script, recipe line or shell file line that the command leads to."""
    lines = list(_Reader(workspace).command(command, "."))
    whole = [spell_out(line) for line in mask_data(lines)]
    shown = [clip(line, MAX_LINE_CHARS) for line in whole[:MAX_LINES]]
    if shown != whole:
        # An approval for the session compares these lines, so they must change with what is cut off too.
        digest = hashlib.sha256(json.dumps(lines).encode()).hexdigest()[:16]
        shown.append(f"It runs more than is shown here (fingerprint {digest}).")
    return shown


class _Reader:
    """Follows scripts into the scripts that they call, each once."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.seen: set[tuple[str, str]] = set()

    def command(self, command: str, folder: str) -> Iterator[str]:
        for first, *arguments in _simple_commands(command):
            program = posixpath.basename(first)
            names = [word for word in arguments if not word.startswith("-")]
            if program == "cd" and names:
                folder = _inside(folder, names[0])
            elif program in PACKAGE_MANAGERS:
                yield from self.package_command(arguments, folder)
            elif program in SCRIPT_RUNNERS:
                for pattern in names:
                    for name in self.scripts(folder):
                        if name == pattern or ("*" in pattern and name.startswith(pattern.split("*")[0])):
                            yield from self.script(name, folder)
            elif program == "make":
                yield from self.make(*_split_options(arguments, folder))
            elif program in SHELLS and names and any(re.fullmatch(r"-\w*c", word) for word in arguments):
                yield from self.command(names[0], folder)
            elif program in SHELLS and names:
                yield from self.shell_file(names[0], folder)
            elif "/" in first and re.match(r"#!.*sh\b|[^#]", self.read(_inside(folder, first))):
                yield from self.shell_file(first, folder)

    def package_command(self, arguments: list[str], folder: str) -> Iterator[str]:
        words, folder = _split_options(arguments, folder)
        folders = [folder]
        if {word.partition("=")[0] for word in arguments} & (MEMBER_OPTIONS | ALL_MEMBERS):
            yield "It runs scripts in packages of this repository. These may be among them:"
            manifests = (path for path in self.workspace.walk() if posixpath.basename(path) == "package.json")
            folders = [posixpath.dirname(path) or "." for path in manifests]
            words = words[-1:] if words and words[0] in ALL_MEMBERS else words
        verb, *rest = words or ["install"]
        for place in folders:
            for name in rest[:1] if verb in RUN_WORDS else SCRIPTS_OF_VERB.get(verb, (verb,)):
                yield from self.script(name, place)

    def script(self, name: str, folder: str) -> Iterator[str]:
        manifest = _inside(folder, "package.json")
        scripts = self.scripts(folder)
        for step in (f"pre{name}", name, f"post{name}"):
            if step in scripts and self.first_visit(manifest, step):
                yield f'{manifest} "{step}" runs: {scripts[step]}'
                yield from self.command(str(scripts[step]), folder)

    def scripts(self, folder: str) -> dict[str, Any]:
        try:
            scripts = json.loads(self.read(_inside(folder, "package.json")))["scripts"]
        except (ValueError, LookupError, TypeError):
            return {}
        return cast(dict[str, Any], scripts) if isinstance(scripts, dict) else {}

    def make(self, targets: list[str], folder: str) -> Iterator[str]:
        path = next((path for name in MAKEFILES if self.read(path := _inside(folder, name))), "")
        rules: list[tuple[str, str, str]] = _MAKE_RULE.findall(self.read(path).replace("\\\n", " "))
        default = [names.split()[0] for names, _, _ in rules if not names.startswith(".")][:1]
        for target in [target for target in targets if "=" not in target] or default:
            if not self.first_visit(path, target):
                continue
            for names, needs, recipe in rules:
                if target in names.split():
                    if needed := needs.partition("#")[0].split():
                        yield from self.make(needed, folder)
                    for line in _code_lines(recipe):
                        yield f'{path} "{target}" runs: {line}'
                        yield from self.command(line.lstrip("@-+").replace("$(MAKE)", "make"), folder)

    def shell_file(self, name: str, folder: str) -> Iterator[str]:
        path = _inside(folder, name)
        if self.first_visit(path, ""):
            for line in _code_lines(self.read(path)):
                yield f"{path} runs: {line}"
                yield from self.command(line, folder)

    def first_visit(self, path: str, name: str) -> bool:
        first = (path, name) not in self.seen
        self.seen.add((path, name))
        return first

    def read(self, path: str) -> str:
        try:
            # Masking could hide a step that runs, so only the lines that are shown are masked.
            return self.workspace.read_raw(path)
        except ToolError:
            return ""


def _simple_commands(command: str) -> Iterator[list[str]]:
    """The words of each part of a shell line, from the program's name on."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    try:
        tokens = list(lexer)
    except ValueError:  # An open quote, as on one line of a longer string.
        tokens = command.split()
    for is_operator, group in groupby(tokens, lambda token: not token.strip(_OPERATORS)):
        words = [] if is_operator else list(group)
        while words and (words[0] in WRAPPERS or re.match(r"\w+=|-", words[0])):
            del words[0]
        if words:
            yield words


def _split_options(arguments: list[str], folder: str) -> tuple[list[str], str]:
    """The arguments that are not options, and the folder that the options move to."""
    words: list[str] = []
    rest = iter(arguments)
    for word in rest:
        option, _, value = word.partition("=")
        if option in FOLDER_OPTIONS:
            folder = _inside(folder, value or next(rest, "."))
        elif word in MEMBER_OPTIONS:
            next(rest, None)
        elif not word.startswith("-") and not word.isdigit():
            words.append(word)
    return words, folder


def _code_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]


def _inside(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))
