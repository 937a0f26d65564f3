import pytest
from ollama._client import _parse_host

from handrail.core.errors import UsageError
from handrail.core.settings import Settings
from handrail.models.address import authorization, server_url


@pytest.mark.parametrize(
    "address",
    [
        "0.0.0.0",
        "localhost:9999",
        "http://localhost:11434/",
        "https://llm.example",
        "http://llm.example",
        ":11500",
        "box",
        "box/ollama/",
        "[::1]:8080",
        "http://me:secret@box:81",
    ],
)
def test_an_address_means_what_it_means_to_ollama(address):
    assert server_url(address) == _parse_host(address)


@pytest.mark.parametrize("address", ["box:port", "box:99999", "ftp://box", "my box", "http://[::1", "a..b"])
def test_a_bad_address_names_the_settings(address):
    with pytest.raises(UsageError, match=r"--base-url.*OLLAMA_HOST"):
        server_url(address)


@pytest.mark.parametrize(
    "settings", [Settings(base_url="http://me:sec/ret@box:port"), Settings(api_key="secret\u2026")]
)
def test_a_refusal_does_not_show_the_secret(settings):
    with pytest.raises(UsageError) as caught:
        authorization(settings)
    assert "sec" not in str(caught.value)
