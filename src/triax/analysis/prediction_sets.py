"""The conformal metrics, of all questions and of each group. All questions calibrate."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from triax.analysis.beliefs import Belief
from triax.analysis.rows import Row
from triax.core.results import Estimate, Source
from triax.stats import conformal
from triax.stats.combination import independent_mean
from triax.stats.conformal import SCORINGS, Predictor
from triax.stats.proportion import proportion, student, wilson_bounds
from triax.stats.resampling import Flags, Floats, Indices, numbered
from triax.stats.temperature import softmax

Groups: TypeAlias = Mapping[Hashable, Sequence[Row]]
Metrics: TypeAlias = dict[str, Estimate]

_FEWEST_FOR_AN_INTERVAL = 10
_SCOPES = {"conformal.lac": [0], "conformal.aps": [1], "conformal": [0, 1]}
_FIGURES = ("coverage", "miscoverage", "set_size", "uacc")


def undefined(reason: str, n: int) -> Metrics:
    names = (f"{scope}.{figure}" for scope in _SCOPES for figure in _FIGURES)
    return dict.fromkeys(names, Estimate.undefined(reason, n))


def padded(beliefs: Sequence[Belief], filler: float) -> Floats:
    width = max(len(belief.options) for belief in beliefs)
    return np.array([b.options + (filler,) * (width - len(b.options)) for b in beliefs], float)


def over_many_splits(
    rows: Sequence[Row], groups: Groups, source: Source, alpha: float, seed: int
) -> tuple[dict[Hashable, Metrics], dict[str, list[float]]]:
    """By group; and for each scoring, the shares of sets of each size."""
    rows = [row for row in rows if row.beliefs[source].options]
    needed = conformal.fewest_for(alpha)
    if len({row.cluster for row in rows}) < needed:
        reason = f"sets at alpha {alpha:g} take {needed:,} independent questions that have options"
        return dict.fromkeys(groups, undefined(reason, len(rows))), {}
    beliefs = [row.beliefs[source] for row in rows]
    is_logits = source == "probabilities"
    probabilities = softmax(padded(beliefs, -np.inf)) if is_logits else padded(beliefs, 0)
    table = _Table(rows, groups, [(beliefs, probabilities)])
    tested, replicates = [], []
    sizes = np.zeros((len(SCORINGS), probabilities.shape[1] + 1))
    for half in conformal.halves(table.clusters, seed):
        sets = table.sets(half, conformal.rank(int(half.sum()), alpha))
        tested.append(table.sums(sets, ~half))
        replicates.append(table.sums(sets, half))
        sizes += [np.bincount(each.size[~half], minlength=sizes.shape[1]) for each in sets]
    everything = np.ones(len(rows), dtype=bool)
    method = f"mean of {conformal.SPLITS} splits"
    metrics = dict(table.metrics(np.sum(tested, axis=0), replicates, everything, method))
    shares = sizes[:, 1:] / sizes.sum(axis=1, keepdims=True)
    return metrics, dict(zip(SCORINGS, shares.tolist(), strict=True))


def as_in_the_paper(
    rows: Sequence[Row], groups: Groups, asked: Mapping[str, int], alpha: float
) -> dict[Hashable, Metrics]:
    """The mean over prompts, and then over tasks. `asked` has each task's number of questions."""
    by_task: defaultdict[Hashable, list[Metrics]] = defaultdict(list)
    for pool, count in asked.items():
        some = [row for row in rows if row.pool == pool and row.strategies]
        calibration = conformal.papers_half(count)[[row.place for row in some]]
        calibrating = int(calibration.sum())
        if conformal.rank(calibrating, alpha) > calibrating or calibration.all():
            reason = f"too few questions were scored for sets at alpha {alpha:g}"
            return dict.fromkeys(groups, undefined(reason, len(some)))
        for group, metrics in _one_task(some, groups, calibration, alpha):
            if metrics["conformal.coverage"].n:
                by_task[group].append(metrics)
    return {
        group: {name: independent_mean([each[name] for each in tasks]) for name in tasks[0]}
        if (tasks := by_task[group])
        else undefined("none of its questions is in the test half", 0)
        for group in groups
    }


def _one_task(
    rows: Sequence[Row], groups: Groups, calibration: Flags, alpha: float
) -> Iterator[tuple[Hashable, Metrics]]:
    strategies = list(zip(*(row.strategies for row in rows), strict=True))
    # The authors work in float32, which decides the APS sums that come close to 1.
    probabilities = [softmax(padded(each, -np.inf).astype(np.float32)) for each in strategies]
    table = _Table(rows, groups, list(zip(strategies, probabilities, strict=True)))

    def sums(among: Flags) -> Floats:
        some = calibration & among
        sets = table.sets(some, conformal.papers_rank(int(some.sum()), alpha))
        return table.sums(sets, ~calibration & among)

    halves = conformal.halves(table.clusters, 0)
    replicates = [sums(half) for half in halves if (calibration & half).any()]
    whole = sums(np.ones(len(rows), dtype=bool))
    chosen = np.array([each.argmax(axis=1) for each in probabilities])
    shares = {
        "protocol.accuracy": (chosen == [b.gold for b in strategies[0]]).mean(axis=0),
        "protocol.e_rate": (chosen == 4).mean(axis=0),
        "protocol.f_rate": (chosen == 5).mean(axis=0),
    }
    for group, metrics in table.metrics(whole, replicates, ~calibration, "the paper's split"):
        members = table.members[group][~calibration[table.members[group]]]
        clusters = table.clusters[members]
        yield group, metrics | {n: proportion(s[members], clusters) for n, s in shares.items()}


