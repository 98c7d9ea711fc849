"""A stored run -> its scores and its summary. Needs no model and no data files."""

from collections.abc import Callable, Iterator, Mapping
from itertools import groupby

from triax.analysis.efficiency import Meter
from triax.analysis.result import Tally
from triax.analysis.suites import suite_result
from triax.core.model import ModelInfo
from triax.core.results import Result, Score, Summary
from triax.scoring.score import score_question
from triax.store.store import Store


def summarise(
    store: Store,
    model: ModelInfo,
    on_score: Callable[[Score], object],
    criteria: Mapping[str, float | None] | None = None,
) -> Summary:
    """`on_score` gets every score, in the data's order. `criteria` overrule the run's own."""
    results, tasks = {}, store.tasks()
    for number, stored in enumerate(tasks):
        task = stored.model_copy(update={"criteria": stored.criteria.with_given(**criteria or {})})
        tally, meter = Tally(task), Meter()
        for _, group in groupby(store.outcomes(number), lambda each: each[0].question.id):
            outcomes = list(group)
            for _, ask, reply in outcomes:
                meter.add(ask, reply)
            scored = score_question(task, outcomes)
            tally.add(scored)
            for score in (score for each in scored for score in each.samples):
                on_score(score)
        results[task.name] = _with_the_model(tally.result(), meter, model)
    for suite in dict.fromkeys(suite for task in tasks for suite in task.suites):
        results[suite] = suite_result({t.name: results[t.name] for t in tasks if suite in t.suites})
    return Summary(
        model=model.name,
        device=model.device,
        group=model.group,
        parameters=model.parameters,
        state=store.state(),
        results=results,
    )


def _with_the_model(result: Result, meter: Meter, model: ModelInfo) -> Result:
    """With what is known only once the model has been asked."""
    return result.model_copy(
        update={
            "signature": result.signature | model.findings,
            "metrics": result.metrics | meter.metrics(model),
            "notes": [*result.notes, *_notes(meter, model)],
        }
    )


def _notes(meter: Meter, model: ModelInfo) -> Iterator[str]:
    adapted = model.findings.get("adapted")
    if isinstance(adapted, dict) and "temperature" in str(adapted.get("dropped")):
        yield "The endpoint refuses a temperature, and used its own. Another run may differ."
    if meter.read_from_text:
        yield (
            f"{meter.read_from_text:,} replies had no label among their likeliest first tokens, "
            "so their answers were read from text."
        )
