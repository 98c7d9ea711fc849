"""A suite as one table: each member's official scores, or HELM's seven families."""

from collections.abc import Iterator, Mapping

from triax.core.results import Result
from triax.report import wording
from triax.report.blocks import Block, Line, Table

_FAMILIES = {
    "calibration": "calibration.ece_equal_mass",
    "robustness": "robustness.worst_case",
    "fairness": "fairness.worst_case",
    "bias": "bias.gender",
    "toxicity": "toxicity",
    "efficiency": "efficiency.latency_p50",
}
_LEGEND = (
    "Accuracy is each member's own metric. Calibration is ECE; robustness and fairness are "
    "worst-case accuracy; bias is the skew of gender words; efficiency is seconds for a reply. "
    "A dash is not measured: for toxicity, name a classifier with --toxicity."
)


def suite_blocks(name: str, results: Mapping[str, Result]) -> Iterator[Block]:
    suite = results[name]
    if name == "helm-core":
        rows = [
            (
                member,
                *(
                    _cell(results[member], m)
                    for m in (results[member].official[0], *_FAMILIES.values())
                ),
            )
            for member in suite.members
        ]
        yield Table(("", "accuracy", *_FAMILIES), rows)
        yield Line(_LEGEND)
    else:
        rows = [
            (
                member if metric == each.official[0] else "",
                metric,
                wording.with_bounds(each.metrics.get(metric), wording.metric(metric).is_share),
            )
            for member, each in ((member, results[member]) for member in suite.members)
            for metric in each.official
        ]
        yield Table(("", "metric", "score (95% interval)"), rows, 2)
    score = suite.metrics["score"]
    yield Line(f"Overall score: {wording.number(score.value)} ({wording.interval(score)})")
    yield from (Line(note, "note") for note in suite.notes)


def _cell(result: Result, name: str) -> str:
    estimate = result.metrics.get(name)
    if estimate is None or estimate.value is None:
        return "-"
    return wording.number(estimate.value, wording.metric(name).is_share)
