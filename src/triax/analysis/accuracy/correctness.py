"""The accuracy metrics of a set of scored questions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from triax.analysis.observations import Observations
from triax.core import metrics as m
from triax.core.dataset import Average
from triax.core.messages import msg
from triax.core.results import Estimate, Task, Verdict
from triax.stats.proportion import macro_proportion
from triax.stats.resampling import Floats, Indices

_PASS_MARK = 0.6


def accuracy_metrics(rows: Observations, task: Task) -> dict[str, Estimate]:
    """`accuracy` is averaged as the publisher does. Over several subjects, both ways are given."""
    correct, subjects = rows.correct, set(rows.subject)
    metrics: dict[str, Estimate] = {m.ACCURACY: averaged(correct, rows, task.average)}
    if task.method == "text" and rows.chance.any():
        metrics[m.ACCURACY_NORM] = averaged(rows.correct_norm, rows, task.average)
    if len(subjects) > 1:
        metrics |= {m.AVERAGES[way]: averaged(correct, rows, way) for way in get_args(Average)}
    if multi := rows[~np.isnan(rows.credit)]:
        metrics[m.PARTIAL_CREDIT] = averaged(multi.credit, multi, "micro")
    if rows.written.any():
        metrics[m.UNREADABLE] = averaged(rows.unreadable, rows, "micro")
    metrics[m.CHANCE] = _chance(rows, task.average)
    own = {task.pass_marks.get(subject, _PASS_MARK) for subject in subjects}
    pass_mark = task.criteria.pass_mark or (own.pop() if len(own) == 1 else _PASS_MARK)
    metrics[m.PASS_MARK] = Estimate.exact(pass_mark, len(rows))
    return metrics


def averaged(scores: ArrayLike, rows: Observations, average: Average) -> Estimate:
    hits, clusters = np.asarray(scores, float), rows.cluster
    return macro_proportion([(hits[at], clusters[at]) for at in _strata(rows, average)])


def subject_weights(subjects: Sequence[str], average: Average) -> Floats | None:
    """What makes a mean over questions one over subjects, if that is wanted."""
    sizes = Counter(subjects)
    if average == "micro" or len(set(sizes.values())) == 1:
        return None
    return np.array([len(subjects) / len(sizes) / sizes[subject] for subject in subjects])


def verdict(metrics: Mapping[str, Estimate]) -> Verdict | None:
    accuracy, mark = metrics[m.ACCURACY], metrics[m.PASS_MARK].value
    if accuracy.low is None or accuracy.high is None or mark is None:
        return None
    return "above" if accuracy.low >= mark else "below" if accuracy.high < mark else "unsettled"


def _strata(rows: Observations, average: Average) -> list[Indices]:
    if average == "micro":
        return [np.arange(len(rows))]
    places = defaultdict[str, list[int]](list)
    for at, subject in enumerate(rows.subject):
        places[subject].append(at)
    return list(map(np.array, places.values()))


def _chance(rows: Observations, average: Average) -> Estimate:
    if not rows:
        return Estimate.undefined(msg("no question was scored"))
    chances = rows.chance
    return Estimate.exact(fmean(fmean(chances[at]) for at in _strata(rows, average)), len(rows))
