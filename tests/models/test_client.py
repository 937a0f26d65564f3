"""What both clients do with a server that is slow, cut off or talking nonsense."""

import _thread
import os
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from handrail.core.errors import Cancelled, ModelError
from handrail.core.events import Progress
from handrail.core.settings import Settings
from handrail.models import client
from handrail.models.connect import connect
from handrail.models.errors import PromptTooLong
from support.mock_ollama import MockServer
from support.model_servers import ask, request, wait_until
from support.scripted import ScriptedModel


def streaming(server, *parts, then=lambda exchange: None):
    def route(exchange):
        for part in parts:
            exchange.send(part)
        then(exchange)

    server.routes[server.chat_path] = route


def for_ever(part):
    def repeat(exchange):
        while True:
            exchange.send(part)
            exchange.pause(0.01)

    return repeat


def test_a_reply_is_streamed_and_counted(server):
    streaming(server, server.piece("Port"), server.piece(" 6380."), server.last("stop", 12, 3))
    pieces = []
    reply = ask(server, on_text=pieces.append)
    assert [piece for piece in pieces if piece] == ["Port", " 6380."]
    assert reply | {"seconds": 0} == {
        "text": "Port 6380.",
        "complete": True,
        "prompt_tokens": 12,
        "output_tokens": 3,
        "seconds": 0,
    }


def test_the_schema_and_limits_reach_the_server(server):
    schema = {"title": "review", "type": "object", "properties": {"id": {"type": "string", "pattern": r"\d"}}}
    ask(server, request(schema=schema, max_tokens=77))
    (arrived,) = server.model.requests
    assert arrived["schema"] == {
        "title": "review",
        "type": "object",
        "properties": {"id": {"type": "string"}},
    }
    assert (arrived["max_tokens"], arrived["temperature"]) == (77, 0)


def test_thinking_split_across_pieces_stays_out(server):
    parts = map(server.piece, ["<thi", 'nk>{"ok":false}</think>', '{"ok":true}'])
    streaming(server, server.piece("", thinking="Hmm"), *parts, server.last())
    shown = []
    assert ask(server, on_text=shown.append)["text"] == "".join(shown) == '{"ok":true}'


def test_a_model_that_must_think_gets_room_for_it_from_then_on(server):
    usual = server.routes[server.chat_path]

    def thinks_first(exchange):
        if exchange.body.get("options", {}).get("num_predict", exchange.body.get("max_tokens")) > 1000:
            return usual(exchange)
        exchange.send(server.piece("<think>Let me see"))
        return exchange.send(server.last("length"))

    server.routes[server.chat_path] = thinks_first
    model = connect(Settings(base_url=server.url))
    assert [model.complete(request(), lambda _: None)["text"] for _ in range(2)] == ["Hello.", "Hello."]
    assert len(server.bodies(server.chat_path)) == 3


def test_a_reply_of_only_thinking_is_an_error(server):
    streaming(server, server.piece("", thinking="Let me see"), server.last("length"))
    with pytest.raises(ModelError, match=r"thinking.*--window"):
        ask(server)


@pytest.mark.parametrize(("text", "reason"), [('{"a":"he', "length"), ("", "stop"), (" \n", "stop")])
def test_a_cut_or_blank_reply_is_neither_repaired_nor_complete(server, text, reason):
    streaming(server, server.piece(text), server.last(reason))
    reply = ask(server, request(schema={"title": "review", "type": "object"}))
    assert (reply["text"], reply["complete"]) == (text.strip(), False)


@pytest.mark.parametrize("abruptly", [True, False])
def test_a_stream_that_closes_early_is_an_error(server, abruptly):
    streaming(server, server.piece("The cause is"), then=lambda exchange: abruptly and exchange.drop())
    with pytest.raises(ModelError, match="before its reply was complete"):
        ask(server)


def test_a_stream_that_the_server_ends_for_looping_is_an_unfinished_reply(server):
    streaming(server, server.piece("It is 1"), *[server.piece("0")] * 31)
    reply = ask(server)
    assert (reply["text"], reply["complete"]) == ("It is 1" + "0" * 31, False)


