"""A stored run -> its scores and its summary. Needs no model and no data files."""

from collections.abc import Callable

from triax.analysis.result import Tally
from triax.core.requests import ModelInfo
from triax.core.results import Score, Summary
from triax.scoring.score import score_case
from triax.store.store import Store


def summarise(store: Store, model: ModelInfo, on_score: Callable[[Score], object]) -> Summary:
    """`on_score` gets every score, in the data's order."""
    results = {}
    for number, task in enumerate(store.tasks()):
        tally = Tally(task)
        for case, ask, reply in store.outcomes(number):
            score = score_case(task, case, ask, reply)
            tally.add(case, score)
            on_score(score)
        results[task.name] = tally.result()
    return Summary(model=model.name, device=model.device, results=results)
