"""The conformal metrics, of all questions and of each group. All questions calibrate."""

import math
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from triax.analysis.observations import Groups, Metrics, Observations
from triax.analysis.uncertainty.confidence import Predictions
from triax.core import metrics as m
from triax.core.messages import msg
from triax.core.results import Estimate, Source
from triax.stats import conformal
from triax.stats.conformal import SCORINGS, Predictor
from triax.stats.proportion import student, wilson_bounds
from triax.stats.resampling import Flags, Floats, Indices, distinct, numbered
from triax.stats.temperature import softmax

_FEWEST_FOR_AN_INTERVAL = 10
_SCOPES = {
    tuple(name.within("lac") for name in m.OF_SETS): [0],
    tuple(name.within("aps") for name in m.OF_SETS): [1],
    m.OF_SETS: [0, 1],
}
"""The names of the figures, and the places in `SCORINGS` that they are means over."""


def undefined(reason: str, n: int) -> Metrics:
    names = (name for scope in _SCOPES for name in scope)
    return dict.fromkeys(names, Estimate.undefined(reason, n))


def over_many_splits(
    rows: Observations, groups: Groups, source: Source, alpha: float, seed: int
) -> tuple[dict[Hashable, Metrics], dict[str, list[float]]]:
    """By group; and for each scoring, the shares of sets of each size."""
    rows = rows[rows.predictions(source).option_count > 0]
    needed = conformal.fewest_for(alpha)
    if distinct(rows.cluster) < needed:
        reason = msg(
            "sets at alpha {:g} take {:,} independent questions that have options", alpha, needed
        )
        return dict.fromkeys(groups, undefined(reason, len(rows))), {}
    predictions = rows.predictions(source)
    is_logits = source == "probabilities"
    probabilities = softmax(predictions.padded(-np.inf)) if is_logits else predictions.padded(0)
    table = SetTable(rows, groups, [(predictions, probabilities)])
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


class SetTable:
    """Questions, each asked with one prompt or several, and the groups that they are in."""

    def __init__(
        self,
        rows: Observations,
        groups: Groups,
        prompts: Sequence[tuple[Predictions, Floats]],
    ) -> None:
        from scipy.sparse import csr_array  # Slow to import.

        self.clusters = numbered(rows.sorted_cluster)
        place = np.full(len(rows.table), -1, np.int32)
        place[rows.at] = np.arange(len(rows))
        self.members = {
            group: place[some.at][place[some.at] >= 0] for group, some in groups.items()
        }
        columns = np.concatenate(list(self.members.values()))
        starts = np.cumsum([0, *map(len, self.members.values())], dtype=np.int32)
        self._membership = csr_array(
            (np.ones(len(columns)), columns, starts), shape=(len(groups), len(rows))
        )
        self._options, gold = prompts[0][0].option_count, prompts[0][0].gold
        self._predictors = [
            Predictor(probabilities, self._options, gold, scoring)
            for _, probabilities in prompts
            for scoring in SCORINGS
        ]
        self._right = [each.right for each, _ in prompts]

    def sets(self, calibration: Flags, rank: int) -> list[conformal.Sets]:
        return [predictor.sets(calibration, rank) for predictor in self._predictors]

    def sums(self, sets: Sequence[conformal.Sets], among: Flags) -> Floats:
        """By prompt, scoring, quantity (questions, covered, size, right) and group."""
        count = self._membership @ among
        rights = [self._membership @ (right & among) for right in self._right]
        totals = [
            [count, *(self._membership @ (values * among) for values in each), right]
            for each, right in zip(sets, np.repeat(rights, len(SCORINGS), axis=0), strict=True)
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
                yield group, undefined(msg("none of its questions has options"), 0)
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
                metrics |= zip(scope, figures, strict=True)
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
    n, count = len(clusters), distinct(clusters)
    if count < _FEWEST_FOR_AN_INTERVAL:
        return Estimate(
            value=value, n=n, method=method, reason=msg("too few questions for an interval")
        )
    margin = student(count - 1) * float(np.nanstd(halves))
    if margin < 1e-9:
        return Estimate(value=value, n=n, method=method, reason=msg("every split gave this value"))
    low, high = np.clip([value - margin, value + margin], *limits)
    return Estimate(value=value, low=low, high=high, n=n, method=method)
