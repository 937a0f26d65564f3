"""How close passages are to a query in meaning. Vectors are made when first needed, and kept."""

from collections.abc import Iterable, Sequence
from threading import Event

import numpy as np

from ..core.errors import Cancelled
from ..core.events import Emit, Progress
from . import embedding
from .passages import gist
from .postings import SLOTS
from .store import Index, digest_of

# Up to this many passages of source and settings are all compared, which takes some seconds once.
WHOLE_PROJECT = 3000
# One search embeds no more than this, the likeliest first, so that the first answer does not wait for all.
MOST_AT_ONCE = 1200
_BATCH = 100
_EMBEDDING = "Reading the project for meaning"


def whole_project(index: Index) -> list[int]:
    """The keys of the passages that every query is compared with. A large project has none."""
    every = list(index.files.values())
    code = [file for file in every if file.role in ("source", "settings") and file.passages]
    source = [file for file in code if file.role == "source"]
    for chosen in (code, source) if source else (every, code):
        if sum(file.passages for file in chosen) <= WHOLE_PROJECT:
            return [file.id * SLOTS + slot for file in chosen for slot in range(1, file.passages + 1)]
    return []


def closeness(
    index: Index, text: str, keys: Sequence[int], emit: Emit, stop: Event
) -> dict[int, float] | None:
    """Each passage's cosine with the text, as far as they are embedded. None without the model."""
    if (asked := embedding.embed([text])) is None:
        return None
    vectors = index.vectors(keys)
    missing = [key for key in dict.fromkeys(keys) if key not in vectors][:MOST_AT_ONCE]
    for done in range(0, len(missing), _BATCH):
        if stop.is_set():
            raise Cancelled
        if len(missing) > _BATCH:
            emit(Progress(_EMBEDDING, done, len(missing), "passages"))
        vectors |= _embed(index, missing[done : done + _BATCH])
    if len(missing) > _BATCH:
        emit(Progress(_EMBEDDING, len(missing), len(missing), "passages"))
    matrix = np.frombuffer(b"".join(vectors.values()), np.float16).reshape(-1, embedding.DIMENSIONS)
    cosines = np.einsum("ij,j->i", matrix.astype(np.float32), asked[0])
    return dict(zip(vectors, cosines.tolist(), strict=True))


def _embed(index: Index, keys: Iterable[int]) -> dict[int, bytes]:
    gists: dict[int, str] = {}
    for key in keys:
        file, passage = index.at(key)
        gists[key] = gist(file.path, index.lines(file.path), passage)
    if (made := embedding.embed(list(gists.values()))) is None:
        return {}
    vectors = {key: row.tobytes() for key, row in zip(gists, made.astype(np.float16), strict=True)}
    index.keep_vectors((key, digest_of(gists[key]), vector) for key, vector in vectors.items())
    return vectors
