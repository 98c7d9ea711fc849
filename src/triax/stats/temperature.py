"""Temperature scaling. `logits` has a row for each question, padded with minus infinity."""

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
    powers = below_the_best / temperature
    np.exp(powers, out=powers)
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def fit(logits: Floats, gold: Indices) -> float:
    """The temperature with the least NLL, which is convex in its inverse."""
    from scipy.optimize import brentq  # Slow to import.

    # As arguments, since SciPy's wrapper would keep a closure's arrays until the next collection.
    given = _centred(logits, gold)
    if _slope(HOTTEST, *given) <= 0:
        return HOTTEST
    if _slope(COLDEST, *given) >= 0:
        return COLDEST
    return float(brentq(_slope, COLDEST, HOTTEST, given, xtol=1e-9))


def temperature(logits: Floats, gold: Indices, clusters: Indices) -> Estimate:
    value, n, method = fit(logits, gold), len(gold), "clustered sandwich"
    if value in (COLDEST, HOTTEST):
        reason = msg("the fit ran into the end of its range, {:g} to {:g}", COLDEST, HOTTEST)
        return Estimate(value=value, n=n, method=method, reason=reason)
    below, finite, of_gold = _centred(logits, gold)
    probabilities = _normalised(below, value)
    expected = (probabilities * finite).sum(axis=1)
    finite -= expected[:, None]
    probabilities *= np.square(finite, out=finite)
    excess, variance = of_gold - expected, probabilities.sum(axis=1)
    margin = student(int(clusters.max())) * standard_error(excess, clusters) / variance.mean()
    low, high = 1 / np.clip([1 / value + margin, 1 / value - margin], 1 / HOTTEST, 1 / COLDEST)
    return Estimate(value=value, low=low, high=high, n=n, method=method)


def held_out(logits: Floats, gold: Indices, clusters: Indices, seed: int) -> Floats:
    """Each question's probabilities, at a temperature that was fitted without its cluster."""
    fold = folds(clusters, FOLDS, generator(seed, "temperature"))
    fitted = np.array([fit(logits[fold != each], gold[fold != each]) for each in range(FOLDS)])
    return softmax(logits, fitted[fold, None])


def _centred(logits: Floats, gold: Indices) -> tuple[Floats, Floats, Floats]:
    """Less each row's highest; the same, with 0 for padding; and the key's."""
    below = logits - logits.max(axis=1, keepdims=True)
    finite = np.where(np.isfinite(logits), below, 0)
    return below, finite, finite[np.arange(len(gold)), gold]


def _slope(temperature: float, below: Floats, finite: Floats, of_gold: Floats) -> float:
    """How far the keys' logits are above the expected ones, in all."""
    weighted = _normalised(below, temperature)
    weighted *= finite
    return float((of_gold - weighted.sum(axis=1)).sum())
