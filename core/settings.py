"""Settings: a flag beats the environment, which beats the user's `config.toml`.

Nothing is read from the workspace, so a cloned project cannot choose the server or the policy.
"""

import difflib
import os
import tomllib
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from .errors import UsageError
from .folders import config_folder
from .model import Model

CommandPolicy = Literal["ask", "never", "sandbox", "always"]
EditPolicy = Literal["ask", "never", "always"]
ReviewMode = Literal["auto", "model", "checks", "off"]
ThinkMode = Literal["auto", "on", "off"]

# Ollama's own variables, which count where Handrail's are not set. The first one set wins.
OLLAMA_VARIABLES = {"model": ["OLLAMA_MODEL"], "base_url": ["OLLAMA_API_BASE", "OLLAMA_HOST"]}


class _Steering(BaseModel):
    """What a user may set to steer a turn."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    model: str | None = None
    commands: CommandPolicy = "ask"
    edits: EditPolicy = "ask"
    review: ReviewMode = "auto"
    think: ThinkMode = "auto"
    rules: bool = True
    max_reviews: int = Field(default=7, ge=1, le=50)
    max_attempts: int = Field(default=6, ge=1, le=50)
    swap_seconds: float = Field(default=15, ge=0, le=3600)
    max_tool_calls: int = Field(default=3, ge=0, le=50)
    max_turn_calls: int = Field(default=12, ge=0, le=100)
    max_seconds: float = Field(default=180, ge=0, le=86_400)
    temperature: float = Field(default=0, ge=0, le=2)
    seed: int | None = None
    # Unless the user sets them, these two follow the model: see `for_turn` and `models.sizing`.
    context_tokens: int = Field(default=2000, ge=100)
    window: int = Field(default=8192, ge=1024)
    max_file_chars: int = Field(default=8000, ge=100)


class TurnSettings(_Steering):
    """The settings that a turn ran with. They hold no secret, and are recorded with it."""

    can_think: bool = False

    @property
    def has_tiny_model(self) -> bool:
        """The budget for evidence follows the model. One under 1B gauges and chooses by chance."""
        return self.context_tokens < 500


class Settings(_Steering):
    """Every setting. `base_url` is None when the user has configured no server."""

    model_config = ConfigDict(extra="forbid")

    base_url: str | None = Field(default=None, repr=False)
    api_key: SecretStr | None = None
    database: SecretStr | None = None
    session: str | None = None
    timeout: float = Field(default=30, gt=0, le=86_400)
    command_timeout: float = Field(default=120, gt=0, le=86_400)

    def chosen(self, name: Literal["window", "context_tokens"]) -> int | None:
        """The value, if the user gave one."""
        return getattr(self, name) if name in self.model_fields_set else None

    def for_turn(self, model: Model | None = None) -> TurnSettings:
        """With a model, what was left open is filled in from it."""
        settings = TurnSettings(**self.model_dump(include=set(_Steering.model_fields)))
        if model is None:
            return settings
        suited = getattr(model, "context_tokens", min(self.context_tokens, model.window // 2))
        found = {
            "model": model.name,
            "window": model.window,
            "context_tokens": self.chosen("context_tokens") or suited,
            "can_think": getattr(model, "can_think", False),
        }
        return settings.model_copy(update=found)


class _Variables(Settings, BaseSettings):  # pyright: ignore[reportIncompatibleVariableOverride]
    model_config = SettingsConfigDict(env_prefix="HANDRAIL_", env_ignore_empty=True)


def load_settings(**flags: Any) -> Settings:
    """Merge the three layers. A flag that is None was not given."""
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}

    def give(name: str, value: Any, origin: str) -> None:
        values[name], origins[name] = value, origin

    for name, value in _read_config().items():
        give(name.replace("-", "_"), value, f"{name} in {config_folder() / 'config.toml'}")
    for name, variables in OLLAMA_VARIABLES.items():
        for variable in reversed(variables):
            if value := os.environ.get(variable, "").strip():
                give(name, value, variable)
    for name, value in EnvSettingsSource(_Variables)().items():
        give(name, value, f"HANDRAIL_{name.upper()}")
    for name, value in flags.items():
        if value is not None:
            give(name, value, "--" + name.replace("_", "-"))
    try:
        return Settings(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        if problem["type"] != "extra_forbidden":
            raise UsageError(f"Bad setting {origins[name]}: {problem['msg']}.") from None
        close = difflib.get_close_matches(name, list(Settings.model_fields), n=1)
        advice = f"Did you mean {close[0]}?" if close else "Remove it."
        raise UsageError(f"Unknown setting {origins[name]}. {advice}") from None


def _read_config() -> dict[str, Any]:
    path = config_folder() / "config.toml"
    if not path.exists():
        return {}
    # Imported here because most users have no such file, and the decoder is slow to load.
    from .decoding import decode

    try:
        text = decode(path.read_bytes())
        if text is None:
            raise UsageError(f"Cannot read {path}: it is not text. Correct or remove the file.")
        return tomllib.loads(text)
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"Cannot read {path}: {error}. Correct or remove the file.") from None
