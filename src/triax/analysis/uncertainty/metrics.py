"""The uncertainty metrics of a task, all from one source of confidence."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from triax.analysis.observations import SOURCES, Groups, Metrics, Observations
from triax.analysis.protocol import protocols
from triax.analysis.uncertainty import prediction_sets
from triax.core import metrics as m
from triax.core.messages import msg
from triax.core.results import Estimate, Source, Task, Uncertainty
from triax.stats import calibration, selective, temperature
from triax.stats.mean import mean
from triax.stats.proportion import proportion
from triax.stats.resampling import Flags, Floats, Indices, numbered

_FEWEST = 10
_FEWEST_TO_SCALE = 20
_WIDTH = f"{calibration.WIDTH_BINS} bins of equal width"
_MASS = f"{calibration.MASS_BINS} bins of equal mass"
_BY_GROUP = (m.ECE, m.BRIER, m.CONFIDENCE, m.AUROC)
_OF_RISK = (m.THRESHOLD, m.ANSWER_RATE, m.ERROR_RATE)
_OVERALL = (
    *(m.ECE_BY_MASS, m.MCE, m.BRIER_TOP, m.NLL, m.SHARPNESS),
    *(m.AURC, m.CONFIDENT_ACCURACY, m.CONFIDENT_RATE, m.AWARE_F1, m.SAFE_SHARE, *_OF_RISK),
)
_TOO_FEW = msg("it takes 10 answers or more")
_NO_SOURCE = msg(
    "the run has no measure of confidence: add --samples 5, --confidence stated, or variants"
)
_NONE_STATED = msg(
    "no reply states its confidence: try --samples 5 in place of --confidence stated"
)


class Assessment(NamedTuple):
    details: Uncertainty
    metrics: dict[Hashable, Metrics]
    """By group. That of all questions is None."""


class _Answers(NamedTuple):
    confidence: Floats
    right: Flags
    clusters: Indices

    @classmethod
    def of(cls, rows: Observations, source: Source) -> Self:
        """No answer is less sure than any answer."""
        predictions = rows.predictions(source)
        confidence = np.nan_to_num(predictions.confidence, nan=-1)
        return cls(confidence, predictions.right, numbered(rows.sorted_cluster))


def assess(task: Task, groups: Groups, asked: Mapping[str, int]) -> Assessment:
    """`groups[None]` holds every scored question; `asked` counts all questions by pool."""
    source = _source(groups[None])
    if source is None:
        reason = _NONE_STATED if task.states_confidence else _NO_SOURCE
        if "imported" in task.signature:
            reason = msg("the imported logs hold no probabilities")
        reason = reason if groups[None] else msg("no answer was marked right or wrong")
        none = _undefined((*_BY_GROUP, *_OVERALL), reason, 0) | prediction_sets.undefined(reason, 0)
        return Assessment(Uncertainty(source=None, reason=reason), {None: none})
    groups = {name: some.having(source) for name, some in groups.items()}
    # By id, so that their order changes no draw.
    rows = groups[None][np.argsort(groups[None].id, kind="stable")]
    alpha, sizes = task.criteria.alpha, dict[str, list[float]]()
    if task.protocol:
        sets = protocols()[task.protocol].prediction_sets(rows, groups, asked, alpha)
    elif source == "stated":
        reason = msg("sets need a probability for each option: use --samples")
        sets = {None: prediction_sets.undefined(reason, len(rows))}
    else:
        sets, sizes = prediction_sets.over_many_splits(rows, groups, source, alpha, task.seed)
    metrics = {
        name: _of_a_group(some, source) | sets.get(name, {}) for name, some in groups.items()
    }
    details = Uncertainty(source=source, questions=len(rows), set_sizes=sizes)
    answered = _answered(rows, source)
    if len(answered) < _FEWEST:
        metrics[None] |= _undefined(_OVERALL, _TOO_FEW, len(answered))
        return Assessment(details, metrics)
    every, given = _Answers.of(rows, source), _Answers.of(answered, source)
    metrics[None] |= _calibration(given) | dict(_of_distributions(answered, source, task.seed))
    metrics[None] |= _selective(every, task) | _risk(every, task)
    marks = task.criteria.risk, task.criteria.uncertainty_mark
    curves = {
        "growth": selective.growth_to_settle(*every, *marks),
        "reliability": calibration.reliability(*given),
        "risk_coverage": selective.risk_coverage(every.confidence.clip(0), every.right),
    }
    return Assessment(details.model_copy(update=curves), metrics)


def _source(rows: Observations) -> Source | None:
    """Sources are never mixed: 0.8 from a vote is not 0.8 from a softmax."""
    counts = Counter({source: len(_answered(rows.having(source), source)) for source in SOURCES})
    if counts["probabilities"] and 2 * counts["probabilities"] >= len(rows):
        return "probabilities"
    return max(sorted(+counts), key=counts.__getitem__, default=None)


def _answered(rows: Observations, source: Source) -> Observations:
    return rows[~np.isnan(rows.predictions(source).confidence)]


def _undefined(names: Sequence[str], reason: str, n: int) -> Metrics:
    return dict.fromkeys(names, Estimate.undefined(reason, n))


def _of_a_group(rows: Observations, source: Source) -> Metrics:
    rows = _answered(rows, source)
    if len(rows) < _FEWEST:
        return _undefined(_BY_GROUP, _TOO_FEW, len(rows))
    confidence, right, clusters = _Answers.of(rows, source)
    if source == "stated":
        brier = Estimate.undefined(
            msg("only one answer has a probability: see brier_top"), len(rows)
        )
    else:
        brier = mean(rows.predictions(source).brier, clusters, 0, 2)
    bins = calibration.equal_width(confidence)
    return {
        m.ECE: calibration.expected_error(confidence, right, bins, clusters, _WIDTH),
        m.BRIER: brier,
        m.CONFIDENCE: mean(confidence, clusters, 0, 1),
        m.AUROC: selective.auroc(confidence, right, clusters),
    }


def _calibration(answers: _Answers) -> Metrics:
    confidence, right, clusters = answers
    bins = calibration.equal_mass(confidence)
    return {
        m.ECE_BY_MASS: calibration.expected_error(confidence, right, bins, clusters, _MASS),
        m.MCE: calibration.maximum_error(confidence, right, clusters, _WIDTH),
        m.BRIER_TOP: mean((confidence - right) ** 2, clusters, 0, 1),
    }


def _of_distributions(
    rows: Observations, source: Source, seed: int
) -> Iterator[tuple[str, Estimate]]:
    if source != "probabilities":
        # A key that got no vote would make the NLL whatever its floor is.
        none = Estimate.undefined(msg("it takes the model's own probabilities"), len(rows))
        yield from dict.fromkeys((m.NLL, m.SHARPNESS), none).items()
        return
    predictions = rows.predictions(source)
    _, right, clusters = _Answers.of(rows, source)
    logits, gold = predictions.padded(-np.inf), predictions.gold
    probabilities = temperature.softmax(logits)
    sharpness = calibration.sharpness(probabilities, np.isfinite(logits).sum(axis=1))
    yield m.NLL, mean(calibration.surprise(probabilities, gold), clusters, 0)
    yield m.SHARPNESS, mean(sharpness, clusters, 0, 1)
    del probabilities, sharpness  # A million rows of each.
    names = (m.TEMPERATURE, *m.SCALED)
    if clusters.max() + 1 < _FEWEST_TO_SCALE or right.all() or not right.any():
        reason = msg(
            "it takes {} independent questions, some right and some wrong", _FEWEST_TO_SCALE
        )
        yield from _undefined(names, reason, len(rows)).items()
        return
    yield m.TEMPERATURE, temperature.temperature(logits, gold, clusters)
    scaled = temperature.held_out(logits, gold, clusters, seed)
    confidence = scaled.max(axis=1)
    brier = mean(calibration.brier(scaled, gold), clusters, 0, 2)
    surprise = mean(calibration.surprise(scaled, gold), clusters, 0)
    del logits, scaled
    bins = calibration.equal_width(confidence)
    error = calibration.expected_error(confidence, right, bins, clusters, _WIDTH)
    yield from zip(m.SCALED, (error, brier, surprise), strict=True)


def _selective(answers: _Answers, task: Task) -> Metrics:
    confidence, right, clusters = answers
    confident = confidence >= task.criteria.confident
    accuracy = Estimate.undefined(
        msg("no answer has a confidence of {:g}", task.criteria.confident)
    )
    if confident.any():
        accuracy = proportion(right[confident], clusters[confident])
    return {
        m.AURC: selective.aurc(confidence.clip(0), right, clusters),
        m.CONFIDENT_ACCURACY: accuracy,
        m.CONFIDENT_RATE: proportion(confident, clusters),
        m.AWARE_F1: selective.aware_f1(confident, right, clusters),
        m.SAFE_SHARE: selective.safe_share(confidence, right, clusters, task.criteria.risk),
    }


def _risk(answers: _Answers, task: Task) -> Metrics:
    confidence, right, clusters = answers
    risk, n = task.criteria.risk, len(right)
    threshold = selective.safe_threshold(confidence, right, clusters, risk, task.seed)
    if threshold is None:
        reason = msg("no confidence can be shown to keep wrong answers to {:g}%", 100 * risk)
        if clusters.max() + 1 < (fewest := selective.fewest_for(risk)):
            reason = msg("{}: that takes about {:,} independent questions, or more", reason, fewest)
        return _undefined(_OF_RISK, reason, n)
    taken = confidence >= threshold
    return {
        m.THRESHOLD: Estimate(value=threshold, n=n, method="exact binomial, fallback"),
        m.ANSWER_RATE: proportion(taken, clusters),
        m.ERROR_RATE: proportion(~right[taken], clusters[taken]),
    }
