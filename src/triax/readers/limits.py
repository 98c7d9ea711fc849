"""Limits on what is read. All are far above what a real bank needs."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from triax.core.errors import TriaxError
from triax.core.messages import msg

FILE_MEGABYTES = 200
UNPACKED_MEGABYTES = 500
ROWS = 1_048_576  # As many as a sheet can have.
COLUMNS = 2_000
CELLS = 20_000_000
CELL_CHARACTERS = 131_072
NESTING = 20
DOCUMENT_CHARACTERS = 10_000_000
DOCUMENT_LINES = 300_000
PAGES = 5_000
XML_MARKS = 4_000_000
PDF_STREAM_MEGABYTES = 10

TOO_DEEP = msg("it is nested more than {} deep", NESTING)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Refuses a file that is too big, and says why one cannot be read."""
    try:
        if path.stat().st_size > FILE_MEGABYTES * 1_000_000:
            raise TriaxError("{} is over the limit of {} MB. Split it.", path, FILE_MEGABYTES)
        yield
    except OSError as error:
        raise TriaxError("Cannot read {}: {}.", error.filename or path, error.strerror) from error


def check_unpacked(path: Path, size: int) -> None:
    if size > UNPACKED_MEGABYTES * 1_000_000:
        raise TriaxError(
            "{} unpacks to over the limit of {} MB. Split it.", path, UNPACKED_MEGABYTES
        )


def check_cells(path: Path, rows: int, columns: int) -> None:
    if rows * columns > CELLS:
        raise TriaxError(
            "{} spans {:,} rows and {:,} columns, over the limit of {:,} cells. Delete any stray "
            "cells far from the questions, or split it.",
            path,
            rows,
            columns,
            CELLS,
        )


def check_rows(name: str, rows: int) -> None:
    if rows > ROWS:
        raise TriaxError("{} is over the limit of {:,} rows. Split it.", name, ROWS)


def check_values(path: Path, text: str) -> None:
    """Before it is parsed, since each value takes far more memory than the mark that ends it."""
    if len(text) > CELLS and sum(map(text.count, ",;|\t\n[{")) > CELLS:
        raise TriaxError("{} is over the limit of {:,} cells. Split it.", path, CELLS)


def check_cell(value: object, depth: int = 1) -> None:
    """Raises ValueError, since the fault is one row's."""
    if isinstance(value, str):
        if len(value) > CELL_CHARACTERS:
            raise ValueError(msg("it has a text of over {:,} characters", CELL_CHARACTERS))
        try:
            value.encode("utf-8")
        except UnicodeEncodeError:
            raise ValueError(msg("it has half a character (a lone \\u surrogate)")) from None
    elif isinstance(value, list | dict):
        if depth >= NESTING:
            raise ValueError(TOO_DEEP)
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            check_cell(inner, depth + 1)


def check_text(path: Path, characters: int, lines: int) -> None:
    if characters > DOCUMENT_CHARACTERS or lines > DOCUMENT_LINES:
        raise TriaxError(
            "{} is over the limit of {:,} characters or {:,} lines for a document. Split it.",
            path,
            DOCUMENT_CHARACTERS,
            DOCUMENT_LINES,
        )


def check_pages(path: Path, pages: int) -> None:
    if pages > PAGES:
        raise TriaxError("{} is over the limit of {:,} pages. Split it.", path, PAGES)


def check_package(path: Path) -> None:
    """A Word file is parsed whole, and each tag or attribute then takes some 200 bytes."""
    marks = 0
    with zipfile.ZipFile(path) as package:
        check_unpacked(path, sum(part.file_size for part in package.infolist()))
        for part in package.infolist():
            with package.open(part) as file:
                while marks <= XML_MARKS and (chunk := file.read(1 << 20)):
                    marks += chunk.count(b"<") - chunk.count(b"</") + chunk.count(b"=")
    if marks > XML_MARKS:
        raise TriaxError(
            "{} is over the limit of {:,} XML tags and attributes. Split it.", path, XML_MARKS
        )


def check_pdf_streams(path: Path, data: bytes) -> None:
    """A page's drawing is unpacked whole, and takes many times its size. Pictures never are."""
    total, view = 0, memoryview(data)
    for found in re.finditer(rb"(?<!end)stream\r?\n", data):
        head = data[max(found.start() - 1000, 0) : found.start()].rpartition(b" obj")[2]
        if re.search(rb"/Subtype\s*/Image|/EmbeddedFile", head):
            continue
        unpacker, size, at = zlib.decompressobj(), 0, found.end()
        with suppress(zlib.error):
            while not unpacker.eof and at < len(data):
                size += len(unpacker.decompress(view[at : at + 4096]))
                at += 4096
                check_unpacked(path, total + size)
                is_font = re.search(rb"/Length1|/Subtype\s*/(?:CIDFont|OpenType|Type1)", head)
                if size > PDF_STREAM_MEGABYTES * 1_000_000 and not is_font:
                    raise TriaxError(
                        "{} has a page that unpacks to over the limit of {} MB. Save a copy "
                        "without its large drawings.",
                        path,
                        PDF_STREAM_MEGABYTES,
                    )
        total += size
