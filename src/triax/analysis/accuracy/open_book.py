"""Closed book against open book, and whether an application found the page by itself."""

import numpy as np

from triax.analysis.observations import Metrics, Observations
from triax.core import metrics as m
from triax.core.messages import msg
from triax.core.questions import OPEN_BOOK
from triax.core.results import Estimate, OpenBook, Task
from triax.stats.paired import Paired, paired
from triax.stats.proportion import proportion
from triax.stats.resampling import numbered


def open_book_metrics(rows: Observations, task: Task) -> Metrics:
    """On the questions that were scored both ways."""
    if not task.open_book:
        return {}
    both = rows.asked_as(OPEN_BOOK)
    closed, opened = both.correct, both.accuracy_as(OPEN_BOOK)
    shares = {
        m.CLOSED_BOOK: closed,
        m.OPEN_BOOK: opened,
        m.CAN_READ: (1 - closed) * opened,
        m.CANNOT_READ: (1 - closed) * (1 - opened),
        m.MISLED: closed * (1 - opened),
    }
    clusters = both.sorted_cluster
    gain = _test(both).difference if both else Estimate.undefined(msg("no question was scored"))
    return {m.BOOK_GAIN: gain} | {n: proportion(each, clusters) for n, each in shares.items()}


def sorted_failures(rows: Observations, task: Task) -> OpenBook | None:
    """With several samples, a question is right if most are."""
    if not task.open_book:
        return None
    both = rows.asked_as(OPEN_BOOK)

    def ids(closed: bool, opened: bool) -> list[str]:
        fits = ((both.correct > 0.5) == closed) & ((both.accuracy_as(OPEN_BOOK) > 0.5) == opened)
        return list(both.id[fits])

    return OpenBook(
        p=_test(both).p if both else None,
        can_read=ids(False, True),
        fails=ids(False, False),
        misled=ids(True, False),
    )


def retrieval_metrics(rows: Observations) -> Metrics:
    """Where any answer names sources, one that names none has missed."""
    sought = rows[~np.isnan(rows.retrieved)]
    if not (sought and rows.has_sources.any()):
        return {}
    return {m.RETRIEVED: proportion(sought.retrieved, sought.sorted_cluster)}


def _test(rows: Observations) -> Paired:
    return paired(rows.accuracy_as(OPEN_BOOK) - rows.correct, numbered(rows.sorted_cluster))
