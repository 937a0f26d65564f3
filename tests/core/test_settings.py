import pytest

from handrail.core.errors import UsageError
from handrail.core.settings import load_settings


def test_the_documented_defaults():
    settings = load_settings()
    assert (settings.model, settings.commands, settings.review) == (None, "ask", "auto")
    assert (settings.max_reviews, settings.max_tool_calls, settings.max_turn_calls) == (7, 3, 12)
    assert (settings.temperature, settings.max_file_chars) == (0, 8000)
    assert (settings.think, settings.max_seconds) == ("auto", 180)
    assert (settings.chosen("window"), settings.chosen("context_tokens")) == (None, None)
    assert settings.timeout == 30


def test_a_flag_beats_the_environment_which_beats_the_file(home, monkeypatch):
    (home / "config.toml").write_text("max-reviews = 2\nmax_tool_calls = 2\nseed = 2\n")
    monkeypatch.setenv("HANDRAIL_MAX_TOOL_CALLS", "4")
    monkeypatch.setenv("HANDRAIL_SEED", "4")
    settings = load_settings(seed="0", max_tool_calls=None)
    assert (settings.max_reviews, settings.max_tool_calls, settings.seed) == (2, 4, 0)


def test_the_order_of_the_variables_for_the_server(home, monkeypatch):
    (home / "config.toml").write_text('base_url = "file"')
    for variable in ("OLLAMA_HOST", "OLLAMA_API_BASE", "HANDRAIL_BASE_URL"):
        monkeypatch.setenv(variable, variable)
        assert load_settings().base_url == variable


def test_an_empty_variable_is_not_set(monkeypatch):
    monkeypatch.setenv("HANDRAIL_MODEL", "")
    monkeypatch.setenv("HANDRAIL_TIMEOUT", "")
    monkeypatch.setenv("OLLAMA_MODEL", "tiny")
    assert (load_settings().model, load_settings().timeout) == ("tiny", 30)


def test_a_name_that_looks_like_a_number_stays_text(monkeypatch):
    monkeypatch.setenv("HANDRAIL_SESSION", "0123")
    assert load_settings().session == "0123"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_as_editors_save_it(home, encoding):
    (home / "config.toml").write_bytes('# mine\r\nmodel = "tiny:3b"\r\n'.encode(encoding))
    assert load_settings().model == "tiny:3b"


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\n", b"# nothing yet\n"])
def test_a_file_with_no_settings_is_fine(home, content):
    (home / "config.toml").write_bytes(content)
    assert load_settings().max_reviews == 7


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_reviews", "0"),
        ("max_reviews", "many"),
        ("temperature", "nan"),
        ("timeout", "-1"),
        ("review", "no"),
    ],
)
def test_a_bad_value_names_where_it_came_from(home, monkeypatch, name, value):
    (home / "config.toml").write_text(f'{name} = "{value}"')
    with pytest.raises(UsageError, match=f"{name} in .*config.toml"):
        load_settings()
    monkeypatch.setenv(f"HANDRAIL_{name.upper()}", value)
    with pytest.raises(UsageError, match=f"HANDRAIL_{name.upper()}"):
        load_settings()
    with pytest.raises(UsageError, match="--" + name.replace("_", "-")):
        load_settings(**{name: value})


def test_a_misspelt_setting_gets_its_close_match(home):
    (home / "config.toml").write_text('modle = "tiny"')
    with pytest.raises(UsageError, match=r"Did you mean model\?"):
        load_settings()


@pytest.mark.parametrize("content", [b"model = ", b"\x00\x01\x02\xff" * 50])
def test_a_broken_file_is_named(home, content):
    (home / "config.toml").write_bytes(content)
    with pytest.raises(UsageError, match=r"Cannot read .*config\.toml"):
        load_settings()


def test_a_project_cannot_set_anything(project, monkeypatch):
    planted = {".env": "HANDRAIL_COMMANDS=always", "config.toml": 'commands = "always"'}
    monkeypatch.chdir(project(planted))
    assert load_settings().commands == "ask"


def test_secrets_stay_out_of_what_is_shown_and_recorded(monkeypatch):
    monkeypatch.setenv("HANDRAIL_API_KEY", "hunter2")
    settings = load_settings(database="postgresql://me:hunter2@db/x", base_url="http://me:hunter2@llm")
    assert settings.api_key.get_secret_value() == "hunter2"
    assert "hunter2" not in repr(settings) + settings.for_turn().model_dump_json()
