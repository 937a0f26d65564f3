"""What is particular to each API."""

import json
import sys

import pytest

from handrail.core.errors import ModelError
from handrail.core.settings import Settings
from handrail.models.connect import connect
from handrail.models.errors import PromptTooLong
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


def test_warming_loads_the_model_with_the_window_of_its_requests(ollama):
    connect(Settings(base_url=ollama.url, window=2048)).warm()
    (body,) = ollama.bodies("/api/generate")
    assert (body["options"], body["shift"]) == ({"num_ctx": 2048}, False)


@pytest.mark.parametrize("max_tokens", [80, 900])
def test_no_sampling_value_is_left_to_the_server(server, max_tokens):
    ask(server, request(max_tokens=max_tokens))
    (body,) = server.bodies(server.chat_path)
    sent = body.get("options", body)
    expected = {"top_k": 40, "top_p": 0.9, "min_p": 0, "presence_penalty": 0, "frequency_penalty": 0}
    assert sent.items() >= expected.items()
    assert sent["repeat_penalty"] == (1 if max_tokens == 80 else 1.1)
    assert sent is not body or body["repetition_penalty"] == body["repeat_penalty"]


@pytest.mark.parametrize(
    ("version", "parser", "text"),
    [
        ("0.24.0", "qwen3.5", "{}"),
        ("0.31.1", "qwen3.5", "{}"),
        ("0.31.2", "qwen3.5", "Hi"),
        ("0.24.0", "", "Hi"),
    ],
)
def test_a_schema_is_honoured_where_ollamas_chat_would_drop_it(ollama, version, parser, text):
    def chat(exchange):
        if exchange.body.get("_debug_render_only"):
            return exchange.reply({"_debug_info": {"rendered_template": "<user>Hello"}})
        return [exchange.send(ollama.piece("Hi")), exchange.send(ollama.last())]

    def generate(exchange):
        body = exchange.body
        assert (body["prompt"], body["raw"], body["format"], body["shift"]) == (
            "<user>Hello",
            True,
            SCHEMA,
            False,
        )
        exchange.send({"response": "{}", "done": False})
        exchange.send({"response": "", "done": True, "done_reason": "stop"})

    shown = {"capabilities": ["completion", "thinking"], "modelfile": parser and f"FROM x\nPARSER {parser}\n"}
    ollama.routes |= {
        "/api/version": lambda exchange: exchange.reply({"version": version}),
        "/api/show": lambda exchange: exchange.reply(shown),
        "/api/chat": chat,
        "/api/generate": generate,
    }
    assert ask(ollama, request(schema=SCHEMA))["text"] == text
    assert ask(ollama)["text"] == "Hi"


@pytest.mark.parametrize(("schema", "text"), [(SCHEMA, '{"ok": true}'), (None, "")])
def test_a_decision_that_arrives_as_thinking_is_read(openai, schema, text):
    parts = [openai.piece("", thinking='{"ok":'), openai.piece("", thinking=" true}"), openai.last()]
    openai.routes[openai.chat_path] = lambda exchange: exchange.send(b"".join(parts))
    reply = ask(openai, request(schema=schema))
    assert (reply["text"], reply["complete"]) == (text, bool(text))


@pytest.mark.parametrize(
    "words",
    [
        "Cannot truncate prompt with n_keep (5000) >= n_ctx (4096)",
        "Trying to keep the first 5000 tokens. However, the model is loaded with context length of only 4096",
        "You passed 5000 input tokens. However, the model's context length is only 4096 tokens",
        "The decoder prompt (length 5000) is longer than the maximum model length of 4096",
        "prompt too long; exceeded max length by 904 tokens",
    ],
)
@pytest.mark.parametrize("in_stream", [False, True])
def test_each_servers_words_for_a_long_prompt_are_known(openai, words, in_stream):
    error = {"error": {"message": words}}
    event = f"data: {json.dumps(error)}\n\n".encode()
    openai.routes[openai.chat_path] = lambda e: e.send(event) if in_stream else e.reply(error, 400)
    with pytest.raises(PromptTooLong):
        ask(openai)


def test_cached_tokens_are_counted(openai):
    ending = openai.last(prompt_tokens=90, prompt_tokens_details={"cached_tokens": 70})
    openai.routes[openai.chat_path] = lambda exchange: exchange.send(openai.piece("Yes") + ending)
    assert ask(openai)["cached_tokens"] == 70


def test_the_window_is_the_one_that_lm_studio_loaded_or_else_a_small_one(openai):
    del openai.routes["/props"]
    assert connect(Settings(base_url=openai.url)).window == 4096
    openai.routes["/api/v0/models/scripted"] = lambda e: e.reply({"loaded_context_length": 6000})
    assert connect(Settings(base_url=openai.url)).window == 6000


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


def test_a_refused_schema_does_not_turn_thinking_back_on_for_other_requests(openai):
    usual = openai.routes[openai.chat_path]
    refusal = {"error": {"message": "Bad schema"}}
    openai.routes[openai.chat_path] = lambda e: (
        e.reply(refusal, 400) if "response_format" in e.body else usual(e)
    )
    model = connect(Settings(base_url=openai.url))
    for asked in (request(schema=SCHEMA), request()):
        model.complete(asked, lambda _: None)
    assert openai.bodies(openai.chat_path)[-1]["chat_template_kwargs"] == {"enable_thinking": False}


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
