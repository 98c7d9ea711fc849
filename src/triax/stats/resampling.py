"""Seeded draws of whole clusters. Clusters are numbered from 0, with no gaps."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from triax.core.digest import digest
from triax.core.messages import msg
from triax.core.results import Estimate

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

ONE_CLUSTER = msg("all questions are of one cluster, such as a passage, so there is no interval")
DRAWS = 1000


def generator(*seed: object) -> np.random.Generator:
    return np.random.default_rng(int(digest(*seed), 16))


def numbered(names: ArrayLike) -> Indices:
    """By sorted name, so that the order of the questions changes no draw."""
    return np.unique(names, return_inverse=True)[1]


def distinct(values: ArrayLike) -> int:
    return len(np.unique_counts(values).counts)  # It sorts, which is quicker than `np.unique`.


def folds(clusters: Indices, count: int, random: np.random.Generator) -> Indices:
    """Each question's fold. A cluster is in one fold."""
    return random.permutation(int(clusters.max()) + 1)[clusters] % count


def bootstrap(statistic: Callable[[Floats], float], clusters: Indices) -> Estimate:
    """A percentile interval. `statistic` takes how often each question was drawn."""
    return bootstrap_all(lambda drawn: [statistic(drawn)], clusters)[0]


def bootstrap_all(
    statistics: Callable[[Floats], Sequence[float]], clusters: Indices
) -> list[Estimate]:
    n, count = len(clusters), int(clusters.max()) + 1
    values, method = statistics(np.ones(n)), "clustered bootstrap"
    if count == 1:
        return [Estimate(value=each, n=n, method=method, reason=ONE_CLUSTER) for each in values]
    random = generator("bootstrap")
    times = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(DRAWS))
    draws = np.array([statistics(each[clusters].astype(float)) for each in times], dtype=float)
    estimates = []
    for value, column in zip(values, draws.T, strict=True):
        defined = column[~np.isnan(column)]
        low, high = np.quantile(defined, [0.025, 0.975]) if len(defined) else (0, 0)
        if high - low > 1e-12:
            # On few clusters a biased statistic, such as kappa, can lie outside its own draws.
            low, high = min(low, value), max(high, value)
            estimates.append(Estimate(value=value, low=low, high=high, n=n, method=method))
        else:
            reason = msg("every resample gave this value")
            estimates.append(Estimate(value=value, n=n, method=method, reason=reason))
    return estimates
