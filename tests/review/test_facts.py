import pytest

from handrail.core.evidence import file_evidence, text_evidence
from handrail.review.citing import Citer
from handrail.review.facts import Shown
from handrail.review.statements import keeping, split_draft

CODE = """import sqlite3

MAX_ATTEMPTS = 5
BACKOFF_SECONDS = 120
MAX_BODY = 16 * 1024 * 1024
port = 6380


def discounted(total):
    # Members pay less.
    return total * 0.9


def with_retries(action):
    for _ in range(MAX_ATTEMPTS):
        action()
    raise RuntimeError("all attempts failed")"""
PIECE = file_evidence("src/retry.py", 40, CODE)


def lacks(sentence):
    lines = Citer([PIECE], "").lines_around(sentence)
    return Shown(f"src/retry.py:40\n{CODE}", range(40, 57)).lacks(sentence, lines)


@pytest.mark.parametrize(
    ("sentence", "invented"),
    [
        ("You can find it in src/evil.py, where `RETRY_LIMIT` is 99.", ["src/evil.py", "RETRY_LIMIT", "99"]),
        ("In general it typically uses port 6379.", ["6379"]),
        ("It calls sleep_between after each action.", ["sleep_between"]),
        ("It calls `action.cancel()`.", ["cancel"]),
        ('It raises "server unreachable".', ["server", "unreachable"]),
        ("MAX_ATTEMPTS is 42.", ["42"]),
        ("The deadline in retry.py is 45 days.", ["45"]),
        ("It is in try.py.", ["try.py"]),
        ("It is on line 300.", ["300"]),
        ("BACKOFF_SECONDS is 3 minutes.", ["3"]),
    ],
)
def test_what_was_not_shown_is_caught_whatever_the_phrasing(sentence, invented):
    assert lacks(sentence) == invented


@pytest.mark.parametrize(
    "sentence",
    [
        "The discounted total is 10% off.",
        "It uses SQLite.",
        "When all attempts were run, it raises a `RuntimeError`.",
        'It says "All attempts failed."',
        "The port is 6,380.",
        "BACKOFF_SECONDS is 2 minutes.",
        "`MAX_BODY` is 16 MB, or 16777216 bytes.",
        "With 5 attempts of 120 seconds it takes 600.",
        "It is in retry.py, on line 42.",
        "It returns `None`, with no `try`/`except`.",
        "3. It calls `action`.",
    ],
)
def test_what_was_shown_or_follows_from_it_passes(sentence):
    assert lacks(sentence) == []


@pytest.mark.parametrize(
    ("sentence", "lines"),
    [
        ("The port is 6380.", [45]),
        ("`MAX_ATTEMPTS` is 5.", [42]),
        ("The total is multiplied by 0.9.", [50]),
        ("Bananas are yellow.", []),
    ],
)
def test_a_sentence_points_at_its_lines(sentence, lines):
    assert [line["line"] for line in Citer([PIECE], "").deciding_lines(sentence)] == lines


def test_what_a_tool_said_is_not_pinned_on_a_line_that_shares_a_word():
    sentence, told = "The port of Oslo is closed.", text_evidence("note", "harbours", "Oslo: port closed")
    assert Citer([PIECE], "").deciding_lines(sentence)
    assert Citer([PIECE, told], "").deciding_lines(sentence) == []
    assert Citer([PIECE, told], "").deciding_lines("The port is 6380.")


def test_a_draft_splits_into_sentences_and_blocks_and_keeps_its_form():
    text = "It is `a. b`, e.g. here. Bad one.\n\n1. First.\n2. Second.\n```py\nx = 1. \n```\nCut of"
    statements = split_draft({"text": text, "complete": False})
    texts = [one["text"] for one in statements]
    assert texts == ["It is `a. b`, e.g. here.", "Bad one.", "1. First.", "2. Second.", "```py\nx = 1. \n```"]
    kept = [one for one in statements if one["text"] != "Bad one."]
    assert keeping(text, statements, kept) == text.replace(" Bad one.", "").removesuffix("\nCut of")


@pytest.mark.parametrize(("complete", "last"), [(False, "It retries."), (True, "- Twi")])
def test_what_led_up_to_a_cut_off_list_goes_with_it(complete, last):
    statements = split_draft({"text": "It retries. Here is how:\n\n- Twi", "complete": complete})
    assert statements[-1]["text"] == last
