"""Formats that hold cells: splitting text into them, and naming them after a header."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice

from triax.core.messages import msg
from triax.readers import limits
from triax.readers.tables.table import ROWS_SEARCHED, FindHeader, Grid, Header, Row, Table

_SEPARATORS = ",\t;|"
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_CHARACTERS_SEARCHED = 1_000_000
_BROKEN = msg(
    "it has a quotation mark without its partner, or a cell of over {:,} characters",
    limits.CELL_CHARACTERS,
)


def header_where(fits: Callable[[list[str]], object]) -> FindHeader:
    """The first row whose cells fit."""

    def find(grid: Grid) -> Header | None:
        for at, (_, cells) in enumerate(grid):
            if not isinstance(cells, str) and fits(cells):
                return Header(at + 1, tuple(map(str.strip, cells)))
        return None

    return find


def separated_table(text: str, find_header: FindHeader, verbatim: bool) -> Table:
    # Excel's note of the separator is not a row.
    text = re.sub(r"\A\"?sep=.\"?\r?\n", "", text)

    def fit(separator: str) -> tuple[bool, bool, int]:
        rows = _split(text[:_CHARACTERS_SEARCHED], separator, verbatim)
        start = list(islice(rows, ROWS_SEARCHED))
        header = find_header(start)
        widths = Counter(len(c) for _, c in start if not isinstance(c, str) and len(c) > 1)
        return bool(header and any(header.names)), bool(header), max(widths.values(), default=0)

    separator = max(_SEPARATORS, key=fit)
    return grid_table(_split(text, separator, verbatim), find_header, separator)


def unquoted_table(text: str, names: Sequence[str] = ()) -> Table:
    """Tabs part the cells and quotation marks are text. With `names`, it has no header."""
    lines = enumerate(re.split("\r?\n", text), start=1)
    rows = ((number, line.split("\t")) for number, line in lines if line.strip())
    header = tuple(names or next(rows, (0, ()))[1])
    return Table((Row(number, header, cells) for number, cells in rows), msg("line {}"))


def grid_table(
    grid: Iterable[tuple[int, list[str] | str]], find_header: FindHeader, separator: str = ""
) -> Table:
    """With a separator, a row wider than the header has been split in the wrong place."""
    rest = iter(grid)
    start = list(islice(rest, ROWS_SEARCHED))
    header = find_header(start)
    if header is None:
        start += islice(rest, limits.ROWS)  # Any more are over the limit.
        return Table(unread=len(start), loose=start)
    names = header.names
    too_wide = msg(
        "it has more cells than the {} columns. Name every column, and put quotation marks around "
        "a cell that holds {!r}",
        len(names),
        separator,
    )

    def rows() -> Iterator[Row]:
        for number, cells in chain(start[header.rows :], rest):
            if isinstance(cells, str):
                yield Row(number, problem=cells)
            elif separator and any(map(str.strip, cells[len(names) :])):
                yield Row(number, names, cells, too_wide)
            elif tuple(map(str.strip, cells[: len(names)])) != names:  # A header may be repeated.
                yield Row(number, names, cells)

    return Table(rows(), loose=start[: max(header.rows - 1, 0)])


def _split(text: str, separator: str, verbatim: bool) -> Iterator[tuple[int, list[str] | str]]:
    lines = (line[0] for line in _LINE.finditer(text))  # `StringIO` takes four bytes a character.
    rows = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=not verbatim)
    for number in count(1):
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error:
            yield number, _BROKEN
        else:
            if any(map(str.strip, cells)):
                yield number, cells
