"""A file's bytes as text, and its text as rows of cells."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from triax.core.errors import TriaxError

MAX_FILE_MEGABYTES = 200

# Left to choose among all encodings, the library refuses or misreads real Chinese banks.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def read_text(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    try:
        if path.stat().st_size > MAX_FILE_MEGABYTES * 1_000_000:
            raise TriaxError(f"{path} is over the limit of {MAX_FILE_MEGABYTES} MB. Split it.")
        data = path.read_bytes()
    except OSError as error:
        raise TriaxError(f"Cannot read {path}: {error.strerror}.") from error
    # The library takes a byte order mark off by itself, and has no name for that.
    tried = [encoding.lower().removesuffix("-sig")] if encoding else _ENCODINGS
    matches = from_bytes(data, threshold=1.0, cp_isolation=tried)
    # Bytes are not valid UTF-8 by accident, but the library can rank "ΔH" below "Î”H".
    match = min(matches, key=lambda m: "utf_8" not in m.could_be_from_charset, default=None)
    if match is None:
        raise TriaxError(
            f"{path} is not text in {' or '.join(tried)}. "
            "Save it as UTF-8, or name its encoding with --encoding."
        )
    return str(match), match.encoding


def numbered_rows(
    path: Path, text: str, delimiter: str = ",", *, skip_spaces: bool = False, first: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, numbered from `first` as a spreadsheet would."""
    rows = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        strict=True,
        skipinitialspace=skip_spaces,
    )
    number = first - 1
    try:
        for number, cells in enumerate(rows, start=first):
            if any(cell.strip() for cell in cells):
                yield number, cells
    except csv.Error as error:
        raise TriaxError(
            f"{path}, row {number + 1}: cannot be read as CSV ({error}). Look there for a "
            f"quotation mark without its partner, or a cell of over {csv.field_size_limit():,} "
            "characters."
        ) from error
