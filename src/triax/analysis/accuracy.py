"""The accuracy metrics of a set of scored questions."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from triax.core.dataset import Average
from triax.core.questions import Case
from triax.core.results import Estimate, Task
from triax.stats.proportion import macro_proportion


class Marked(NamedTuple):
    """What the metrics need to know of one scored question."""

    correct: bool
    correct_norm: bool
    unreadable: bool
    written: bool
    credit: float | None
    chance: float
    cluster: int
    subject: str


def accuracy_metrics(marks: Sequence[Marked], task: Task) -> dict[str, Estimate]:
    """`accuracy` is averaged as the publisher does. Over several subjects, both ways are given."""
    by_subject: defaultdict[str, list[Marked]] = defaultdict(list)
    for mark in marks:
        by_subject[mark.subject].append(mark)
    strata: dict[Average, list[Sequence[Marked]]] = {
        "micro": [marks] if marks else [],
        "macro": list(by_subject.values()),
    }
    metrics = {"accuracy": _share(strata[task.average], "correct")}
    if task.method == "text":
        metrics["accuracy_norm"] = _share(strata[task.average], "correct_norm")
    if len(by_subject) > 1:
        metrics |= {f"accuracy_{way}": _share(parts, "correct") for way, parts in strata.items()}
    if multi := [mark for mark in marks if mark.credit is not None]:
        metrics["partial_credit"] = _share([multi], "credit")
    if any(mark.written for mark in marks):
        metrics["unreadable_rate"] = _share([marks], "unreadable")
    metrics["chance"] = _chance(strata[task.average])
    return metrics


def chance_of(case: Case) -> float:
    """A written answer cannot be guessed."""
    options = len(case.labels)
    if case.question.kind == "multi":
        return 1 / float(2**options - 1)
    return 1 / options if options else 0


def _share(strata: Sequence[Sequence[Marked]], field: str) -> Estimate:
    return macro_proportion(
        [([getattr(m, field) for m in marks], [m.cluster for m in marks]) for marks in strata]
    )


def _chance(strata: Sequence[Sequence[Marked]]) -> Estimate:
    if not strata:
        return Estimate(value=None, n=0, method="exact", reason="no question was scored")
    value = fmean(fmean(mark.chance for mark in marks) for marks in strata)
    return Estimate(value=value, low=value, high=value, n=sum(map(len, strata)), method="exact")
