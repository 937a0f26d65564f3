"""Model failures that a caller can do something about."""

from ..core.errors import ModelError


class PromptTooLong(ModelError):
    """The prompt does not fit the window. A shorter one may."""


class Unimportable(ModelError):
    """Why a Hugging Face model cannot be used, and what to do."""

    def __init__(self, reason: str, advice: str | None = None) -> None:
        super().__init__(
            f"{reason}. {advice or 'Name an instruction-tuned model, or an Ollama tag instead'}."
        )


class ServerDown(ModelError):
    """Nothing accepts a connection at the server's address."""


class ServerRefused(ModelError):
    """The server answered with an error of its own."""

    def __init__(self, message: str, status: int, reason: str) -> None:
        super().__init__(message)
        self.status = status
        self.reason = reason
