"""Cutting a stream of requests into chunks, each for one replica to answer."""

from collections import deque
from collections.abc import Iterable
from itertools import islice
from math import ceil
from typing import TypeAlias

from triax.core.requests import Request

Chunk: TypeAlias = list[tuple[str, Request]]

# Long enough to repay computing a prefix again, and short enough that little is lost with one.
_SECONDS = 15
_MOST = 512


def next_size(size: int, seconds: float, least: int) -> int:
    """For a replica that has just answered `size` requests in `seconds`.

    It grows slowly enough that the driver reads the next while the replica answers the last.
    """
    return max(least, min(_MOST, 2 * size, int(size * _SECONDS / max(seconds, 1e-3))))


class Chunks:
    """Requests come in the order of their prefixes, and a chunk is a run of them."""

    def __init__(self, requests: Iterable[tuple[str, Request]]) -> None:
        self._stream = iter(requests)
        self._waiting: deque[tuple[str, Request]] = deque()

    def __bool__(self) -> bool:
        return self.has_more_than(0)

    def has_more_than(self, count: int) -> bool:
        self._read_ahead(count + 1)
        return len(self._waiting) > count

    def take(self, size: int, least: int, replicas: int) -> Chunk:
        waiting = self._waiting
        # Enough for all, but a little at a time: none is handed work while the driver reads.
        self._read_ahead(min(size * replicas, len(waiting) + 2 * size) + 1)
        # Smaller towards the end, so that all finish together.
        size = min(size, max(least, ceil(len(waiting) / replicas)))
        prefixes = [request.prefix for _, request in islice(waiting, size + 1)]
        ends = (
            n for n in range(len(prefixes) - 1, size // 2, -1) if prefixes[n] != prefixes[n - 1]
        )
        count = len(waiting) if len(waiting) <= size else next(ends, size)
        return [waiting.popleft() for _ in range(count)]

    def put_back(self, chunk: Chunk) -> None:
        self._waiting.extendleft(reversed(chunk))

    def _read_ahead(self, count: int) -> None:
        self._waiting.extend(islice(self._stream, max(0, count - len(self._waiting))))
