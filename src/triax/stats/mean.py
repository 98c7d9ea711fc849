"""The mean of scores that are not shares, with a 95% interval."""

import math

import numpy as np
from numpy.typing import ArrayLike

from triax.core.messages import msg
from triax.core.results import Estimate
from triax.stats.proportion import standard_error, student
from triax.stats.resampling import ONE_CLUSTER, distinct

_METHOD = "clustered t"


def mean(
    scores: ArrayLike, clusters: ArrayLike, least: float = -math.inf, most: float = math.inf
) -> Estimate:
    values = np.asarray(scores, dtype=float)
    n, count = len(values), distinct(clusters)
    if n == 0:
        return Estimate.undefined(msg("no question was scored"))
    value = float(values.mean())
    if count == 1:
        return Estimate(value=value, n=n, method=_METHOD, reason=ONE_CLUSTER)
    margin = student(count - 1) * standard_error(values, clusters)
    if margin == 0:
        return Estimate(value=value, n=n, method=_METHOD, reason=msg("the scores do not vary"))
    low, high = max(least, value - margin), min(most, value + margin)
    return Estimate(value=value, low=low, high=high, n=n, method=_METHOD)
