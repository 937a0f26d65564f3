"""A request's allowance for thinking, and its odds."""

import pytest

from handrail.core.settings import Settings
from handrail.models.connect import connect
from support.model_servers import ask, request
from support.scripted import ScriptedModel


@pytest.fixture
def thinker(server):
    server.routes["/api/show"] = lambda e: e.reply({"capabilities": ["completion", "thinking"]})
    server.routes["/props"] = lambda e: e.reply({"chat_template": "{% if enable_thinking %}"})
    return server


def thinks(body):
    return body["think"] if "think" in body else body["chat_template_kwargs"]["enable_thinking"]


def replying(server, *parts):
    server.routes[server.chat_path] = lambda exchange: [exchange.send(part) for part in parts]


def test_a_model_thinks_only_when_allowed_and_with_the_same_sampling(thinker):
    ask(thinker)
    ask(thinker, request() | {"think": 400})
    plain, thinking = thinker.bodies(thinker.chat_path)
    assert (thinks(plain), thinks(thinking)) == (False, True)
    sent = thinking.get("options", thinking)
    assert sent.get("num_predict", sent.get("max_tokens")) >= 500
    assert sent["repeat_penalty"] == 1


def test_a_model_that_cannot_think_is_not_asked_to(server):
    assert ask(server, request() | {"think": 400})["text"] == "Hello."
    assert not thinks(server.bodies(server.chat_path)[0])


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize("ended_by_server", [False, True])
def test_thinking_that_runs_out_is_closed_and_the_reply_follows(thinker, inline, ended_by_server):
    usual = thinker.routes[thinker.chat_path]

    def ponder(exchange):
        if len(exchange.body["messages"]) > 1:
            return usual(exchange)
        exchange.send(thinker.piece("<think>" if inline else ""))
        for number in range(5 if ended_by_server else 50):
            exchange.send(thinker.piece(f" {number}") if inline else thinker.piece("", thinking=f" {number}"))
        return exchange.send(thinker.last("length", 1, 5)) if ended_by_server else exchange.pause()

    thinker.routes[thinker.chat_path] = ponder
    shown = []
    reply = ask(thinker, request() | {"think": 10}, shown.append)
    assert reply["text"] == "".join(shown) == "Hello."
    assert reply["complete"]
    assert reply["output_tokens"] > 5
    _, second = thinker.bodies(thinker.chat_path)
    assert "0 1 2 3 4" in str(second["messages"][1])
    assert ended_by_server or thinker.dropped.wait(60)


def test_the_odds_are_those_of_the_first_word_after_any_thinking(thinker):
    replying(
        thinker,
        thinker.piece("<think>", odds={"<think>": 1}),
        thinker.piece("Hm</think>", odds={"Hm": 1}),
        thinker.piece("Yes", odds={"Yes": 0.75, "No": 0.125}),
        thinker.piece(".", odds={".": 1}),
        thinker.last(),
    )
    assert ask(thinker, request() | {"odds": True})["odds"] == pytest.approx({"Yes": 0.75, "No": 0.125})
    assert thinker.bodies(thinker.chat_path)[0]["logprobs"]


def test_a_reply_of_one_blank_token_still_has_its_odds(server):
    replying(server, server.piece("\n", odds={"\n": 0.5, "Yes": 0.25}), server.last("length", 9, 1))
    assert ask(server, request(max_tokens=1) | {"odds": True})["odds"]["Yes"] == pytest.approx(0.25)
    assert len(server.bodies(server.chat_path)) == 1


@pytest.mark.parametrize("refuses", [False, True])
def test_a_server_without_odds_gives_a_reply_without_them(server, refuses):
    server.model = ScriptedModel(draft="Hello.", review="yes")
    usual = server.routes[server.chat_path]
    server.routes[server.chat_path] = lambda e: (
        e.reply({"error": "no logprobs"}, 400) if refuses and e.body.get("logprobs") else usual(e)
    )
    model = connect(Settings(base_url=server.url))
    assert "odds" not in model.complete(request() | {"odds": True}, len)
    server.received.clear()
    assert model.complete(request() | {"odds": True}, len)["text"] == ("Hello." if refuses else "yes")
    assert len(server.received) == 1
