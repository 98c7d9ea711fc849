"""Hartigan's dip test of whether a sample has more than one peak."""

import csv
from functools import cache
from importlib.resources import files

import numpy as np

from triax.stats.resampling import Floats, Indices


def dip(sample: Floats) -> float:
    """The distance from the nearest distribution with one peak. No two values may be equal."""
    x = np.sort(sample)
    start, end, worst = 0, len(x) - 1, 1.0
    while start < end:
        places = np.arange(start, end + 1)
        lower, upper = _hull(x, places, 1), _hull(x, places, -1)
        floor, ceiling = (np.interp(x[places], x[hull], hull) for hull in (lower, upper))
        gap = ceiling - floor + 1
        if gap.max() <= worst:
            break
        # The peak lies between the widest gap and the next corner of the other hull.
        widest = start + int(gap.argmax())
        left, right = lower[lower <= widest][-1], upper[upper >= widest][0]
        worst = max(
            worst,
            (places - floor + 1)[places <= left].max(),
            (ceiling - places + 1)[places >= right].max(),
        )
        if (left, right) == (start, end):
            break
        start, end = left, right
    return float(worst / (2 * len(x)))


def dip_p(distance: float, n: int) -> float:
    """From `dip.csv`: quantiles of the dip times √n in uniform samples. It has a floor."""
    (_, *sizes), *rows = _table()
    quantiles = [np.interp(np.log(n), np.log(sizes), row[1:]) for row in rows]
    return float(np.exp(np.interp(distance * n**0.5, quantiles, np.log([r[0] for r in rows]))))


@cache
def _table() -> list[list[float]]:
    text = files("triax.stats").joinpath("dip.csv").read_text("utf-8")
    return [[float(cell or 0) for cell in row] for row in csv.reader(text.splitlines())]


def _hull(x: Floats, places: Indices, side: int) -> Indices:
    """The corners of the lower (1) or upper (-1) hull of the points (x[place], place)."""
    at, corners = x.tolist(), list[int]()
    for new in places.tolist():
        while len(corners) > 1:
            first, last = corners[-2:]
            turn = (at[last] - at[first]) * (new - first) - (at[new] - at[first]) * (last - first)
            if side * turn > 0:
                break
            corners.pop()
        corners.append(new)
    return np.array(corners)
