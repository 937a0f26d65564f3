import pytest

from handrail.core.errors import UsageError
from handrail.core.settings import Settings, load_settings
from handrail.models import sizing
from handrail.models.connect import connect
from support.scripted import ScriptedModel


@pytest.fixture
def turn(server, monkeypatch):
    """The settings of a turn, on a server whose model has so many parameters."""

    def settle(parameters, gpu=False, window=65_536, **flags):
        monkeypatch.setattr(sizing, "has_gpu", lambda: gpu)
        facts = {"general.parameter_count": int(parameters), "llama.context_length": window}
        listed = {"id": "a", "meta": {"n_params": int(parameters)}}
        server.model = ScriptedModel(window=window)
        server.routes["/api/show"] = lambda exchange: exchange.reply({"model_info": facts})
        server.routes["/v1/models"] = lambda exchange: exchange.reply({"data": [listed]})
        settings = load_settings(base_url=server.url, **flags)
        found = settings.for_turn(connect(settings))
        return found.window, found.context_tokens

    return settle


@pytest.mark.parametrize(
    ("parameters", "gpu", "room"),
    [
        (0.36e9, True, (4096, 300)),
        (3e9, False, (8192, 1800)),
        (3e9, True, (8192, 3000)),
        (7e9, False, (8192, 3000)),
        (9e9, True, (16_384, 6000)),
    ],
)
def test_the_window_and_the_evidence_follow_the_model_and_the_machine(turn, parameters, gpu, room):
    assert turn(parameters, gpu) == room


def test_a_value_that_the_user_set_wins_even_if_it_equals_the_default(turn, monkeypatch):
    assert turn(3e9, context_tokens=2000) == (8192, 2000)
    monkeypatch.setenv("HANDRAIL_WINDOW", "8192")
    assert turn(9e9, gpu=True) == (8192, 3072)


def test_each_leaves_room_for_the_other(turn):
    assert turn(9e9, window=2048) == (2048, 768)
    assert turn(3e9, context_tokens=10_000) == (20_000, 10_000)


def test_a_callers_own_model_needs_no_more_than_the_protocol():
    class Own:
        name, window = "own", 2048

    found = Settings().for_turn(Own())
    assert (found.model, found.window, found.context_tokens, found.can_think) == ("own", 2048, 1024, False)


def test_whether_a_model_can_think_is_not_a_setting():
    with pytest.raises(UsageError, match="Unknown setting"):
        load_settings(can_think=True)
