"""Texts as vectors of their meaning, from a small model that runs in this process."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..models import embedding_files

DIMENSIONS = 384
THREADS = 4

Vectors = NDArray[np.float32]


def embed(texts: Sequence[str]) -> Vectors | None:
    """A unit vector for each text's start, or None when the model is not downloaded or is damaged."""
    try:
        files = [embedding_files.vocabulary_file(), embedding_files.graph_file()]
        model = _load(*files, tuple(file.stat().st_mtime_ns for file in files))
    except OSError:
        return None
    if model is None:
        return None
    # Not as a batch: the 8-bit model scales one as a whole, so a vector would depend on its neighbours.
    with ThreadPoolExecutor(min(THREADS, os.cpu_count() or 1)) as pool:
        return np.array(list(pool.map(model, texts)), np.float32).reshape(-1, DIMENSIONS)


@cache
def _load(vocabulary: Path, weights: Path, _stamps: tuple[int, ...]) -> Callable[[str], Vectors] | None:
    import onnxruntime
    import tokenizers

    runtime: Any = onnxruntime
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    # Texts this short gain more from running side by side.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # An arena would keep the most that each thread has ever needed.
    options.enable_cpu_mem_arena = False
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary)).compile()
        session = runtime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
    except Exception:  # The runtime's errors have no narrower base.
        return None
    truncation = tokenizers.Truncation(max_length=embedding_files.MAX_TOKENS)

    def vector(text: str) -> Vectors:
        start = text[: embedding_files.MAX_TOKENS * 20].encode(errors="replace").decode()
        ids = np.array([tokenizer.encode(start, padding=None, truncation=truncation).ids], np.int64)
        (found,) = session.run(None, {"ids": ids})[0]
        return found / np.linalg.norm(found)

    return vector
