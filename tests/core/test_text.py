import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.core.text import clip, clip_middle, estimate_tokens, printable

PIECES = st.sampled_from(["\x1b", "[", "]", "\\", "\x07", "\x9b", "0;", "m", "P", "\r", "\n", "a", "\ud800"])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[1;31mred\x1b[0m", "red"),
        ("a\x1b[2J\x1b[Hb", "ab"),
        ("a\x1b]0;title\x07b", "ab"),
        ("a\x1b]52;c;aGk=\x1b\\b", "ab"),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("a\x1b]0;never ended\nnext line", "a\nnext line"),
        ("a\x1bcb", "ab"),
        ("a\x08\x07\x00\x7fb", "ab"),
        ("one\r\ntwo\rthree", "one\ntwo\nthree"),
        ("a\u202eb\u2066c", "abc"),
        ("a\udcffb", "ab"),
    ],
)
def test_what_a_terminal_acts_on_is_removed(text, shown):
    assert printable(text) == shown


@pytest.mark.parametrize(
    "text", ["see [/api/v1] and list[int]", "\tindented\n\n  more", "größe 中文 👩‍💻", ""]
)
def test_ordinary_text_is_kept(text):
    assert printable(text) == text


@given(st.lists(PIECES | st.characters()).map("".join))
def test_no_control_is_left_however_the_pieces_combine(text):
    shown = printable(text)
    assert not [one for one in shown if unicodedata.category(one) in ("Cc", "Cs") and one not in "\n\t"]
    assert printable(shown) == shown


@given(st.text(), st.integers(1, 30))
def test_clip_keeps_the_start_and_marks_a_cut(text, limit):
    assert clip(text, limit) == (text if len(text) <= limit else text[: limit - 1] + "…")


def test_clip_middle_keeps_both_ends_and_counts_the_rest():
    clipped = clip_middle("START" + "x" * 10_000 + "END", 200)
    assert clipped.startswith("START")
    assert clipped.endswith("END")
    assert len(clipped) <= 200
    assert f"{10_000 - clipped.count('x')} characters left out" in clipped
    assert clip_middle("short", 200) == "short"


def test_tokens_are_about_words_in_prose_and_more_in_other_scripts():
    assert estimate_tokens("") == 0
    assert estimate_tokens("The cache uses that port.") == 6
    assert estimate_tokens("缓存使用哪个端口") >= 16
    assert estimate_tokens("9" * 100) == 100
