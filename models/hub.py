"""Downloading a model's files from Hugging Face, so that an interrupted download carries on."""

import hashlib
import re
from collections.abc import Callable, Generator, Sequence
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
from ..core.events import Emit, Progress
from ..core.text import clip

ATTEMPTS = 4
SILENCE_SECONDS = 120
PROGRESS_STEPS = 500

# Repositories hold the same weights in other formats too.
_SAFETENSORS = re.compile(r"model(\.safetensors)?(-\d+-of-\d+)?\.safetensors")


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str
    """Its name on this machine."""
    url: str
    size: int
    sha256: str | None


@dataclass(frozen=True)
class Listing:
    repository: str
    revision: str
    names: Sequence[str]

    def file(self, name: str) -> HubFile:
        """Mirrors leave sizes and checksums out of the listing, so each file is asked for its own."""
        url = huggingface_hub.hf_hub_url(self.repository, name, revision=self.revision)
        with _explaining(self.repository):
            facts = huggingface_hub.get_hf_file_metadata(url, timeout=SILENCE_SECONDS)  # pyright: ignore[reportUnknownMemberType]
        if facts.size is None:
            raise ModelError(
                f"Hugging Face gives no size for {name} of {self.repository}. Check HF_ENDPOINT."
            )
        checksum = facts.etag if re.fullmatch(r"[0-9a-f]{64}", facts.etag or "") else None
        return HubFile(self.repository, _plain(name.rpartition("/")[2]), url, facts.size, checksum)


def list_files(repository: str) -> Listing:
    with _explaining(repository):
        info = huggingface_hub.HfApi().model_info(repository, timeout=SILENCE_SECONDS)
    return Listing(repository, _plain(info.sha or "main"), [file.rfilename for file in info.siblings or []])


def is_safetensors(name: str) -> bool:
    return bool(_SAFETENSORS.fullmatch(name))


def download_all(files: Sequence[HubFile], folder: Path, label: str, emit: Emit) -> None:
    total = sum(file.size for file in files)
    earlier = reported = 0

    def report(size: int) -> None:
        nonlocal reported
        if reported + total / PROGRESS_STEPS <= earlier + size < total:
            reported = earlier + size
            emit(Progress(label, reported, total, "bytes"))

    emit(Progress(label, 0, total, "bytes"))
    for file in files:
        download(file, folder, report)
        earlier += file.size
    emit(Progress(label, total, total, "bytes"))


def download_start(file: HubFile, folder: Path, size: int) -> Path:
    """A file that has at least the first `size` bytes. `download` carries on from there."""
    target = folder / file.name
    return target if target.exists() else _fetch(file, folder, min(size, file.size), lambda _: None)


def download(file: HubFile, folder: Path, on_bytes: Callable[[int], None]) -> None:
    """`on_bytes` gets the size so far. The library's own download would throw a partial file away."""
    target = folder / file.name
    if target.exists():
        return
    partial = _fetch(file, folder, file.size, on_bytes)
    if partial.stat().st_size != file.size or (file.sha256 and sha256(partial) != file.sha256):
        partial.unlink()
        raise ModelError(f"{file.name} of {file.repository} arrived damaged. Run the command again.")
    partial.replace(target)


def sha256(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _plain(name: str) -> str:
    """A name from the hub, made safe as one part of a path."""
    return re.sub(r"[^\w.-]|^\.", "_", name)


def _fetch(file: HubFile, folder: Path, size: int, on_bytes: Callable[[int], None]) -> Path:
    partial = folder / f"{file.name}.part"
    partial.touch()
    with _explaining(file.repository):
        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                _fetch_rest(file, partial, size, on_bytes)
                break
            except httpx2.TransportError:
                if not attempts_left:
                    raise
    return partial


def _fetch_rest(file: HubFile, partial: Path, size: int, on_bytes: Callable[[int], None]) -> None:
    if (have := partial.stat().st_size) >= size:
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
                if size <= output.tell() < file.size:
                    return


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
