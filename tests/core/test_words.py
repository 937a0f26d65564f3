import pytest

from handrail.core.words import key_words, split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("parseHTTPHeader(max_age)", "parse http header max age"),
        ("MAX_URLs sha256Sum", "max urls sha256 sum"),
        ("Größe cafe\u0301", "größe café"),
        ("load_config函数在哪", "load config 函数 数在 在哪"),
    ],
)
def test_split_words(text, words):
    assert split_words(text) == words.split()


def test_key_words_drop_filler_endings_and_repeats():
    assert key_words("Where are the retries retried?") == key_words("retry")
