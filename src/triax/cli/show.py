"""What each command prints."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pydantic_core import to_json
from rich.text import Text

from triax.benchmarks.catalogue import benchmark_named, benchmarks
from triax.cli.console import say, show, write_json
from triax.core.requests import Model
from triax.core.results import Summary
from triax.prompts.layouts import PROMPTS
from triax.report import wording
from triax.report.derived import summary_json
from triax.report.terminal import plain, summary_tables
from triax.run.job import TaskPlan
from triax.run.options import METHODS
from triax.variants.making import relations


def results(folder: Path, summary: Summary, *, as_json: bool) -> None:
    if as_json:
        write_json([summary_json(summary)])
    else:
        show(summary_tables(summary))
    say(f"\nRun folder: {folder}")


def plan_line(plan: TaskPlan) -> str:
    line = (
        f"{plan.task.name}: {plan.questions:,} questions, {plan.unanswered:,} requests to make, "
        f"{plan.requests - plan.unanswered:,} stored ({wording.settings(plan.task.signature)})"
    )
    if plan.variants:
        line += (
            f"\n  Variants add {plan.variant_requests:,} of the {plan.requests:,} requests; "
            "--variants none leaves them out."
        )
    return line


def dry_run(model: Model, folder: Path, plans: Sequence[TaskPlan], *, as_json: bool) -> None:
    described = {
        plan.task.name: {
            "signature": plan.task.signature,
            "questions": plan.questions,
            "requests": plan.requests,
            "variants": plan.variants,
            "variant_requests": plan.variant_requests,
            "unanswered": plan.unanswered,
            "prompt": model.exact_prompt(plan.first),
            "continuations": getattr(plan.first, "continuations", None),
        }
        for plan in plans
    }
    if as_json:
        whole = {"model": model.info.name, "out": folder, "plan": described}
        write_json([to_json(whole, indent=2), b"\n"])
        return
    first = described[plans[0].task.name]
    lines = [f"Model: {model.info.name}", f"Run folder: {folder}", *map(plan_line, plans)]
    lines += ["", "The first prompt:", str(first["prompt"])]
    if first["continuations"]:
        lines += ["", f"Scored after it: {to_json(first['continuations']).decode()}"]
    show(map(plain, lines))


def catalogue() -> None:
    described = {
        b.name: (
            f"{b.description} ({len(b.parts())} parts); {b.default_shots}-shot; "
            f"{wording.METRICS[f'accuracy_{b.average}']}\n"
            f"{b.citation}; {b.licence}; {b.source}"
        )
        for b in benchmarks()
    }
    show(_section("Benchmarks (`triax list NAME` shows one's parts)", described))
    rewordings = {each.name: f"{each.category}: {each.description}" for each in relations()}
    show(_section("\nRelations (--variants)", rewordings))
    show(_section("\nPrompts (--prompt)", PROMPTS))
    show(_section("\nMethods (--method)", METHODS))
    show(_section("\nMetrics", wording.METRICS | wording.ROBUSTNESS))


def parts(name: str) -> None:
    show(plain(f"{name}/{part}") for part in benchmark_named(name).parts())


def _section(title: str, entries: Mapping[str, str]) -> Iterator[Text]:
    yield plain(title, "bold")
    width = 2 + max(map(len, entries))
    for name, description in entries.items():
        yield plain(f"  {name:<{width}}" + description.replace("\n", "\n  " + " " * width))
