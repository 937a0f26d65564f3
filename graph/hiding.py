"""Keeping Handrail's own secrets out of the record, should a file, a message or an error quote one."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from ..core.settings import Settings
from ..sessions.database import to_json

Hide = Callable[[str], str]
HIDDEN = "[hidden]"
# Anything plainer, such as `postgres` or `not-needed`, may be an ordinary word of the project too.
_DISTINCT = re.compile(r".{16}|(?=.*\d).{8}")
_URL_PASSWORD = re.compile(r"://[^/:@]*:([^/]+)@|[?&]password=([^&]+)")


def hider(settings: Settings) -> Hide:
    """A function that hides the API key and the URLs' passwords in plain text or JSON text."""
    key, database = (one.get_secret_value() if one else "" for one in (settings.api_key, settings.database))
    passwords = [
        "".join(groups)
        for url in (database, settings.base_url or "")
        for groups in _URL_PASSWORD.findall(url)
    ]
    secrets = [one for one in (key, *passwords, *map(unquote, passwords)) if _DISTINCT.match(one)]
    spellings = sorted({*secrets, *(to_json(secret)[1:-1] for secret in secrets)}, key=len, reverse=True)

    def hide(text: str) -> str:
        for spelling in spellings:
            text = text.replace(spelling, HIDDEN)
        return text

    return hide
