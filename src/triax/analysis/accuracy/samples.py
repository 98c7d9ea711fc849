"""What asking each question several times shows."""

from collections.abc import Iterator
from math import comb

from triax.analysis.accuracy.correctness import averaged
from triax.analysis.observations import Observations
from triax.core import metrics as m
from triax.core.results import Estimate, Task

_USUAL = (1, 2, 3, 4, 5, 8, 10, 16, 20, 32, 50, 64, 100)


def sample_metrics(rows: Observations, task: Task) -> Iterator[tuple[str, Estimate]]:
    count, correct = task.samples, rows.correct.tolist()
    yield m.SAMPLE_ACCURACY, averaged(correct, rows, task.average)
    yield m.MAJORITY, averaged(rows.predictions("samples").right, rows, task.average)
    for k in [k for k in _USUAL if k < count] + [count]:
        passes = [pass_at(k, count, round(share * count)) for share in correct]
        yield m.PASS_AT.of(k), averaged(passes, rows, task.average)


def pass_at(k: int, samples: int, right: int) -> float:
    """The chance that k of these samples include a right one (Chen et al., 2021)."""
    return 1 - comb(samples - right, k) / comb(samples, k)
