"""Reading a server's address as Ollama's own program reads it."""

import base64
import re
from urllib.parse import SplitResult, unquote, urlsplit

from ..core.errors import UsageError
from ..core.settings import Settings

OLLAMA_PORT = 11434
DEFAULT_URL = f"http://localhost:{OLLAMA_PORT}"
_SCHEME_PORTS = {"http": 80, "https": 443}
# Windows cannot connect to "any address", and takes 2 s to find that nothing listens on localhost's first.
_LOOPBACK = {"": ["127.0.0.1"], "0.0.0.0": ["127.0.0.1"], "::": ["::1"], "localhost": ["127.0.0.1", "::1"]}


def server_urls(address: str) -> list[str]:
    """The addresses to try in turn, each with its scheme, host and port, and without any password."""
    parts, port = _split(address)
    name = parts.hostname or ""
    # A certificate is for the name.
    hosts = [name] if (parts.scheme, name) == ("https", "localhost") else _LOOPBACK.get(name, [name])
    hosts = [f"[{host}]" if ":" in host else host for host in hosts]
    return [f"{parts.scheme}://{host}:{port}{parts.path.rstrip('/')}" for host in hosts]


def authorization(settings: Settings) -> str | None:
    """The header for the user's server. Keys meant for other services are never used."""
    if settings.api_key and (key := settings.api_key.get_secret_value().strip()):
        if not re.fullmatch(r"[ -~]+", key):
            raise UsageError("The API key holds a character that HTTP cannot carry. Check HANDRAIL_API_KEY.")
        return f"Bearer {key}"
    parts, _ = _split(settings.base_url or DEFAULT_URL)
    if not parts.username:
        return None
    login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
    return f"Basic {base64.b64encode(login.encode()).decode()}"


def _split(address: str) -> tuple[SplitResult, int]:
    address = address.strip().strip("\"'")
    has_scheme = "://" in address
    try:
        parts = urlsplit(address if has_scheme else f"http://{address}")
        usual_port = _SCHEME_PORTS[parts.scheme] if has_scheme else OLLAMA_PORT
        (parts.hostname or "").encode("idna")
        if not re.search(r"[\s\x00-\x1f]", address):
            return parts, parts.port or usual_port
    except (KeyError, ValueError):
        pass
    shown = address.rpartition("@")[2]
    raise UsageError(
        f"The server address {shown!r} is not valid. Give one like {DEFAULT_URL} "
        "in --base-url, HANDRAIL_BASE_URL, OLLAMA_API_BASE or OLLAMA_HOST."
    )
