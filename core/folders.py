"""Where Handrail keeps its files."""

import os
from pathlib import Path

import platformdirs


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def config_folder() -> Path:
    """The user's `config.toml`, skills and tools."""
    return _folder("HANDRAIL_HOME", platformdirs.user_config_dir("handrail"))


def data_folder() -> Path:
    """Sessions and indexes."""
    return _folder("HANDRAIL_HOME", platformdirs.user_data_dir("handrail"))


def cache_folder() -> Path:
    """Downloaded programs and models."""
    return _folder("HANDRAIL_CACHE", platformdirs.user_cache_dir("handrail"))


def private_file(path: Path) -> Path:
    """Create the file for this user alone, before a library creates it world-readable."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    return path
