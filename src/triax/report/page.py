"""A summary as one self-contained page."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from triax.core.results import Summary
from triax.report import wording


def page(summary: Summary) -> str:
    environment = Environment(
        loader=PackageLoader("triax.report", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(summary=summary, wording=wording)