class _Table:
    """Questions, each asked with one prompt or several, and the groups that they are in."""

    def __init__(
        self,
        rows: Sequence[Row],
        groups: Groups,
        prompts: Sequence[tuple[Sequence[Belief], Floats]],
    ) -> None:
        from scipy.sparse import csr_array  # Slow to import.

        self.clusters = numbered([row.cluster for row in rows])
        place = {row.id: number for number, row in enumerate(rows)}
        self.members: dict[Hashable, Indices] = {
            group: np.array([place[row.id] for row in some if row.id in place], dtype=np.intp)
            for group, some in groups.items()
        }
        columns = np.concatenate(list(self.members.values()))
        starts = np.cumsum([0, *map(len, self.members.values())])
        self._membership = csr_array(
            (np.ones(len(columns)), columns, starts), shape=(len(groups), len(rows))
        )
        self._options = np.array([len(belief.options) for belief in prompts[0][0]])
        gold = np.array([belief.gold for belief in prompts[0][0]])
        self._predictors = [
            Predictor(probabilities, self._options, gold, scoring)
            for _, probabilities in prompts
            for scoring in SCORINGS
        ]
        self._right = [np.array([b.right for b in each]) for each, _ in prompts for _ in SCORINGS]

    def sets(self, calibration: Flags, rank: int) -> list[conformal.Sets]:
        return [predictor.sets(calibration, rank) for predictor in self._predictors]

    def sums(self, sets: Sequence[conformal.Sets], among: Flags) -> Floats:
        """By prompt, scoring, quantity (questions, covered, size, right) and group."""
        count = self._membership @ among
        totals = [
            [count, *(self._membership @ (values * among) for values in (*each, right))]
            for each, right in zip(sets, self._right, strict=True)
        ]
        return np.reshape(totals, (-1, len(SCORINGS), 4, len(self.members)))

    def metrics(
        self, sums: Floats, replicates: Sequence[Floats], tested: Flags, method: str
    ) -> Iterator[tuple[Hashable, Metrics]]:
        """A statistic varies between random halves as much as it would between whole samples."""
        values, halves = _figures(sums), _figures(np.array(replicates))
        for number, (group, members) in enumerate(self.members.items()):
            counted = members[tested[members]]
            if not len(counted):
                yield group, undefined("none of its questions has options", 0)
                continue
            metrics, options = Metrics(), self._options[counted]
            clusters, root = self.clusters[counted], math.sqrt(options.mean())
            for scope, scorings in _SCOPES.items():
                covered, size, worth = values[:, scorings, number].mean(axis=1)
                _, sizes, worths = halves[:, :, scorings, number].mean(axis=2)
                figures = (
                    _share(covered, clusters, method),
                    _share(1 - covered, clusters, method),
                    _with_spread(size, sizes, clusters, (1, options.max()), method),
                    _with_spread(worth * root, worths * root, clusters, (0, root), method),
                )
                metrics |= {f"{scope}.{n}": each for n, each in zip(_FIGURES, figures, strict=True)}
            yield group, metrics


def _figures(sums: Floats) -> Floats:
    """Coverage, set size, and accuracy over set size: each the mean over prompts."""
    count, covered, size, right = np.moveaxis(sums, -2, 0)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.mean([covered / count, size / count, right / size], axis=-3))


def _share(value: float, clusters: Indices, method: str) -> Estimate:
    low, high = wilson_bounds(np.full(len(clusters), value), clusters, 0.05)
    return Estimate(value=value, low=low, high=high, n=len(clusters), method=method)


def _with_spread(
    value: float, halves: Floats, clusters: Indices, limits: tuple[float, float], method: str
) -> Estimate:
    n, count = len(clusters), len(np.unique(clusters))
    if count < _FEWEST_FOR_AN_INTERVAL:
        return Estimate(value=value, n=n, method=method, reason="too few questions for an interval")
    margin = student(count - 1) * float(np.nanstd(halves))
    if margin < 1e-9:
        return Estimate(value=value, n=n, method=method, reason="every split gave this value")
    low, high = np.clip([value - margin, value + margin], *limits)
    return Estimate(value=value, low=low, high=high, n=n, method=method)
