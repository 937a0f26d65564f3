"""Downloading a model's files from Hugging Face, so that an interrupted download carries on."""

import hashlib
import re
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import huggingface_hub
from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    OfflineModeIsEnabled,
    RepositoryNotFoundError,
)
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # pyright: ignore[reportUnknownVariableType]

from ..core.errors import ModelError
from ..core.text import clip

ATTEMPTS = 4
SILENCE_SECONDS = 120

# Repositories hold the same weights in other formats too.
_WEIGHTS = re.compile(r"model(-\d+-of-\d+)?\.safetensors")
_SMALL_FILES = (
    "added_tokens.json",
    "chat_template.jinja",
    "config.json",
    "generation_config.json",
    "merges.txt",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer.model",
    "tokenizer_config.json",
    "vocab.json",
)


@dataclass(frozen=True)
class HubFile:
    repository: str
    revision: str
    name: str
    url: str
    size: int
    sha256: str | None

    @property
    def is_weights(self) -> bool:
        return bool(_WEIGHTS.fullmatch(self.name))


def list_files(repository: str) -> list[HubFile]:
    """The files that an import needs, all of one revision."""
    with _explaining(repository):
        info = huggingface_hub.HfApi().model_info(repository, timeout=SILENCE_SECONDS)
        names = [file.rfilename for file in info.siblings or []]
        wanted = [name for name in names if name in _SMALL_FILES or _WEIGHTS.fullmatch(name)]
        return [_describe(repository, info.sha or "main", name) for name in wanted]


def download(file: HubFile, folder: Path, on_bytes: Callable[[int], None]) -> None:
    """`on_bytes` gets the size so far. The library's own download would throw a partial file away."""
    target, partial = folder / file.name, folder / f"{file.name}.part"
    if target.exists():
        return
    partial.touch()
    with _explaining(file.repository):
        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                _fetch_rest(file, partial, on_bytes)
                break
            except httpx2.TransportError:
                if not attempts_left:
                    raise
    if partial.stat().st_size != file.size or (file.sha256 and sha256(partial) != file.sha256):
        partial.unlink()
        raise ModelError(f"{file.name} of {file.repository} arrived damaged. Run the command again.")
    partial.replace(target)


def sha256(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _describe(repository: str, revision: str, name: str) -> HubFile:
    """Mirrors leave sizes and checksums out of the listing, so each file is asked for its own."""
    url = huggingface_hub.hf_hub_url(repository, name, revision=revision)
    facts = huggingface_hub.get_hf_file_metadata(url, timeout=SILENCE_SECONDS)  # pyright: ignore[reportUnknownMemberType]
    if facts.size is None:
        raise ModelError(f"Hugging Face gives no size for {name} of {repository}. Check HF_ENDPOINT.")
    checksum = facts.etag if re.fullmatch(r"[0-9a-f]{64}", facts.etag or "") else None
    return HubFile(repository, revision, name, url, facts.size, checksum)


def _fetch_rest(file: HubFile, partial: Path, on_bytes: Callable[[int], None]) -> None:
    if (have := partial.stat().st_size) >= file.size:
        return
    headers = {**build_hf_headers(), "Accept-Encoding": "identity"} | (
        {"Range": f"bytes={have}-"} if have else {}
    )
    with huggingface_hub.get_session().stream(
        "GET", file.url, headers=headers, timeout=SILENCE_SECONDS
    ) as response:
        hf_raise_for_status(response)
        with partial.open("ab" if response.status_code == 206 else "wb") as output:
            for data in response.iter_bytes():
                output.write(data)
                on_bytes(output.tell())


@contextmanager
def _explaining(repository: str) -> Generator[None]:
    try:
        yield
    except GatedRepoError:
        raise ModelError(
            f"{repository} is gated. Accept its terms on Hugging Face, then set HF_TOKEN to your token."
        ) from None
    except RepositoryNotFoundError:
        raise ModelError(
            f"Hugging Face has no model {repository}. Check the name, or set HF_TOKEN if it is private."
        ) from None
    except HfHubHTTPError as error:
        raise ModelError(
            f"Hugging Face answered {error.response.status_code} for {repository}. "
            "Check the name, or try again later."
        ) from None
    except (httpx2.HTTPError, OfflineModeIsEnabled, ImportError) as error:
        # The ImportError is the HTTP library's way of refusing a SOCKS proxy.
        cause = clip(str(error) or type(error).__name__, 200).rstrip(".")
        raise ModelError(
            f"Cannot download {repository} from Hugging Face: {cause}. "
            "Check the network and run the command again. It carries on where it stopped."
        ) from None
