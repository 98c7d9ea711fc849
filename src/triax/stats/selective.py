"""What is gained by trusting only the confident answers."""

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from triax.core.messages import msg
from triax.core.results import Estimate, RiskPoint
from triax.stats.proportion import (
    Z,
    effective_size,
    proportion,
    standard_error,
    student,
    wilson,
    wilson_bounds,
)
from triax.stats.resampling import (
    ONE_CLUSTER,
    Flags,
    Floats,
    Indices,
    bootstrap,
    distinct,
    generator,
    numbered,
)

_CURVE_POINTS = 100
_FEW = 20

# The thresholds are fixed before any answer is seen, which the bound depends on.
_THRESHOLDS = (0.99999, 0.9999, 0.9995, 0.999, 0.998, 0.995, *(n / 100 for n in range(99, -1, -1)))
_FRESH_STARTS = (0.99999, 0.999, 0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.3)
_DOUBT = 0.05
# 1% of doubt each way, and not 2.5%, since every threshold is tried.
_STRICT = NormalDist().inv_cdf(0.99)


def auroc(confidence: Floats, right: Flags, clusters: Indices) -> Estimate:
    """With DeLong's variance, by cluster, on the logit scale."""
    n, hits, method = len(right), int(right.sum()), "clustered delong"
    if hits in (0, n):
        return Estimate.undefined(
            msg("every answer is right") if hits else msg("every answer is wrong"), n
        )
    level = numbered(confidence)
    rights, wrongs = np.bincount(level, right), np.bincount(level, ~right)
    wrong_below = (wrongs.cumsum() - wrongs / 2)[level] / (n - hits)
    right_above = (hits - rights.cumsum() + rights / 2)[level] / hits
    value = float(wrong_below[right].mean())
    count = distinct(clusters)
    if count == 1:
        return Estimate(value=value, n=n, method=method, reason=ONE_CLUSTER)
    pulls = np.where(right, (wrong_below - value) / hits, (right_above - value) / (n - hits))
    error = standard_error(pulls * n, clusters)
    fewer = right if 2 * hits < n else ~right
    if error == 0 or fewer.sum() < _FEW:
        low, high = wilson_bounds(np.full(fewer.sum(), value), clusters[fewer], 0.05)
        return Estimate(value=value, low=low, high=high, n=n, method="wilson, on the rarer class")
    odds, spread = value / (1 - value), math.exp(student(count - 1) * error / value / (1 - value))
    low, high = odds / (odds + spread), odds / (odds + 1 / spread)
    return Estimate(value=value, low=low, high=high, n=n, method=method)


def aurc(confidence: Floats, right: Flags, clusters: Indices) -> Estimate:
    """The mean, over every k, of the share wrong among the k most confident answers."""
    order = np.argsort(-confidence)  # So that each draw goes through memory in order.
    level, right = numbered(-confidence[order]), right[order]
    return bootstrap(lambda drawn: float(_risks(level, right, drawn).mean()), clusters[order])


def risk_coverage(confidence: Floats, right: Flags) -> list[RiskPoint]:
    n, descending = len(right), np.sort(confidence)[::-1]
    risks = _risks(numbered(-confidence), right, np.ones(n))
    tops = {-(-step * n // _CURVE_POINTS) for step in range(1, _CURVE_POINTS + 1)}
    return [
        RiskPoint(coverage=top / n, risk=risks[top - 1], confidence=descending[top - 1])
        for top in sorted(tops)
    ]


def aware_f1(confident: Flags, right: Flags, clusters: Indices) -> Estimate:
    """F1 is 2J / (1 + J), where J is a share: confident and right, among those that are either."""
    either = confident | right
    if not either.any():
        return Estimate.undefined(msg("no answer is confident or right"), len(right))
    both = proportion((confident & right)[either], clusters[either])
    parts = {"value": both.value, "low": both.low, "high": both.high}
    f1 = {name: None if j is None else 2 * j / (1 + j) for name, j in parts.items()}
    return both.model_copy(update={**f1, "n": len(right)})


def safe_threshold(
    confidence: Floats, right: Flags, clusters: Indices, risk: float, seed: int
) -> float | None:
    """The lowest confidence above which, with 95% certainty, at most `risk` of answers are wrong.

    Each threshold gets an exact binomial test, on one question drawn from each cluster. Wiens's
    fallback procedure shares the 5% of doubt: a test that passes hands its part on to the next.
    """
    from scipy.special import bdtr  # Slow to import.

    luck = generator(seed, "risk").random(len(right))
    order = np.lexsort((luck, clusters))
    drawn = np.zeros(len(right), dtype=bool)
    drawn[order[np.unique(clusters[order], return_index=True)[1]]] = True
    lowest, doubt = None, 0.0
    for threshold in _THRESHOLDS:
        doubt += _DOUBT / len(_FRESH_STARTS) * (threshold in _FRESH_STARTS)
        taken = confidence >= threshold
        tested = right[taken & drawn]
        chance = bdtr((~tested).sum(), len(tested), risk) if len(tested) else 1
        if doubt and chance <= doubt and (~right[taken]).mean() <= risk:
            lowest = threshold
        else:
            doubt = 0
    return lowest


def safe_share(confidence: Floats, right: Flags, clusters: Indices, risk: float) -> Estimate:
    """The largest share of answers, the surest first, of which at most `risk` are wrong.

    The bounds are the largest shares whose errors are surely, and possibly, within the risk. An
    answer with a confidence below 0 is never taken, and equal confidences are taken together.
    """
    low, value, high = _safe_shares(confidence, right, risk)(effective_size(clusters))
    return Estimate(
        value=value, low=low, high=high, n=len(right), method="wilson, on risk and share"
    )


def growth_to_settle(
    confidence: Floats, right: Flags, clusters: Indices, risk: float, mark: float
) -> float | None:
    """How many times as many such answers would put both its bounds on one side of `mark`."""
    shares, size = _safe_shares(confidence, right, risk), effective_size(clusters)
    for times in np.geomspace(1, 1000, 140):
        low, _, high = shares(size * times)
        if not low < mark <= high:
            return float(times)
    return None


def _safe_shares(
    confidence: Floats, right: Flags, risk: float
) -> Callable[[float], tuple[float, float, float]]:
    """The share between its bounds, given how many independent answers these are worth."""
    level, levels = numbered(-confidence), distinct(confidence[confidence >= 0])
    taken, wrong = (np.bincount(level, each).cumsum()[:levels] for each in (None, ~right))
    share = taken / len(right)
    # The score test behind Wilson's interval, of the errors against the risk.
    excess = (wrong / taken - risk) * np.sqrt(share / (risk * (1 - risk)))

    def shares(size: float) -> tuple[float, float, float]:
        within = (excess * math.sqrt(size) <= z + 1e-9 for z in (-_STRICT, 0, _STRICT))
        low, value, high = (float(share[each].max(initial=0)) for each in within)
        return wilson(low, size, Z)[0], value, wilson(high, size, Z)[1]

    return shares


def fewest_for(risk: float) -> int:
    """How many confident answers, all right, it takes to prove a threshold."""
    return math.ceil(math.log(_DOUBT / len(_FRESH_STARTS)) / math.log1p(-risk))


def _risks(level: Indices, right: Flags, drawn: Floats) -> Floats:
    """Answers of equal confidence share their errors, so that their order changes nothing."""
    sizes = np.bincount(level, drawn)
    errors = np.repeat(np.bincount(level, drawn * ~right) / np.maximum(sizes, 1), sizes.astype(int))
    return np.asarray(errors.cumsum() / np.arange(1, len(errors) + 1))
