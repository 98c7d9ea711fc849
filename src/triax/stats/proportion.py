"""The share of questions answered right, with a 95% interval that suits how they were drawn."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from statistics import NormalDist, fmean

from triax.core.results import Estimate

_Z = NormalDist().inv_cdf(0.975)

# With fewer right or fewer wrong answers than this, an interval from a standard error is too
# narrow, and at 0% or 100% it has no width at all.
_FEW = 20


def proportion(hits: Sequence[float], clusters: Sequence[Hashable]) -> Estimate:
    """The mean of `hits`. Those with the same entry in `clusters` are not independent.

    Scores between 0 and 1 vary less than hits with the same mean, so theirs errs on the wide side.
    """
    n = len(hits)
    if n == 0:
        return Estimate(value=None, n=0, method="wilson", reason="no question was scored")
    mean = fmean(hits)
    count = len(set(clusters))
    if count == n:
        return _wilson(mean, n, size=n, method="wilson")
    if count == 1:
        reason = "all questions share one passage, so there is no interval"
        return Estimate(value=mean, n=n, method="clustered", reason=reason)
    error = standard_error(hits, clusters)
    if error == 0 or _lopsided(hits):
        return _wilson(mean, n, size=_effective_size(clusters), method="clustered wilson")
    return _symmetric(mean, n, margin=_student(count - 1) * error, method="clustered t")


def macro_proportion(strata: Sequence[tuple[Sequence[float], Sequence[Hashable]]]) -> Estimate:
    """The plain mean of the strata's means. Each stratum holds its hits and their clusters."""
    if len(strata) < 2:
        return proportion(*strata[0]) if strata else proportion([], [])
    everything = [hit for hits, _ in strata for hit in hits]
    mean = fmean(fmean(hits) for hits, _ in strata)
    if not _lopsided(everything) and all(len(set(clusters)) > 1 for _, clusters in strata):
        error = math.hypot(*(standard_error(*stratum) for stratum in strata)) / len(strata)
        if error > 0:
            return _symmetric(mean, len(everything), margin=_Z * error, method="macro normal")
    size = len(strata) ** 2 / sum(1 / _effective_size(clusters) for _, clusters in strata)
    return _wilson(mean, len(everything), size=size, method="macro wilson")


def standard_error(values: Sequence[float], clusters: Sequence[Hashable]) -> float:
    """Of the mean, allowing for clusters, of which there must be two or more."""
    mean = fmean(values)
    members: defaultdict[Hashable, list[float]] = defaultdict(list)
    for value, cluster in zip(values, clusters, strict=True):
        members[cluster].append(value)
    residuals = [len(group) * (fmean(group) - mean) for group in members.values()]
    return math.hypot(*residuals) * math.sqrt(len(members) / (len(members) - 1)) / len(values)


def _lopsided(hits: Sequence[float]) -> bool:
    right = sum(hits)
    return min(right, len(hits) - right) < _FEW


def _effective_size(clusters: Sequence[Hashable]) -> float:
    """How many independent questions these are worth if each cluster answers as one (Kish)."""
    return len(clusters) ** 2 / sum(size**2 for size in Counter(clusters).values())


def _wilson(mean: float, n: int, *, size: float, method: str) -> Estimate:
    pull = _Z**2 / size
    centre = (mean + pull / 2) / (1 + pull)
    margin = _Z * math.sqrt((mean * (1 - mean) + pull / 4) / size) / (1 + pull)
    # Rounding must not move a bound off 0 or 1, and so past the mean.
    low = 0.0 if mean == 0 else centre - margin
    high = 1.0 if mean == 1 else centre + margin
    return Estimate(value=mean, low=low, high=high, n=n, method=method)


def _symmetric(mean: float, n: int, *, margin: float, method: str) -> Estimate:
    low, high = max(0.0, mean - margin), min(1.0, mean + margin)
    return Estimate(value=mean, low=low, high=high, n=n, method=method)


def _student(degrees_of_freedom: int) -> float:
    from scipy.special import stdtrit  # Slow to import, and most runs have no clusters.

    return float(stdtrit(degrees_of_freedom, 0.975))
