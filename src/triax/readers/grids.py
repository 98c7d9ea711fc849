"""Finding the header among rows of cells, in a sheet or in separated text."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, zip_longest
from typing import TypeAlias

from triax.core.questions import LABELS
from triax.readers.columns import Chosen, assign, is_known_name
from triax.readers.table import Row, Table
from triax.readers.text import numbered_rows

Grid: TypeAlias = Sequence[tuple[int, list[str] | str]]
"""Rows that hold something, by number: their cells, or what is wrong with them."""

_DELIMITERS = ",\t;|"
_ROWS_SEARCHED = 50
_SECTION = re.compile(
    r"(?:[一二三四五六七八九十]、)?(?:单项?|多项?|不定项)?(?:选择?|判断|填空|简答|问答|计算)题"
)


def delimited_table(text: str, chosen: Chosen) -> Table:
    # Excel's note of the separator is not a row.
    text = re.sub(r"\A\"?sep=.\"?\n", "", text)
    starts = {
        delimiter: list(islice(numbered_rows(text, delimiter, skip_spaces=True), _ROWS_SEARCHED))
        for delimiter in _DELIMITERS
    }
    delimiter = max(starts, key=lambda each: _how_well_it_splits(starts[each], chosen))
    return grid_table(list(numbered_rows(text, delimiter, skip_spaces=True)), chosen, delimiter)


def grid_table(grid: Grid, chosen: Chosen, delimiter: str | None = None) -> Table:
    """With a delimiter, a row wider than the header has been split in the wrong place."""
    found = _header(grid, chosen)
    if found is None:
        return Table(unread=len(grid))
    first, names = found
    rows = []
    for number, cells in grid[first:]:
        place = f"row {number}"
        if isinstance(cells, str):
            rows.append(Row(place, problem=cells))
        elif delimiter and any(cell.strip() for cell in cells[len(names) :]):
            problem = (
                f"it has more cells than the {len(names)} columns. Name every column, and put "
                f"quotation marks around a cell that holds {delimiter!r}"
            )
            rows.append(Row(place, problem=problem))
        elif _names(cells) != names and not _is_a_heading(cells):  # A header may be repeated.
            rows.append(Row(place, names, cells + [""] * (len(names) - len(cells))))
    return Table(rows)


def _header(grid: Grid, chosen: Chosen) -> tuple[int, tuple[str, ...]] | None:
    """Where the questions begin, and the columns' names, which are empty if there is no header."""
    width = _usual_width(grid)[1]
    by_name = tuple(pair for pair in chosen if not re.fullmatch(r"[\d:+-]+", pair[1]))
    for at, (_, cells) in enumerate(grid[:_ROWS_SEARCHED]):
        if isinstance(cells, str) or not assign(names := _names(cells), chosen).hold_questions:
            continue
        # Numbers fit any row. A header also has a name that is known or was given.
        known = sum(map(is_known_name, names)) + len(assign(names, by_name).roles)
        if len(by_name) == len(chosen) or known or {"A", "B", "C"} <= set(names):
            # Under one heading for the options, a second row may give their letters.
            below = [cell.strip() for cell in grid[at + 1][1]] if at + 1 < len(grid) else []
            if "\0A\0B" in "\0".join(["", *below]) and set(below) <= {"", *LABELS, *names}:
                return at + 2, _names(
                    [low or high for high, low in zip_longest(names, below, fillvalue="")]
                )
            return at + 1, names
    if not by_name and assign(("",) * width, chosen).hold_questions:
        # Above the first row with more than one cell there can only be a title.
        wide = (at for at, (_, cells) in enumerate(grid) if sum(map(bool, cells)) > 1)
        return next(wide, 0), ("",) * width
    return None


def _is_a_heading(cells: Sequence[str]) -> bool:
    """A row that holds only the title of a section, such as 二、判断题."""
    return len(cells) > 1 and bool(_SECTION.fullmatch("".join(cells).strip()))


def _names(cells: Sequence[str]) -> tuple[str, ...]:
    names = [cell.strip() for cell in cells]
    while names and not names[-1]:
        names.pop()
    return tuple(names)


def _usual_width(grid: Grid) -> tuple[int, int]:
    """How many of the first rows have the commonest width, and that width."""
    widths = Counter(len(cells) for _, cells in grid[:_ROWS_SEARCHED] if not isinstance(cells, str))
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 1))


def _how_well_it_splits(start: Grid, chosen: Chosen) -> tuple[bool, bool, tuple[int, int]]:
    found = _header(start, chosen)
    return found is not None and any(found[1]), found is not None, _usual_width(start)
