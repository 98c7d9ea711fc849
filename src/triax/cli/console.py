"""Results go to standard output; progress, warnings and errors to standard error."""

import io
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.text import Text

from triax.report.terminal import plain

_results = Console()
messages = Console(stderr=True)


def show(parts: Iterable[RenderableType]) -> None:
    # A console that lacks Chinese must not end a run that has just finished.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for part in parts:
        _results.print(part, soft_wrap=isinstance(part, Text))


def write_json(chunks: Iterable[bytes]) -> None:
    """JSON is UTF-8 whatever the console's encoding is."""
    sys.stdout.buffer.writelines(chunks)
    sys.stdout.buffer.flush()


def say(message: str, style: str = "") -> None:
    messages.print(plain(message, style), soft_wrap=True)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "yellow" if record.levelno >= logging.WARNING else "")


@contextmanager
def showing_log() -> Iterator[None]:
    log, handler = logging.getLogger("triax"), _Handler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
