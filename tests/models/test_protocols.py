"""What is particular to each API."""

import sys

import pytest

from handrail.core.errors import ModelError
from handrail.core.settings import Settings
from handrail.models.connect import connect
from support.mock_ollama import MockOpenAI, MockServer
from support.model_servers import ask, request

SCHEMA = {"title": "review", "type": "object"}


@pytest.fixture
def openai():
    with MockOpenAI() as running:
        yield running


def test_ollama_is_told_not_to_cut_shift_or_think(ollama):
    ask(ollama, seed=7, window=2048)
    (body,) = ollama.bodies("/api/chat")
    assert (body["truncate"], body["shift"], body["think"]) == (False, False, False)
    assert body["options"].items() >= {"num_ctx": 2048, "num_predict": 100, "seed": 7}.items()
    assert not body.get("tools")


@pytest.mark.parametrize(("max_tokens", "penalty"), [(80, 1), (900, 1.1)])
def test_only_a_long_reply_is_penalised_for_repeating(ollama, max_tokens, penalty):
    request = {"purpose": "draft", "messages": [{"role": "user", "content": "Hi"}], "schema": None}
    connect(Settings(base_url=ollama.url)).complete(
        request | {"temperature": 0, "max_tokens": max_tokens}, len
    )
    assert ollama.bodies("/api/chat")[0]["options"].get("repeat_penalty") == penalty


def test_warming_loads_the_model_with_the_window_of_its_requests(ollama):
    connect(Settings(base_url=ollama.url, window=2048)).warm()
    assert ollama.bodies("/api/generate")[0]["options"] == {"num_ctx": 2048}


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/"])
def test_each_server_gets_its_own_api_with_or_without_v1(server, ending):
    connect(Settings(base_url=server.url + ending)).complete(request(), lambda _: None)
    assert len(server.bodies(server.chat_path)) == 1


def test_an_api_under_another_path_is_found(openai):
    openai.routes = {path.replace("/v1", "/openai"): route for path, route in openai.routes.items()}
    model = connect(Settings(base_url=f"{openai.url}/openai"))
    assert model.complete(request(), lambda _: None)["text"] == "Hello."


def test_a_model_name_does_not_switch_to_the_responses_api(openai):
    openai.routes["/v1/models"] = lambda exchange: exchange.reply({"data": [{"id": "gpt-5-pro"}]})
    assert ask(openai, seed=3)["text"] == "Hello."
    (body,) = openai.bodies(openai.chat_path)
    assert (body["model"], body["max_tokens"], body["seed"], body["temperature"]) == ("gpt-5-pro", 100, 3, 0)


def test_the_window_is_read_from_the_model_list_too(openai):
    del openai.routes["/props"]
    openai.routes["/v1/models"] = lambda exchange: exchange.reply(
        {"data": [{"id": "a", "max_model_len": 1500}]}
    )
    assert connect(Settings(base_url=openai.url)).window == 1500


@pytest.mark.parametrize(("unknown", "requests"), [("chat_template_kwargs", 3), ("response_format", 4)])
def test_a_strict_server_is_asked_again_with_less_and_that_is_remembered(openai, unknown, requests):
    usual = openai.routes[openai.chat_path]
    refusal = {"error": {"message": f"Unknown field {unknown}"}}
    openai.routes[openai.chat_path] = lambda e: e.reply(refusal, 400) if unknown in e.body else usual(e)
    model = connect(Settings(base_url=openai.url))
    for _ in range(2):
        assert model.complete(request(schema=SCHEMA), lambda _: None)["complete"]
    bodies = openai.bodies(openai.chat_path)
    assert len(bodies) == requests
    assert ("response_format" in bodies[-1]) == (unknown != "response_format")


def test_a_model_that_is_not_served_is_not_replaced_by_another(openai):
    with pytest.raises(ModelError, match=r"no model starter\. It has scripted"):
        ask(openai, model="starter")


def test_a_missing_extra_gives_the_install_command(openai, monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain_openai", None)
    with pytest.raises(ModelError, match=r"pip install .*\[openai\]"):
        ask(openai)


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"<html>Welcome</html>", 200, "not that of an Ollama or OpenAI-compatible server"),
        (b"<html>Not found</html>", 404, "not that of an Ollama or OpenAI-compatible server"),
        ({"data": [7]}, 200, "not that of an Ollama or OpenAI-compatible server"),
        ({"error": {"message": "Invalid API Key"}}, 401, "Invalid API Key. Set HANDRAIL_API_KEY"),
        ({"error": {"message": "Loading model"}}, 503, "Loading model. It may be busy or still loading"),
    ],
)
def test_a_server_that_cannot_be_used_is_explained(body, status, message):
    with MockServer() as other:
        other.unknown = lambda exchange: exchange.reply(body, status)
        with pytest.raises(ModelError, match=message):
            ask(other)


def test_a_server_that_accepts_and_never_answers_meets_the_time_out():
    with MockServer() as silent:
        silent.unknown = lambda exchange: exchange.pause()
        with pytest.raises(ModelError, match="does not respond"):
            ask(silent, timeout=0.1)