def impatient(server, seconds, emit=lambda _: None):
    """The short time-out is set after connecting, which may be slow on a busy machine."""
    model = connect(Settings(base_url=server.url), emit)
    model.server = replace(model.server, timeout=seconds)
    return model


@pytest.mark.parametrize("filler", ["\n", "", "a"], ids=["newlines", "thinking", "words"])
def test_a_reply_that_never_ends_meets_a_deadline(server, filler):
    streaming(server, server.piece('{"ok":true}'), then=for_ever(server.piece(filler)))
    with pytest.raises(ModelError, match="raise --timeout"):
        impatient(server, 0.1).complete(request(max_tokens=30), lambda _: None)
    assert server.dropped.wait(60)


def test_silence_in_a_reply_meets_the_time_out(server):
    streaming(server, server.piece("The"), then=lambda exchange: exchange.pause())
    with pytest.raises(ModelError, match=r"nothing more for 0\.1 s"):
        impatient(server, 0.1).complete(request(), lambda _: None)


def test_a_server_that_ignores_the_limit_is_cut_short(server):
    streaming(server, then=for_ever(server.piece("again " * 100)))
    reply = ask(server, request(max_tokens=20))
    assert not reply["complete"]
    assert len(reply["text"]) < 2000


def test_a_slow_load_shows_as_progress_and_meets_no_time_out(server, monkeypatch):
    monkeypatch.setattr(client, "NOTICE_SECONDS", 0.3)
    events = []

    def loads_until_noticed(exchange):
        while not events:
            exchange.pause(0.02)
        exchange.send(server.last())

    server.routes[server.chat_path] = loads_until_noticed
    impatient(server, 0.2, events.append).complete(request(), lambda _: None)
    label = "Waiting for scripted to load and read the prompt"
    assert events == [Progress(label, 0, 0, ""), Progress(label, 1, 1, "")]
    assert len(server.bodies(server.chat_path)) == 1


def test_a_reply_that_never_starts_meets_a_deadline(server, monkeypatch):
    monkeypatch.setattr(client, "SLOW_WORK_SECONDS", 0.2)
    streaming(server, then=lambda exchange: exchange.pause())
    with pytest.raises(ModelError, match="did not start"):
        impatient(server, 0.1).complete(request(), lambda _: None)


@pytest.mark.parametrize("begun", [False, True], ids=["before the first byte", "in the reply"])
@pytest.mark.parametrize("stop", [Cancelled, KeyboardInterrupt])
def test_stopping_drops_the_connection_and_the_next_request_works(server, begun, stop):
    usual, waiting = server.routes[server.chat_path], []

    def hang(exchange):
        waiting.append(True)
        if stop is KeyboardInterrupt:
            _thread.interrupt_main()
        exchange.pause()

    def on_text(_text):
        if waiting and stop is Cancelled:
            raise Cancelled

    streaming(server, *[server.piece("The")] * begun, then=hang)
    model = connect(Settings(base_url=server.url))
    with pytest.raises(stop):
        model.complete(request(), on_text)
    assert server.dropped.wait(60)
    server.routes[server.chat_path] = usual
    assert model.complete(request(), lambda _: None)["text"] == "Hello."


def test_stopping_a_fast_stream_prints_nothing(server, caplog):
    def flood(exchange):
        while True:
            exchange.send(server.piece("a"))

    def stop_at_text(text):
        if text:
            raise Cancelled

    streaming(server, then=flood)
    with pytest.raises(Cancelled):
        ask(server, on_text=stop_at_text)
    assert server.dropped.wait(60)
    wait_until(lambda: all(thread.name != "model-stream" for thread in threading.enumerate()))
    assert caplog.text == ""


def test_an_error_from_the_listener_is_not_blamed_on_the_server(server):
    with pytest.raises(ValueError, match="mine"):
        ask(server, on_text=lambda _: int("mine"))


def test_a_prompt_over_the_window_is_refused_by_name(server):
    with pytest.raises(PromptTooLong, match="--window"):
        ask(server, request("word " * 20_000))


def test_the_window_is_no_more_than_the_model_has(server):
    server.model = ScriptedModel(window=2048)
    assert connect(Settings(base_url=server.url, window=8192)).window == 2048
    assert connect(Settings(base_url=server.url, window=1024)).window == 1024


