"""Records kept as the rows of an array, which takes a tenth of the memory of objects."""

from collections.abc import Iterable
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from triax.stats.resampling import Flags, Indices

_AT_ONCE = 4096


class Rows:
    """An array that grows. In a column of floats, None becomes NaN."""

    def __init__(self, **columns: type) -> None:
        self._array = np.zeros(0, np.dtype(list(columns.items()), align=True))
        self._rest: list[tuple[object, ...]] = []
        self.count = 0

    def add(self, row: tuple[object, ...]) -> int:
        """Gives its place."""
        self._rest.append(row)
        if len(self._rest) == _AT_ONCE:
            self._pack()
        self.count += 1
        return self.count - 1

    def array(self) -> NDArray[np.void]:
        """Once all have been added."""
        self._pack()
        return self._array

    def _pack(self) -> None:
        # In place, since a copy would double the memory. Nothing else refers to it yet.
        packed = len(self._array)
        self._array.resize(packed + len(self._rest), refcheck=False)
        self._array[packed:] = np.array(self._rest, self._array.dtype)
        self._rest = []


class Columns:
    """Some rows of an array. A column is an attribute, and is copied each time that it is read."""

    def __init__(self, table: NDArray[np.void]) -> None:
        self.table, self.at = table, np.arange(len(table), dtype=np.int32)

    def __len__(self) -> int:
        return len(self.at)

    def __getitem__(self, which: Flags | Indices) -> Self:
        some = copy(self)
        some.at = self.at[which]
        return some

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Such as the hooks that `copy` looks for.
            raise AttributeError(name)
        return self.table[name][self.at]

    def where(self, holds: Iterable[object]) -> Self:
        return self[np.fromiter(map(bool, holds), bool, len(self))]
