"""Whether answers are right as often as their confidence says."""

import numpy as np

from triax.core.results import Bin, Estimate
from triax.stats.proportion import Z, proportion, student, wilson_bounds
from triax.stats.resampling import ONE_CLUSTER, Flags, Floats, Indices, generator, numbered

WIDTH_BINS = 15
MASS_BINS = 10
_DRAWS = 2000
_FEW_IN_A_BIN = 20


def equal_width(confidence: Floats) -> Indices:
    """Each question's bin. A bin holds its upper edge, and the first holds 0."""
    return np.searchsorted(np.arange(1, WIDTH_BINS) / WIDTH_BINS, confidence)


def equal_mass(confidence: Floats) -> Indices:
    """Equal confidences share a bin, so that the order of the questions changes nothing."""
    edges = np.quantile(confidence, np.arange(1, MASS_BINS) / MASS_BINS)
    return np.searchsorted(edges, confidence)


def expected_error(
    confidence: Floats, right: Flags, bins: Indices, clusters: Indices, method: str
) -> Estimate:
    """ECE. Noise alone makes it positive, so a bootstrap's interval would never hold 0.

    The lower bound takes off what noise may add in every bin whose sign is in doubt.
    """
    n, bins, clusters = len(right), numbered(bins), numbered(clusters)
    width, count = int(bins.max()) + 1, int(clusters.max()) + 1
    gaps = np.bincount(bins, right - confidence) / n
    value = float(np.abs(gaps).sum())
    if count == 1:
        return Estimate(value=value, n=n, method=method, reason=ONE_CLUSTER)
    cells = np.bincount(clusters * width + bins, right - confidence, minlength=count * width)
    pulls, members = cells.reshape(count, width), np.bincount(clusters)
    for column, gap in zip(pulls.T, gaps, strict=True):  # In place, since it may be 100 MB.
        column[:] = (column - members * gap) / n
    covariance = pulls.T @ pulls * count / (count - 1)
    # A bin that is all right or all wrong shows no spread, and yet has some.
    sizes = np.bincount(bins)
    rates = (np.bincount(bins, right) + 1) / (sizes + 2)
    least = np.where(np.minimum(rates, 1 - rates) * sizes < _FEW_IN_A_BIN, rates * (1 - rates), 0)
    covariance += np.diag(np.maximum(0, least * sizes / n**2 - np.diag(covariance)))
    noise = generator("ece").multivariate_normal(
        np.zeros(width), covariance, _DRAWS, method="eigh", check_valid="ignore"
    ) * (student(count - 1) / Z)
    signed = noise * np.sign(gaps)
    is_sure = np.abs(gaps) > 3 * np.sqrt(np.diag(covariance))
    added = np.quantile(np.where(is_sure, signed, np.abs(noise)).sum(axis=1), 0.975)
    taken = np.quantile(signed.sum(axis=1), 0.975)
    low, high = max(0, value - added), min(1, value + taken)
    return Estimate(value=value, low=low, high=high, n=n, method=method)


def reliability(confidence: Floats, right: Flags, clusters: Indices) -> list[Bin]:
    bins = equal_width(confidence)
    return [
        Bin(
            low=number / WIDTH_BINS,
            high=(number + 1) / WIDTH_BINS,
            confidence=confidence[bins == number].mean(),
            accuracy=proportion(right[bins == number], clusters[bins == number]),
        )
        for number in np.unique(bins)
    ]


def maximum_error(confidence: Floats, right: Flags, clusters: Indices, method: str) -> Estimate:
    """MCE. Its interval comes from intervals that hold in all bins at once."""
    bins = numbered(equal_width(confidence))
    gaps, nearest, farthest = [], [], []
    for number in range(bins.max() + 1):
        inside = bins == number
        said = confidence[inside].mean()
        low, high = wilson_bounds(right[inside], clusters[inside], 0.05 / (bins.max() + 1))
        gaps.append(abs(right[inside].mean() - said))
        nearest.append(max(0, low - said, said - high))
        farthest.append(max(said - low, high - said))
    return Estimate(
        value=max(gaps), low=max(nearest), high=max(farthest), n=len(right), method=method
    )


def sharpness(probabilities: Floats, options: Indices) -> Floats:
    """1 less the entropy, as a share of the most that there could be."""
    entropy = -(probabilities * np.log(np.where(probabilities > 0, probabilities, 1))).sum(axis=1)
    return np.asarray(np.clip(1 - entropy / np.log(options), 0, 1))


def brier(probabilities: Floats, gold: Indices) -> Floats:
    of_gold = probabilities[np.arange(len(gold)), gold]
    return np.asarray((probabilities**2).sum(axis=1) - 2 * of_gold + 1)


def surprise(probabilities: Floats, gold: Indices) -> Floats:
    """Its mean is the NLL. The floor keeps an option that was ruled out from making it infinite."""
    return -np.log(np.maximum(probabilities[np.arange(len(gold)), gold], 1e-12))
