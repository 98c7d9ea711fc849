"""All that the metrics need of each question, so that no prompt or reply has to stay in memory."""

import sys
from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean
from typing import TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from triax.analysis.columns import Columns, Rows
from triax.analysis.robustness.variant_scores import VariantScores, variant_scores
from triax.analysis.uncertainty.abstention import Declined, declined
from triax.analysis.uncertainty.confidence import (
    Prediction,
    PredictionRows,
    Predictions,
    by_probability,
    predictions,
)
from triax.core.results import Estimate, Source, Task
from triax.kinds.kind import kind_of
from triax.scoring.score import Scored
from triax.stats.resampling import Flags, Floats, Indices, numbered

SOURCES: tuple[Source, ...] = get_args(Source)
_NO_ALTERNATIVES: Mapping[str, float] = {}


class Observations(Columns):
    """Scored questions. Where one was asked several times, its figures are means."""

    id: NDArray[np.object_]
    correct: Floats
    correct_norm: Floats
    unreadable: Floats
    written: Flags
    credit: Floats
    """NaN where an answer cannot be partly right."""
    chance: Floats
    subject: Sequence[str]
    cluster: Indices
    """Numbered in the order of the questions."""
    sorted_cluster: Indices
    """Numbered by name, for whatever is drawn at random."""
    variant_scores: Sequence[Sequence[VariantScores]]
    """For each sample, if the question has variants."""
    declined: Sequence[Declined | None]
    alternatives: Sequence[Mapping[str, float]]
    """The accuracy with each other prompt or method that has been scored."""
    by_prompt: Sequence[Sequence[Prediction]]
    """Under a protocol: with each of its prompts, if all have been scored."""
    pool: Sequence[str]
    place: Indices
    """Among the questions of its pool, scored or not."""
    retrieved: Floats
    """The share of its answers whose sources held its evidence, or NaN if it has none."""
    has_sources: Flags

    def __init__(self, table: NDArray[np.void], every_prediction: Predictions) -> None:
        super().__init__(table)
        self._every_prediction = every_prediction

    @property
    def reworded(self) -> list[VariantScores]:
        return [each for samples in self.variant_scores for each in samples]

    def asked_as(self, alternative: str) -> "Observations":
        return self.where(alternative in own for own in self.alternatives)

    def accuracy_as(self, alternative: str) -> Floats:
        return np.array([own[alternative] for own in self.alternatives], float)

    def having(self, source: Source) -> "Observations":
        has_one = getattr(self, source) >= 0
        return self if has_one.all() else self[has_one]

    def predictions(self, source: Source) -> Predictions:
        """All of these questions must have one."""
        return self._every_prediction[getattr(self, source)]


Groups: TypeAlias = Mapping[Hashable, Observations]
"""By tag and value. That of all questions is None."""
Metrics: TypeAlias = dict[str, Estimate]


def cluster_name(id: str, cluster: str | None) -> str:
    return f"q{id}" if cluster is None else f"c{cluster}"


class ObservationRows:
    """Takes one scored question at a time."""

    def __init__(self, task: Task) -> None:
        self._task, self._predictions = task, PredictionRows()
        self._clusters: dict[str, int] = {}
        self._rows = Rows(
            **dict.fromkeys(("id", "subject", "pool"), object),
            **dict.fromkeys(("place", "cluster", "sorted_cluster"), np.int32),
            **dict.fromkeys(("correct", "correct_norm", "unreadable", "credit", "chance"), float),
            **dict.fromkeys(("variant_scores", "declined", "alternatives", "by_prompt"), object),
            retrieved=float,
            has_sources=bool,
            written=bool,
            **dict.fromkeys(SOURCES, np.int32),  # The place of its prediction, or -1.
        )

    def __len__(self) -> int:
        return self._rows.count

    def add(self, scored: Sequence[Scored], place: int) -> dict[Source, Prediction]:
        """`scored` holds its cases, the original first."""
        case, samples = original = scored[0]
        question, first = case.question, samples[0]
        cluster = self._rows.count  # A cluster has the number of its first row.
        if question.cluster is not None:
            cluster = self._clusters.setdefault(question.cluster, cluster)
        others = [each for each in scored[1:] if each.case.is_alternative]
        reworded = [each for each in scored if each.case.is_reworded]
        alternatives = {e.case.variant: right for e in others if (right := e.accuracy) is not None}
        is_whole = bool(self._task.protocol) and len(alternatives) == len(others)
        correct, believed = original.accuracy or 0, dict(predictions(self._task, reworded))
        evidence, sources = question.evidence, [score.sources or () for score in samples]
        row = (
            *(first.id, sys.intern(question.subject), sys.intern(question.pool or "")),
            *(place, cluster, 0),
            correct,
            correct if first.correct_norm is None else first.correct_norm,
            sum(score.status == "unreadable" for score in samples) / len(samples),
            None if first.credit is None else fmean(s.credit or 0 for s in samples),
            kind_of(case).chance(case),
            list(variant_scores(reworded, cluster)) if len(reworded) > 1 else (),
            declined(scored, cluster) if len(scored) > 1 else None,
            alternatives or _NO_ALTERNATIVES,
            [by_probability(each) for each in (original, *others)] if is_whole else (),
            fmean(map(evidence.is_in, sources)) if evidence and evidence.quotation else None,
            any(sources),
            first.response is not None,
            *[self._predictions.add(believed[s]) if s in believed else -1 for s in SOURCES],
        )
        self._rows.add(row)
        return believed

    def observations(self) -> Observations:
        table, named = self._rows.array(), {row: name for name, row in self._clusters.items()}
        pairs = zip(table["id"], table["cluster"], strict=True)
        names = (cluster_name(id, named.get(cluster)) for id, cluster in pairs)
        table["sorted_cluster"] = numbered(np.fromiter(names, object, len(table)))
        return Observations(table, self._predictions.predictions())
