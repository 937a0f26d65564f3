"""Keeping Handrail's own secrets out of the record, whichever entry might quote one."""

from collections.abc import Callable

from ..core.masking import HIDDEN
from ..core.masking.known import in_settings
from ..core.settings import Settings

Hide = Callable[[str], str]


def hider(settings: Settings) -> Hide:
    """A function that hides the API key and the URLs' passwords in plain text or JSON text, and nothing else.

    Text is masked where it comes in. A stored prompt or command has to stay what was really used.
    """
    secrets = in_settings(settings)

    def hide(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, HIDDEN)
        return text

    return hide
