"""The environment variables that a command gets."""

import os
import sys
from pathlib import Path

from ...core.settings import Settings

OWN_PREFIXES = ("HANDRAIL_", "OLLAMA_API_KEY")


def command_environment(root: Path, settings: Settings) -> dict[str, str]:
    """The user's environment, less Handrail's settings, secrets and virtual environment."""
    secrets = {secret.get_secret_value() for secret in (settings.api_key, settings.database) if secret}
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(OWN_PREFIXES) and value not in secrets
    }
    own = Path(sys.prefix).resolve()
    # Handrail may be installed in the project's own environment, which the command then needs.
    if sys.prefix != sys.base_prefix and not own.is_relative_to(root):
        folders = environment.get("PATH", os.defpath).split(os.pathsep)
        environment["PATH"] = os.pathsep.join(one for one in folders if Path(one).resolve().parent != own)
        if Path(environment.get("VIRTUAL_ENV", "")).resolve() == own:
            environment.pop("VIRTUAL_ENV", None)
    # Without PYTHONUNBUFFERED, a Python program that times out loses what it printed.
    return environment | {"PWD": str(root), "PYTHONUNBUFFERED": "1"}
