"""Some of a table's rows, column by column, and what each column looks like."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TypeVar

from triax.readers import kinds, limits, looks
from triax.readers.choice_keys import Key
from triax.readers.columns import key_of
from triax.readers.draft import parts_of
from triax.readers.options import Options, options_of
from triax.readers.tables import Row

_T = TypeVar("_T")
MOST = 0.8
WAYS = ("letters", "text", "numbers")
FEWEST_ROWS = 8
"""With fewer, values may repeat by chance."""
_ROWS = 400
_HANDFUL = 12
_SERIAL = re.compile(r"(?i)(?:question|problem|item|no|q|第|题目?|问题)?[ .#_-]{0,2}\d+题?[.、:]?")


@dataclass(frozen=True, eq=False)
class Column:
    at: int
    name: str
    reference: str
    """How `--columns` can name it."""
    cells: Sequence[object]

    @cached_property
    def texts(self) -> list[str]:
        return [text for cell in self.cells if isinstance(cell, str) and (text := cell.strip())]

    @cached_property
    def keys(self) -> list[list[str]]:
        """Each cell as the parts of a key, or as none."""
        return list(map(_parts, self.cells))

    @cached_property
    def as_options(self) -> list[Options]:
        return list(map(options_in, self.cells))

    @cached_property
    def length(self) -> float:
        return fmean([len(text.encode()) for text in self.texts] or [0])

    def share(self, test: Callable[[str], object]) -> float:
        """Of the cells that hold text."""
        return fmean([bool(test(text)) for text in self.texts] or [0])

    @property
    def is_filled(self) -> bool:
        return len(self.texts) >= MOST * len(self.cells)

    @property
    def is_handful(self) -> bool:
        different = len(set(self.texts))
        return len(self.texts) >= FEWEST_ROWS and different <= min(len(self.texts) / 3, _HANDFUL)

    @property
    def holds_labels(self) -> bool:
        """Kinds or running numbers."""
        return self.share(lambda text: kinds.names_a_kind(text) or _SERIAL.fullmatch(text)) >= MOST

    @property
    def holds_stems(self) -> bool:
        is_varied = 2 * len(set(self.texts)) > len(self.texts)
        has_words = self.share(lambda text: looks.is_sentence(text) and not looks.is_code(text))
        return self.is_filled and is_varied and has_words >= 0.6


def spread(rows: Sequence[_T]) -> Sequence[_T]:
    """Enough to judge the columns by, from all over the table."""
    return rows[:: -(-len(rows) // _ROWS) or 1]


def columns_in(rows: Sequence[Row]) -> list[Column]:
    names, cells = rows[0].names[: limits.COLUMNS], [row.cells for row in rows]
    if any(row.names != rows[0].names for row in rows):  # Records need not have the same fields.
        names = tuple(dict.fromkeys(name for row in rows for name in row.names))[: limits.COLUMNS]
        cells = [list(map(row.fields.get, names)) for row in rows]
    keys = list(map(key_of, names))

    def reference(at: int) -> str:
        forms = (name for name in (names[at], keys[at]) if re.fullmatch(r"\w+", name))
        return next(forms, str(at + 1)) if keys.index(keys[at]) == at else str(at + 1)

    return [
        Column(at, name, reference(at), [row[at] if at < len(row) else None for row in cells])
        for at, name in enumerate(names)
    ]


def options_in(value: object) -> Options:
    with suppress(ValueError):
        return found if len(found := options_of(value)) > 1 else {}
    return {}


def keys_in(column: Column, options: Sequence[Options]) -> list[Key | None]:
    """For each row, if it has both."""
    pairs = zip(column.keys, options, strict=True)
    return [Key.of(parts, each) if parts and each else None for parts, each in pairs]


def fit(keys: Sequence[Key | None]) -> str | None:
    """The surest of `WAYS` in which most of them name an option."""
    given = [(key.letters, key.by_text, key.numbers) for key in keys if key]
    shares = (fmean([any(each[:n]) for each in given] or [0]) for n in (1, 2, 3))
    return next((way for way, share in zip(WAYS, shares, strict=True) if share >= MOST), None)


def repeats_of(key: Column, others: Sequence[Column]) -> list[Column]:
    """Those that hold its text in some row, if one of them does in most rows."""
    hits = [
        [column for column in others if column is not key and parts and column.keys[row] == parts]
        for row, parts in enumerate(key.keys)
    ]
    found = {column for row in hits for column in row}
    return [c for c in others if c in found] if sum(map(bool, hits)) >= MOST * len(hits) else []


def _parts(cell: object) -> list[str]:
    with suppress(ValueError):
        return parts_of(cell)
    return []
