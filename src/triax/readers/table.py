"""What every format is read into: rows of named cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Dated(str):
    """A cell that a workbook stored as a date or a time, whatever was typed into it."""


class Row(NamedTuple):
    place: str
    """As the user would look for it, such as `row 4`."""
    names: tuple[str, ...] = ()
    cells: Sequence[object] = ()
    """Text, None, or lists and mappings of these. Numbers are the text they were written as."""
    problem: str | None = None


@dataclass
class Table:
    """A sheet, or a whole file of any other format."""

    rows: list[Row] = field(default_factory=list)
    file: str = ""
    """Its name, if it is one of a folder's."""
    sheet: str = ""
    hidden: bool = False
    encoding: str | None = None
    unread: int = 0
    """How many rows it has, if none could be read because it has no header."""

    def place(self, row: str = "") -> str:
        return ", ".join(filter(None, (self.file, self.sheet and f"sheet {self.sheet}", row)))
