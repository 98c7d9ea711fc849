"""A progress bar on a terminal, and a plain line now and then in a log."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from triax.cli.console import messages, say
from triax.cli.show import plan_line
from triax.run.job import Observer, TaskPlan

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def watching() -> Iterator[Observer]:
    if not messages.is_interactive:
        yield Observer(_say_plan, _Lines())
        return
    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True)
    bar = Progress("Asking", *columns, console=messages, redirect_stdout=False)
    task = bar.add_task("", start=False)

    def advance(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        # Not before now: downloads draw bars of their own.
        bar.start_task(task)
        bar.start()

    try:
        yield Observer(_say_plan, advance)
    finally:
        bar.stop()


def _say_plan(folder: Path, plans: Sequence[TaskPlan]) -> None:
    say(f"Model: {plans[0].model}")
    for plan in plans:
        say(plan_line(plan))


class _Lines:
    def __init__(self) -> None:
        self._next_line = 0.0

    def __call__(self, done: int, total: int) -> None:
        if done == total or time.monotonic() >= self._next_line:
            say(f"Asking: {done}/{total} ({done / total:.0%})")
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
