"""A weighted sum of shares that were measured on overlapping questions, with its interval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triax.core.results import Estimate
from triax.stats.proportion import proportion


class Share(NamedTuple):
    estimate: Estimate
    direction: NDArray[np.float64]
    """How each cluster pulls it from its mean, scaled to length 1: products are correlations."""


def share(values: NDArray[np.float64], clusters: NDArray[np.intp], count: int) -> Share:
    """`clusters` numbers each value's cluster, below `count`."""
    estimate = proportion(values, clusters)
    pulls = np.bincount(clusters, weights=values - (estimate.value or 0), minlength=count)
    length = np.linalg.norm(pulls)
    return Share(estimate, pulls / length if length > 1e-9 else np.zeros(count))


def weighted_sum(shares: Sequence[Share], weights: Sequence[float], n: int) -> Estimate:
    """Zou and Donner's MOVER: each share's own interval gives its variance on either side.

    So a share of few questions, or one at 0 or 1, widens the sum's interval as it should.
    """
    if len(shares) == 1 and weights[0] == 1:
        return shares[0].estimate
    values, lows, highs = np.array(
        [(s.estimate.value, s.estimate.low, s.estimate.high) for s in shares], dtype=float
    ).T
    signed = np.array(weights)
    value = float(np.mean(values * (signed * len(shares))))  # A mean of ones is exactly 1.
    if reason := next((s.estimate.reason for s in shares if s.estimate.low is None), None):
        return Estimate(value=value, n=n, method="clustered mover", reason=reason)
    directions = np.array([s.direction for s in shares])
    correlations = directions @ directions.T
    np.fill_diagonal(correlations, 1)

    def margin(if_added: NDArray[np.float64], if_taken: NDArray[np.float64]) -> float:
        reach = signed * np.where(signed > 0, if_added, if_taken)
        return float(np.sqrt(max(0.0, reach @ correlations @ reach)))

    return Estimate(
        value=value,
        low=value - margin(values - lows, highs - values),
        high=value + margin(highs - values, values - lows),
        n=n,
        method="clustered mover",
    )


def independent_sum(estimates: Sequence[Estimate], weights: Sequence[float]) -> Estimate:
    """Of estimates that share no question. For a difference of two shares, this is Newcombe's."""
    n = sum(estimate.n for estimate in estimates)
    if reason := next((each.reason for each in estimates if each.value is None), None):
        return Estimate.undefined(reason, n)
    shares = map(Share, estimates, np.eye(len(estimates)))
    total = weighted_sum(list(shares), weights, n)
    return total if len(estimates) == 1 else total.model_copy(update={"method": "mover"})


def independent_mean(estimates: Sequence[Estimate]) -> Estimate:
    return independent_sum(estimates, [1 / len(estimates)] * len(estimates))


def dependent_mean(scaled: Sequence[tuple[Estimate, float]]) -> Estimate:
    """Of metrics of the same answers, each over its scale. They are taken to move as one."""

    def mean_of(part: str) -> float | None:
        parts = [getattr(estimate, part) for estimate, _ in scaled]
        if None in parts:
            return None
        return float(np.mean([each / top for each, (_, top) in zip(parts, scaled, strict=True)]))

    parts = {part: mean_of(part) for part in ("value", "low", "high")}
    reason = next((estimate.reason for estimate, _ in scaled if estimate.reason), None)
    return scaled[0][0].model_copy(update={**parts, "reason": reason})
