"""A summary as tables for the terminal."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from triax.core.results import Estimate, Result, Summary
from triax.report import wording

_MAX_GROUPS_SHOWN = 12
_MAX_FLIPS_SHOWN = 3

# Control characters but for tab and newline, and those that reverse the direction of text.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str, style: str = "") -> Text:
    """Text from anywhere, which can neither be read as markup nor steer the terminal."""
    return Text(_CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text), style=style)


def summary_tables(summary: Summary) -> Iterator[RenderableType]:
    for name, result in summary.results.items():
        yield plain(f"\n{summary.model} on {name}", "bold")
        yield plain(wording.settings(result.signature))
        yield _table(result)
        yield plain(f"Questions: {wording.counts(result)}")
        if result.relations:
            yield from _robustness(result)
        for note in result.notes:
            yield plain(note, "yellow")


def _robustness(result: Result) -> Iterator[RenderableType]:
    overall = _columns("score", "95% interval", "n")
    for label, estimate in wording.robustness(result):
        overall.add_row(*map(plain, (label, *_with_interval(estimate), f"{estimate.n:,}")))
    yield overall
    by_relation = _columns("consistency", "95% interval", "drop", "n")
    for scope, is_category in wording.scopes(result):
        consistency, drop = (
            result.metrics[f"robustness.{scope}.{n}"] for n in ("consistency", "drop")
        )
        if consistency.n:
            label = scope if is_category else f"  {scope}"
            cells = (
                label,
                *_with_interval(consistency),
                wording.percent(drop),
                f"{consistency.n:,}",
            )
            by_relation.add_row(*map(plain, cells))
    if by_relation.rows:
        yield by_relation
    yield plain(f"Variants: {wording.variant_counts(result)}")
    if positions := wording.positions(result):
        yield plain(f"Answers by position (points above the keys' share): {positions}")
    if flips := result.flips:
        first = ", ".join(islice(flips, _MAX_FLIPS_SHOWN)) + ", ..." * (
            len(flips) > _MAX_FLIPS_SHOWN
        )
        yield plain(f"Questions whose answer flipped: {len(flips):,} ({first})")


def _with_interval(estimate: Estimate) -> tuple[str, str]:
    return wording.percent(estimate), wording.interval(estimate)


def _columns(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    table.add_column("", overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def _table(result: Result) -> Table:
    table = _columns("score", "95% interval", "chance", "n")
    for label, estimate in wording.headline(result):
        table.add_row(*_cells(label, estimate, result.metrics))
    scored = result.metrics["accuracy"].n
    for tag, groups in result.groups.items():
        sizes = [group.metrics["accuracy"].n for group in groups.values()]
        # A tag that all questions share says nothing, nor does one that no two share.
        if len(groups) <= _MAX_GROUPS_SHOWN and 1 < max(sizes) < scored:
            table.add_row(plain(f"accuracy by {tag}"))
            for value, group in groups.items():
                metrics = group.metrics
                table.add_row(*_cells(f"  {value}", metrics["accuracy"], metrics))
    return table


def _cells(label: str, estimate: Estimate, metrics: Mapping[str, Estimate]) -> list[Text]:
    cells = (
        wording.percent(estimate),
        wording.interval(estimate),
        wording.chance_beside(estimate, metrics),
    )
    return [plain(cell) for cell in (label, *cells, f"{estimate.n:,}")]
