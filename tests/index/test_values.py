import pytest

from handrail.index.roles import role_of
from handrail.tools.search_project import search_project
from support.file_tools import context_for

USES = """def report(limits):
    '''Prints them.

    page_size: 99
    '''
    # page_size = 98
    print(limits.page_size, limits.pageSize)
"""


def values(project, files, query):
    found = search_project(context_for(project({"report.py": USES, **files})), query)["evidence"]
    return [(one["path"], one["text"].strip()) for one in found if "gives_value" in one]


@pytest.mark.parametrize(
    ("path", "before", "line", "after"),
    [
        ("a.py", "def listing(\n    ", "page_size: int | None = 25,", "\n): ...\n"),
        ("a.py", "SETTINGS = {\n    ", '"PAGE_SIZE": 25,', "\n}\n"),
        ("a.py", "class PageSize(Setting):\n    ", "default = 25", "\n"),
        ("a.js", "class A {\n  constructor(o) {\n    ", "this.most = o.pageSize || 25;", "\n  }\n}\n"),
        ("a.js", "class A {\n  constructor(o) {\n    ", "this.n = pageSize == null ? 25 : 3;", "\n  }\n}\n"),
        ("a.js", "", "app.set('page-size', 25);", "\n"),
        ("a.go", "package a\n\n", "const pageSize = 25", "\n"),
        ("a.yaml", "listing:\n  ", "page_size: twenty", "\n"),
    ],
)
def test_the_line_that_gives_a_name_its_value_is_found(project, path, before, line, after):
    assert values(project, {path: before + line + after}, "What is the default page_size?") == [(path, line)]


def test_of_several_such_lines_the_one_in_the_named_definition_is_first(project):
    text = "def listing(width=25): ...\n\n\ndef banner(width=40): ...\n\n\ndef footer(width=60): ...\n"
    assert values(project, {"a.py": text}, "default width of banner")[0][1] == "def banner(width=40): ..."


def test_a_query_that_names_no_setting_gets_no_such_line(project):
    assert values(project, {"a.py": "page_size = 25\n"}, "How are the limits printed?") == []


@pytest.mark.parametrize("path", ["requirements.txt", "requirements/docs.txt", "dev-requirements.txt"])
def test_requirements_are_settings(path):
    assert role_of(path) == "settings"
