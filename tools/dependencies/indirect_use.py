"""Whether a package that nothing imports is in use all the same."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, cached_property

from ..project.documents import Table, read_facts
from ..project.files import name_of
from ..project.package import Declaration, Package
from ..project.source import Source
from .configuration import Configuration
from .import_names import known_modules, npm_package, prefixes, types_package
from .releases import Release

_CHOICES = re.compile(r"\{([^{}]+)\}")
_SETTINGS = re.compile(
    r"\.([\w-]+?)(?:rc|ignore)?(?:\..+)?"  # .prettierrc.json
    r"|([\w-]+?)(?:file\..+|\.conf(?:ig)?\..+|\.(?:json|ya?ml|ini|toml))"
)
_COMMAND = re.compile(r"(?:^|[&|;])\s*(?:\w+=\S*\s+)*([\w-]+)")
_STUBS = re.compile(r"types-(.+)|(.+)-stubs")


def _facts() -> Table:
    return read_facts(__file__, "uses.toml")


@cache
def _rules(ecosystem: str) -> list[tuple[str, Table]]:
    """`{a,b}` in a key makes a rule for each choice, and `{}` in a sign stands for that choice."""
    return [
        (_CHOICES.sub(choice, key), {kind: sign.replace("{}", choice) for kind, sign in signs.items()})
        for key, signs in _facts()[ecosystem].items()
        for choice in "".join(_CHOICES.findall(key)).split(",")
    ]


def _matches(name: str, pattern: str) -> bool:
    # Compiling every pattern would take longer than checking a small project.
    return name.startswith(pattern.partition("*")[0]) and fnmatchcase(name, pattern)


@dataclass
class IndirectUse:
    package: Package
    paths: Sequence[str]
    """Relative to the package."""
    sources: Sequence[Source]
    configuration: Sequence[Configuration]
    release: Callable[[str], Release | None]

    def grow(self, used: set[str]) -> set[str]:
        """The packages in use, given those that are imported."""
        waiting = {self.package.key(one.name): one for one in self.package.declarations}
        used = used | {
            name for name, one in waiting.items() if name not in used and self._is_named(name, one)
        }
        while more := {
            name for name, one in waiting.items() if name not in used and self._serves(name, one, used)
        }:
            used |= more
        return used

    @cached_property
    def _words(self) -> set[str]:
        words = {word for one in self.configuration for word in one.words}
        words |= {word for source in self.sources for word in source.commands}
        return words | {self.package.key(word) for word in words}

    @cached_property
    def _loaded_by_name(self) -> set[str]:
        """A plain word in a string, such as "debug", proves nothing. A dotted or dashed name does."""
        names = {name for source in self.sources for name in source.names}
        if self.package.ecosystem == "npm":
            return {found for name in names if re.search("[-/]", name) and (found := npm_package(name))}
        dotted = (name for name in names if re.search(r"_|\.\w+[.:]\w|[.:][A-Z]", name))
        return {prefix for name in dotted for prefix in prefixes(name.replace(":", "."))}

    @cached_property
    def _configured_tools(self) -> set[str]:
        tops = {path.partition("/")[0].lower() for path in self.paths}
        return {
            "".join(named.groups("")).replace("-", "") for top in tops if (named := _SETTINGS.fullmatch(top))
        }

    @cached_property
    def _commands(self) -> set[str]:
        return {word for line in self.package.scripts.values() for word in _COMMAND.findall(line)}

    @cached_property
    def _beginnings(self) -> set[str]:
        return {self.package.key(one) for source in self.sources for one in source.beginnings}

    def _is_named(self, name: str, declared: Declaration) -> bool:
        names = self._spellings(name)
        return (
            bool(names & self._words or names & self._loaded_by_name)
            or name.replace("-", "") in self._configured_tools
            # `plugin-` may load plugin-a, and `dayjs/locale/` loads from dayjs.
            or any(name.startswith(one) or one.startswith(f"{name}/") for one in self._beginnings)
            or self._may_be_a_command(name)
            or self._named_by_shorthand(name)
            or self._is_run_by_hand(name, declared)
            or any(map(self._shows_sign, self._rules_for(name)))
        )

    def _spellings(self, name: str) -> set[str]:
        release = self.release(name) or Release()
        names = {name, *release.commands, *release.modules}
        if self.package.ecosystem == "python" and not release.modules:
            names |= known_modules(name) | {name.removeprefix("django-").replace("-", "_")}
        return names

    def _may_be_a_command(self, name: str) -> bool:
        """Where a package's commands are not known, `a-cli`, `@scope/a` and `some-a` may each provide `a`."""
        release = self.release(name)
        command = re.split("[-/]", name.removesuffix("-cli"))[-1]
        is_taken = command in _facts()["system_commands"].split() or self.package.declares(command)
        return command in self._commands and not (is_taken or (release and release.commands))

    def _is_run_by_hand(self, name: str, declared: Declaration) -> bool:
        if name.startswith("pytest-") and self._rules_for(name):
            return False  # The signs of its use are known.
        # A flat requirements.txt mixes tools with what the program needs.
        for_development = declared.scope == "dev" or declared.path.endswith((".txt", ".in"))
        programs = _facts()["development"].get(self.package.ecosystem, "").split()
        return for_development and any(_matches(name, pattern) for pattern in programs)

    def _rules_for(self, name: str) -> list[Table]:
        return [signs for pattern, signs in _rules(self.package.ecosystem) if _matches(name, pattern)]

    def _named_by_shorthand(self, name: str) -> bool:
        scope, _, bare = name.rpartition("/")
        if scope == "@babel":
            scope, bare = "", f"babel-{bare}"
        for prefix, tool in _facts()["shorthands"].items():
            if bare == prefix or bare.startswith(f"{prefix}-"):
                short = bare[len(prefix) + 1 :].removesuffix("-plugin")
                spellings = {f"{scope}/{short}".strip("/"), f"@babel/{short}"}
                if any(spellings & one.words for one in self.configuration if tool in one.name):
                    return True
        return False

    def _shows_sign(self, signs: Table) -> bool:
        if not self._words.isdisjoint(signs.get("words", "").split()):
            return True
        for pattern in signs.get("files", "").split():
            if any(fnmatchcase(path if "/" in pattern else name_of(path), pattern) for path in self.paths):
                return True
        texts = (one.text for one in (*self.configuration, *self.sources))
        return "code" in signs and any(map(re.compile(signs["code"]).search, texts))

    def _serves(self, name: str, declared: Declaration, used: set[str]) -> bool:
        """Whether a package that is in use needs this one."""
        if name.startswith("@types/") and name in map(
            types_package, used | self._words | self._loaded_by_name
        ):
            return True
        if self.package.ecosystem == "python" and (stubs := _STUBS.fullmatch(name)):
            described = stubs[1] or stubs[2]
            return described in used or self.package.declares(described)
        partners = [pattern for signs in self._rules_for(name) for pattern in signs.get("with", "").split()]
        if any(_matches(one, pattern) for one in used for pattern in partners):
            return True
        # In Python, the only reason to declare what another package requires is to hold its version back.
        is_held = "==" in declared.versions or "<" in declared.versions
        return (self.package.ecosystem == "npm" or is_held) and name in self._required_by(used)

    def _required_by(self, used: set[str]) -> set[str]:
        required: set[str] = set()
        waiting = list(used)
        while waiting:
            name = waiting.pop()
            release = self.release(name)
            known: str = _facts()["requires"].get(name, "") if self.package.ecosystem == "python" else ""
            needs = {*release.needs, *release.can_use} if release else set(known.split())
            waiting += needs - required
            required |= needs
        return required
