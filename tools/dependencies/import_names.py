"""From an imported name to the package that provides it, and back."""

import re
import sys
from collections.abc import Collection

from ..project.documents import read_facts

_FACTS = read_facts(__file__, "import_names.toml")
NAMESPACES: frozenset[str] = frozenset(_FACTS["namespaces"].split())
TYPES_ONLY: frozenset[str] = frozenset(_FACTS["npm_types_only"].split())
_NODE_MODULES = frozenset(_FACTS["node_modules"].split())
_PYTHON_MODULES = sys.stdlib_module_names | frozenset(_FACTS["python_modules"].split())
_MODULES: dict[str, list[str]] = {name: line.lower().split() for name, line in _FACTS["python"].items()}
# Where several packages provide a module, the first in the table is the one to suggest.
_PROVIDERS = {module: name for name, modules in reversed(_MODULES.items()) for module in modules}
_NPM_NAME = re.compile(r"(@[a-z0-9][\w.-]*/\w[\w.-]*|[a-zA-Z0-9][\w.-]*)(?:/|$)")
_SUPPLIED_BY_TOOLS = re.compile(_FACTS["npm_supplied_by_tools"])
_AFFIXES = re.compile(r"^(python3?-|py-?|django-)|(-?py(thon)?3?|-sdk|-client|-binary|-cpu|-gpu|-nightly)$")


def npm_package(module: str) -> str | None:
    """`dayjs/plugin/utc` gives dayjs. Paths, URLs and names with a scheme give nothing."""
    name = _NPM_NAME.match(module.partition("?")[0])
    return name[1] if name else None


def needs_no_npm_package(module: str) -> bool:
    # Compared whole, since `punycode/` and `util/util.js` mean the packages that share those names.
    return module in _NODE_MODULES or bool(_SUPPLIED_BY_TOOLS.match(module))


def types_package(name: str) -> str:
    return "@types/" + name.lstrip("@").replace("/", "__")


def is_standard_python(module: str) -> bool:
    return module.partition(".")[0] in _PYTHON_MODULES


def prefixes(module: str) -> set[str]:
    """`a.B_v1.c` gives a, a.b and a.b.c. Case is dropped, and so are the versions of Google's clients."""
    parts = [re.sub(r"_v\d\w*$", "", part) for part in module.lower().split(".")]
    return {".".join(parts[:length]) for length in range(1, len(parts) + 1)}


def known_modules(name: str) -> set[str]:
    """The modules of a Python package that is not installed: from the table, or its own name."""
    if name in _MODULES:
        return set(_MODULES[name])
    words = name.split("-")
    dotted = {".".join([*words[:at], "_".join(words[at:])]) for at in range(len(words))}
    if words[0] not in NAMESPACES:
        dotted = {"_".join(words)}
    return dotted | {"".join(words)}


def guessed_modules(name: str) -> set[str]:
    """`python-foo` and `foo-py` usually provide foo, and `foo-bar` may be foo.bar."""
    if name in _MODULES:
        return set()
    bare = {name[: affix.start()] + name[affix.end() :] for affix in _AFFIXES.finditer(name)}
    spelled = {one.replace("-", joiner) for one in {name, *bare} for joiner in ("_", "", ".")}
    return spelled - {""}


def namespace_part(module: str) -> str | None:
    """The dotted module, such as google.protobuf, that holds this one and is known to be a package's."""
    return min((one for one in prefixes(module) if "." in one and one in _PROVIDERS), key=len, default=None)


def python_package(module: str, shared: Collection[str] = ()) -> str:
    """The name under which a module that nothing declares is most likely published.

    `shared` are the namespaces that the project's own declarations show, beyond the well-known ones.
    """
    candidates = sorted(prefixes(module), key=len)
    known = next((_PROVIDERS[one] for one in reversed(candidates) if one in _PROVIDERS), None)
    shortest = next(
        (one for one in candidates if one not in NAMESPACES and one not in shared), candidates[-1]
    )
    return known or as_package_name(shortest)


def as_package_name(module: str) -> str:
    return re.sub(r"[._]+", "-", module).strip("-")
