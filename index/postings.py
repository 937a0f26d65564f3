"""Which terms stand in which passage of a file, packed so that a whole project is scanned in one sweep.

Each file keeps its own, unlike in SQLite's FTS5, whose shared segments hold a deleted word until they merge.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .passages import Passage
from .terms import in_name, terms_of

PATH_SLOT = 0
"""A file's first slot holds its path's terms. Its passages follow in order."""
SLOTS = 1 << 32
"""A passage's key is `file * SLOTS + slot`."""
_SIEVE_BITS = 16


class Packed(NamedTuple):
    terms: bytes
    counts: bytes
    slots: bytes
    """For each slot: how many distinct terms it has, and its length in terms."""


class Matches(NamedTuple):
    """One entry for each term that was asked for in each slot that holds it."""

    file: NDArray[np.int64]
    slot: NDArray[np.int64]
    term: NDArray[np.int64]
    """A position among the terms asked for."""
    times: NDArray[np.int64]
    length: NDArray[np.int64]


def pack(path: str, lines: list[str], passages: Sequence[Passage]) -> Packed:
    terms, counts, slots = array("I"), array("I"), array("I")

    def add(body: list[int], name: str = "") -> None:
        counted = Counter(body)
        counted.update(map(in_name, terms_of(name)))
        terms.extend(counted)
        counts.extend(counted.values())
        slots.extend((len(counted), len(body)))

    folder, _, file = path.rpartition("/")
    add(terms_of(f"{folder} {file}"), file.rpartition(".")[0] or file)
    for passage in passages:
        add(terms_of("\n".join([passage.label, *lines[passage.first - 1 : passage.last]])), passage.name)
    capped = np.frombuffer(counts, np.uint32).clip(max=255).astype(np.uint8)
    return Packed(terms.tobytes(), capped.tobytes(), slots.tobytes())


def find(wanted: Sequence[int], batches: Iterable[Sequence[tuple[int, bytes, bytes, bytes]]]) -> Matches:
    """Each row of a batch is a file's id and what `pack` gave. The terms wanted are distinct and sorted."""
    asked = np.array(wanted, np.uint32)
    sieve = np.zeros(1 << _SIEVE_BITS, np.bool_)
    sieve[asked.astype(np.uint16)] = True
    found = [np.zeros((len(Matches._fields), 0), np.int64)]
    for batch in batches if wanted else ():
        terms = np.frombuffer(b"".join(row[1] for row in batch), np.uint32)
        counts = np.frombuffer(b"".join(row[2] for row in batch), np.uint8)
        slots = np.frombuffer(b"".join(row[3] for row in batch), np.uint32).reshape(-1, 2)
        at = np.flatnonzero(sieve.take(terms.astype(np.uint16)))
        term = asked.searchsorted(terms[at]).clip(max=len(asked) - 1)
        is_wanted = asked[term] == terms[at]
        at, term = at[is_wanted], term[is_wanted]
        slot = slots[:, 0].cumsum(dtype=np.int64).searchsorted(at, "right")
        starts = np.cumsum([0, *(len(row[3]) // 8 for row in batch)])
        row_of = starts.searchsorted(slot, "right") - 1
        files = np.array([row[0] for row in batch])
        found.append(np.stack([files[row_of], slot - starts[row_of], term, counts[at], slots[slot, 1]]))
    return Matches(*np.concatenate(found, axis=1))
