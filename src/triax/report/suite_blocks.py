"""A suite as one table: each member's official scores."""

from collections.abc import Iterator, Mapping

from triax.core.results import Result
from triax.report import wording
from triax.report.blocks import Block, Line, Table


def suite_blocks(name: str, results: Mapping[str, Result]) -> Iterator[Block]:
    suite = results[name]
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
