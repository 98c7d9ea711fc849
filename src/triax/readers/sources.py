"""A file, a folder or `hf:org/name` -> the tables of a bank."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from triax.core.batches import ahead
from triax.core.compact import CompactList
from triax.core.errors import TriaxError
from triax.core.messages import listed, msg, warn
from triax.core.options import Reading
from triax.readers import limits
from triax.readers.columns import parse_chosen
from triax.readers.header import bank_header
from triax.readers.marked_options import with_plain_options
from triax.readers.nested import question_rows
from triax.readers.papers import PAPER_FORMATS, is_paper, or_paper, read_paper
from triax.readers.tables import FORMATS, Row, Table, read_tables, record_table
from triax.store.files import home_expanded
from triax.store.folder import DATABASE

HUB = "hf:"
_HUB_NAME = re.compile(r"(?P<repository>[^/:]+/[^/:]+)(?:/(?P<config>[^:]+))?(?::(?P<split>.+))?")
_SPLITS = ("test", "validation", "val", "dev", "train")
_SECTION = re.compile(
    r"(?:[一二三四五六七八九十]、)?(?:单项?|多项?|不定项)?(?:选择?|判断|填空|简答|问答|计算)题"
)


def tables_in(name: str, settings: Reading) -> Iterator[Table]:
    """Their rows have a cell for each name: text, None, or lists and mappings of these."""
    count = 0
    for table in _tables_in(name, settings):
        rows, count = CompactList[Row](), count + (table.unread or 0)
        for row in ahead(islice(question_rows(table), limits.ROWS + 1)):
            count += 1
            if not _is_a_heading(row):
                rows.append(_plain(row))
        limits.check_rows(name, count)
        yield replace(table, stream=rows, document=None, text="")


def _tables_in(name: str, settings: Reading) -> Iterator[Table]:
    path = home_expanded(name)
    if name.startswith(HUB):
        yield _hub_table(name.removeprefix(HUB))
    elif path.is_dir():
        with limits.reading(path):
            files = [file for file in files_under(path) if _is_read(file)]
        for file in files:
            try:
                for table in _file_tables(file, settings):
                    yield replace(table, file=file.relative_to(path).as_posix())
            except TriaxError as error:
                # A README or a manual may lie among the banks.
                if not is_paper(file):
                    raise
                warn("Passed over a document. {}", error)
    elif _is_read(path) or is_paper(path):
        yield from _file_tables(path, settings)
    else:
        raise TriaxError(
            "Cannot read {}: triax reads files that end in {}. Save the questions in one of "
            "these forms.",
            path,
            listed((*FORMATS, *PAPER_FORMATS)),
        )


def _file_tables(path: Path, settings: Reading) -> Iterator[Table]:
    header = partial(bank_header, parse_chosen(settings.columns))
    if is_paper(path):
        return read_paper(path, header, settings.encoding)
    tables = read_tables(path, header, settings.encoding, settings.sheet)
    return (t if settings.columns and not t.unread else or_paper(path, t) for t in tables)


def other_files(folder: Path) -> list[str]:
    """The names of those that `tables_in` does not read."""
    with limits.reading(folder):
        return [f.relative_to(folder).as_posix() for f in files_under(folder) if not _is_read(f)]


def _is_read(path: Path) -> bool:
    return path.suffix.lower() in (*FORMATS, *PAPER_FORMATS)


def files_under(folder: Path) -> Iterator[Path]:
    """Not hidden files, the locks of open workbooks, links to folders, or triax's own results."""
    # By name, since Windows would sort paths without regard to case.
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if path.name.startswith((".", "~$", "__MACOSX")):
            continue
        if path.is_dir() and not path.is_symlink() and not (path / DATABASE).exists():
            yield from files_under(path)
        elif path.is_file():
            yield path


def _hub_table(name: str) -> Table:
    """`org/name[/config][:split]`."""
    if not find_spec("datasets"):
        raise TriaxError("hf: needs the extra `hf`. Run `pip install 'triax[hf]'`.")
    parts = _HUB_NAME.fullmatch(name)
    if parts is None:
        raise TriaxError("Write hf:{} as hf:org/name, or hf:org/name/config:split.", name)
    import datasets

    try:
        splits: Any = datasets.load_dataset(parts["repository"], parts["config"])
    except Exception as error:  # The library has no base class for its errors.
        raise TriaxError(
            "Cannot load hf:{}: {}\nName a config as hf:org/name/config. For a private data set, "
            "set HF_TOKEN; for a mirror, HF_ENDPOINT.",
            name,
            error,
        ) from error
    split = parts["split"] or next((s for s in _SPLITS if s in splits), next(iter(splits)))
    if split not in splits:
        raise TriaxError("hf:{} has no split {}. It has {}.", name, split, listed(splits))
    limits.check_cells(Path(f"hf:{name}"), splits[split].num_rows, splits[split].num_columns)
    return replace(record_table(splits[split].to_list(), msg("row {}")), sheet=split)


def _is_a_heading(row: Row) -> bool:
    """A row that holds only the title of a section, such as 二、判断题."""
    texts = [cell for cell in row.cells if isinstance(cell, str)]
    return len(texts) == len(row.cells) > 1 and bool(_SECTION.fullmatch("".join(texts).strip()))


def _plain(row: Row) -> Row:
    if row.problem:
        return Row(row.number, problem=row.problem)
    if len(row.names) > limits.COLUMNS:
        return Row(row.number, problem=msg("it has over {:,} columns", limits.COLUMNS))
    # ARC and others keep the stem and its options together in one field.
    if isinstance(inner := row.fields.get("question"), dict):
        fields = {name: cell for name, cell in row.fields.items() if name != "question"} | inner
        row = row._replace(names=tuple(fields), cells=list(fields.values()))
    try:
        limits.check_cell([*row.names, *row.cells], depth=0)
    except ValueError as error:
        return Row(row.number, problem=error.args[0])
    missing = [""] * (len(row.names) - len(row.cells))
    return with_plain_options(row._replace(cells=[*map(_as_text, row.cells), *missing]))


def _as_text(value: object) -> object:
    match value:
        case str() | None:
            return value
        case dict():
            return {str(key): _as_text(inner) for key, inner in value.items()}
        case list() | tuple():
            return [_as_text(inner) for inner in value]
        case bool():
            return str(value).lower()
        case float():
            return str(value).removesuffix(".0") if math.isfinite(value) else None
    return None if isinstance(value, bytes) else str(value)
