"""A stored run -> its scores and its summary. Needs no model and no data files."""

from collections.abc import Callable, Mapping
from itertools import groupby

from triax.analysis.result import Tally
from triax.core.model import ModelInfo
from triax.core.results import Score, Summary
from triax.scoring.score import score_question
from triax.store.store import Store


def summarise(
    store: Store,
    model: ModelInfo,
    on_score: Callable[[Score], object],
    criteria: Mapping[str, float | None] | None = None,
) -> Summary:
    """`on_score` gets every score, in the data's order. `criteria` overrule the run's own."""
    results = {}
    for number, stored in enumerate(store.tasks()):
        task = stored.model_copy(update={"criteria": stored.criteria.with_given(**criteria or {})})
        tally = Tally(task)
        for _, outcomes in groupby(store.outcomes(number), lambda each: each[0].question.id):
            scored = score_question(task, outcomes)
            tally.add(scored)
            for score in (score for each in scored for score in each.samples):
                on_score(score)
        results[task.name] = tally.result()
    return Summary(
        model=model.name,
        device=model.device,
        group=model.group,
        parameters=model.parameters,
        state=store.state(),
        results=results,
    )
