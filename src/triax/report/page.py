"""A report as one self-contained page."""

from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined

from triax.core.comparison import Comparison
from triax.core.results import Summary
from triax.report.blocks import Block
from triax.report.comparison_blocks import comparison_blocks
from triax.report.summary_blocks import summary_blocks


def page(summary: Summary) -> str:
    return _page(summary.model, summary_blocks(summary, brief=False))


def comparison_page(compared: Comparison) -> str:
    return _page("comparison", comparison_blocks(compared, brief=False))


def _page(title: str, blocks: Iterable[Block]) -> str:
    environment = Environment(
        loader=PackageLoader("triax.report", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(title=title, blocks=blocks)
