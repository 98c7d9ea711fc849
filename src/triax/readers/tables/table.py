"""What every format is read into: rows of named cells."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from triax.core.compact import CompactList
from triax.core.messages import Message, clauses, msg

ROWS_SEARCHED = 50
_ROW = msg("row {}")

Grid: TypeAlias = Sequence[tuple[int, list[str] | str]]
"""Rows that hold something, by their number in a spreadsheet: cells, or what is wrong with them."""


class Header(NamedTuple):
    rows: int
    """How many of the grid's rows come before the data."""
    names: tuple[str, ...]
    """Each is empty if the file has no header."""


FindHeader: TypeAlias = Callable[[Grid], Header | None]


class Dated(str):
    """A cell that a workbook stored as a date or a time, whatever was typed into it."""


class Row(NamedTuple):
    number: int
    names: tuple[str, ...] = ()
    cells: Sequence[object] = ()
    """Text, or a record's own values. JSON's numbers are the text that they were written as."""
    problem: str | None = None
    section: str = ""
    """The part of a nested file that it is in, where ids may start again."""

    @property
    def fields(self) -> dict[str, object]:
        return dict(zip(self.names, self.cells, strict=False))


@dataclass
class Table:
    """A sheet, or a whole file of any other format."""

    stream: Iterable[Row] = ()
    """It can be read only once. `rows` keeps them."""
    row_form: str = _ROW
    file: str = ""
    """Its name, where a place needs one."""
    sheet: str = ""
    hidden: bool = False
    text: str = ""
    encoding: str | None = None
    unread: int | None = None
    """How many rows it has, if none could be read because it has no header."""
    document: object = None
    """A JSON file's whole value, for a reader that looks deeper than its one list."""
    loose: Grid = ()
    """The rows above its header, or all of them if it has none."""

    @cached_property
    def rows(self) -> Sequence[Row]:
        return self.stream if isinstance(self.stream, Sequence) else CompactList(self.stream)

    def place(self, row: Row | None = None) -> str:
        """As the user would look for it, such as `sheet Pumps, row 4`."""
        sheet = self.sheet and msg("sheet {}", self.sheet)
        number = Message(self.row_form, row.number) if row else ""
        return clauses(filter(None, (self.file, sheet, number))) if self.file or sheet else number