@pytest.mark.parametrize(
    "nonsense",
    [b"<html>Hi</html>\n", b"[1]\n", b'{"message": 7}\n', b"data: {oops\n\n", b"data: 7\n\n", b"\xff\n"],
)
def test_nonsense_is_a_short_error(server, nonsense):
    streaming(server, nonsense)
    with pytest.raises(ModelError, match=server.url):
        ask(server)


def test_a_server_error_is_quoted_safely_and_tried_once(server):
    server.model = ScriptedModel(draft=RuntimeError("runner \x1b[2Jcrashed, key sesame " + "x" * 5000))
    with pytest.raises(ModelError, match=r"runner crashed, key \*\*\*") as caught:
        ask(server, api_key="sesame")
    assert len(str(caught.value)) < 500
    assert len(server.bodies(server.chat_path)) == 1


def test_an_error_in_the_middle_of_a_reply_is_reported(server):
    error = {
        "/api/chat": {"error": "out of memory"},
        "/v1/chat/completions": b'data: {"error": {"message": "out of memory"}}\n\n',
    }[server.chat_path]
    streaming(server, server.piece("The"), error)
    with pytest.raises(ModelError, match="answered: out of memory"):
        ask(server)


def test_a_server_that_goes_away_is_named(server):
    model = connect(Settings(base_url=server.url))
    server.__exit__()
    with pytest.raises(ModelError, match=f"Cannot reach the model server at {server.url}"):
        model.complete(request(), lambda _: None)
    model.warm()


def test_a_redirect_is_not_followed(server):
    with MockServer() as elsewhere:
        server.routes[server.chat_path] = lambda exchange: exchange.reply(b"", 307, Location=elsewhere.url)
        with pytest.raises(ModelError, match="redirect"):
            ask(server)
    assert elsewhere.received == []


def test_control_tokens_in_a_file_stay_text(server):
    server.model = ScriptedModel(draft=lambda asked: asked["messages"][0]["content"])
    assert ask(server, request("STOP = '<|im_end|>' \udc80"))["text"] == "STOP = '<|im_end|>' ?"
    assert "<|im_end|>" not in server.model.prompts("draft")[0]


@pytest.mark.parametrize(
    ("login", "key", "sent"),
    [("", None, None), ("", "k1\n", "Bearer k1"), ("me:p%40ss@", None, "Basic bWU6cEBzcw==")],
)
def test_only_the_credentials_meant_for_this_server_are_sent(server, monkeypatch, login, key, sent):
    for name in ("OLLAMA_API_KEY", "OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "elsewhere")
    settings = Settings(base_url=server.url.replace("//", f"//{login}"), api_key=key)
    connect(settings).complete(request(), lambda _: None)
    assert {received.headers.get("authorization") for received in server.received} == {sent}
    assert "elsewhere" not in str(server.received)


def test_proxy_and_tracing_variables_send_nothing_anywhere(server):
    script = f"""
import os, sys
from handrail.core.settings import Settings
from handrail.models.connect import connect
model = connect(Settings(base_url=sys.argv[1]))
model.warm()
print(model.complete({request()}, len)["text"], os.environ["OLLAMA_HOST"])
"""
    with MockServer() as spy:
        variables = dict.fromkeys(["HTTP_PROXY", "http_proxy", "OPENAI_PROXY", "LANGSMITH_ENDPOINT"], spy.url)
        variables |= dict.fromkeys(["LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2", "LANGCHAIN_TRACING"], "true")
        variables |= {"ALL_PROXY": spy.url.replace("http", "socks5"), "NO_PROXY": "", "OLLAMA_HOST": ":port"}
        run = subprocess.run(
            [sys.executable, "-c", script, server.url],
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
    assert (run.stdout, run.stderr) == ("Hello. :port\n", "")
    assert spy.received == []


def test_a_reply_that_fills_its_limit_is_cut_whatever_the_server_says(server):
    streaming(server, server.piece("It returns the"), server.last("stop", output_tokens=100))
    assert not ask(server, request(max_tokens=100))["complete"]
