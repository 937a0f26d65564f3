import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from handrail.cli.markdown import markdown_lines

CODE_IN_PROSE = [
    "<div>",
    "<!-- a comment -->",
    "</section>",
    "list[int]",
    "[/api/v1]",
    "[bold]x[/bold]",
    "__init__.py",
    "_private_ name_",
    "f(*args, **kwargs)",
    "2*3*4",
    "2**3**4",
    "src/**/*.py",
    "**/tests/**",
    "handlers[name](event)",
    "![logo](a.png)",
    "[key]: value",
    r"C:\work\_build\.cache",
    "&lt; &amp;",
    "~~old~~",
    ":smile:",
    "<https://example.com>",
]


def rendered(text, width=100):
    return markdown_lines(Console(width=width, force_terminal=True), text)


def shown(text, width=100):
    return "\n".join("".join(segment.text for segment in line) for line in rendered(text, width))


@pytest.mark.parametrize("code", CODE_IN_PROSE)
@pytest.mark.parametrize("around", ["{}", "See {} here.", "- {}", "# {}", "`{}`", "```\n{}\n```"])
def test_code_written_as_prose_is_shown_as_written(code, around):
    assert code in shown(around.format(code))


def test_bold_and_code_spans_are_markup():
    (line,) = rendered("The **port `6380`** is set.")
    assert "".join(segment.text for segment in line) == "The port 6380 is set."
    assert "".join(segment.text for segment in line if segment.style.bold) == "port 6380"


def test_line_breaks_and_the_indentation_of_code_stay():
    assert shown("one\ntwo\n\n```python\nif a:\n    b()\n```") == "one\ntwo\n\n  if a:\n      b()"


def test_a_narrow_screen_wraps_and_cuts_nothing():
    word = "q" * 70
    assert shown(f"{word}\n\n```\n{word}\n```\n\n| a | b |\n|-|-|\n| {word} | c |", 30).count("q") == 210


def test_a_table_with_a_bar_in_a_cell_loses_nothing():
    assert "None" in shown("| name | type |\n|-|-|\n| port | int | None |")


@given(st.lists(st.sampled_from([*CODE_IN_PROSE, "\n", "\n\n", "- ", "> ", "**", "`", "|", " word "])))
def test_no_word_is_swallowed(pieces):
    text = "".join(pieces).replace("```", "`")
    assert re.findall("[A-Za-z]", shown(text, 400)) == re.findall("[A-Za-z]", text)
