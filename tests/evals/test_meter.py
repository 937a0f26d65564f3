import pytest

from evals.answers.meter import MeteredModel, cost_of
from support.scripted import ScriptedModel

CODE = "\n".join(f"first_{number} = {number}" for number in range(100))
OTHER = CODE.replace("first", "other")


def exchange(texts, tokens, cached):
    reply = {"text": "It is 1.", "complete": True, "prompt_tokens": tokens, "output_tokens": 5, "seconds": 1}
    request = {"purpose": "draft", "messages": [{"role": "user", "content": text} for text in texts]}
    return request, reply if cached is None else {**reply, "cached_tokens": cached}


@pytest.mark.parametrize(
    ("second", "reread"),
    [
        pytest.param(exchange([CODE, "It is 1.", "Are you sure?"], 1030, 1005), 0, id="extended"),
        pytest.param(exchange([CODE, "It is 1.", OTHER], 2015, 1005), 0, id="new evidence"),
        pytest.param(exchange([OTHER], 1000, 0), 0, id="another prompt"),
        pytest.param(exchange(["Review this.", CODE], 1010, 0), 1000, id="another start"),
        pytest.param(exchange([CODE, "Are you sure?"], 1015, 400), 600, id="cache partly lost"),
        pytest.param(exchange([OTHER, CODE], 2000, 1000), 1000, id="start cached in an earlier turn"),
    ],
)
def test_tokens_count_as_read_again_only_if_held_before_and_not_cached(second, reread):
    cost = cost_of([exchange([CODE], 1000, 0), second], [])
    assert cost.reread_tokens == pytest.approx(reread, abs=20)
    assert cost.read_tokens == 1000 + second[1]["prompt_tokens"] - second[1]["cached_tokens"]


def test_nothing_is_claimed_where_the_server_does_not_say():
    cost = cost_of([exchange([CODE], 1000, None)] * 2, [])
    assert (cost.cached_tokens, cost.reread_tokens, cost.needed_shown) == (None, None, None)


def test_the_needed_lines_are_looked_for_in_one_prompt():
    needed = ["    first_7 = 7", "}", "other_7 = 7"]
    assert cost_of([exchange([CODE], 9, 0), exchange([OTHER], 9, 0)], needed).needed_shown == 0.5
    assert cost_of([exchange([CODE, OTHER], 9, 0)], needed).needed_shown == 1
    assert cost_of([], needed).needed_shown == 0


def test_a_metered_model_has_the_traits_of_its_model():
    model = ScriptedModel()
    model.can_think = True
    assert MeteredModel(model).can_think
    assert not hasattr(MeteredModel(model), "context_tokens")
