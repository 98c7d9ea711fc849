"""A list that takes little memory, for all that a bank has one of for each row."""

import pickle
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar, overload

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_T = TypeVar("_T")
BLOCK = 128


def packed(value: object) -> bytes:
    """For this process's own memory. It is never stored, or read from a file."""
    return zstd.compress(pickle.dumps(value), level=1)


def unpacked(data: bytes) -> Any:
    return pickle.loads(zstd.decompress(data))


class CompactList(Sequence[_T]):  # noqa: PLW1641  Like a list, it has no hash.
    """Its items are kept in compressed blocks, so what it gives back are copies.

    Read it in order: an item from another block than the last one read costs that whole block.
    """

    def __init__(self, items: Iterable[_T] = ()) -> None:
        self._blocks: list[bytes] = []
        self._rest: list[_T] = []
        self._open: tuple[int, list[_T]] = (-1, [])
        self.extend(items)

    def append(self, item: _T) -> None:
        self._rest.append(item)
        if len(self._rest) == BLOCK:
            self._blocks.append(packed(self._rest))
            self._rest = []

    def extend(self, items: Iterable[_T]) -> None:
        for item in items:
            self.append(item)

    def __len__(self) -> int:
        return BLOCK * len(self._blocks) + len(self._rest)

    def __iter__(self) -> Iterator[_T]:
        return chain.from_iterable(map(self._block, range(len(self._blocks) + 1)))

    @overload
    def __getitem__(self, at: int) -> _T: ...
    @overload
    def __getitem__(self, at: slice) -> list[_T]: ...
    def __getitem__(self, at: int | slice) -> _T | list[_T]:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        number, place = divmod(range(len(self))[at], BLOCK)
        return self._block(number)[place]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | CompactList) and list(self) == list(other)

    def _block(self, number: int) -> list[_T]:
        if number == len(self._blocks):
            return self._rest
        if (opened := self._open)[0] != number:
            opened = self._open = number, unpacked(self._blocks[number])
        return opened[1]
