"""Temperature scaling. `logits` has a row for each question, padded with minus infinity."""

from functools import cache

import numpy as np

from triax.core.messages import msg
from triax.core.results import Estimate
from triax.stats.proportion import standard_error, student
from triax.stats.resampling import Floats, Indices, folds, generator

COLDEST, HOTTEST = 0.05, 20.0
FOLDS = 5


def softmax(logits: Floats, temperature: float | Floats = 1) -> Floats:
    return _normalised(logits - logits.max(axis=1, keepdims=True), temperature)


def _normalised(below_the_best: Floats, temperature: float | Floats) -> Floats:
    powers = np.exp(below_the_best / temperature)
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def fit(logits: Floats, gold: Indices) -> float:
    """The temperature with the least NLL, which is convex in its inverse."""
    from scipy.optimize import brentq  # Slow to import.

    below = logits - logits.max(axis=1, keepdims=True)
    finite = np.where(np.isfinite(logits), below, 0)
    of_gold = finite[np.arange(len(gold)), gold]

    @cache
    def slope(temperature: float) -> float:
        return float((of_gold - (_normalised(below, temperature) * finite).sum(axis=1)).sum())

    if slope(HOTTEST) <= 0:
        return HOTTEST
    return COLDEST if slope(COLDEST) >= 0 else float(brentq(slope, COLDEST, HOTTEST, xtol=1e-9))


def temperature(logits: Floats, gold: Indices, clusters: Indices) -> Estimate:
    value, n, method = fit(logits, gold), len(gold), "clustered sandwich"
    if value in (COLDEST, HOTTEST):
        reason = msg("the fit ran into the end of its range, {:g} to {:g}", COLDEST, HOTTEST)
        return Estimate(value=value, n=n, method=method, reason=reason)
    excess, variance = _moments(logits, gold, value)
    margin = student(int(clusters.max())) * standard_error(excess, clusters) / variance.mean()
    low, high = 1 / np.clip([1 / value + margin, 1 / value - margin], 1 / HOTTEST, 1 / COLDEST)
    return Estimate(value=value, low=low, high=high, n=n, method=method)


def held_out(logits: Floats, gold: Indices, clusters: Indices, seed: int) -> Floats:
    """Each question's probabilities, at a temperature that was fitted without its cluster."""
    fold = folds(clusters, FOLDS, generator(seed, "temperature"))
    fitted = np.array([fit(logits[fold != each], gold[fold != each]) for each in range(FOLDS)])
    return softmax(logits, fitted[fold, None])


def _moments(logits: Floats, gold: Indices, temperature: float) -> tuple[Floats, Floats]:
    """How far the key's logit is above the expected one, and the variance of that."""
    probabilities = softmax(logits, temperature)
    finite = np.where(np.isfinite(logits), logits - logits.max(axis=1, keepdims=True), 0)
    expected = (probabilities * finite).sum(axis=1)
    variance = (probabilities * (finite - expected[:, None]) ** 2).sum(axis=1)
    return finite[np.arange(len(gold)), gold] - expected, variance
