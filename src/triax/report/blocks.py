"""What a report is made of, whether it is drawn on a terminal or on a page."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias


class Line(NamedTuple):
    text: str
    role: Literal["title", "heading", "text", "note"] = "text"


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    """A short row is a heading of those below it."""
    words: int = 1
    """How many columns, from the left, are words and not figures."""


Block: TypeAlias = Line | Table
