"""Small npm and Python projects, and what the dependency check says of them."""

import json

from handrail.tools.check_dependencies import check_dependencies
from support.file_tools import context_for

PROBLEMS = ("missing", "unused", "not_installed", "conflict", "broken", "stale_lock")


def findings(root, kind=None):
    return [one for one in check_dependencies(context_for(root))["findings"] if kind in (None, one["kind"])]


def problems(root):
    """Such as `{"missing": "dayjs ms"}`, with only the kinds that were found."""
    found = findings(root)
    names = {kind: sorted(one["name"] for one in found if one["kind"] == kind) for kind in PROBLEMS}
    return {kind: " ".join(listed) for kind, listed in names.items() if listed}


def package_json(needs="", dev="", **fields):
    """`needs` and `dev` are names, each wanted at ^1.0.0."""
    sections = {"dependencies": needs, "devDependencies": dev}
    declared = {key: dict.fromkeys(names.split(), "^1.0.0") for key, names in sections.items() if names}
    return json.dumps({"name": "demo", **declared, **fields}, indent=2)


def pyproject(*needs, more="", name="demo"):
    return f'[project]\nname = "{name}"\ndependencies = {json.dumps(needs, indent=4)}\n{more}'


def node_module(name, version="1.0.0", **fields):
    return {f"node_modules/{name}/package.json": json.dumps({"name": name, "version": version, **fields})}


def site_package(name, version="1.0", modules=(), requires=(), environment=".venv"):
    record = f"{environment}/lib/python3.12/site-packages/{name.replace('-', '_')}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {line}\n" for line in requires)
    return {
        f"{environment}/pyvenv.cfg": "version = 3.12.1\n",
        f"{record}/METADATA": f"Name: {name}\nVersion: {version}\n{needs}",
        f"{record}/RECORD": "".join(f"{module}/__init__.py,,\n" for module in modules or [name]),
    }
