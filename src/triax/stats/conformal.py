"""Conformal prediction sets. Rows of probabilities are padded with zeros past their options."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from triax.stats.resampling import Flags, Floats, Indices, folds, generator

Scoring: TypeAlias = Literal["lac", "aps"]
SCORINGS: tuple[Scoring, ...] = ("lac", "aps")
SPLITS = 200


class Sets(NamedTuple):
    """For each question."""

    covers: Flags
    size: Indices


class Predictor:
    def __init__(
        self, probabilities: Floats, options: Indices, gold: Indices, scoring: Scoring
    ) -> None:
        is_option = np.arange(probabilities.shape[1]) < options[:, None]
        scores = 1 - probabilities if scoring == "lac" else _cumulative(probabilities, is_option)
        self._of_gold = scores[np.arange(len(gold)), gold]
        scores[~is_option] = np.inf
        # By option and then question, which is several times quicker to count over.
        self._scores = scores.T.copy()
        self._best_is_gold = probabilities.argmax(axis=1) == gold

    def sets(self, calibration: Flags, rank: int) -> Sets:
        """Options that score at most the rank-th lowest key does; if none, the likeliest."""
        limit = np.partition(self._of_gold[calibration], rank - 1)[rank - 1]
        size = (self._scores <= limit).sum(axis=0)
        covers = np.where(size > 0, self._of_gold <= limit, self._best_is_gold)
        return Sets(covers, np.maximum(size, 1))


def rank(calibrating: int, alpha: float) -> int:
    """If this is above `calibrating`, there are too few questions for the level."""
    return math.ceil((calibrating + 1) * (1 - Fraction(str(alpha))))


def fewest_for(alpha: float) -> int:
    """Clusters, of which half calibrate."""
    return max(4, 2 * math.ceil(1 / Fraction(str(alpha)) - 1))


def halves(clusters: Indices, seed: int) -> Iterator[Flags]:
    """Which questions calibrate. Each split is used both ways, so all are tested equally often."""
    random = generator(seed, "conformal")
    for _ in range(SPLITS // 2):
        first = folds(clusters, 2, random) == 0
        yield from (first, ~first)


def papers_half(count: int) -> Flags:
    """scikit-learn's `train_test_split(train_size=0.5, random_state=42)`."""
    calibration = np.zeros(count, dtype=bool)
    calibration[np.random.RandomState(42).permutation(count)[count - count // 2 :]] = True
    return calibration


def papers_rank(calibrating: int, alpha: float) -> int:
    """LLM-Uncertainty-Bench's quantile, which is one place above the textbook's."""
    level = min(1, np.ceil((calibrating + 1) * (1 - alpha)) / calibrating)
    return 1 + int(np.quantile(np.arange(calibrating), level, method="higher"))


def _cumulative(probabilities: Floats, is_option: Flags) -> Floats:
    """Each option's probability, with those of the likelier ones."""
    order = np.argsort(np.where(is_option, probabilities, -1), axis=1, kind="stable")[:, ::-1]
    sums = np.take_along_axis(probabilities, order, axis=1).cumsum(axis=1)
    scores = np.empty_like(probabilities)
    np.put_along_axis(scores, order, sums, axis=1)
    return scores
