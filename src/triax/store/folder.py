"""Opening a run folder: its lock, its format version, and faults of the disk in plain words."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from triax.core.errors import NO_ROOM, TriaxError
from triax.core.messages import msg
from triax.core.model import ModelInfo
from triax.core.results import FORMAT_VERSION
from triax.store.files import home_expanded
from triax.store.store import Store

DATABASE = "run.sqlite"
SUMMARY, PAGE, SCORES = DERIVED = ("summary.json", "report.html", "scores.jsonl")
_LOCK = ".lock"
_BUSY_SECONDS = 60
_CACHE_KILOBYTES = 64_000


@contextmanager
def writing(folder: Path) -> Iterator[Store]:
    """The folder's store, made if need be. Shuts out a second run, but no reader."""
    with plain_disk_errors(folder):
        if folder.exists() and not folder.is_dir():
            raise TriaxError("{} is a file. Give --out a folder.", folder)
        if not (folder / DATABASE).exists():
            for name in (name for name in DERIVED if (folder / name).exists()):
                raise TriaxError(
                    "{} is not a run folder, and a run would overwrite its {}. Move that file, "
                    "or choose another --out.",
                    folder,
                    name,
                )
        folder.mkdir(parents=True, exist_ok=True)
        with _connect(folder, "rwc") as database:
            _has_schema(database, folder)  # Refuses a foreign folder before it gains a lock file.
            with _locked(folder), _write_ahead(database):
                if not _has_schema(database, folder):
                    schema = files("triax.store").joinpath("schema.sql").read_text("utf-8")
                    version = f"PRAGMA user_version = {FORMAT_VERSION};"
                    database.executescript(f"BEGIN; {schema} {version} COMMIT;")
                yield Store(database)


@contextmanager
def reading(folder: Path) -> Iterator[Store | None]:
    """The folder's store as it is at this moment, or None if the folder holds no run."""
    with plain_disk_errors(folder):
        if not (folder / DATABASE).is_file():
            yield None
            return
        # `rw` lets SQLite recover after a killed run, and falls back to reading where it must.
        with _connect(folder, "rw") as database:
            database.execute("BEGIN")
            yield Store(database) if _has_schema(database, folder) else None


@contextmanager
def stored_run(folder: Path) -> Iterator[tuple[Store, ModelInfo]]:
    with reading(folder) as store:
        if store is None or (model := store.model()) is None:
            raise TriaxError(
                "{} holds no run. Name the folder that `triax run` printed, which has {} in it.",
                folder,
                DATABASE,
            )
        yield store, model


def run_folders(given: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Each once. A folder of runs stands for them all."""
    found: dict[Path, Path] = {}
    for folder in (home_expanded(os.fspath(each)) for each in given):
        inner = [] if os.path.isfile(folder / DATABASE) else sorted(folder.glob(f"*/{DATABASE}"))
        for run in [path.parent for path in inner] or [folder]:
            found.setdefault(run.resolve(), run)
    return list(found.values())


@contextmanager
def amending(folder: Path) -> Iterator[Store]:
    """The store of a stored run, for one write of ratings. A run may be going on meanwhile."""
    with plain_disk_errors(folder), _connect(folder, "rw") as database:
        # Waits its turn now: SQLite refuses at once a reader that goes on to write.
        database.execute("BEGIN IMMEDIATE")
        if not _has_schema(database, folder):
            raise TriaxError("{} holds no run.", folder)
        yield Store(database)


@contextmanager
def plain_disk_errors(folder: Path) -> Iterator[None]:
    full = msg(
        "Cannot write to {}: the disk is full or failing. Replies stored so far are safe. "
        "Free some space and run the same command again.",
        folder,
    )
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise TriaxError(full) from error
        raise TriaxError(
            "Cannot use {}: {}. Check that it is a triax run that you may write to, restore it "
            "from a copy, or use another folder.",
            folder / DATABASE,
            error,
        ) from error
    except ValidationError as error:
        raise TriaxError(
            "{} holds a record that this triax cannot read. It is damaged, or from a newer "
            "triax. Upgrade, restore it from a copy, or use another folder.",
            folder / DATABASE,
        ) from error
    except OSError as error:
        if error.errno in NO_ROOM:
            raise TriaxError(full) from error
        raise TriaxError(
            "Cannot use {}: {}. Check the path and its permissions, or use another folder.",
            error.filename or folder,
            error.strerror or error,
        ) from error


def _connect(folder: Path, mode: str) -> closing[sqlite3.Connection]:
    address = f"{_address((folder / DATABASE).resolve().as_uri())}?mode={mode}"
    return closing(sqlite3.connect(address, uri=True, timeout=_BUSY_SECONDS))


def _address(uri: str) -> str:
    """SQLite refuses a host, which a Windows network drive has, unless it is part of the path."""
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _has_schema(database: sqlite3.Connection, folder: Path) -> bool:
    version, tables = database.execute(
        "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
    ).fetchone()
    if version > FORMAT_VERSION:
        raise TriaxError(
            "{} was written by a newer triax (format {}; this one reads up to {}). Upgrade "
            "triax, or use another folder.",
            folder,
            version,
            FORMAT_VERSION,
        )
    if version < 1 and tables:
        raise TriaxError("{} is not a triax run. Use another folder.", folder / DATABASE)
    return bool(tables)


def _locked(folder: Path) -> AbstractContextManager[object]:
    """The operating system frees this lock when its process ends, however that happens."""
    try:
        return FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise TriaxError(
            "Another triax run is using {}. Wait for it to end, or choose another --out.", folder
        ) from None


@contextmanager
def _write_ahead(database: sqlite3.Connection) -> Iterator[None]:
    """A write-ahead log lets others read during a run. Afterwards the run is one file again."""
    _start_log(database)
    # A killed process loses nothing. A power cut may lose the last replies, but never the file.
    database.execute("PRAGMA synchronous = NORMAL")
    # Keys are hashes, so a large run reads and writes all over their indexes.
    database.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
    try:
        yield
    finally:
        # With a reader still there or the disk full, the log stays, which is as safe.
        with suppress(sqlite3.OperationalError):
            database.execute("PRAGMA busy_timeout = 0")
            database.execute("PRAGMA journal_mode = DELETE")


def _start_log(database: sqlite3.Connection) -> None:
    """SQLite does not wait here by itself for a rater who is saving."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
