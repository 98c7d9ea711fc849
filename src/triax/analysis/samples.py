"""What asking each question several times shows."""

from collections.abc import Iterator, Sequence
from math import comb

from triax.analysis.accuracy import averaged
from triax.analysis.rows import Row
from triax.core.results import Estimate, Task

_USUAL = (1, 2, 3, 4, 5, 8, 10, 16, 20, 32, 50, 64, 100)


def sample_metrics(rows: Sequence[Row], task: Task) -> Iterator[tuple[str, Estimate]]:
    marks, count = [row.mark for row in rows], task.samples
    yield "samples.mean_accuracy", averaged([m.correct for m in marks], marks, task.average)
    majority = [row.beliefs["samples"].right for row in rows]
    yield "samples.majority_accuracy", averaged(majority, marks, task.average)
    for k in [k for k in _USUAL if k < count] + [count]:
        passes = [pass_at(k, count, round(mark.correct * count)) for mark in marks]
        yield f"samples.pass_at_{k}", averaged(passes, marks, task.average)


def pass_at(k: int, samples: int, right: int) -> float:
    """The chance that k of these samples include a right one (Chen et al., 2021)."""
    return 1 - comb(samples - right, k) / comb(samples, k)
