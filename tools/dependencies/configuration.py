"""A package's scripts and configuration files: the places where it names the tools that it uses."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..project.conda_manifest import is_environment_file
from ..project.documents import leaves, table
from ..project.files import ProjectFiles, name_of, within
from ..project.package import Package

_CONFIGURATION = re.compile(
    r"""(^|/)(
        \.[\w.-]*rc(\.[\w.]+)? | [^/]*\.(config|conf)(\.\w+)?\.([cm]?[jt]s|json|ya?ml)
        | (webpack|rollup|gulpfile|gruntfile|gatsby-config)\b[^/]*\.\w+
        | (angular|nx|project|turbo|app|nodemon|[tj]sconfig[^/]*)\.json
        | makefile | justfile | procfile | dockerfile[^/]* | [^/]*\.(sh|bash|mk|ini|opts) | \.flake8
        | (conf|noxfile|tasks|settings)\.py | settings/\w+\.py | (bin|scripts)/[\w-]+
    )$ | ^(\.(github|circleci|husky|storybook|changeset|ci)/.*(?<!\.md) | (?!pnpm-)[^/]*\.ya?ml)$""",
    re.VERBOSE | re.IGNORECASE,
)
_COMMENT = re.compile(r"(?:^|(?<=\s))(?:#(?!!)|//).*|(?:^|(?<=\s))/\*[^*]*(?:\*(?!/)[^*]*)*\*/", re.MULTILINE)
# Installing a package is not using it.
_INSTALL = re.compile(r"\b(?:pip3?|npm|pnpm|yarn|uv|poetry|conda|mamba) +(?:install|add|i) [^\n&;]*")
_WORD = re.compile(r"[\w@-][\w@./-]{0,200}")
_ABOUT_THE_PACKAGE = re.compile(
    r"name|version|description|keywords|homepage|bugs|repository|license|author|contributors|maintainers"
    r"|funding|files|main|module|types|typings|exports|imports|bin|engines|workspaces|packageManager|overrides"
    r"|resolutions|pnpm|directories|browser|scripts|\w*[dD]ependencies(Meta)?"
)
# These tables list dependencies, or speak of them without using them.
_NOT_USES = ("poetry", "uv", "deptry", "setuptools", "isort")
_LISTS = re.compile(r"(dev-|extra-)?dependencies|overrides|known.\w+.party|filterwarnings")


@dataclass(frozen=True)
class Configuration:
    name: str
    """The file's name, or the key of a manifest that holds a tool's settings."""
    text: str
    words: frozenset[str]


def read_configuration(files: ProjectFiles, package: Package, paths: Iterable[str]) -> list[Configuration]:
    found = [_configuration(name, text) for name, text in _in_manifest(files, package)]
    for path in paths:
        if _CONFIGURATION.search(within(package.folder, path)) and not is_environment_file(files, path):
            found.append(_configuration(name_of(path), _COMMENT.sub("", files.read(path, required=False))))
    return found


def _in_manifest(files: ProjectFiles, package: Package) -> Iterator[tuple[str, str]]:
    yield "scripts", "\n".join(package.scripts.values())
    if package.ecosystem == "npm":
        for key, value in package.data.items():
            if not _ABOUT_THE_PACKAGE.fullmatch(key):
                yield key, f"{key} {json.dumps(value)}"
        return
    for tool, settings in table(package.data, "tool").items():
        if tool not in _NOT_USES:
            yield tool, " ".join([tool, *_settings(settings)])
    if (path := f"{package.folder}/setup.cfg".lstrip("/")) in files:
        yield (
            "setup.cfg",
            " ".join(re.findall(r"^\[.*|^(?:addopts|plugins).*", files.read(path), re.MULTILINE)),
        )


def _settings(value: object) -> Iterator[str]:
    if not isinstance(value, dict):
        yield from leaves(value)
    for key, inner in table(value).items():
        if not _LISTS.fullmatch(key):
            yield key
            yield from _settings(inner)


def _configuration(name: str, text: str) -> Configuration:
    words: set[str] = set()
    for word in set(_WORD.findall(_INSTALL.sub("", text))):
        word = re.sub(r".*node_modules/(\.bin/)?|.*\bbin/", "", word).rstrip(".")
        first, *rest = word.split("/")
        # `ts-node/register` names ts-node, `@scope/tool/preset` names @scope/tool, and `a.b.C` names a.
        words |= {word, first, first.partition(".")[0], "/".join([first, *rest[:1]])}
    return Configuration(name.lower(), text, frozenset(words - {""}))
