"""Remembers what was read: each record by a keyed hash, and each log by its first records.

A file's name plays no part, so a copied, rotated or gzipped log is recognized, and a mended line
is read as new.
"""

import hashlib
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

HEAD_RECORDS = 32
_LEAST_SIMILARITY = 0.8

# The digests of a log's first records.
Head = tuple[int, ...]
Digests = NDArray[np.int64]


class Hasher:
    """Hashes bytes to a 64-bit digest with the store's key, so that no text can be guessed back."""

    def __init__(self, key: bytes) -> None:
        self._keyed = hashlib.blake2b(key=key[:64], digest_size=8)

    def __call__(self, content: bytes) -> int:
        state = self._keyed.copy()
        state.update(content)
        return int.from_bytes(state.digest(), signed=True)


def digests(values: Sequence[int] = ()) -> Digests:
    return np.array(values, dtype=np.int64)


class Seen:
    """The digests of a log's earlier records. Of three equal records, two seen, one is new."""

    def __init__(self, known: Digests) -> None:
        self._known = array("q", np.sort(known).tobytes())
        self._used = array("I", bytes(4 * len(known)))

    def __len__(self) -> int:
        return len(self._known)

    def __contains__(self, digest: int) -> bool:
        at = bisect_left(self._known, digest)
        return at < len(self._known) and self._known[at] == digest

    def take(self, digest: int) -> bool:
        """Whether the record was read before. Each known digest matches one record only."""
        return self.place(digest) is not None

    def place(self, digest: int) -> int | None:
        """Like `take`, but gives the match's index among the sorted digests."""
        first = bisect_left(self._known, digest)
        if first == len(self._known):
            return None
        at = first + self._used[first]
        if at == len(self._known) or self._known[at] != digest:
            return None
        self._used[first] += 1
        return at


class LogIdentity:
    """Finds the known log of which a file is a copy, a part or a later state."""

    def __init__(self, known: Mapping[str, Head]) -> None:
        self._heads: dict[str, Head] = {}
        self._logs_with: dict[int, dict[str, None]] = {}
        for log_key, head in known.items():
            self.add(log_key, head)

    def add(self, log_key: str, head: Head) -> None:
        if len(head) >= len(self._heads.get(log_key, ())):
            self._heads[log_key] = head
        for digest in head:
            self._logs_with.setdefault(digest, {})[log_key] = None

    def find(self, head: Head) -> str | None:
        """The key of the log whose head is most like this one, if any is enough like it."""
        shared = Counter(key for digest in head for key in self._logs_with.get(digest, ()))
        similarity = {
            key: _similarity(head, self._heads[key])
            for key, records in shared.items()
            if 2 * records >= min(len(head), len(self._heads[key]))
        }
        best = max(similarity, key=similarity.__getitem__, default=None)
        return best if best is not None and similarity[best] >= _LEAST_SIMILARITY else None


def _similarity(one: Head, other: Head) -> float:
    """Above 1 if one head begins the other; else the share of records that match in order."""
    short, long = sorted((one, other), key=len)
    if short == long[: len(short)]:
        return 1 + len(short) / len(long)
    blocks = SequenceMatcher(None, short, long, autojunk=False).get_matching_blocks()
    reach = max([len(short), *(block.b + block.size for block in blocks if block.size)])
    return 2 * sum(block.size for block in blocks) / (len(short) + reach)
