"""The plain forms of a file, CSV and JSON Lines, as rows of named fields."""

import csv
import json
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from triax.core.errors import TriaxError
from triax.readers.text import numbered_rows

MAX_TEXT_CHARACTERS = 131_072
MAX_NESTING = 20

_DELIMITERS = ",;\t|"
_LINES_BEFORE_HEADER = 50


@dataclass(frozen=True)
class Row:
    place: str
    """As the user would look for it: `row 4` or `line 4`."""
    fields: dict[str, object] = field(default_factory=dict)
    """By name as typed. Numbers stay the text they were written as."""
    problem: str | None = None


def folded(name: str) -> str:
    """A column's name or a keyword, whatever its case, width and outer spaces."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def csv_rows(path: Path, text: str) -> Iterator[Row]:
    above, delimiter, table = _find_table(path, text)
    rows = numbered_rows(path, table, delimiter, skip_spaces=True, first=above + 1)
    header = [name.strip() for name in next(rows)[1]]
    repeated = [name for name, count in Counter(map(folded, header)).items() if name and count > 1]
    if repeated:
        raise TriaxError(f"{path} has two columns named {repeated[0]!r}. Rename one of them.")
    while not header[-1]:
        header.pop()
    for number, cells in rows:
        place = f"row {number}"
        if any(cell.strip() for cell in cells[len(header) :]):
            problem = (
                f"it has more cells than the header's {len(header)}. Name every column, and put "
                f"quotation marks around a cell that holds {delimiter!r}"
            )
            yield Row(place, problem=problem)
        elif [cell.strip() for cell in cells[: len(header)]] != header:
            yield Row(
                place, {name: cell for name, cell in zip(header, cells, strict=False) if name}
            )


def jsonl_rows(path: Path, text: str) -> Iterator[Row]:
    if text.lstrip().startswith("["):
        raise TriaxError(f"{path} holds a JSON list. Write one JSON object on each line instead.")
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            try:
                yield Row(f"line {number}", _json_object(line))
            except ValueError as error:
                yield Row(f"line {number}", problem=str(error))


def _find_table(path: Path, text: str) -> tuple[int, str, str]:
    """The number of lines above the header, the separator, and the text from the header on."""
    lines = text.split("\n", _LINES_BEFORE_HEADER)
    for above, line in enumerate(lines[:_LINES_BEFORE_HEADER]):
        for delimiter in _DELIMITERS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                if {"question", "answer"} <= set(map(folded, cells)):
                    return above, delimiter, "\n".join(lines[above:])
    raise TriaxError(
        f"{path} has no header with the columns `question` and `answer`. "
        "Make its first row: question,A,B,C,D,answer"
    )


def _json_object(line: str) -> dict[str, object]:
    try:
        value = json.loads(
            line, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_unrepeated
        )
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON ({error.msg}, at character {error.colno})") from None
    except RecursionError:
        raise ValueError(f"it is nested more than {MAX_NESTING} deep") from None
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    _check_limits(value, depth=1)
    return value


def _unrepeated(pairs: list[tuple[str, object]]) -> dict[str, object]:
    for name, count in Counter(folded(name) for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"it has two fields named {name!r}")
    return dict(pairs)


def _check_limits(value: object, depth: int) -> None:
    if isinstance(value, str):
        if len(value) > MAX_TEXT_CHARACTERS:
            raise ValueError(f"it has a text of over {MAX_TEXT_CHARACTERS:,} characters")
        try:
            value.encode("utf-8")
        except UnicodeEncodeError:
            raise ValueError("it has half a character (a lone \\u surrogate)") from None
    elif isinstance(value, list | dict):
        if depth > MAX_NESTING:
            raise ValueError(f"it is nested more than {MAX_NESTING} deep")
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_limits(inner, depth + 1)
