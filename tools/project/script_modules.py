"""Telling a project's own JavaScript modules from other people's, through path aliases too."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from .documents import parse_commented_json, read_document, string, strings, table
from .files import ending_of, folder_of, join, name_of, upwards
from .layout import Project
from .source import parse, text_of

_COMPILER_CONFIG = re.compile(r"[tj]sconfig(\..+)?\.json")
_BUNDLER_CONFIG = re.compile(
    r"(vite|vitest|webpack|rollup|jest|babel|svelte|astro|nuxt|next|vue|craco|metro|rspack|esbuild)\b.*"
    r"\.([cm]?[jt]s|json)|\.babelrc.*|package\.json"
)
_ALIAS_SETTING = re.compile(rb"\b(alias|moduleNameMapper)\b")
_ROOT_SETTING = re.compile(r"\b(modulePaths|moduleDirectories|NODE_PATH)\b|\b(modules|root)[\"']?: *\[")


@dataclass
class _Aliases:
    base_url: str | None = None
    paths: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    paths_folder: str = ""


class ScriptModules:
    def __init__(self, project: Project) -> None:
        self._files = project.files
        self._modules: dict[str, str] = {}
        self._aliases: dict[str, list[_Aliases]] = defaultdict(list)
        for path in self._files.paths:
            self._modules[path] = path
            self._modules.setdefault(re.sub(r"(\.d)?\.\w+$", "", path), path)
            if name_of(path).startswith("index."):
                self._modules.setdefault(folder_of(path), path)
            if project.role(path) in ("sample", "generated"):
                continue
            if _COMPILER_CONFIG.fullmatch(name_of(path)):
                self._aliases[folder_of(path)].append(self._read_compiler_config(path, frozenset()))
            elif _BUNDLER_CONFIG.fullmatch(name_of(path)):
                over = project.packages_over("npm", folder_of(path))
                home = over[0].folder if over else folder_of(path)
                self._aliases[home] += self._read_bundler_config(path, home)

    def resolve(self, importer: str, module: str) -> str | None:
        """The project's path that the import means, if it means one. The file may be yet to be generated."""
        if module.startswith("."):
            path = join(folder_of(importer), module)
            return self._file(path) or path
        unbuilt = None
        for folder in upwards(folder_of(importer)):
            for aliases in self._aliases.get(folder, []):
                for path, is_certain in _candidates(aliases, module):
                    if (found := self._file(path)) and found != importer:
                        return found
                    if is_certain and "node_modules" not in path:
                        unbuilt = unbuilt or path
        return unbuilt

    def _file(self, path: str) -> str | None:
        # TypeScript imports `./a.js` to mean a.ts.
        return self._modules.get(path) or self._modules.get(re.sub(r"\.[cm]?jsx?$", "", path))

    def _read_compiler_config(self, path: str, seen: frozenset[str]) -> _Aliases:
        data = read_document(self._files, path, parse_commented_json).data
        aliases = _Aliases()
        for parent in strings(data, "extends"):
            if (found := self._find_config(folder_of(path), parent)) and found not in seen:
                base = self._read_compiler_config(found, seen | {path})
                aliases.base_url = aliases.base_url if base.base_url is None else base.base_url
                if base.paths:
                    aliases.paths, aliases.paths_folder = base.paths, base.paths_folder
        options = table(data, "compilerOptions")
        if "baseUrl" in options:
            aliases.base_url = join(folder_of(path), string(options, "baseUrl"))
        if "paths" in options:
            aliases.paths = {name: strings(targets) for name, targets in table(options, "paths").items()}
            aliases.paths_folder = folder_of(path)
        return aliases

    def _find_config(self, folder: str, name: str) -> str | None:
        homes = [folder] if name.startswith(".") else [join(one, "node_modules") for one in upwards(folder)]
        paths = (join(home, name + ending) for home in homes for ending in ("", ".json", "/tsconfig.json"))
        return next(filter(self._files.workspace.is_file, paths), None)

    def _read_bundler_config(self, path: str, home: str) -> Iterator[_Aliases]:
        """These files are programs, so only the aliases' names are known, and src/ is taken as their home."""
        text = self._files.read(path, required=False)
        if _ROOT_SETTING.search(text):
            yield _Aliases(base_url=join(home, "src"))
        code = f"({text})" if ending_of(path) in ("", ".json") else text
        settings = list(_ALIAS_SETTING.finditer(code.encode(errors="replace")))
        tree = parse("a.ts", code) if settings else None
        for setting in settings:
            node = tree and tree.root_node.descendant_for_byte_range(*setting.span())
            for name in _alias_names(node):
                inner = join("src", name.lstrip("@~$"))
                yield _Aliases(paths={name: [inner], f"{name}/*": [f"{inner}/*"]}, paths_folder=home)


def _candidates(aliases: _Aliases, module: str) -> Iterator[tuple[str, bool]]:
    """Each path that the module may stand for, and whether it does so even when no such file exists."""
    home = aliases.paths_folder if aliases.base_url is None else aliases.base_url
    for pattern, targets in aliases.paths.items():
        before, star, after = pattern.partition("*")
        if (module.startswith(before) and module.endswith(after)) if star else module == pattern:
            rest = module[len(before) : len(module) - len(after)]
            yield from ((join(home, target.replace("*", rest)), bool(before)) for target in targets)
    if aliases.base_url is not None:
        yield join(aliases.base_url, module), False


def _alias_names(setting: Node | None) -> Iterator[str]:
    while setting and setting.type in (
        "property_identifier",
        "string_fragment",
        "string",
        "member_expression",
    ):
        setting = setting.parent
    if not setting or setting.type not in ("pair", "assignment_expression"):
        return
    value = setting.named_children[-1]
    for entry in value.named_children:
        if value.type == "object":
            written = text_of(entry.child_by_field_name("key"))
        else:
            found = re.search(r"\bfind\s*:\s*(\S+)", text_of(entry))
            written = found[1] if found else ""
        # Jest and Vite allow a regular expression, whose plain beginning is the name.
        if name := re.match(r"""["'/]?\^?([\w@~#][\w@/-]*)""", written):
            yield name[1].rstrip("/")
