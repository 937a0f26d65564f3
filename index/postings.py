"""Which terms stand in which passage of a file, packed so that a whole project is scanned in one sweep.

Each file keeps its own, unlike in SQLite's FTS5, whose shared segments hold a deleted word until they merge.
"""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.words import split_words
from .passages import Passage
from .terms import in_key, in_name, keys_of, terms_of

PATH_SLOT = 0
"""A file's first slot holds its path's terms. Its passages follow in order."""
SLOTS = 1 << 32
"""A passage's key is `file * SLOTS + slot`."""


class Packed(NamedTuple):
    terms: bytes
    counts: bytes
    slots: bytes
    """For each slot: its number of distinct terms, and its length. A path's is that of its name."""


def pack(path: str, lines: list[str], passages: Sequence[Passage]) -> Packed:
    terms, counts, slots = array("I"), array("I"), array("I")

    def add(counted: Counter[int], name: str, length: int) -> None:
        counted.update(map(in_name, terms_of(name)))
        terms.extend(counted)
        counts.extend(counted.values())
        slots.extend((len(counted), length))

    name = _own_name(path)
    add(Counter(terms_of(path)), name, len(split_words(name)))
    for passage in passages:
        text = "\n".join([passage.label, *lines[passage.first - 1 : passage.last]])
        counted = Counter(body := terms_of(text))
        counted.update(map(in_key, keys_of(text)))
        add(counted, passage.name, len(body))
    capped = np.frombuffer(counts, np.uint32).clip(max=255).astype(np.uint8)
    return Packed(terms.tobytes(), capped.tobytes(), slots.tobytes())


def _own_name(path: str) -> str:
    """A file's name without its ending, or its folder's if it stands for the folder."""
    folder, _, file = path.rpartition("/")
    name = file.lstrip(".").partition(".")[0]
    return folder.rpartition("/")[2] if folder and name in ("__init__", "index", "mod") else name


def find(
    wanted: Collection[int], batches: Iterable[Sequence[tuple[int, bytes, bytes, bytes]]]
) -> dict[int, NDArray[np.int32]]:
    """For each term that is found, rows of: file, slot, how often it stands there, and the slot's length.

    Each row of a batch is a file's id and what `pack` gave.
    """
    asked = np.array(sorted(wanted), np.uint32)
    # The low half of a term rules nearly all others out at the cost of one look.
    sieve = np.zeros(1 << 16, np.bool_)
    sieve[asked.astype(np.uint16)] = True
    found = [np.zeros((0, 5), np.int32)]
    for batch in batches if wanted else ():
        files, packed_terms, packed_counts, packed_slots = zip(*batch, strict=True)
        terms = np.frombuffer(b"".join(packed_terms), np.uint32)
        counts = np.frombuffer(b"".join(packed_counts), np.uint8)
        slots = np.frombuffer(b"".join(packed_slots), np.uint32).reshape(-1, 2)
        at = np.flatnonzero(sieve.take(terms.astype(np.uint16)))
        term = asked.searchsorted(terms[at]).clip(max=len(asked) - 1)
        is_wanted = asked[term] == terms[at]
        at, term = at[is_wanted], term[is_wanted]
        slot = slots[:, 0].cumsum(dtype=np.int64).searchsorted(at, "right")
        starts = np.cumsum([0, *map(len, packed_slots)]) // slots[0].nbytes
        row = starts.searchsorted(slot, "right") - 1
        columns = [np.array(files)[row], slot - starts[row], counts[at], slots[slot, 1], term]
        found.append(np.stack(columns, axis=1).astype(np.int32))
    rows = np.concatenate(found)
    rows = rows[rows[:, 4].argsort(kind="stable")]
    present, firsts = np.unique(rows[:, 4], return_index=True)
    return dict(zip(asked[present].tolist(), np.split(rows[:, :4], firsts[1:]), strict=False))
