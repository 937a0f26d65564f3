from handrail.index.symbols.leaning import leaned_on, resolve_at
from handrail.index.symbols.resolving import Resolver
from handrail.tools.indexed import with_index
from support.file_tools import context_for

FILES = {
    "tax.py": "RATE = 2\ndef levy(): ...\nsize = 1\n",
    "cart.py": "from tax import RATE, levy as toll\ndef total(size):\n    # RATE\n"
    "    return toll(size) * RATE\n",
}


def names(project, ask):
    found = with_index(context_for(project(FILES)), lambda index: ask(Resolver(index)))
    return [(path, one.name) for path, one in found]


def test_a_function_leans_on_its_callees_and_constants(project):
    assert names(project, lambda one: leaned_on(one, "cart.py", 2, 4)) == [
        ("tax.py", "levy"),
        ("tax.py", "RATE"),
    ]


def test_a_call_resolves_through_its_import(project):
    assert names(project, lambda one: resolve_at(one, "cart.py", 4, "toll")) == [("tax.py", "levy")]
