"""Prints `src/triax/stats/dip.csv`: how large the dip of a uniform sample gets by chance."""

import numpy as np
from diptest import dipstat  # The same statistic as ours, and quicker.

SIZES = (50, 100, 200, 500, 2000, 10000)
TAILS = (1, 0.99, 0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.003, 0.001, 0.0003, 0.0001)
DRAWS = 100_000

random = np.random.default_rng(0)
columns = [
    np.quantile([dipstat(random.random(n)) * n**0.5 for _ in range(DRAWS)], 1 - np.array(TAILS))
    for n in SIZES
]
print("", *SIZES, sep=",")
for tail, *quantiles in zip(TAILS, *columns, strict=True):
    print(tail, *(f"{quantile:.4f}" for quantile in quantiles), sep=",")
