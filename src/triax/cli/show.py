"""What each command prints."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pydantic_core import to_json
from rich.text import Text

from triax.benchmarks.catalogue import benchmark_named, benchmarks
from triax.cli.console import say, show, write_json
from triax.core.dataset import Dataset
from triax.core.questions import Case
from triax.core.results import Summary
from triax.prompts.layouts import PROMPTS
from triax.report import wording
from triax.report.derived import summary_json
from triax.report.terminal import plain, summary_tables
from triax.run.job import TaskPlan
from triax.run.options import METHODS

_QUESTIONS_SHOWN = 5


def results(folder: Path, summary: Summary, *, as_json: bool) -> None:
    if as_json:
        write_json([summary_json(summary)])
    else:
        show(summary_tables(summary))
    say(f"\nRun folder: {folder}")


def plan_line(plan: TaskPlan) -> str:
    return (
        f"{plan.task.name}: {plan.questions:,} questions, {plan.unanswered:,} requests to make, "
        f"{plan.requests - plan.unanswered:,} stored ({wording.settings(plan.task.signature)})"
    )


def dry_run(model: str, folder: Path, plans: Sequence[TaskPlan], *, as_json: bool) -> None:
    if as_json:
        described = {
            plan.task.name: {
                "signature": plan.task.signature,
                "questions": plan.questions,
                "requests": plan.requests,
                "unanswered": plan.unanswered,
                "prompt": plan.prompt,
                "continuations": plan.continuations,
            }
            for plan in plans
        }
        write_json([to_json({"model": model, "out": folder, "plan": described}, indent=2), b"\n"])
        return
    lines = [f"Model: {model}", f"Run folder: {folder}", *map(plan_line, plans)]
    continuations = ", ".join(to_json(text).decode() for text in plans[0].continuations)
    lines += ["", "The first prompt:", plans[0].prompt, "", f"Scored after it: {continuations}"]
    show(map(plain, lines))


def preview(dataset: Dataset, cases: Sequence[Case], *, as_json: bool) -> None:
    if as_json:
        write_json(to_json(_preview_fields(case)) + b"\n" for case in cases)
    else:
        show(_preview_lines(dataset, cases))


def catalogue() -> None:
    described = {
        b.name: (
            f"{b.description} in {len(b.parts())} subjects; {b.default_shots}-shot; "
            f"{wording.METRICS[f'accuracy_{b.average}']}\n"
            f"{b.citation}; {b.licence}; {b.source}"
        )
        for b in benchmarks()
    }
    show(_section("Benchmarks (`triax list NAME` shows one's parts)", described))
    show(_section("\nPrompts (--prompt)", PROMPTS))
    show(_section("\nMethods (--method)", METHODS))
    show(_section("\nMetrics", wording.METRICS))


def parts(name: str) -> None:
    show(plain(f"{name}/{part}") for part in benchmark_named(name).parts())


def _section(title: str, entries: Mapping[str, str]) -> Iterator[Text]:
    yield plain(title, "bold")
    for name, description in entries.items():
        yield plain(f"  {name:<16}" + description.replace("\n", "\n" + " " * 18))


def _preview_fields(case: Case) -> dict[str, object]:
    question = case.question
    return {
        "id": question.id,
        "variant": case.variant,
        "kind": question.kind,
        "context": question.context or None,
        "question": question.text,
        "choices": question.choices,
        "gold": question.gold,
        "language": question.language,
        "tags": question.tags,
    }


def _preview_lines(dataset: Dataset, cases: Sequence[Case]) -> Iterator[Text]:
    questions = [case.question for case in cases]
    yield plain(f"{dataset.name}: {len(questions):,} questions", "bold")
    if dataset.encoding:
        yield plain(f"Encoding: {dataset.encoding}")
    for title, field in (("Kinds", "kind"), ("Languages", "language"), ("Answers", "gold")):
        counts = Counter(str(getattr(question, field)) for question in questions)
        yield plain(f"{title}: " + ", ".join(f"{v} ({n:,})" for v, n in sorted(counts.items())))
    if tags := dict.fromkeys(tag for question in questions for tag in question.tags):
        yield plain(f"Tags: {', '.join(tags)}")
    if dataset.altered_files:
        yield plain(f"Not as the publisher has them: {', '.join(dataset.altered_files)}", "yellow")
    for case in cases[:_QUESTIONS_SHOWN]:
        question = case.question
        yield plain(f"\n[{question.id}]", "bold")
        options = (f"  {a}. {b}" for a, b in zip(case.labels, question.choices, strict=False))
        yield from map(plain, filter(None, (question.context, question.text, *options)))
        yield plain(f"Answer: {question.gold}", "green")
    if len(cases) > _QUESTIONS_SHOWN:
        yield plain(f"\n... and {len(cases) - _QUESTIONS_SHOWN:,} more; --json prints all.")
