import pytest
from ollama._client import _parse_host

from handrail.core.errors import UsageError
from handrail.core.settings import Settings
from handrail.models.address import authorization, server_urls


@pytest.mark.parametrize(
    "address",
    [
        "http://box:11434/",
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
    assert server_urls(address) == [_parse_host(address)]


@pytest.mark.parametrize(
    ("address", "urls"),
    [
        ("0.0.0.0", ["http://127.0.0.1:11434"]),
        ("[::]:81", ["http://[::1]:81"]),
        ("http://LocalHost:81/v1", ["http://127.0.0.1:81/v1", "http://[::1]:81/v1"]),
        ("https://localhost", ["https://localhost:443"]),
    ],
)
def test_this_machine_is_reached_by_its_loopback_address(address, urls):
    assert server_urls(address) == urls


@pytest.mark.parametrize("address", ["box:port", "box:99999", "ftp://box", "my box", "http://[::1", "a..b"])
def test_a_bad_address_names_the_settings(address):
    with pytest.raises(UsageError, match=r"--base-url.*OLLAMA_HOST"):
        server_urls(address)


@pytest.mark.parametrize(
    "settings", [Settings(base_url="http://me:sec/ret@box:port"), Settings(api_key="secret\u2026")]
)
def test_a_refusal_does_not_show_the_secret(settings):
    with pytest.raises(UsageError) as caught:
        authorization(settings)
    assert "sec" not in str(caught.value)
