from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.models.thinking import ReplyText


@given(st.sets(st.integers(1, 50)))
def test_thinking_is_hidden_wherever_the_stream_is_split(cuts):
    whole = "\n<think>a < b, so </ no</think>\n\nIt is <b>6380</b>."
    places = [0, *sorted(cuts), len(whole)]
    reply = ReplyText()
    shown = "".join(reply.add(whole[start:end]) for start, end in pairwise(places))
    assert shown == reply.final() == "It is <b>6380</b>."


@pytest.mark.parametrize(
    ("text", "final"),
    [
        ("Let me see.\n</think>\n\nYes.", "Yes."),
        ("<think>Never finished", ""),
        ("It strips <think> and </think> tags.", None),
        ("It looks for:\n```\n</think>\n```", None),
        ("<div> is a tag.", None),
    ],
)
def test_only_thinking_is_removed(text, final):
    reply = ReplyText()
    reply.add(text)
    assert reply.final() == (text if final is None else final)
